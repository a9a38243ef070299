"""The unit written after a number: km, %, square miles, kg/m3, m s−1, litres per minute, 元."""

import functools
import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from numeracy_jax.numerals.currencies import is_currency, read_currency_after
from numeracy_jax.numerals.languages.language import Language, fold, load_language
from numeracy_jax.numerals.units.names import unit_names
from numeracy_jax.numerals.units.symbols import DOUBTFUL, SYMBOLS

Factors = list[tuple[str, int]]  # each name with its power

_SPACE = r"[ \u00a0\u2009\u202f]"
_LETTER = r"[A-Za-zµÀ-ÖØ-öø-ɏΑ-ωΩÅ]"
_HAN = "\u3400-\u9fff"
_GAP = rf"(?:[-‐‑]|{_SPACE}{{0,3}}+(?:(?<= )\t)?|{_SPACE}?\r?\n(?=[a-z]))"
_TOKEN = re.compile(
    rf"""{_GAP} (
        [°º˚◦] (?:[ ]?[CF](?!{_LETTER}) | [cKNSEW](?!{_LETTER}))?
      | {_LETTER}{{1,24}}+ (?!{_LETTER})
      | [{_HAN}]{{1,8}} | '' | ′′ | '[CF](?!{_LETTER}) | [^\s\w] )""",
    re.VERBOSE,
)
_LATER_WORD = re.compile(rf"(\.?)([-‐‑]|{_SPACE}?)({_LETTER}{{1,24}}+|%)")
_EXPONENT = re.compile(
    r"""(?: [ ]?\^[({]?(?P<marked>[-−–]?\d)[)}]? | (?P<raised>⁻?[¹²³⁴])
          | (?P<negative>[ ]?−[ ]?[1-4] | [-–‐][1-4] | [ ][-–][1-3](?![ ]?[a-zA-Z]{1,2}\b))
          | (?P<plain>[23] | (?<=m)[ ][23](?=[ ]?(?:[,.;)/]|\Z)))
        ) (?![\d%]|[.,]\d)""",
    re.VERBOSE,
)
_OPERATOR = re.compile(rf"{_SPACE}?(?:(?P<over>[/⁄∕／])|(?P<times>[·⋅∙*]))|{_SPACE}?\.(?=[a-z])")
_WHOLE_WORD = re.compile(rf"{_SPACE}({_LETTER}+)")
_FALSE_UNIT = re.compile(
    r" (?![mgsh]-[a-z]{3})[a-zA-Z][-&'’.][a-zA-Z](?![a-z]{0,2} ?−)"  # 5 t-shirts
    r"|(?<=\b(?:19|20)\d\d)(?<!00) (?i:day|week|month|year)\b"  # the 2012 year in review
    r"| [A-Z]{3} ?\d"  # in 2014 USD 5 million
    r"|[′'’]s\b| degrees? of (?:freedom|separation)"
    r"|-(?i:second)(?= (?:place|half|round))"
)
_NOT_A_RATE = re.compile(r" (?:ago|earlier|later|before|after|and a half)\b|-", re.IGNORECASE)
# These multiply even when only a space parts them.
_PRODUCTS = {"N m", "Pa s", "mPa s", "kW h", "W h", "A h", "mA h", "Ω m", "Ω cm", "J s", "ft lb"}
# Besides the symbols, only these take an exponent.
_SHORT_WORDS = {
    "day",
    "days",
    "year",
    "hour",
    "hr",
    "sec",
    "week",
    "month",
    "mi",
    "yd",
    "lb",
    "inch",
    "deg",
}
_NOTHING_LATER = re.compile(r"\Z|[,;:)!?]|\.(?![a-z])")
_NEXT_PLAIN_WORD = re.compile(r"[ -]([A-Za-z]{3,}+)(?![ ]?[-−–^⁻²³]|\d)")
_MOST_FACTORS = 6


class Unit(NamedTuple):
    start: int
    end: int
    name: str  # one that Pint parses, an ISO 4217 code, "centiUSD" for cents, or "" for neither
    is_sure: bool = True  # false of the A in "3A", which may be no unit


def read_unit(text: str, at: int, language: Language) -> Unit | None:
    """The unit that follows `at`."""
    token = _TOKEN.match(text, at)
    if not token or not (may_start_unit(token[1], language) or _EXPONENT.match(text, token.end())):
        return None
    first = _read_factor(text, at, language)
    if not first or _FALSE_UNIT.match(text, at):
        return None
    is_money = is_currency(first.name.removeprefix("centi"))
    if is_money or not first.name or _NOTHING_LATER.match(text, first.end):
        return first
    factors, end = _factors(first.name), first.end
    while len(factors) < _MOST_FACTORS and (later := _read_later(text, first.start, end, language)):
        factors, end = factors + later[0], later[1]
    return Unit(first.start, end, _spell(factors)) if end > first.end else first


def read_rate(text: str, at: int, language: Language) -> Unit | None:
    """The unit in a "/hour", "per hour" or "an hour" at `at`."""
    if (operator := _OPERATOR.match(text, at)) and operator["over"]:
        return _read_factor(text, operator.end(), language)
    per = _per_pattern(language).match(text, at)
    unit = per and _read_factor(text, per.end(), language)
    if not per or not unit or is_currency(unit.name.removeprefix("centi")):
        return None
    if fold(per[1]) in language.articles:  # "an hour", but not "a year ago" or "a second time"
        is_symbol = text[unit.start : unit.end] in SYMBOLS
        if is_symbol or not unit.is_sure or _NOT_A_RATE.match(text, unit.end):
            return None
    return unit


def _read_later(text: str, start: int, at: int, language: Language) -> tuple[Factors, int] | None:
    """What the unit at `start:at` is next multiplied or divided by, and where that ends."""
    word = _NEXT_PLAIN_WORD.match(text, at)
    if word and word[1] not in SYMBOLS and not _per_pattern(language).match(text, at):
        return None  # only a symbol multiplies without an exponent
    if (rate := read_rate(text, at, language)) and rate.name:
        return [(name, -power) for name, power in _factors(rate.name)], rate.end
    operator = _OPERATOR.match(text, at)
    later = _read_factor(text, operator.end() if operator else at, language)
    if not later or not later.name or is_currency(later.name):
        return None
    factors = _factors(later.name)
    is_written_power = not text[later.end - 1].isalpha() and factors[-1][1] != 1
    is_known_product = text[start : later.end].replace(".", " ") in _PRODUCTS
    if is_written_power or is_known_product or (operator and operator["times"]):
        return factors, later.end
    return None


def _read_factor(text: str, at: int, language: Language) -> Unit | None:
    """One name or symbol, with its power."""
    token = _TOKEN.match(text, at)
    if not token:
        return None
    if power := language.powers_before.get(fold(token[1])):
        unit = _read_name(text, token.end() + text.startswith(".", token.end()), language)
        return unit and Unit(token.start(1), unit.end, _raised(unit.name, power))
    unit = _read_name(text, at, language)
    if not unit:
        return _read_run_together(text, token)
    if not unit.name or is_currency(unit.name) or not text[unit.end - 1].isalpha():
        return unit
    if (word := _WHOLE_WORD.match(text, unit.end)) and fold(word[1]) in language.powers_after:
        return Unit(
            unit.start, word.end(), _raised(unit.name, language.powers_after[fold(word[1])])
        )
    exponent = _EXPONENT.match(text, unit.end)
    if not exponent or not (token[1] in SYMBOLS or token[1] in _SHORT_WORDS):
        return unit
    if (again := _TOKEN.match(text, exponent.end())) and again[1] == token[1]:
        return unit  # 2 km-3 km
    if exponent["plain"] and "meter" not in unit.name and unit.name not in ("foot", "second"):
        return unit  # 5 H2, 1h2m
    if token[1] == "ms" and _power(exponent) < 0:
        return _read_run_together(text, token)
    return Unit(unit.start, exponent.end(), _raised(unit.name, _power(exponent)))


def _read_run_together(text: str, token: re.Match[str]) -> Unit | None:
    """Two symbols that only a negative power tells from a word: Wm−2."""
    exponent = _EXPONENT.match(text, token.end())
    pair = exponent and _split_symbols(token[1])
    if not exponent or not pair or _power(exponent) > 0:
        return None
    return Unit(token.start(1), exponent.end(), _spell([(pair[0], 1), (pair[1], _power(exponent))]))


def _read_name(text: str, at: int, language: Language) -> Unit | None:
    token = _TOKEN.match(text, at)
    if not token:
        return None
    written, (start, end) = token[1], token.span(1)
    if _is_han(written):
        names = unit_names(load_language("zh"))
        lengths = (n for n in range(len(written), 0, -1) if written[:n] in names)
        length = next(lengths, 0)
        return Unit(start, start + length, names[written[:length]]) if length else None
    if currency := read_currency_after(text, start):
        return Unit(start, currency[1], currency[0])
    if phrase := _read_phrase(text, token, language):
        return phrase
    name = SYMBOLS.get(written, unit_names(language).get(fold(written)))
    if name is None:
        return None
    is_doubtful = written in DOUBTFUL or (len(written) > 2 and fold(written) in DOUBTFUL)
    return Unit(start, end, name, not is_doubtful)


def _read_phrase(text: str, token: re.Match[str], language: Language) -> Unit | None:
    """The longest name of several words that starts with `token`."""
    names, beginnings = unit_names(language), _beginnings(language)
    phrase, end, found = fold(token[1]), token.end(), None
    while phrase in beginnings and (word := _LATER_WORD.match(text, end)):
        phrase += word[1] + " " * bool(word[2]) + fold(word[3])
        end = word.end()
        if phrase in names:
            found = Unit(token.start(1), end, names[phrase])
    return found


@functools.lru_cache(maxsize=1 << 16)
def may_start_unit(token: str, language: Language) -> bool:
    """Rules out most words at the cost of one look-up."""
    if _is_han(token) or token in SYMBOLS or read_currency_after(f"{token} ", 0):
        return True
    word = fold(token)
    tables = (unit_names(language), _beginnings(language), language.powers_before)
    return any(word in table for table in tables)


@functools.cache
def _beginnings(language: Language) -> frozenset[str]:
    """The first word, first two words and so on, of each name of several."""
    ends = re.compile(r"(?<=\w)[ .%]")
    return frozenset(
        name[: end.start()]
        for name in unit_names(language)
        if not name.isalpha()
        for end in ends.finditer(name)
    )


@functools.cache
def _per_pattern(language: Language) -> re.Pattern[str]:
    words = "|".join(sorted(language.per_words, key=len, reverse=True)) or "(?!)"
    return re.compile(rf"(?:-|{_SPACE})?({words})(?:(?<![a-z])|(?![a-z]))", re.IGNORECASE)


def _split_symbols(token: str) -> tuple[str, str] | None:
    for cut in range(len(token) - 1, 0, -1):
        if token[:cut] in SYMBOLS and token[cut:] in SYMBOLS:
            return SYMBOLS[token[:cut]], SYMBOLS[token[cut:]]
    return None


def _is_han(token: str) -> bool:
    return "\u3400" <= token[0] <= "\u9fff"


def _power(exponent: re.Match[str]) -> int:
    written = unicodedata.normalize("NFKC", exponent[exponent.lastindex or 0])  # lowers it
    return int(written[-1]) * (1 if len(written.strip()) == 1 else -1)


def inverse(name: str) -> str:
    return _raised(name, -1)


def _raised(name: str, power: int) -> str:
    return _spell((base, own * power) for base, own in _factors(name))


@functools.cache
def _factors(name: str) -> Factors:
    """The inverse of `_spell`."""
    terms = re.findall(r"(/ )?([A-Za-z_]+)(?: \*\* (\d))?", name)
    return [(base, int(power or 1) * (-1 if over else 1)) for over, base, power in terms]


def _spell(factors: Iterable[tuple[str, int]]) -> str:
    above: list[str] = []
    below: list[str] = []
    for name, power in factors:
        term = name if abs(power) == 1 else f"{name} ** {abs(power)}"
        (above if power > 0 else below).append(term)
    spelled = " / ".join([" * ".join(above) or "1", *below])
    # Within a product, a temperature is a difference.
    return spelled.replace("degree_", "delta_degree_") if " " in spelled else spelled
