"""Telling a minus sign from a hyphen or a dash, and an accountant's brackets from an aside."""

import re

from numeracy_jax.numerals.nouns import is_plural_at

_DASHES = "-−–－"
# A dash after one of these joins what it follows. The last are Chinese aircraft, as in 歼-20.
_JOINING = "-—_.)]%％°'’”+!?/#歼殲轰轟"
_FIRST_UNSPACED = "\u3040"  # Japanese and Chinese follow, where a sign may touch a word

_MINUS_WORD = re.compile(r"(?<![a-z])(?<!or )(?:[Mm]inus|[Nn]egative) \Z")
_MINUS_WORD_ENDINGS = {"nus ", "ive "}
_AFTER_MINUS_WORD = re.compile(r" ?(?:[.,;!?)%°]|\Z|(?i:deg|per ?cent|celsius|fahrenheit)|[CF]\b)")
# What follows these is a value. After a noun, it may be an aside: "the room ($140)".
_BEFORE_VALUE = re.compile(
    r"(?:\b(?:of|to|at|by|from|and|or|is|was|were|are|be|been|hit|hits|reached|about|around|near"
    r"|nearly|below|above|than|with|vs\.?|versus|against|totall?ed|it['’]s|income|loss|earnings|eps|profit"
    r"|balance|flow|net|ebitda|change|total|worth|now|only)|[:=]) \Z|\t\Z",
    re.IGNORECASE,
)
_WORD_BEFORE = re.compile(r"(?<=[^\W\d_] )")
_CLOSING = re.compile(r"(?: ?[a-zA-Z]{1,8})?\)")
_SCALED_OUTSIDE = re.compile(r"\)(?: ?%| (?:thousand|[mb]illion)\b)")


def find_minus(text: str, start: int, end: int, taken: int) -> int | None:
    """Where the minus of the number at `start:end` begins. The last number ended at `taken`.

    For the -$5 or "minus $5" of a price, `start` is that of the currency.
    """
    if start <= taken:
        return None
    if text[start - 1] in _DASHES:
        return start - 1 if _is_minus(text, start - 1, end, taken) else None
    if text[start - 4 : start] not in _MINUS_WORD_ENDINGS:
        return None
    word = _MINUS_WORD.search(text, max(start - len("negative "), taken), start)
    if not word or (taken and word.start() <= taken + 1):  # ten minus five
        return None
    if _AFTER_MINUS_WORD.match(text, end) and text[start].isalnum():
        return word.start()
    # Elsewhere the word may be no sign: the band, minus two members.
    is_value = word.start() == 0 or _expects_value(text, word.start())
    return word.start() if is_value and not is_plural_at(text, end) else None


def find_closing_bracket(text: str, front: int, start: int, end: int) -> int | None:
    """The end of the brackets that make the number at `start:end` negative, as in accounts.

    Its currency, if it has one, starts at `front`.
    """
    closing = _CLOSING.match(text, end)
    if not closing:
        return None
    if text[start - 1 : start] == "(":  # $(1,234), (5.2)%
        return closing.end() if front < start or _SCALED_OUTSIDE.match(text, end) else None
    if front < start and text[front - 1 : front] == "(" and _expects_value(text, front - 1):
        return closing.end()
    return None


def _expects_value(text: str, at: int) -> bool:
    return bool(_BEFORE_VALUE.search(text, max(at - 12, 0), at))


def _is_minus(text: str, dash: int, end: int, taken: int) -> bool:
    after = text[dash + 1]
    if after.isalpha() and not text[end - 1].isdigit():
        return False
    if dash == 0:
        return True
    before = text[dash - 1]
    if dash == taken or before in _JOINING:  # 10-15, 5%-10%, 1914--18
        return False
    if before.isalnum() or "\u0300" <= before <= "\u036f":  # a letter, or its accent
        return before >= _FIRST_UNSPACED and not text.startswith(before, end)  # B-52, 3台-5台
    is_price = not after.isdigit() and after != "."
    if is_price and text[dash] != "−" and _WORD_BEFORE.match(text, dash):  # oak table -$120
        return _expects_value(text, dash)
    return not (taken and text[taken : dash + 1] == " –")  # 1914 –1918
