"""The scanner's conventions, and the look-alikes that each rule must leave alone."""

import subprocess
import sys

import pytest

from numeracy_jax.numerals.digits import MAX_DIGITS
from numeracy_jax.numerals.numeral import Numeral
from numeracy_jax.numerals.scanner import find_numerals

VALUES = {
    "1.234,56 or 1.234.567 or 1\u202f234,5": [1234.56, 1234567, 1234.5],
    "3,5% of €3,50 for 0,125 kg": [3.5, 3.5, 0.125],
    "lanes 1,3 and (0,100) and 1,2,3%": [1, 3, 0, 100, 1, 2, 3],
    "40 000 fans in rows 7 250": [40000, 7, 250],
    "v1.2.3 on 14.03.2015": [1, 2, 3, 14, 3, 2015],
    "192.168.100.200": [192, 168, 100, 200],
    "١٢٣٫٥ १२३ １，２００": [123.5, 123, 1200],
    "1½ cups for 2 and a half days": [1.5, 2.5],
    "6.02×10²³, 1.3x10^6, 10^-4, .5e3": [6.02e23, 1.3e6, 1e-4, 500.0],
    "S01E05, CO2, km²": [1, 5, 2],
    "wait...5 of 5'11\"": [5, 5, 11],
    "-$5, $-6, x=-7, (–8), -.5": [-5, -6, -7, -8, -0.5],
    "5%-10%, 1914--18, 1939 –1945, café-2": [5, 10, 1914, 18, 1939, 1945, 2],
    "5月1日-3日，3台-5台，歼-20": [5, 1, 3, 3, 5, 20],
    "minus 5 degrees, then minus five.": [-5, -5],
    "ten minus five, plus or minus 3%, the band minus two members": [10, 5, 3, 2],
    "a hundred and fifty, a thousand and one, a dozen": [150, 1001, 12],
    "with a million, half a million, a quarter of a million": [10**6, 500000, 250000],
    "a tenth of a million, millions, several hundred": [],
    "between two hundred and three hundred": [200, 300],
    "of two million, five were ill": [2, 5],
    "Three hundred  and  thirty one": [331],
    "three point one four, one and a half": [3.14, 1.5],
    "at one point two men left": [1, 2],
    "two-thirds of one hundred and three quarters": [2, 100, 3],
    "the first, the twenty-first, a thirty-second ad": [30],
    "twenty five-year-olds": [20, 5],
    "Die Halle kostet 94.000 Euro, der Zaun 1,5 Mio.": [94000, 1.5],
    "Rio de Janeiro pays 1,500 men 1.25 each, or €1.659": [1500, 1.25, 1.659],
    "it costs 94.000 euros": [None],
    "0,25 mg for 1 234 567 people, $17 268 and 12 750.5": [0.25, 1234567, 17268, 12750.5],
    "buy 2 750 ml bottles on May 15 300 times, or call 555 123 4567": [
        *(2, 750, 15, 300, 555, 123, 4567)
    ],
    "it was $(1,234), or was ($5), in the room ($140) (see 7)": [-1234, -5, 140, 7],
    "It was minus six outside, and stood at minus $5": [-6, -5],
    "25 -30 minutes, in 2019 -5%, oak table -$120, a change of -$7": [25, 30, 2019, -5, 120, -7],
    "4.3×10−8, 2 x 10-4, 3.7 × 106, $3 \\times 10^{-4}$": [4.3e-8, 2e-4, 3.7e6, 3e-4],
    "10−15 min, 3 x 100 m, 5 km2": [10, 15, 3, 100, 5, 2],
    "éone oneé 有five个": [5],
}
SCALED = {
    "1.1 million, 0.0001 thousand, 2  billion": [1100000, 0.1, 2 * 10**9],
    "3 lakh crore, two hundred thousand, two dozen": [3 * 10**12, 200000, 24],
    "£3bn, $5m, 7m€, 5m users, 1.2B": [3 * 10**9, 5 * 10**6, 7 * 10**6, 5 * 10**6, 12 * 10**8],
    "401k, 4K TV, 300 K, 221B, A6M, $5 T-shirts, 5 millionaires": [None] * 7,
    "3千万，20多万，5千米，2兆瓦": [3 * 10**7, 200000, None, None],
    "in Q1 to $5 million, for Phase 2 to 9 million": [None, 5 * 10**6, None, 9 * 10**6],
    "mailed $5 to 8 million households": [None, 8 * 10**6],
    "cooled to 77K in 2M NaOH, says 3M": [None] * 3,
    "77K fans and 3M viewers": [77000, 3 * 10**6],
    "La casa costó 250 mil euros": [250000],
    "The band got $250 mil for it": [250 * 10**6],
    "$250\nmillion, $5\nM is for money": [250 * 10**6, None],
    "$3-5m": [3 * 10**6, 5 * 10**6],
    "between two and three million": [2 * 10**6, 3 * 10**6],
    "3至5萬": [30000, 50000],
    "from 500 to 2 million": [None, 2 * 10**6],
    "in 2010 to 2,500 million": [None, 25 * 10**8],
    "aged 3 and 5 million others": [None, 5 * 10**6],
}
UNITS = {
    "$5, US$ 6, Rs. 7, EUR 8, 9€, 10 dollars": ["$", "US$", "Rs.", "EUR", "€", "dollars"],
    "12%, 3 per cent, 2 percentage points": ["%", "per cent", "percentage points"],
    "42km, 5 km/h, 3 m², 9 square miles, −4 °C": ["km", "km/h", "m²", "square miles", "°C"],
    "a 12-year-old, 66 million years": ["year", "years"],
    "25萬元，3个月": ["元", "个月"],
    "10-15 minutes, $3 to 5 million": ["minutes", "minutes", "$", "$"],
    "870 kg/m3, 15 mg/kg/day, 3 m s−1": ["kg/m3", None, "mg/kg/day", "m s−1", None],
    "1/2 cup, cooled to 77K, 2M NaOH, Fig. 3A": [None, None, "K", "M", None],
    "$50 to 100 people": ["$", None],
    "in 2014 USD 5 million": [None, "USD"],
    "5 t-shirts, 4G, the 1990s, PS4 hours, the 2012 year in review": [None] * 5,
}


@pytest.mark.parametrize("text", VALUES)
def test_values(text):
    assert repr([n.value for n in find_numerals(text)]) == repr(VALUES[text])


@pytest.mark.parametrize("text", SCALED)
def test_scaled(text):
    assert repr([n.scaled for n in find_numerals(text)]) == repr(SCALED[text])


@pytest.mark.parametrize("text", UNITS)
def test_units(text):
    assert [n.unit for n in find_numerals(text)] == UNITS[text]


def test_a_whole_record():
    assert find_numerals("Up $2.5 million") == [Numeral("2.5", 4, 7, 2.5, 2500000, "$")]


def test_the_longest_number_with_a_value():
    assert find_numerals("9" * MAX_DIGITS)[0].value == 10**MAX_DIGITS - 1


@pytest.mark.parametrize(
    "written",
    ["9" * (MAX_DIGITS + 1), "7" * 10_000, "1" + ",000" * 5000, "0." + "3" * 10_000, "1e999"],
    ids=len,
)
def test_a_number_too_long_is_found_without_a_value(written):
    (numeral,) = find_numerals(f"-{written} million")
    assert (numeral.text, numeral.value, numeral.scaled) == (f"-{written}", None, None)


def test_nothing_is_cut_from_a_long_line():
    assert len(find_numerals("Paid $1,200 for twenty-one days. " * 5000)) == 10_000


def test_it_imports_no_array_library():
    script = (
        "import sys, numeracy_jax.numerals.scanner; assert not {'jax', 'numpy'} & {*sys.modules}"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
