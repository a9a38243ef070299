"""Against independent references (Pint, CLDR's formats, a speller), and on random text."""

import dataclasses
import datetime
import itertools
import json
import random

import pint
import pytest
from babel.dates import format_date
from babel.numbers import format_decimal

from numeracy_jax import find_numerals
from numeracy_jax.numerals.currencies import is_currency
from numeracy_jax.numerals.languages.language import CODES, load_language
from numeracy_jax.numerals.types import ALL_TYPES
from numeracy_jax.numerals.units.names import unit_names
from numeracy_jax.numerals.units.symbols import SYMBOLS
from numeracy_jax.quantities.reading import extract_quantities
from numeracy_jax.quantities.sizes import ratio

UNITS = pint.UnitRegistry()
FRAGMENTS = [
    *"0125.,  --−/:^'\"()$€%±~<°x½²KM万千一二两十半点年月成折负第分之\n",
    *["10", "000", "1e300", "9" * 120, "2019", " to ", " and ", "between ", "one", " third", "a "],
    *["half ", " million", " km", " ft", " in", " cents", " per ", " hour", "pm", " May ", "th"],
    *[" XIV", "minus ", " or more", "about ", " und ", "drei", " mil", " y ", "vingt ", " coma "],
    *["百分之", " cats", "cinquième", " oh ", "nineteen ", " over ", "İ", "ß"],
]


def untyped(texts):
    return [find_numerals(text) for text in texts]


def read(text, language):
    [[quantity]] = extract_quantities(untyped, [text], language)
    return quantity


def in_chinese(n):
    for scale, character in ((10**8, "亿"), (10**4, "万"), (1000, "千"), (100, "百"), (10, "十")):
        if n >= scale:
            head, rest = divmod(n, scale)
            zero = "零" if 0 < rest < scale // 10 else ""
            return in_chinese(head) + character + (zero + in_chinese(rest) if rest else "")
    return "零一二三四五六七八九"[n]


def in_german(n):
    small = "- ein zwei drei vier fünf sechs sieben acht neun zehn elf zwölf dreizehn vierzehn"
    small += " fünfzehn sechzehn siebzehn achtzehn neunzehn"
    tens = "- - zwanzig dreißig vierzig fünfzig sechzig siebzig achtzig neunzig"
    for scale, word in ((1000, "tausend"), (100, "hundert")):
        if n >= scale:
            return in_german(n // scale) + word + (in_german(n % scale) if n % scale else "")
    if n < 20:
        return small.split()[n]
    return (in_german(n % 10) + "und" if n % 10 else "") + tens.split()[n // 10]


@pytest.mark.parametrize(
    ("spell", "language", "digits"), [(in_chinese, "zh", 12), (in_german, "de", 6)]
)
def test_spelled_numbers(spell, language, digits):
    draw = random.Random(0)
    for _ in range(500):
        n = draw.randrange(1, 10 ** draw.randint(1, digits))
        assert read(spell(n), language).value == n, spell(n)


@pytest.mark.parametrize("language", ["en", "de", "fr", "es", "zh"])
def test_numbers_and_dates_as_cldr_writes_them(language):
    draw = random.Random(0)
    for _ in range(200):
        x = draw.randrange(10 ** draw.randint(1, 10)) / draw.choice([1, 10, 100, 1000])
        quantity = read(f"{format_decimal(x, locale=language)} km", language)
        assert (quantity.value, quantity.unit) == (x, "kilometer"), quantity
        day = datetime.date(1900, 1, 1) + datetime.timedelta(draw.randrange(50_000))
        assert read(format_date(day, "long", language), language).iso == day.isoformat()


def test_pint_knows_every_unit():
    names = set(SYMBOLS.values())
    for code in CODES:
        names |= set(unit_names(load_language(code)).values())
    for name in names:
        if name and not is_currency(name.removeprefix("centi")):
            UNITS.parse_units(name)
    assert len(names) > 500


def test_sizes_agree_with_pint():
    names = "mile yard foot inch stone pound ounce kilometer meter gram week hour second year month"
    known = [pair for pair in itertools.permutations(names.split(), 2) if ratio(*pair)]
    assert len(known) > 20
    for unit, other in known:
        assert float(ratio(unit, other)) == pytest.approx(UNITS(unit).to(other).magnitude)


@pytest.mark.parametrize("language", ["auto", "en", "de", "fr", "es", "zh"])
def test_any_text_and_any_types_give_ordered_spans_and_finite_values(language):
    draw = random.Random(language)

    def at_random(texts):
        return [
            [dataclasses.replace(n, type=draw.choice(ALL_TYPES), score=0.9) for n in numerals]
            for numerals in untyped(texts)
        ]

    texts = ["".join(draw.choices(FRAGMENTS, k=draw.randint(1, 12))) for _ in range(3000)]
    for text, found in zip(texts, extract_quantities(at_random, texts, language), strict=True):
        assert all(q.text and q.start >= 0 and q.text == text[q.start : q.end] for q in found), text
        assert all(a.end <= b.start for a, b in itertools.pairwise(found)), text
        assert all(q.high is None or q.value < q.high for q in found), text
        json.dumps([dataclasses.astuple(q) for q in found], allow_nan=False)
