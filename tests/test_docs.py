"""The manual's examples run, and its links lead somewhere."""

import doctest
import os
import pathlib
import re
import subprocess
import sys
from statistics import fmean

import pytest
from etils import epath

from numeracy_jax.reproduce.records import read_records

ROOT = pathlib.Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


# For each line of the README's table that links to no page: its metric, and its figures' rows.
HEADLINES = {
    "NuER, F1": ("test.f1", "nuer"),
    "Question answering, exact match": ("test.exact_match", "jem_best", "jem", "jem_baseline"),
    "FITB, top-1": ("test.top_1", "fitb_type_given", "fitb_text_only", "fitb_baseline"),
    "Cloze, accuracy": ("test.accuracy", "cloze_best", "cloze_rule"),
    "Cloze without options, accuracy": ("test.accuracy", "cloze_open"),
}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)


def section(page, anchor):
    """The text under the heading that GitHub gives this anchor."""
    _, *parts = re.split(r"^#+ (.*)\n", page.read_text(), flags=re.M)
    anchors = (re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in parts[::2])
    return dict(zip(anchors, parts[1::2], strict=True)).get(anchor)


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


def test_the_readmes_headline_figures_are_the_recorded_ones():
    recorded = read_records(epath.Path(ROOT / "results")).runs
    small = {row.name: runs for row, runs in recorded.items() if row.preset == "small"}
    table = section(ROOT / "README.md", "headline-figures")
    _, *lines = re.findall(r"^\| (.*?) \| (.*?) \|", table, re.M)
    assert HEADLINES.keys() <= dict(lines).keys()
    for label, score in lines:
        figures = re.findall(r"\d+\.\d+", score)
        if link := re.search(r"\]\((.*)#(.*)\)", label):
            source = section(ROOT / link[1], link[2])
            assert set(figures) <= set(re.findall(r"\d+\.\d+", source)), label
        else:
            metric, *rows = HEADLINES[label]
            means = (fmean(run.metrics[metric] for run in small[row]) for row in rows)
            assert figures == [f"{mean:.1f}" for mean in means], label


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or section(target, anchor) is not None, f"{file}#{anchor}"
