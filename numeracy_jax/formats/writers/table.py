"""The output formats of tagged text. Each writer streams chunks of records, flushing after each."""

from collections.abc import Callable, Iterable, Sequence
from typing import BinaryIO

from numeracy_jax.formats.writers.color import write_color
from numeracy_jax.formats.writers.csv import write_csv
from numeracy_jax.formats.writers.html import write_html
from numeracy_jax.formats.writers.jsonl import write_json_lines
from numeracy_jax.formats.writers.record import Tagged

__all__ = ["WRITERS", "Tagged"]

WRITERS: dict[str, Callable[[Iterable[Sequence[Tagged]], BinaryIO], None]] = {
    "jsonl": write_json_lines,
    "csv": write_csv,
    "color": write_color,
    "html": write_html,
}
