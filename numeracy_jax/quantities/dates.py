"""Dates, as much of ISO 8601 as the text gives: 2023-03-06, 2023-03, --03-06."""

import datetime
import functools
import re

from numeracy_jax.numerals.languages.language import Language, fold
from numeracy_jax.quantities.draft import Draft, Form
from numeracy_jax.quantities.phrases import Phrases

_YEAR = r"(?:1\d|20|21)\d\d(?![\d%]|[.,:]\d)"
_NUMERIC = re.compile(
    rf"""(?<![\d/.-]) (?:
        (?P<year>(?:1\d|20|21)\d\d) (?P<mark>[-/.]) (?P<month>\d\d?) (?P=mark) (?P<day>\d\d?)
      | (?P<first>\d\d?) (?P<other_mark>[-/.]) (?P<second>\d\d?) (?P=other_mark)
        (?P<last>{_YEAR} | (?<=/)\d\d)
    ) (?![\d/]|[.-]\d)""",
    re.VERBOSE,
)
_MAY_BE_NUMERIC = re.compile(r"\d++[-/.]\d")
_MONTH_AND_DAY = re.compile(r"(?<![\d/])(\d\d?)/(\d\d?)(?![\d/])")
_DAY_SUFFIX = re.compile(r"(?:st|nd|rd|th|er|º|\.(?= ))?(?: (?:of|de)(?= ))?", re.IGNORECASE)
_ORDINAL_SUFFIX = re.compile(r"(?:st|nd|rd|th)?(?![\w%]|[.,:]\d)", re.IGNORECASE)
_YEAR_AFTER = re.compile(rf"\.?(?:,? | del? |-)({_YEAR})")
_CHINESE_FIELDS = ("年", "月", "日号號")
_YEAR_RANGE = re.compile(r"(?:19|20)\d\d[-–~～至](?:19|20)?\d\d年")
_ENDS_YEAR_RANGE = re.compile(r"(?<=\d{4}[-–~～至])")
_MAY_BE_DAY = (None, "DATE", "ORDINAL", "YEAR", "OTHER", "NAME", "TIME")
_LEAP_YEAR = 2000


def read_date(text: str, drafts: list[Draft], at: int, taken: int, language: Language) -> bool:
    """Widens `drafts[at]` to the date that it begins, if it begins one."""
    draft = drafts[at]
    if _MAY_BE_NUMERIC.match(text, draft.start) and _read_numeric(text, draft, language):
        return True
    if not isinstance(draft.value, int) or not 0 < draft.value < 2200:
        return False
    if language.code == "zh":
        return _read_chinese(text, drafts[at : at + 3])
    if draft.type not in _MAY_BE_DAY:
        return False
    if draft.value <= 31 and _read_month_after(text, draft, language):
        return True
    return _read_month_before(text, draft, taken, language)


def _close(draft: Draft, end: int, year: int | None, month: int, day: int | None) -> bool:
    try:
        datetime.date(year or _LEAP_YEAR, month, 1 if day is None else day)
    except ValueError:
        return False
    draft.iso = f"{year:04}-{month:02}" if year else f"--{month:02}"
    draft.iso += f"-{day:02}" if day else ""
    draft.end, draft.value, draft.form = end, None, Form.CLOSED
    draft.retype("DATE")
    return True


def _read_numeric(text: str, draft: Draft, language: Language) -> bool:
    date = _NUMERIC.match(text, draft.start)
    if date and date["year"]:
        return _close(draft, date.end(), int(date["year"]), int(date["month"]), int(date["day"]))
    if date:
        year = int(date["last"]) if len(date["last"]) == 4 else None  # the century is unknown
        is_day_first = language.day_first or date["other_mark"] == "."
        return _close_pair(draft, date.end(), year, date["first"], date["second"], is_day_first)
    pair = _MONTH_AND_DAY.match(text, draft.start) if draft.type == "DATE" else None
    return bool(pair and _close_pair(draft, pair.end(), None, pair[1], pair[2], False))


def _close_pair(
    draft: Draft, end: int, year: int | None, first: str, second: str, is_day_first: bool
) -> bool:
    month, day = int(first), int(second)
    if month > 12 or (is_day_first and day <= 12):
        return _close(draft, end, year, day, month)
    if not _close(draft, end, year, month, day):
        return False
    if day <= 12 and day != month:  # 3/4/2021 is in March or in April
        draft.iso = None
    return True


def _read_month_after(text: str, draft: Draft, language: Language) -> bool:
    """6 March 2023, the 6th of March, 8. Mai."""
    suffix = _DAY_SUFFIX.match(text, draft.end)
    months, phrases = _months(language)
    month = suffix and phrases.after(text, suffix.end())
    if not suffix or not month or not _is_month(text, month[1] - len(month[0]), draft, language):
        return False
    year = _YEAR_AFTER.match(text, month[1])
    if text[month[1] - 4 : month[1]] == " may" and not year and not suffix[0]:  # 3 may come
        return False
    end = year.end() if year else month[1]
    return _close(draft, end, year and int(year[1]), months[month[0]], int(draft.value or 0))


def _read_month_before(text: str, draft: Draft, taken: int, language: Language) -> bool:
    """March 6, 2023 and March 2023."""
    months, phrases = _months(language)
    before = draft.start - 4 * text.endswith((" de ", " of "), 0, draft.start)
    month = phrases.before(text, before - 2 * text.endswith(". ", 0, before), taken)
    suffix = _ORDINAL_SUFFIX.match(text, draft.end)
    if not month or not suffix or not _is_month(text, month[1], draft, language):
        return False
    number, value = months[month[0]], int(draft.value or 0)
    if value >= 1000:
        is_date = _close(draft, draft.end, value, number, None)
    elif before < draft.start or (text[draft.start].isalpha() and draft.form is not Form.ORDINAL):
        return False
    else:
        year = _YEAR_AFTER.match(text, suffix.end())
        is_date = _close(draft, (year or suffix).end(), year and int(year[1]), number, value)
    draft.start = month[1] if is_date else draft.start
    return is_date


def _is_month(text: str, start: int, draft: Draft, language: Language) -> bool:
    """In English, "may" and "march" are verbs."""
    return language.code != "en" or text[start].isupper() or draft.type == "DATE"


def _read_chinese(text: str, drafts: list[Draft]) -> bool:
    """1945年5月8日, any two neighbours among those, or a year alone."""
    first = drafts[0]
    fields: dict[int, int] = {}
    end = first.start
    for draft in drafts:
        mark = text[draft.end : draft.end + 1]
        places = [at for at, marks in enumerate(_CHINESE_FIELDS) if mark and mark in marks]
        is_next = places and draft.start == end and (not fields or places[0] == max(fields) + 1)
        if not is_next or not isinstance(draft.value, int):
            break
        fields[places[0]], end = draft.value, draft.end + 1
    year, month, day = map(fields.get, range(3))
    if year is not None and year < 1000:  # so many years
        return False
    if year and _ENDS_YEAR_RANGE.match(text, first.start):
        first.retype("YEAR")
        return False
    if not fields and _YEAR_RANGE.match(text, first.start):  # 2016-17年
        first.retype("YEAR")
    if month is not None:
        return _close(first, end, year, month, day)
    if year:
        first.end, first.form = end, Form.CLOSED
        first.retype("YEAR")
    return bool(year)


@functools.cache
def _months(language: Language) -> tuple[dict[str, int], Phrases]:
    months = dict(language.months)
    for locale in language.locales:
        from babel.dates import get_month_names  # slow to import

        for width in ("wide", "abbreviated"):
            names = get_month_names(width, locale=locale)
            months |= {fold(name).rstrip("."): number for number, name in names.items()}
    return months, Phrases(months)
