"""numeracy build-cloze [FILE ...]

Makes questions in NQuAD's layout from records with a headline and an article, and prints how
hard they are. Records that are questions already are passed on, and counted too.
"""

import sys
from collections.abc import Sequence
from typing import BinaryIO

from numeracy_jax.commands.options import Options
from numeracy_jax.data.cloze.corpus import CLOZE
from numeracy_jax.data.cloze.questions import ClozeQuestion, official_layout
from numeracy_jax.data.cloze.statistics import report
from numeracy_jax.data.corpus import SHARES, Entry, assign_splits
from numeracy_jax.errors import NumeracyError
from numeracy_jax.formats.atomic import atomic_output
from numeracy_jax.formats.jsonl import to_json
from numeracy_jax.formats.rows import read_rows

Entries = Sequence[Entry[ClozeQuestion]]


def run(arguments: list[str]) -> None:
    options = Options(__doc__)
    options.add_files()
    paths = options.parse(arguments) or ["-"]
    files = (read_rows(path, CLOZE.fields, options.input_format) for path in paths)
    entries = [entry for rows in files for entry in CLOZE.parse(rows)]
    with atomic_output(options.output) as stream:
        _write(entries, _article_splits(entries, paths[0]), stream)
    print(f"Wrote {len(entries)} questions.", file=sys.stderr)
    if entries:
        print("", *report([entry.record for entry in entries]), sep="\n", file=sys.stderr)


def _article_splits(entries: Entries, source: str) -> dict[str, str]:
    """The records' own splits, or if they have none, those that training on them would deal."""
    given: dict[str, str] = {}
    for _, article, split in entries:
        if split and given.setdefault(article, split) != split:
            raise NumeracyError(
                f"{source}: the article {article[:40]!r}... is in both {given[article]} and {split}"
            )
    if given or len({entry.group for entry in entries}) < len(SHARES):
        return given
    dealt = assign_splits(entries, source)
    return {question.article: split for split, questions in dealt.items() for question in questions}


def _write(entries: Entries, splits: dict[str, str], stream: BinaryIO) -> None:
    """One JSON array, with a question on each line."""
    stream.write(b"[")
    for index, (question, article, _) in enumerate(entries):
        split = {"split": splits[article]} if article in splits else {}
        stream.write((b",\n" if index else b"\n") + to_json(official_layout(question) | split))
    stream.write(b"\n]\n")
