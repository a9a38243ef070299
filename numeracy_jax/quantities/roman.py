"""Roman numerals after a name or a heading: Louis XIV, Part II."""

import re
from collections.abc import Iterator

from numeracy_jax.quantities.draft import Draft, Form

_VALUES = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100, "D": 500, "M": 1000}
CANDIDATE = re.compile(r" ([IVXLCDM]{1,15})(?![\w&/]|[-.'’][^\Ws])")
_WELL_FORMED = re.compile(r"M{0,3}(?:CM|CD|D?C{0,3})(?:XC|XL|L?X{0,3})(?:IX|IV|V?I{0,3})")
_NAME_BEFORE = re.compile(r"(?<!\w)[A-ZÀ-Þ]\w+\Z")
_HEADING_BEFORE = re.compile(
    r"\b(?:part|chapter|volume|vol\.|book|act|phase|stage|type|class|grade|title|article|section"
    r"|level|tier|episode|war|bowl|siglo|teil|band|tome)\Z",
    re.IGNORECASE,
)
_MONARCH_BEFORE = re.compile(
    r"\b(?:(?:King|Queen|Pope|Emperor|Tsar|Sultan) \w+|Henry|Charles|George|Edward|Elizabeth|Louis"
    r"|James|William|Richard|Philip|Napoleon|Francis|Peter|Alexander|Nicholas|Frederick|Pius|Leo)\Z"
)
# Without this rule DC, MD, CD, XL and MIX would all be numbers.
_SURELY_NUMBER = re.compile(r"[IVX]{2,}|(?!MIX|DIV)\w{3,}(?<=[IVX])|\w{5,}")


def find_roman(text: str) -> Iterator[Draft]:
    for candidate in CANDIDATE.finditer(text):
        letters, before = candidate[1], (max(candidate.start() - 24, 0), candidate.start())
        if not _WELL_FORMED.fullmatch(letters):
            continue
        is_small = letters in ("I", "V", "X")
        is_sure = bool(_SURELY_NUMBER.fullmatch(letters))
        follows_name = is_sure and _NAME_BEFORE.search(text, *before)
        if follows_name or ((is_small or is_sure) and _has_heading(text, letters, before)):
            yield Draft(*candidate.span(1), _value(letters), Form.CLOSED, "ORDINAL")


def _has_heading(text: str, letters: str, before: tuple[int, int]) -> bool:
    heading = _HEADING_BEFORE.search(text, *before)
    if heading and letters == "I":  # the book I read
        return heading[0][0].isupper() or heading[0] in ("phase", "type", "stage")
    return bool(heading or _MONARCH_BEFORE.search(text, *before))


def _value(letters: str) -> int:
    values = [_VALUES[letter] for letter in letters]
    following = [*values[1:], 0]
    return sum(-v if v < after else v for v, after in zip(values, following, strict=True))
