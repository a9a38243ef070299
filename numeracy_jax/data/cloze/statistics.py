"""The poster's measures of how hard a set of cloze questions is."""

import bisect
import collections
from collections.abc import Callable, Iterator, Sequence
from statistics import fmean

import textdistance

from numeracy_jax.data.cloze.questions import ClozeQuestion, option_sentences, option_value

_BORDERS = (1, 2, 4, 6, 8, 10)


def average_difference(question: ClozeQuestion) -> float:
    """From the answer to each option, itself included: this is what gives the poster's table."""
    answer = option_value(question.right_option)
    return round(fmean(abs(option_value(option) - answer) for option in question.options), 9)


def monge_elkan(text: str, other: str) -> float:
    """Over characters. textdistance's takes quadratic time, and divides by the length twice."""
    present = set(other)
    return fmean(character in present for character in text) if text else 0.0


SIMILARITIES: dict[str, Callable[[str, str], float]] = {
    "MLIPNS": textdistance.MLIPNS(external=False),
    "Cosine similarity": textdistance.Cosine(external=False),
    "Overlap coefficient": textdistance.Overlap(external=False),
    "Monge-Elkan": monge_elkan,
}


def similarities(questions: Sequence[ClozeQuestion]) -> dict[str, float]:
    """In percent, between the answer's sentences and each other option's."""
    pairs = []
    for question in questions:
        texts = {o: "".join(option_sentences(o, question.article)) for o in question.options}
        right = texts.pop(question.right_option)
        pairs += [(right, wrong) for wrong in texts.values()]
    return {
        name: 100 * sum(measure(*pair) for pair in pairs) / max(len(pairs), 1)
        for name, measure in SIMILARITIES.items()
    }


def difference_counts(questions: Sequence[ClozeQuestion]) -> dict[str, int]:
    """How many questions lie in each of the poster's bands of average difference."""
    counts = collections.Counter(bisect.bisect(_BORDERS, average_difference(q)) for q in questions)
    bands = [f"{low} <= d < {high}" for low, high in zip((0, *_BORDERS), _BORDERS, strict=False)]
    return {band: counts[index] for index, band in enumerate([*bands, f"d >= {_BORDERS[-1]}"])}


def report(questions: Sequence[ClozeQuestion]) -> Iterator[str]:
    """The lines of both tables."""
    yield f"{'Average difference':<20}{'questions':>10}{'%':>8}{'cum. %':>8}"
    so_far = 0.0
    for band, count in difference_counts(questions).items():
        share = 100 * count / len(questions)
        so_far += share
        yield f"{band:<20}{count:>10}{share:>8.2f}{so_far:>8.2f}"
    yield ""
    yield f"{'Similarity':<20}{'%':>10}"
    yield from (f"{name:<20}{value:>10.2f}" for name, value in similarities(questions).items())
