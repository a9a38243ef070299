"""The manual's examples run, and its links lead somewhere."""

import doctest
import os
import pathlib
import re
import subprocess
import sys

import pytest

ROOT = pathlib.Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)


@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        "docs/tagging.md",
        "docs/numerals.md",
        "docs/data.md",
        "docs/architecture.md",
        "docs/extract.md",
    ],
)
def test_python_examples_run(page):
    examples = blocks(page, "python")
    assert examples
    for example in examples:
        if example.startswith(">>>"):
            session = doctest.DocTestParser().get_doctest(example, {}, page, page, 0)
            assert doctest.DocTestRunner().run(session).failed == 0
        else:
            exec(example, {})


def test_the_readme_shows_what_extract_prints():
    [session] = blocks("README.md", "console")
    _, command, *shown = session.splitlines()
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    printed = subprocess.check_output(
        command[2:], shell=True, text=True, env=os.environ | {"PATH": path}
    )
    assert printed.splitlines() == shown


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    links = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text())
    assert [link for link in links if not (page.parent / link).exists()] == []
