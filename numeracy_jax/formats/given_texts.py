"""The texts that a Python call is given: one, or a list, array or series of them."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from numeracy_jax.errors import NumeracyError
from numeracy_jax.formats.row import Row, plain_value

Found = TypeVar("Found")


def for_each_text(given: Any, find: Callable[[list[str]], list[Found]]) -> Found | list[Found]:
    """What `find` makes of one text, or of each of several.

    As in a file, None and NaN are empty, and a number is its digits.
    """
    # Iterating over a record or a table would give the names of its fields.
    if isinstance(given, Mapping | bytes | bytearray) or len(getattr(given, "shape", ())) > 1:
        raise NumeracyError(f"expected a text or several, not a {type(given).__name__}")
    if isinstance(given, str) or not isinstance(given, Iterable) or getattr(given, "ndim", 1) == 0:
        return find([_as_text(given, 0)])[0]
    return find([_as_text(text, index) for index, text in enumerate(given)])


def _as_text(value: Any, index: int) -> str:
    if type(value) is str:
        return value
    return Row({"text": plain_value(value)}, "the texts", index, "index").text_or_empty("text")
