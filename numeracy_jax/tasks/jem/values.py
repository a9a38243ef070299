"""Whether two answers state the same quantity, however each is written."""

import functools
import re
from typing import NamedTuple

from numeracy_jax.numerals.languages.detection import detect_language
from numeracy_jax.numerals.scanner import scan
from numeracy_jax.quantities.quantity import Quantity
from numeracy_jax.quantities.reading import read_quantities

_WORD = re.compile(r"[^\W\d_]+")
_DECADE = re.compile(r"\d0['’]?s\b")


class _Stated(NamedTuple):
    quantity: Quantity
    other_words: frozenset[str]


def have_one_value(guess: str, truth: str) -> bool | None:
    """None unless each holds just one quantity.

    Either may leave out a unit, a bound or words that the other has, but may not have others.
    """
    one, other = _stated(guess), _stated(truth)
    if not (one and other):
        return None
    first, second = one.quantity, other.quantity
    if (first.value, first.high, first.iso) != (second.value, second.high, second.iso):
        return False
    if bool(_DECADE.search(guess)) != bool(_DECADE.search(truth)):
        return False
    details = ((first.unit, second.unit), (first.bound, second.bound))
    if any(ours and theirs and ours != theirs for ours, theirs in details):
        return False
    return one.other_words <= other.other_words or other.other_words <= one.other_words


@functools.lru_cache(maxsize=4096)
def _stated(answer: str) -> _Stated | None:
    language = detect_language(answer)
    quantities = read_quantities(answer, scan(answer, language), language)
    if len(quantities) != 1:
        return None
    [quantity] = quantities
    if quantity.value is None and quantity.iso is None:
        return None
    rest = f"{answer[: quantity.start]} {answer[quantity.end :]}"
    return _Stated(quantity, frozenset(_WORD.findall(rest.lower())))
