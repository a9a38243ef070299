"""Ranges, which are one quantity, and lists, whose members share what is written once."""

import itertools
import re

from numeracy_jax.numerals.languages.language import Language
from numeracy_jax.numerals.nouns import is_plural_at
from numeracy_jax.numerals.ranges import shares_scale
from numeracy_jax.quantities.draft import Draft, Form, exact, gap_between, plain
from numeracy_jax.quantities.phrases import word_after, word_before
from numeracy_jax.quantities.sizes import ratio

_DASHES = ("-", "–", "—", "−", "‐", "‑", "~", "∼", "--", "〜", "\u00ad", "\x96", "...")
_IN_CHAIN = re.compile(r"(?<=\d-)")
_CHAIN_GOES_ON = re.compile(r"-\d")
_AROUND_A_VARIABLE = re.compile(r"[<≤⩽]=? ?[^\s\d<≤⩽,;]{1,6}(?: \w)? ?[<≤⩽]=?")  # 3 < x < 5
_TWO_DIGITS_TWICE = re.compile(r"\d\d \d\d[ %]")
_TO_BEFORE = re.compile(r"(?<=\d to )")
_TO_AFTER = re.compile(r" to \d")
_LABEL_OPENERS = frozenset(["in", "since", "by", "until", "on", "fig", "figure", "table", "day"])
_LABELS = ("YEAR", "ORDINAL", "NAME", "DATE", "TIME", "ERA")
_RESULTS_WORDS = "won lost beat win wins loss victory defeat lead led draw drew voted"
_RESULTS = frozenset(_RESULTS_WORDS.split())


def join_range(text: str, first: Draft, second: Draft, language: Language) -> bool:
    if first.high is not None or second.high is not None:
        return False
    gap = gap_between(text, first, second)
    is_dash = gap in _DASHES
    if is_dash and text[first.start].isalpha() != text[second.start].isalpha() and gap in "~∼":
        return False  # two ~45-day windows
    if _AROUND_A_VARIABLE.fullmatch(gap) or _has_lost_its_dash(text, first, second):
        is_dash = True
    link, is_rough = _without_estimate(gap.strip("- "), language)
    if not (is_dash or link in language.to_words or link in language.and_words):
        return False
    opener = word_before(text, first.start)
    is_opened = opener in language.between_words or opener in language.from_words
    if not is_dash and link not in language.to_words and opener not in language.between_words:
        return False
    if not _are_alike(text, first, second, is_dash):
        return False
    if not is_dash and opener in language.change_words and not _is_elliptical(first, second):
        return False

    if not is_dash and _is_in_series(text, first, second):
        return False

    low, high = _ends(first, second)
    if low is None or high is None or low == high:
        return False
    is_measured = first.unit or second.unit
    if low > high and not (is_opened or (is_measured and (not is_dash or high < 0))):
        return False  # a score, or a vote
    if is_dash and not is_measured and _is_code_or_score(text, first, second, opener):
        return False

    if opener in language.between_words and text.endswith(f"{opener[1:]} ", 0, first.start):
        first.start -= len(opener) + 1
    if is_rough:
        first.bound = "~"
    first.value, first.high = sorted([low, high])
    first.end, first.scale = second.end, second.scale
    is_years = first.type == "YEAR" and second.unit == "year"  # 2016-17年
    if not is_years:
        first.share_unit(second)
    return True


def _without_estimate(link: str, language: Language) -> tuple[str, bool]:
    """The "to" of "to about" and "to ~", and whether there was more."""
    word, _, rest = link.partition(" ")
    is_rough = rest in ("~", "∼", "≈", ">", "<") or language.bounds_before.get(rest) == "~"
    return (word, True) if is_rough else (link, False)


def _has_lost_its_dash(text: str, first: Draft, second: Draft) -> bool:
    """True of "aged 18 39 years", as text copied from a PDF may have it."""
    if text[first.end : second.start] != " " or first.unit or not second.unit:
        return False
    is_pair = _TWO_DIGITS_TWICE.match(text, first.start) is not None
    return is_pair and first.type not in ("COUNT", "MONEY", *_LABELS)


def _is_in_series(text: str, first: Draft, second: Draft) -> bool:
    """True within "from 1 to 4 to 9 ppm"."""
    return bool(_TO_BEFORE.match(text, first.start) or _TO_AFTER.match(text, second.end))


def share_in_lists(text: str, drafts: list[Draft], language: Language) -> None:
    """Gives the unit of the last to every member of "4.5, 6 and 13 kg" and "2 × 3 m"."""
    is_in_list = False
    for second, first in itertools.pairwise(reversed(drafts)):
        gap = gap_between(text, first, second) if second.start - first.end < 10 else "."
        link = gap.strip(",- ")
        is_linked = link in language.and_words or link in language.or_words
        is_linked = is_linked or link in ("x", "×", "to", "by", "vs", "vs.", "versus", "&")
        is_in_list = is_linked or (gap == "," and is_in_list)
        if not is_in_list or not _lacks_what_follows(text, first, second):
            is_in_list = False
            continue
        if second.scale > 1 and first.scale == 1 and _is_near(first, second):
            first.value, first.scale = plain(exact(first.value) * second.scale), second.scale
        if not second.has_currency_before:
            first.share_unit(second)


def _lacks_what_follows(text: str, first: Draft, second: Draft) -> bool:
    if first.value is None or second.value is None or first.form is Form.ORDINAL:
        return False
    if gap_between(text, first, second) == "to" and not _is_in_series(text, first, second):
        return False
    if first.unit is None and first.type in ("YEAR", "NAME") and second.type == "SIZE":
        before = word_before(text, first.start)  # at 1000 and 2000 ppm
        return (
            before not in _LABEL_OPENERS
            and text.endswith(f"{before} ", 0, first.start)
            and bool(before)
        )
    if first.form is Form.CLOSED:
        return False
    if first.unit is not None and not (first.has_currency_before and first.unit == second.unit):
        return False
    if first.type in (second.type, None, "OTHER"):
        return first.type not in _LABELS
    is_doubtful = (first.score or 0) < 0.9 and first.type not in _LABELS
    return second.unit is not None and is_doubtful


def _is_near(first: Draft, second: Draft) -> bool:
    """True of "2 or 3 million", but not of "$5 and $3 million" or "500 and 2 million"."""
    unscaled = exact(second.value) / second.scale
    return first.high is None and unscaled / 10 < exact(first.value) < unscaled


def _are_alike(text: str, first: Draft, second: Draft, is_dash: bool) -> bool:
    """Whether the two can be the ends of one range."""
    if first.unit is not None and second.unit is not None:
        shared = second.unit.startswith(f"{first.unit} / ")  # $5-$6 an hour
        return first.unit == second.unit or shared or ratio(first.unit, second.unit) is not None
    if first.unit is not None:  # $3-5, but not "mailed $5 to 8 million households"
        if not first.has_currency_before or second.type == "YEAR":
            return False
        return is_dash or (second.type != "COUNT" and not is_plural_at(text, second.end))
    if second.has_currency_before:  # Phase 2 to £9 million
        return False
    if (first.form is Form.ORDINAL) != (second.form is Form.ORDINAL):
        return False
    if first.type in _LABELS and first.type != second.type:  # from 9% in 2010 to 15%
        is_bare = second.unit is None and second.scale == 1
        return is_dash and (is_bare or (first.score or 0) < 0.9)
    return first.type != "TIME"


def _is_elliptical(first: Draft, second: Draft) -> bool:
    """True of "by 10 to 15 percent" and "by $3 to $5 million", where the first end lacks a part."""
    if first.unit is None and second.unit is not None:
        return not second.has_currency_before
    return first.scale == 1 and second.scale > 1 and _is_near(first, second)


def _ends(first: Draft, second: Draft) -> tuple[float | None, float | None]:
    """Both values, with the scale that they share, in one unit."""
    low, high = exact(first.value), exact(second.value)
    if first.scale == 1 < second.scale and shares_scale(float(low), float(high / second.scale)):
        low *= second.scale
    elif first.type == "YEAR" and low >= 1000 and 0 <= high < 100:  # 1914–18
        high += low // 100 * 100 + 100 * (high < low % 100 and high < 10)
    if first.unit and second.unit and first.unit != second.unit:
        high /= ratio(first.unit, second.unit) or 1
    return plain(low), plain(high)


def _is_code_or_score(text: str, first: Draft, second: Draft, opener: str) -> bool:
    if _IN_CHAIN.match(text, first.start) or _CHAIN_GOES_ON.match(text, second.end):
        return True
    is_result = opener in _RESULTS or word_after(text, second.end)[0] in _RESULTS
    return is_result and first.type == "OTHER"
