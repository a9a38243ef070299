"""Widens a bare number over its currency, scale and unit. Its type settles unclear ones."""

import re

from numeracy_jax.numerals.currencies import currency_code, is_currency, read_currency
from numeracy_jax.numerals.languages.language import Language, fold
from numeracy_jax.numerals.scales import LETTERS, is_kelvin_or_molar, multiply, read_scale
from numeracy_jax.numerals.scanner import (
    IN_NAME,
    PLAIN_BEFORE,
    is_latex,
    is_unmeasured,
    read_unit_after,
)
from numeracy_jax.numerals.settling import LETTER_AFTER, settle
from numeracy_jax.numerals.signs import find_closing_bracket
from numeracy_jax.numerals.units.grammar import Unit, inverse, read_rate, read_unit
from numeracy_jax.quantities.draft import Draft, Form
from numeracy_jax.quantities.phrases import word_before

_SIGN_AND_CURRENCY = re.compile(r"(?:[-−–－]|minus |negative )\D{0,6}?(?=\.?\d)", re.IGNORECASE)
_SUFFIX = re.compile(r"\.?[^\W\d]{1,4}(?!\w)")
_AFTER_SIGN = re.compile(r"(?<=[=<>≤≥~∼≈±])|(?<=[=<>≤≥~∼≈±] )")
_OLD = re.compile(r"-olds?\b| old\b", re.IGNORECASE)
_DECADE = re.compile(r"(?<=0)['’]?s\b")
_OF_A = re.compile(r"(?:[- ]of)?[- ]an?(?=[- ])|(?: de| d['’])(?! ?\d)", re.IGNORECASE)
_PER_THING = re.compile(r"(?: per |-per-| ?/ ?)([a-z]{2,})\b| a (share|head|ticket|piece)\b")
_INCHES_AFTER = re.compile(
    r"\.|[,;:)]|\s*\Z| ?[x×(]| (?:long|wide|tall|high|deep|thick|of|by|in)\b"
)
_QUOTES = ("'", "’", '"', "”", "''")

_BY_TYPE: dict[tuple[str, str | None], str] = {
    ("bp", "PERCENTAGE"): "centipercent",
    ("bp", None): "centipercent",
    ("bps", "SIZE"): "bit / second",
}
_RACE = re.compile(r"[- ]?[kK](?= (?:run|race|walk)\b)")
_NO_AMOUNT = ("NAME", "ORDINAL", "YEAR", "ERA", "DATE", "TIME")
_TIME_UNITS = re.compile(
    r"[a-z]*(?:second|year)|minute|hour|day|week|month|decade|century|fortnight"
)


def measure(text: str, draft: Draft, taken: int, language: Language) -> None:
    """The text before `taken` belongs to earlier quantities."""
    if _is_bare(text, draft, language):
        return None
    if draft.unit or draft.form is Form.ORDINAL or _read_suffix(text, draft, language):
        return _type_by_unit(draft)
    sign = _SIGN_AND_CURRENCY.match(text, draft.start, draft.end)
    digits = sign.end() if sign else draft.start
    currency, front = read_currency(text, digits, taken)
    if is_latex(text, currency, digits, draft.end):
        draft.start, draft.end = front, draft.end + text.startswith("$", draft.end)
        return draft.retype("OTHER")
    if not currency and draft.numeral and IN_NAME.match(text, draft.start):
        draft.form = Form.CLOSED
        return None

    if language.code != "en":
        _read_minus_word(text, draft, taken, language)
    closing = find_closing_bracket(text, front, digits, draft.end)
    draft.start = min(draft.start, front)
    if closing == draft.end + 1:
        draft.end = closing
    _read_scale(text, draft, bool(currency), language)
    unit = _read_unit(text, draft, language)
    if currency:
        _set_currency(text, draft, currency, unit, language)
    elif unit and _is_unit(text, draft, unit, language):
        draft.unit, draft.end = _unit_name(text, draft, unit), unit.end
        if draft.type == "AGE" and (old := _OLD.match(text, draft.end)):
            draft.end = old.end()
    elif race := _RACE.match(text, draft.end):
        draft.unit, draft.end = "kilometer", race.end()
    elif text.startswith(" per ", draft.end) and (rate := read_rate(text, draft.end, language)):
        if rate.name and rate.is_sure and draft.type != "MONEY":  # 25 per mL
            draft.unit, draft.end = inverse(rate.name), rate.end
    elif draft.type == "NAME" and (sign or draft.scale > 1 or _AFTER_SIGN.match(text, front)):
        draft.retype("OTHER")
    elif draft.type == "NAME":
        draft.form = Form.CLOSED
    if closing:
        draft.start -= text[draft.start - 1 : draft.start] == "("
        draft.end = max(draft.end, closing)
    draft.last_unit = draft.unit
    if draft.unit and is_currency(draft.unit.removeprefix("centi")):
        _read_price_per(text, draft, language)
    return _type_by_unit(draft)


def _is_bare(text: str, draft: Draft, language: Language) -> bool:
    """A quick test for the many numerals that have nothing around them to read."""
    numeral = draft.numeral
    if not numeral or numeral.unit or language.code != "en" or not numeral.text[0].isalnum():
        return False
    if not (PLAIN_BEFORE.match(text, draft.start) and is_unmeasured(text, draft.end, language)):
        return False
    if draft.type == "NAME":
        draft.form = Form.CLOSED
    return True


def _read_suffix(text: str, draft: Draft, language: Language) -> bool:
    """The nd of 42nd, and the s of the 1990s."""
    if draft.type in ("ERA", "AGE", "YEAR") and (decade := _DECADE.match(text, draft.end)):
        draft.end = decade.end()
        return True
    suffix = _SUFFIX.match(text, draft.end)
    if not suffix or fold(suffix[0]) not in language.digit_suffixes:
        return False
    if suffix[0] == "º" and read_unit(text, draft.end, language) != Unit(*suffix.span(), "degree"):
        return False  # 37º C
    if suffix[0] == "st" and draft.type == "SIZE":  # stone
        return False
    draft.end, draft.form = suffix.end(), Form.ORDINAL
    if draft.type not in ("ERA", "DATE", "NAME"):
        draft.retype("ORDINAL")
    return True


def _read_minus_word(text: str, draft: Draft, taken: int, language: Language) -> None:
    """The "menos" of "menos cinco grados", but not of "al menos cinco" or "diez menos cinco"."""
    word = word_before(text, draft.start)
    start = draft.start - len(word) - 1
    if word not in language.minus_words or not draft.value or (taken and start <= taken + 1):
        return
    earlier = word_before(text, start)
    is_bound = any(bound.endswith(f"{earlier} {word}") for bound in language.bounds_before)
    if not earlier or not (is_bound or earlier in language.or_words):
        draft.start, draft.value = max(start, 0), -abs(draft.value)


def _read_scale(text: str, draft: Draft, is_money: bool, language: Language) -> None:
    at = draft.end
    if draft.form is Form.FRACTION and (link := _OF_A.match(text, at)):
        at = link.end()
    letter = LETTER_AFTER.match(text, at)
    if letter and draft.numeral:  # the scanner has seen the range, and the tagger the sentence
        is_scale = settle(text, draft.numeral, draft.type).scaled is not None
        scale, end = (LETTERS[letter[0].lower()], letter.end()) if is_scale else (1, at)
    else:
        scale, end = read_scale(text, at, is_money, language)
    if scale > 1:
        draft.value, draft.scale, draft.end = multiply(draft.value, scale), scale, end


def _read_unit(text: str, draft: Draft, language: Language) -> Unit | None:
    link = _OF_A.match(text, draft.end) if draft.form is Form.FRACTION else None
    return read_unit_after(text, link.end() if link else draft.end, draft.scale, language)


def _set_currency(
    text: str, draft: Draft, written: str, after: Unit | None, language: Language
) -> None:
    draft.unit, draft.has_currency_before = currency_code(written), True
    if written == "¥" and language.code == "zh":
        draft.unit = "CNY"
    if after and is_currency(after.name):  # $5 million CAD, $5 dollars
        is_more_exact = written == "$" and after.name != "XXX"
        draft.unit, draft.end = after.name if is_more_exact else draft.unit, after.end


def _is_unit(text: str, draft: Draft, unit: Unit, language: Language) -> bool:
    written = text[unit.start : unit.end]
    is_attached = unit.start == draft.end
    if unit.is_sure:  # but not in "the 2014 Cup" or "in 2010 dollars"
        is_word = len(written) > 2 and written.istitle() and language.code == "en"
        is_year = draft.type == "YEAR" and is_currency(unit.name)
        return not (is_year or (is_word and draft.type in _NO_AMOUNT))
    if written in ("K", "M") and is_kelvin_or_molar(text, unit.start):
        return True
    if written in ("b", "fb", "pb", "nb"):  # barns only with a power, or else bits or bytes
        return False
    if written in ("p", "c"):
        return draft.type == "MONEY"
    if written == "in":
        is_closed = is_attached or text[draft.end] == "-" or _INCHES_AFTER.match(text, unit.end)
        return bool(is_closed) and draft.type in ("SIZE", "OTHER")
    if written in _QUOTES:
        return is_attached and draft.type == "SIZE" and not _is_quoted(text, draft, written)
    if draft.type is None:
        return len(written) > 2 or written in ("K", "C", "F", "s")
    if draft.type in ("SIZE", "DURATION"):
        return not (written == "K" and is_attached and draft.value in (2, 4, 5, 8, 10))
    is_spaced_symbol = not is_attached and len(written) <= 2 and written not in ("A", "us", "My")
    may_measure = draft.type in ("OTHER", "COUNT") or isinstance(draft.value, float)
    return is_spaced_symbol and may_measure and text[draft.end - 1].isdigit()


def _is_quoted(text: str, draft: Draft, mark: str) -> bool:
    """Whether the mark closes a quotation."""
    opening = {"'": r"(?<!\w)['‘](?=\w)", '"': r'(?<!\w)["“](?=\w)'}["'" if mark in "'’" else '"']
    return bool(re.search(opening, text[max(draft.start - 60, 0) : draft.start + 1]))


def _unit_name(text: str, draft: Draft, unit: Unit) -> str:
    is_typeset = unit.start > draft.end or isinstance(draft.value, float)  # as in astronomy
    if is_typeset and text[unit.start] in "′″":
        return "arcminute" if unit.name == "foot" else "arcsecond"
    if by_type := _BY_TYPE.get((text[unit.start : unit.end], draft.type)):
        return by_type
    is_sterling = draft.type == "MONEY" or (draft.type is None and draft.scale >= 10**6)
    if unit.name.partition(" ")[0] == "pound" and is_sterling:
        return unit.name.replace("pound", "GBP", 1)
    return unit.name


def _read_price_per(text: str, draft: Draft, language: Language) -> None:
    if (rate := read_rate(text, draft.end, language)) and rate.name:
        per, draft.end = rate.name.removeprefix("oil_"), rate.end
    elif language.code == "en" and (thing := _PER_THING.match(text, draft.end)):
        per, draft.end = thing[1] or thing[2], thing.end()
    else:
        return
    draft.unit = f"{draft.unit} / {per}"


def _type_by_unit(draft: Draft) -> None:
    """A unit is surer evidence than the tagger's reading of the words around it."""
    if draft.unit is None:
        return
    first = draft.unit.partition(" ")[0]
    if is_currency(first.removeprefix("centi")):
        draft.retype("MONEY")
    elif first in ("percent", "centipercent"):
        draft.retype("PERCENTAGE")
    elif _TIME_UNITS.fullmatch(first) and first != "light_year" and "arc" not in first:
        if draft.type not in ("AGE", "SIZE", "COUNT") or (
            first == draft.unit and draft.type != "AGE"
        ):
            draft.retype("DURATION")
    elif first not in ("permille", "1"):
        draft.retype("SIZE")
