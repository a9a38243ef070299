"""Clock times, as ISO 8601: 16:30. With a colon and no clock, a duration: 3:08."""

import re

from numeracy_jax.numerals.languages.language import Language
from numeracy_jax.quantities.draft import Draft, Form, exact, plain
from numeracy_jax.quantities.phrases import word_after

_CLOCK = re.compile(
    r"""(?<![\d:]) (?P<hour>\d\d?)
        (?: (?P<mark>[:.h：]|[点點时時]) (?P<minute>[0-5]\d) (?::(?P<second>[0-5]\d))? 分? )?
        (?![\d:]|[.,]\d)""",
    re.VERBOSE,
)
_MAY_BE_CLOCK = re.compile(r":\d| ?[ap]\.?m\b| o['’]", re.IGNORECASE)
_HALF_OF_DAY = re.compile(r" ?(?P<half>[ap])(?:m\b|\.m\b\.?)", re.IGNORECASE)
_CHINESE_HOUR = re.compile(r"[点點](?P<half_past>半)?[钟鐘]?")
_CHINESE_PERIOD = re.compile(r"(?:(?P<late>下午|晚上|傍晚|晚)|上午|早上|凌晨|时间|時間)\Z")
_O_CLOCK = re.compile(r" o['’]clock", re.IGNORECASE)


def read_time(text: str, draft: Draft, language: Language) -> bool:
    """Widens `draft` to the time that it begins, if it begins one."""
    if draft.value is None or not 0 <= draft.value < 25:
        return False
    if draft.type not in (None, "TIME") and not _MAY_BE_CLOCK.match(text, draft.end):
        return False
    clock = _CLOCK.match(text, draft.start)
    if clock and clock.end() >= draft.end:
        hour, end = int(clock["hour"]), clock.end()
        mark, minutes = clock["mark"], [part for part in clock.group("minute", "second") if part]
    elif isinstance(draft.value, int) and text[draft.start].isalpha():
        hour, end, mark, minutes = draft.value, draft.end, None, []
    else:
        return False

    half = _HALF_OF_DAY.match(text, end)
    if half and 1 <= hour <= 12 and draft.type != "SIZE":  # pm is also the picometre
        return _close(draft, half.end(), hour % 12 + 12 * (half["half"] in "pP"), minutes)
    if language.code == "zh":
        return _read_chinese(text, draft, hour, minutes if mark != "." else [], end)
    if word_end := _clock_word_end(text, end, language):
        return _close(draft, word_end, hour, minutes)
    if mark == ":" and draft.type == "DURATION":
        return _close_duration(draft, end, hour, minutes)
    is_clock = draft.type == "TIME" or (draft.type is None and mark in (":", "h"))
    return bool(minutes) and is_clock and _close(draft, end, hour, minutes)


def _clock_word_end(text: str, at: int, language: Language) -> int | None:
    if o_clock := _O_CLOCK.match(text, at):
        return o_clock.end()
    word, end = word_after(text, at) if language.clock_words else ("", at)
    return end if word in language.clock_words else None


def _read_chinese(text: str, draft: Draft, hour: int, minutes: list[str], end: int) -> bool:
    """Without minutes, 5点 is a time only after a part of the day: it is also five points."""
    period = _CHINESE_PERIOD.search(text, max(draft.start - 2, 0), draft.start)
    if not minutes:
        mark = _CHINESE_HOUR.match(text, end)
        if not mark or not (period or len(mark[0]) > 1):
            return False
        minutes, end = ["30"] * bool(mark["half_past"]), mark.end()
    is_late = period and period["late"] and hour < 12
    return _close(draft, end, hour + 12 * bool(is_late), minutes)


def _close(draft: Draft, end: int, hour: int, minutes: list[str]) -> bool:
    if hour > 24:
        return False
    draft.iso = ":".join([f"{hour:02}", *(minutes or ["00"])])
    draft.end, draft.value, draft.form = end, None, Form.CLOSED
    draft.retype("TIME")
    return True


def _close_duration(draft: Draft, end: int, first: int, rest: list[str]) -> bool:
    """2:03:59 is in hours. 3:08 may be in hours or in minutes, so it has no value."""
    draft.end, draft.value, draft.form = end, None, Form.CLOSED
    if len(rest) == 2:
        seconds = 60 * int(rest[0]) + int(rest[1])
        draft.value, draft.unit = plain(first + exact(seconds) / 3600), "hour"
    return True
