"""The noun that a number counts: the head of the phrase after it."""

import re

from numeracy_jax.numerals.languages.language import Language, fold
from numeracy_jax.numerals.nouns import is_plural
from numeracy_jax.quantities.draft import Draft, Form

_WORD = re.compile(
    r"(?P<gap>[ \u00a0\n]{1,2}|-|, )"
    r"(?P<word>[^\W\d_](?:[\w&]|[-'’](?=\w)|\.(?=\w)|(?<=\.\w)\.)*+)"
)
_PARTITIVE = re.compile(
    r" (?:of(?: (?:the|its|their|his|her|our|my|these|those))?(?: [\d,]+)?"
    r"|more|other|additional|fewer)(?= )",
    re.IGNORECASE,
)
_TO_LEVEL = re.compile(r" points(?:[^.]|\.\d){0,40} (?:to|at) ")
# No noun phrase runs past one of these.
_ENDS_PHRASE = """the a an of and or but nor to in on at by for from with without into onto over
    under about after before during since until while when where which who whom whose that than as
    if so is are was were be been being am has have had do does did will would can could may might
    must shall should not no it its he she they we you i his her their our your my this these those
    there here per via vs versus up down out off between among across through against near within
    each both all also only just now then still already yet ago later earlier respectively said
    says say because though although despite amid including like away apart more less left is"""
_STOP_WORDS = frozenset(_ENDS_PHRASE.split())
# Plurals that more often qualify a noun than are one: two sports cars.
_QUALIFIERS_WORDS = """sports sales arms rights news savings systems operations drugs
    communications services special women's men's texas paris kansas illinois angeles vegas
    states"""
_QUALIFIERS = frozenset(_QUALIFIERS_WORDS.split())
_NO_NOUNS_WORDS = "dead killed injured hurt missing wounded arrested held more other"
_NO_NOUNS = frozenset(_NO_NOUNS_WORDS.split())
_MOST_WORDS = 5


def read_counted_nouns(text: str, drafts: list[Draft], language: Language) -> None:
    in_points = -1  # the end of the last change in points: "fell 62 points, or 0.4%, to 16,370"
    for draft in drafts:
        draft.of = _counted_noun(text, draft, language)
        if draft.of == "points":
            in_points = draft.end
        elif in_points >= 0 and not draft.of and draft.unit is None:
            is_level = _TO_LEVEL.fullmatch(text, in_points, draft.start)
            draft.of = "points" if is_level and draft.type != "YEAR" else None


def _counted_noun(text: str, draft: Draft, language: Language) -> str | None:
    if draft.unit is not None or draft.form in (Form.CLOSED, Form.ORDINAL):
        return None
    if language.code != "en":
        return _foreign_noun(text, draft.end, language)
    if draft.type not in ("COUNT", "OTHER", "SIZE", "DURATION", None):
        return None
    partitive = _PARTITIVE.match(text, draft.end)
    words = _phrase(text, partitive.end() if partitive else draft.end)
    if draft.type in ("SIZE", "DURATION"):  # a 7.4 earthquake swayed buildings
        words = words[:1]
    head = _plural_head(words) if draft.value != 1 or partitive else None
    if head or draft.type != "COUNT" or not words:
        return head
    if text[draft.end] == "-":  # a 40-storey tower
        return words[0].partition("-")[0]
    is_singular = draft.value == 1 or words[0].istitle()  # 200 Taliban
    return (
        _singular_head(words) if is_singular and not (partitive and "of" in partitive[0]) else None
    )


def _phrase(text: str, at: int) -> list[str]:
    words: list[str] = []
    while len(words) < _MOST_WORDS and (match := _WORD.match(text, at)):
        word = match["word"]
        is_stop = word.lower() in _STOP_WORDS and word != "US"
        if is_stop or (match["gap"] == ", " and not (words and _is_adjective(words[-1]))):
            break
        words.append(word)
        at = match.end()
        if match["gap"] == "-":
            break
    return words


def _is_adjective(word: str) -> bool:
    return word.endswith(("al", "ive", "ous", "ful", "new", "small", "large", "young", "ic"))


def _plural_head(words: list[str]) -> str | None:
    for at, word in enumerate(words):
        lower = word.lower()
        if lower.endswith(("'s", "’s")) or not is_plural(lower.rpartition("-")[2]):
            continue
        following = words[at + 1].lower() if at + 1 < len(words) else ""
        qualifies = lower in _QUALIFIERS or lower in ("police", "staff", "crew", "data", "media")
        is_name = word[0].isupper() and following and words[at + 1].islower()
        later = _plural_head(words[at + 1 : at + 3]) if qualifies or is_name else None
        return later if later and (qualifies or is_plural(following)) else word
    return None


def _singular_head(words: list[str]) -> str | None:
    """The last word before what looks like a verb."""
    head = None
    for word in words[:3]:
        lower = word.lower()
        is_verb = lower.endswith(("ed", "ly")) or is_plural(lower) or lower in _NO_NOUNS
        if is_verb and (head or lower in _NO_NOUNS):
            break
        if not is_verb:
            head = word
    return head


def _foreign_noun(text: str, at: int, language: Language) -> str | None:
    """German gives its nouns a capital, and French and Spanish put them first."""
    if language.code == "zh":  # no spaces tell where the noun ends
        return None
    for _ in range(3):
        match = _WORD.match(text, at)
        if not match or match["gap"] == ", ":
            return None
        word, at = re.sub(r"\Ad['’]", "", match["word"]), match.end()
        if fold(word) in language.of_words:
            continue
        if language.capitalises_nouns and word[0].isupper():
            return word
        if fold(word) in language.common and len(word) < 7:
            return None
        if not language.capitalises_nouns:
            return word
    return None
