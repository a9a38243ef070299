"""Puts a report together, and into files."""

from collections.abc import Sequence

from etils import epath

from numeracy_jax.formats.atomic import atomic_output
from numeracy_jax.reproduce.findings import Findings
from numeracy_jax.reproduce.report.blocks import Block, Plot
from numeracy_jax.reproduce.report.details import details
from numeracy_jax.reproduce.report.html import to_html, to_svg
from numeracy_jax.reproduce.report.markdown import to_markdown
from numeracy_jax.reproduce.report.sections import compose


def whole_report(findings: Findings, origin: str) -> list[Block]:
    return [*compose(findings, origin), *details(findings)]


def write_page(page: epath.Path, blocks: Sequence[Block]) -> list[epath.Path]:
    """Writes HTML, or else Markdown with its plots beside it. Returns the files."""
    if page.suffix == ".html":
        texts = {page: to_html(blocks)}
    else:
        plots = [block for block in blocks if isinstance(block, Plot)]
        texts = {page.parent / plot.file: to_svg(plot) for plot in plots}
        texts[page] = to_markdown(blocks)
    for file, text in texts.items():
        with atomic_output(file) as stream:
            stream.write(text.encode(errors="backslashreplace"))
    return list(texts)
