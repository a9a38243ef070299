"""What makes a value a limit or an estimate: "at least", >, "or more", 左右."""

import functools
import re

from numeracy_jax.numerals.languages.language import Language, fold
from numeracy_jax.quantities.draft import Draft, Form
from numeracy_jax.quantities.phrases import Phrases, word_after, word_before

_SIGNS = {
    "<": "<", ">": ">", "<=": "<=", ">=": ">=", "≤": "<=", "≥": ">=", "⩽": "<=", "⩾": ">=",
    "≦": "<=", "≧": ">=", "≲": "<=", "≳": ">=", "≪": "<", "≫": ">", "~": "~", "∼": "~", "≈": "~",
    "≃": "~", "≅": "~",
}  # fmt: skip
_ARROW_OR_TAG = re.compile(r"(?:[-=]|</?\w{1,9})>\Z")
_CHINESE_EXCESS = re.compile("[多余餘]")
# "Around 2010" and "up to 2010" bound a year, but "about 2010" and "over 2010" seldom do.
_ABOUT_A_YEAR = ("around", "circa", "c.", "ca.", "up to", "~", "∼")
_GO_DOWN_WORDS = """go goes going gone went come comes came is was are were be been it them back cut
    narrowed fell dropped brought bring get got slowed cooled marked whittled"""
_GO_DOWN = frozenset(_GO_DOWN_WORDS.split())
_TAKE_OVER_WORDS = "fork forks forked hand hands handed handing turn turned"
_TAKE_OVER = frozenset(_TAKE_OVER_WORDS.split())
_LAST_OVER_WORDS = """for of in after by to is was were are been lasted lasts last took takes take
    spent spend served waited a little"""
_LAST_OVER = frozenset(_LAST_OVER_WORDS.split())


def read_bounds(text: str, drafts: list[Draft], language: Language) -> None:
    taken = 0
    for at, draft in enumerate(drafts, start=1):
        if draft.form is not Form.CLOSED:
            latest = drafts[at].start if at < len(drafts) else len(text) + 1
            _read_bound(text, draft, taken, latest, language)
        taken = draft.end


def _read_bound(text: str, draft: Draft, earliest: int, latest: int, language: Language) -> None:
    """Widens `draft` over its bound, between its neighbours at `earliest` and `latest`."""
    before, after = _phrases(language)
    at = draft.start - 2 * text.endswith("than a ", 0, draft.start)  # less than a 1% chance
    if found := before.before(text, at, earliest):
        _take_before(text, draft, found, language)
        # In "less than about 3", the limit is what matters.
        outer = before.before(text, draft.start, earliest) if draft.bound == "~" else None
        if outer:
            _take_before(text, draft, outer, language)
    if draft.bound not in (None, "~"):
        return
    if (found := after.after(text, draft.end)) and found[1] <= latest:
        is_last = word_after(text, found[1])[0] != "than"
        if found[0] in ("and more", "at least", "at most", "and over", "and under"):
            is_last = not word_after(text, found[1])[0]  # not "5 kg and more salt"
        is_sum = found[0] == "plus" and text[draft.end] != "-"
        starts_next = found[1] + 1 >= latest < len(text)  # 5 or over 10
        if not is_sum and is_last and not starts_next:
            draft.bound, draft.end = language.bounds_after[found[0]], found[1]
    elif text.startswith("+", draft.end) and (latest > len(text) or draft.end + 2 < latest):
        draft.bound, draft.end = ">=", draft.end + 1
    elif language.code == "zh" and _CHINESE_EXCESS.search(text, draft.start, draft.end):
        draft.bound = ">"


def _take_before(text: str, draft: Draft, found: tuple[str, int], language: Language) -> None:
    phrase, start = found
    if phrase == ">" and _ARROW_OR_TAG.search(text, max(start - 11, 0), start + 1):
        return
    if (
        draft.type in ("YEAR", "ORDINAL", "ERA")
        and phrase.isalpha()
        and phrase not in _ABOUT_A_YEAR
    ):
        return
    if phrase == "down to" and word_before(text, start) in _GO_DOWN:  # a fall's result
        return
    if phrase == "until" and draft.type not in ("AGE", "DURATION"):
        return
    if phrase == "over" and not _is_more_than(text, draft, start):
        return
    draft.bound, draft.start = _SIGNS.get(phrase) or language.bounds_before[phrase], start


def _is_more_than(text: str, draft: Draft, over: int) -> bool:
    """False of "handed over $5", and of "rose over four days", which is the time that it took."""
    before = word_before(text, over)
    if before in _TAKE_OVER:
        return False
    if draft.type != "DURATION" or word_after(text, draft.end)[0] in ("ago", "later", "of", "old"):
        return True
    return before in _LAST_OVER


@functools.cache
def _phrases(language: Language) -> tuple[Phrases, Phrases]:
    signs = [sign for sign in _SIGNS if fold(sign) == sign]
    return Phrases([*signs, *language.bounds_before]), Phrases(language.bounds_after)
