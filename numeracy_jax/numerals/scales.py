"""Words and suffixes that multiply a number: million, bn, lakh, Mio., 萬."""

import decimal
import functools
import math
import re

from numeracy_jax.numerals.languages.language import Language, fold, load_language
from numeracy_jax.numerals.nouns import is_plural_at

# These also stand for metres, bytes, tonnes and the like, so they need money or a counted noun.
LETTERS = {"k": 10**3, "m": 10**6, "mm": 10**6, "cr": 10**7, "b": 10**9, "t": 10**12, "tn": 10**12}

_COUNTED = re.compile(
    r" ?[$£€](?!\d)|\+?[- ](?:people|users|views|viewers|subscribers|customers|members|followers"
    r"|fans|players|downloads|copies|units|shares|homes|jobs|votes|barrels|tonnes|tons|years"
    r"|visitors|passengers|residents|households|workers|children"
    r"|dollars|euros|pounds|usd|eur|gbp)\b",
    re.IGNORECASE,
)
_NOT_COUNTED = re.compile(
    r"(?<=\b401k)|[- ](?:run|race|sprint|dash|freestyle|relay|hurdles"
    r"|tvs?|video|resolution|display|monitor|ultra|uhd|hdr)\b",
    re.IGNORECASE,
)
_THERMAL = re.compile(
    r"\b(?:temp|cool|heat|warm|anneal|quench|fro?e?e?z|melt|boil|cryo|therm|kelvin|supercond"
    r"|liquid (?:nitrogen|helium))|\bT[a-z]? ?[=<>≈~]",
    re.IGNORECASE,
)
_ELEMENT = r"(?:Na|Li|Ca|Mg|Cl|Br|Fe|Cu|Zn|Ag|Ba|Al|Mn|Ac|[HKNOSPCIF])[\d₀-₉]?"
_SOLUTE = re.compile(
    rf" (?:(?=\w{{0,6}}(?:[OH]|Cl|Br))(?:{_ELEMENT}){{2,6}}(?![a-zA-Z])"
    r"|Tris|EDTA|HEPES|urea|solution|aq|sodium|potassium|lithium|calcium|magnesium|ammoni"
    r"|sucrose|glucose|buffer|\w+ic acid|\w+(?:phate|lfate|trate|etate|oride|oxide)\b)"
)
_THE_COMPANY = re.compile(r"(?<=(?<![\d.,])3M)")
_AFTER_DECIMALS = re.compile(r"(?<=\.\d)|(?<=\.\d\d)")
# 千米, 兆瓦 and 百分点 are units.
_CHINESE_SCALE = re.compile(
    r" ?[多余餘个個]?((?:[十百千万萬]?[万萬亿億])|[百千兆](?![米克瓦卡焦帕赫伏字分货貨]))"
)
_INITIAL = re.compile(r"[-&.][a-zA-Z]")
_NEXT_WORD = re.compile(
    r"(?:-|[ \u00a0\u2009\u202f]{0,3}(?:\r?\n[ \t]*)?)([a-zA-Zóãõ]{1,12}+)(?![^\W\u3400-\u9fff])"
)
_FULL_STOP_INSIDE = re.compile(r"\.(?= ?\S)")


def read_scale(text: str, at: int, is_money: bool, language: Language) -> tuple[int, int]:
    """The scale written at `at` and its end, or 1 and `at`."""
    if not text.isascii() and (chinese := _CHINESE_SCALE.match(text, at)):
        scales = load_language("zh").scales
        return math.prod(scales[character] for character in chinese[1]), chinese.end()
    scale, words = 1, scale_words(language)
    while word := _NEXT_WORD.match(text, at):
        name = fold(word[1])
        factor = words.get(name, 1)
        if name in LETTERS and _is_scale_letter(text, word, is_money):
            factor = LETTERS[name]
        if factor <= scale:  # "hundred thousand" and "lakh crore" grow
            break
        scale, at = scale * factor, word.end()
        if language.decimal_mark == "," and name in language.short_scales:
            at += bool(_FULL_STOP_INSIDE.match(text, at))  # 3 Mio. Euro
    return scale, at


def is_kelvin_or_molar(text: str, at: int) -> bool:
    """Whether the text around a K or an M at `at` shows that it is a unit."""
    if text[at] == "M":
        return bool(_SOLUTE.match(text, at + 1))
    if text[at] != "K" or is_plural_at(text, at + 1) or _NOT_COUNTED.match(text, at + 1):
        return False
    return text[at - 1].isspace() or bool(_THERMAL.search(text, max(at - 60, 0), at + 30))


def rules_out_scale(text: str, at: int) -> bool:
    """Whether the text shows that the letter at `at` multiplies nothing: 401k, 4K TV, 2M NaOH."""
    if _THE_COMPANY.match(text, at + 1) and not is_plural_at(text, at + 1):
        return True
    return bool(_NOT_COUNTED.match(text, at + 1)) or is_kelvin_or_molar(text, at)


@functools.cache
def scale_words(language: Language) -> dict[str, int]:
    """Text in other languages borrows English ones. After digits, French "cents" is money."""
    english = load_language("en")
    words = english.scales | english.short_scales | language.scales | language.short_scales
    return {word: scale for word, scale in words.items() if word.rstrip("s") not in language.units}


def _is_scale_letter(text: str, word: re.Match[str], is_money: bool) -> bool:
    letters, end = word[1], word.end()
    is_attached = word[0] == letters
    if "\n" in word[0] or (not is_attached and _INITIAL.match(text, end)):  # $5 T-shirts
        return False
    if is_money or (letters in ("k", "K", "m", "M", "b", "B") and _COUNTED.match(text, end)):
        return True
    if letters == "B":  # 1.2B, but not 221B or version 1.2b
        return bool(_AFTER_DECIMALS.match(text, word.start(1)))
    return is_attached and letters in ("k", "K", "M") and not rules_out_scale(text, word.start(1))


def multiply(value: int | float | None, scale: int) -> int | float | None:
    """The exact product of the decimal as written: 1.1 million is 1100000, an integer."""
    if value is None:
        return None
    numerator, denominator = decimal.Decimal(repr(value)).as_integer_ratio()
    whole, remainder = divmod(numerator * scale, denominator)
    return numerator * scale / denominator if remainder else whole
