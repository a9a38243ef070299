"""numeracy build-cloze [FILE ...]

Makes questions in NQuAD's layout from records with a headline and an article, and prints how
hard they are. Records that are questions already are passed on, and counted too.
"""

import itertools
import sys
from collections.abc import Iterator, Sequence

from numeracy_jax.commands.options import Options
from numeracy_jax.data.cloze.corpus import CLOZE
from numeracy_jax.data.cloze.questions import ClozeQuestion, official_layout
from numeracy_jax.data.cloze.statistics import report
from numeracy_jax.data.corpus import SHARES, Entry, assign_splits
from numeracy_jax.errors import NumeracyError
from numeracy_jax.formats.output import choose_output
from numeracy_jax.formats.writers.result import Result

Entries = Sequence[Entry[ClozeQuestion]]

_CHUNK = 256  # questions, each with its article


def run(arguments: list[str]) -> None:
    options = Options(__doc__)
    options.add_input()
    options.add_output()
    paths = options.parse(arguments) or ["-"]
    output = choose_output(options.output, paths, options.format, usual="json")
    entries: list[Entry[ClozeQuestion]] = []
    for path in paths:
        entries += CLOZE.parse(CLOZE.rows(path, options.encoding, options.input_format))
    results = _results(entries, _article_splits(entries, paths[0]))
    output.write(iter(lambda: list(itertools.islice(results, _CHUNK)), []))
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


def _results(entries: Entries, splits: dict[str, str]) -> Iterator[Result]:
    for question, article, _ in entries:
        split = {"split": splits[article]} if article in splits else {}
        yield Result({}, official_layout(question) | split)
