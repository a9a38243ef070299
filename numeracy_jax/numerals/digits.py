"""Numbers written in digits: where each one ends, and what it is worth."""

import math
import re
import unicodedata

from numeracy_jax.numerals.languages.language import Language
from numeracy_jax.numerals.separators import read_by_context

Span = tuple[int, int, int | float | None]  # start, end, value

# Converting digits takes quadratic time, and nobody means a longer run as a quantity.
MAX_DIGITS = 100

_FRACTIONS = "¼-¾⅐-⅞"
_RAISED = "⁰¹²³⁴-⁹"
_POINTS = ".．٫"
_GROUP_MARKS = "'’٬\u00a0\u2009\u202f"
_FIRST_GROUP = r"(?!0)\d{1,3}"
_SPACE = r"[ \u00a0\u2009\u202f]?"
_POWER = rf"(?:\^[-−+]?\d++|\^[{{(][-−+]?\d++[}})]|[⁻⁺]?[{_RAISED}]++)"
# Copying from a typeset page lowers the exponent: 10−8, 10 −8, 106.
_TIMES_TEN = rf"""{_SPACE} (?:
      (?:[x×*·]|\\times|\\cdot) {_SPACE} 10 (?: {_POWER} | [ ]?[−–]\d\d?+ | -\d\d?+ )
    | (?: × | (?<=\.\d)x | (?<=\.\d\d)x | (?<=\.\d[ ])x ) {_SPACE} 10[ ]?(?:[2-9]|1\d)
    ) (?![.,]?\d)"""
_EXPONENT = r"[eE][-−+]?\d++(?![a-zA-Z])"

# The first branch that fits wins. One that can fail late has a bound, which keeps time linear.
_NUMBER = re.compile(
    rf"""
      (?P<integer> (?<=\d\.) \d++ )                                   # the 2 and 3 of 1.2.3
    | (?P<fraction> (?:\d++[ \u00a0\u2009]?)? [{_FRACTIONS}] | \d++[ -]and[ -]a[ -]half\b )
    | (?P<scientific> (?<![a-zA-Z]) (?:
          \d++(?:\.\d++)? (?: {_EXPONENT} | {_TIMES_TEN} )
        | (?<!\d,) \d++,\d++ (?: [eE][-−+]\d++ | {_TIMES_TEN} )
        | 10 (?: {_POWER} | [ ]?−(?:10|[1-9])(?![.,]?\d) ) ) )
    | (?P<decimal_comma> (?<!\d,) (?:
          {_FIRST_GROUP} (?:[.{_GROUP_MARKS}]\d{{3}}){{1,9}} ,\d++    # 1.234,56
        | {_FIRST_GROUP} (?:\.\d{{3}}){{2,9}}                         # 1.234.567
        | (?<=[$£€]) \d++,\d\d                                        # €3,50
        ) (?![.,]?\d) )
    | (?P<decimal_point> (?:
          (?!0)\d\d? (?:,\d\d){{1,8}} ,\d{{3}}(?!\d)                  # 12,50,000
        | {_FIRST_GROUP} (?:,\d{{3}}(?!\d))+
        | {_FIRST_GROUP} (?:[{_GROUP_MARKS}]\d{{3}}(?!\d))+
        | [１-９][０-９]{{0,2}} (?:，[０-９]{{3}}(?!\d))+
        | {_FIRST_GROUP} (?=，0|，\d{{3}}(?:，\d{{3}}|\.\d)) (?:，\d{{3}}(?!\d))+   # not a pair
        | \d++
        ) (?:[{_POINTS}]\d++(?!\.\d))? )
    """,
    re.VERBOSE,
)
_CANNOT_CONTINUE = r"(?=[.,]?[ ]?(?:[A-DF-Zb-df-wyz]|\Z)|[-:/%)\]](?!a))"
_NEXT_NUMBER = re.compile(
    rf"""
    [^\0-/:-¯]  # passing over ASCII first spares a Unicode look-up for each character
    (?: (?<=\d)(?<!\.\d) (?P<plain>\d{{0,9}}+) {_CANNOT_CONTINUE}  # most numbers end here
      | (?<=[\d{_FRACTIONS}]) )
    """,
    re.VERBOSE,
)
_IP_ADDRESS = re.compile(r"(?:(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)(?:\.|\Z)){4}")
_WITH_LEADING_POINT = re.compile(r"(?<![\w.)\]!?%'’\"”…])\.\d++(?:[eE][-−+]?\d++)?")
_WITH_LEADING_COMMA = re.compile(r"(?<!\S),\d++")
_DECIMAL_POINT = re.compile(f"[{_POINTS}]")
_EXPONENT_MARK = re.compile(rf"\s?(?:[x×*·]|\\times|\\cdot)\s?10|[eE]|^10(?=[\^ −⁻⁺{_RAISED}])")
_NOT_DIGITS = re.compile(r"\D+")


def find_digit_spans(text: str, language: Language) -> list[Span]:
    """The unsigned numbers in `text` that are written in digits of any script."""
    spans: list[Span] = []
    commas = language.decimal_mark == "," or "," in language.unsettled_marks
    end = 0
    while found := _NEXT_NUMBER.search(text, end):
        start, end = found.span()
        if found.lastgroup == "plain" and not commas:
            spans.append((start, end, int(found[0])))
            continue
        number = _NUMBER.match(text, start)
        assert number, "every first character starts some branch"
        end, form = number.end(), number.lastgroup
        if form == "decimal_comma" and _IP_ADDRESS.fullmatch(text, start, end):
            end, form = text.index(".", start), "integer"
        elif form == "decimal_point" and (reading := read_by_context(text, start, end, language)):
            end, form = reading
        elif start and _WITH_LEADING_POINT.fullmatch(text, start - 1, end):
            start -= 1  # p<.05, but not No.1
        elif commas and start and _WITH_LEADING_COMMA.fullmatch(text, start - 1, end):
            start, form = start - 1, "decimal_comma"
        spans.append((start, end, _value(text[start:end], form)))
    return spans


def _value(written: str, form: str | None) -> int | float | None:
    if len(written) > MAX_DIGITS and sum(map(str.isdigit, written)) > MAX_DIGITS:
        return None
    if form == "unsettled":
        return None
    if written.isdecimal():
        return int(written)
    if form == "scientific":
        return _scientific_value(written)
    if form == "fraction":
        part = 0.5 if written.endswith("half") else unicodedata.numeric(written[-1])
        return int(_NOT_DIGITS.sub("", written) or 0) + part
    parts = written.split(",") if form == "decimal_comma" else _DECIMAL_POINT.split(written)
    whole = _NOT_DIGITS.sub("", parts[0])
    return float(f"{whole}.{parts[1]}") if parts[1:] else int(whole)


def _scientific_value(written: str) -> float | None:
    mantissa, exponent = _EXPONENT_MARK.split(written, maxsplit=1)
    mantissa = mantissa.replace(",", ".")
    exponent = unicodedata.normalize("NFKC", exponent).strip("^{}() ")  # lowers superscripts
    exponent = exponent.replace("−", "-").replace("–", "-")
    value = float(f"{mantissa or 1}e{exponent}")
    is_out_of_range = math.isinf(value) or (value == 0 and float(mantissa or 1) != 0)
    return None if is_out_of_range else value
