"""Numbers written in English words."""

import functools
import re

from numeracy_jax.numerals.digits import Span
from numeracy_jax.numerals.languages.language import load_language

_VALUES = {word: int(value) for word, value in load_language("en").cardinals.items()}
_AFTER_A = load_language("en").scales
_LARGE_SCALES = {word: scale for word, scale in _AFTER_A.items() if scale >= 1000}
_DIVISORS = {"a": 1, "half": 2, "quarter": 4}
_ORDINALS = {"first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth"}

# A search for a space and then a word, in folded bytes, is many times quicker than one that
# ignores case and looks for word boundaries.
_FOLD = bytes(ord(c.lower() if c.isascii() and c.isalnum() else " ") for c in map(chr, range(256)))
_INITIALS = "".join(sorted({word[0] for word in [*_VALUES, *_DIVISORS]}))
_WITH_ARTICLE = f"({'|'.join(_DIVISORS)}) (?:{'|'.join(_AFTER_A)})"
_FIRST_WORD = re.compile(f" (?=[{_INITIALS}])(?:{'|'.join(_VALUES)}|{_WITH_ARTICLE})(?= )".encode())

_LETTER = "A-Za-z0-9À-ɏ\u0300-\u036f"
_WORD = re.compile(
    rf"(?:[-‐‑\u00a0]| {{1,3}}+|(?<![{_LETTER}]))([{_LETTER}]{{1,12}}+)(?![{_LETTER}])"
)
_AND = re.compile(r"(?:,?[- ]{1,3}and\b|,(?= ))?", re.IGNORECASE)
_AND_A_HALF = re.compile(r"[- ]and[- ]a[- ]half\b", re.IGNORECASE)
_PART = r"\b(half|(?:quarter|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth)s?)\b"
_PART_BEFORE = re.compile(rf"{_PART}[- ](?:of )?\Z", re.IGNORECASE)
_PART_AFTER = re.compile(rf"[- ]{_PART}", re.IGNORECASE)

Reading = tuple[int, int]  # a value, and where its words end


def find_word_spans(text: str) -> list[Span]:
    """The unsigned cardinal numbers in `text` that are written in English words."""
    spans: list[Span] = []
    folded = fold_bytes(text)
    end = 0
    while first := _FIRST_WORD.search(folded, end):
        start, end = first.start(), first.end()
        read = _read_after_article if first[1] else _read_number
        if span := read(text, start):
            spans.append(span)
            end = span[1]
    return spans


@functools.lru_cache(maxsize=1)  # several steps in a row ask for the same text
def fold_bytes(text: str) -> bytes:
    """One byte a character, so offsets carry over; an added space stands before `text[0]`."""
    return f" {text} ".encode("ascii", "replace").translate(_FOLD)


def _read_number(text: str, start: int) -> Span | None:
    group = _below_thousand(text, start)
    if not group or _is_ordinal(text, start, *group):
        return None
    value, end = _with_later_groups(text, *group)
    if half := _AND_A_HALF.match(text, end):
        return start, half.end(), value + 0.5
    if not _follows(text, start, "at "):  # at one point two men left
        decimals, end = _decimals(text, end)
        if decimals:
            return start, end, float(f"{value}.{decimals}")
    return start, end, value


def _read_after_article(text: str, start: int) -> Span | None:
    """Reads "a million" or "half a million" whole, since "a" alone would be no numeral."""
    article, end = _word(text, start)
    word, word_end = _word(text, end)
    if not article or word not in _AFTER_A:
        return None
    value, end = _with_later_groups(text, *_with_hundreds(text, 1, end))
    if end < word_end:
        value, end = _AFTER_A[word], word_end
    if part := _PART_BEFORE.search(text, max(start - 12, 0), start):
        article, start = part[1].lower(), part.start()
    divisor = _DIVISORS.get(article)  # "a tenth of a million" is no million
    return (start, end, value // divisor) if divisor else None


def _word(text: str, at: int) -> tuple[str, int]:
    """The next word and its end, if only spaces or a hyphen come before it."""
    word = _WORD.match(text, at)
    return (word[1].lower(), word.end()) if word else ("", at)


def _follows(text: str, start: int, word: str) -> bool:
    before = text[max(start - len(word) - 1, 0) : start].lower()
    return before in (word, f" {word}")


def _starts_compound(text: str, before: int, end: int) -> bool:
    """True of "five" in "twenty five-year-olds", which is no part of the number before it."""
    return text[before] == " " and text.startswith("-", end)


def _below_hundred(text: str, at: int) -> Reading | None:
    word, end = _word(text, at)
    if (value := _VALUES.get(word)) is None:
        return None
    if value >= 20:
        word, ones_end = _word(text, end)
        if 0 < _VALUES.get(word, 0) < 10 and not _starts_compound(text, end, ones_end):
            return value + _VALUES[word], ones_end
    return value, end


def _below_thousand(text: str, at: int) -> Reading | None:
    reading = _below_hundred(text, at)
    return reading and _with_hundreds(text, *reading)


def _with_hundreds(text: str, value: int, end: int) -> Reading:
    word, hundred_end = _word(text, end)
    if word != "hundred":
        return value, end
    link, link_end = _word(text, hundred_end)
    rest = _below_hundred(text, link_end if link == "and" else hundred_end)
    if not rest or not rest[0] or _PART_AFTER.match(text, rest[1]):
        return 100 * value, hundred_end
    if _word(text, rest[1])[0] == "hundred":  # between two hundred and three hundred
        return 100 * value, hundred_end
    return 100 * value + rest[0], rest[1]


def _with_later_groups(text: str, value: int, end: int) -> Reading:
    """Reads on through "two million three thousand and one", but leaves a lone scale word."""
    word, scale_end = _word(text, end)
    scale = _LARGE_SCALES.get(word, 1)
    total = value * scale
    while scale > 1:
        link = _AND.match(text, scale_end)
        group = link and _below_thousand(text, link.end())
        if not link or not group or _PART_AFTER.match(text, group[1]):
            break
        word, word_end = _word(text, group[1])
        next_scale = _LARGE_SCALES.get(word, 1)
        amount = group[0] * next_scale
        if not (100 if link[0] == "," else 1) <= amount < scale:
            break
        total, scale, scale_end = total + amount, next_scale, word_end
        value, end = total, scale_end if scale > 1 else group[1]
    return value, end


def _decimals(text: str, end: int) -> tuple[str, int]:
    """The digits of "point one four", and their end."""
    word, at = _word(text, end)
    digits = []
    while word == "point" and (reading := _below_hundred(text, at)):
        digits.append(str(reading[0]))
        at = end = reading[1]
    return "".join(digits), end


def _is_ordinal(text: str, start: int, value: int, end: int) -> bool:
    """Whether the words only begin an ordinal, as in "twenty-first"."""
    if value < 20 or value % 10:
        return False
    word, word_end = _word(text, end)
    if word == "second" and _follows(text, start, "a "):  # a thirty-second ad
        return False
    return word in _ORDINALS and not _starts_compound(text, end, word_end)
