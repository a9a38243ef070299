"""Every numeral in a text, with its value, scale and unit."""

import functools
import re

from numeracy_jax.errors import NumeracyError
from numeracy_jax.numerals.currencies import read_currency
from numeracy_jax.numerals.digits import Span, find_digit_spans
from numeracy_jax.numerals.languages.detection import detect_language
from numeracy_jax.numerals.languages.language import Language
from numeracy_jax.numerals.nouns import is_plural_at
from numeracy_jax.numerals.numeral import Numeral
from numeracy_jax.numerals.ranges import complete_first, is_range
from numeracy_jax.numerals.scales import (
    LETTERS,
    is_kelvin_or_molar,
    multiply,
    read_scale,
    scale_words,
)
from numeracy_jax.numerals.signs import find_closing_bracket, find_minus
from numeracy_jax.numerals.units.grammar import Unit, may_start_unit, read_unit
from numeracy_jax.numerals.words import find_word_spans

# PS4 and A6M take no unit and no scale, but 2x4 and RM5 million do.
IN_NAME = re.compile(r"(?<=[a-zA-Z])(?<!\d[a-z])(?![\d.,]{1,9}+ ?(?:[mb]illion|[mb]n))")
# Nothing that could be a sign, a currency or a name stands before most numbers.
PLAIN_BEFORE = re.compile(r"\A|(?<=[a-z,.:] )(?<!nus |ive )(?<![RF][spr] )(?<![RF][spr]\. )")
_PLAIN_AFTER = re.compile(r" ([A-Za-z]++)(?=[ ,.:](?![-−–])|\Z)|[,.:;!?]|\Z")
_OF = re.compile(r" (?:d[ei](?= )|d['’])")


def find_numerals(text: str) -> list[Numeral]:
    """The numerals of `text`, in order and never overlapping, without types."""
    if not isinstance(text, str):
        raise NumeracyError(f"find_numerals takes one string, not a {type(text).__name__}")
    return scan(text, detect_language(text))


def scan(text: str, language: Language) -> list[Numeral]:
    """As `find_numerals`, with the separators, scales and units of `language`."""
    spans = find_digit_spans(text, language)
    if word_spans := find_word_spans(text):
        spans = sorted(spans + word_spans)

    numerals: list[Numeral] = []
    taken = 0  # the text before this belongs to earlier numerals, their scales or their units
    for span in spans:
        if span[0] >= taken:
            taken = _add_numeral(text, span, taken, numerals, language)
        elif text[span[0]].isdigit():  # the 2 of km2 is labelled as a numeral too
            _add_bare(text, span, numerals)
    return numerals


def read_unit_after(text: str, end: int, scale: int, language: Language) -> Unit | None:
    """The unit of a number whose scale ends at `end`, also in "3 millions d'euros"."""
    link = _OF.match(text, end) if scale > 1 and language.of_words else None
    return read_unit(text, link.end() if link else end, language)


def is_unmeasured(text: str, end: int, language: Language) -> bool:
    """A quick test that neither a scale nor a unit follows `end`, as is true of most numbers."""
    after = _PLAIN_AFTER.match(text, end)
    return after is not None and (not after[1] or _is_plain_word(after[1], language))


@functools.lru_cache(maxsize=1 << 16)
def _is_plain_word(word: str, language: Language) -> bool:
    if word in language.per_words - language.articles:
        return False
    is_scale = word.lower() in scale_words(language) or word.lower() in LETTERS
    return not is_scale and not may_start_unit(word, language)


def is_latex(text: str, currency: str | None, start: int, end: int) -> bool:
    """Whether a dollar sign only opens the formula at `start:end`."""
    return currency == "$" and (text.startswith("$", end) or "\\" in text[start : end + 2])


def _add_numeral(
    text: str, span: Span, taken: int, numerals: list[Numeral], language: Language
) -> int:
    """Appends the numeral at `span`, and returns the end of its scale and unit."""
    start, end, value = span
    previous = numerals[-1] if numerals else None
    currency, front, after = None, start, end
    if not PLAIN_BEFORE.match(text, start):
        currency, front = read_currency(text, start, taken)
        if is_latex(text, currency, start, end):
            return _add_bare(text, span, numerals) + text.startswith("$", end)
        if (not currency and IN_NAME.match(text, start)) or _is_denominator(text, span, previous):
            return _add_bare(text, span, numerals)
        minus = find_minus(text, start, end, taken)
        if minus is None and currency:
            minus = find_minus(text, front, end, taken)  # -$5
        if minus is not None and not _is_range_dash(text, minus, value, previous):
            start, front, value = minus, min(minus, front), value and -value
        elif closing := find_closing_bracket(text, front, start, end):
            value, after = value and -value, closing if closing == end + 1 else end

    first = previous if previous and is_range(text, previous, front) else None
    if not first and is_unmeasured(text, after, language):
        numerals.append(Numeral(text[start:end], start, end, value, None, currency))
        return after
    scale, after = read_scale(text, after, bool(currency or (first and first.unit)), language)
    unit = read_unit_after(text, after, scale, language)
    written = None
    if unit and (unit.is_sure or (not currency and is_kelvin_or_molar(text, unit.start))):
        written, after = text[unit.start : unit.end], unit.end

    if first and currency and not first.unit:  # Phase 2 to £9 million
        first = None
    if first and first.unit and not written and not currency:
        is_tight = front <= first.end + 2
        if not is_tight and is_plural_at(text, after):  # mailed $5 to 8 million households
            first = None
        elif is_tight or scale > 1:
            written = first.unit  # $3-5 and $3 to 5 million

    scaled = multiply(value, scale) if scale > 1 else None
    numeral = Numeral(text[start:end], start, end, value, scaled, currency or written)
    if first:
        numerals[-1] = complete_first(first, numeral, scale)
    numerals.append(numeral)
    return after


def _add_bare(text: str, span: Span, numerals: list[Numeral]) -> int:
    start, end, value = span
    numerals.append(Numeral(text[start:end], start, end, value))
    return end


def _is_denominator(text: str, span: Span, previous: Numeral | None) -> bool:
    """True of the 2 in "1/2 cup", which is not 2 cups."""
    start, _, value = span
    if not previous or previous.end != start - 1 or text[start - 1] not in "/⁄":
        return False
    return isinstance(previous.value, int) and isinstance(value, int) and previous.value < value


def _is_range_dash(text: str, dash: int, value: float | None, previous: Numeral | None) -> bool:
    """True of the dash in "25 -30 minutes"."""
    if not previous or previous.unit or text[previous.end : dash + 1] != " -":
        return False
    return previous.value is not None and value is not None and 0 <= previous.value < value
