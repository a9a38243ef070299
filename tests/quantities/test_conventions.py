"""Each rule, with the look-alikes that it must leave alone. Only set fields are shown."""

import pytest

import numeracy_jax

FIELDS = ("bound", "value", "high", "tolerance", "unit", "of", "iso")
ENGLISH = {
    "The loss was $(0.12) per share, against ($0.05).": ["-0.12 USD / share", "-0.05 USD"],
    "Shares fell $2 to $45.": ["2 USD", "45 USD"],
    "Oil rose 35 cents to $80.10 a barrel.": ["0.35 USD", "80.1 USD / barrel"],
    "It made $5 million a year ago.": ["5000000 USD"],
    "Prices rose by 10 to 15 percent.": ["10 15 percent"],
    "It went from 9% in 2010 to 15% in 2012.": ["9 percent", "2010", "15 percent", "2012"],
    "We mailed $5 to 8 million households.": ["5 USD", "8000000 households"],
    "It costs five or six million dollars.": ["5000000 USD", "6000000 USD"],
    "The bags hold 4.5, 6 and 13 kg.": ["4.5 kilogram", "6 kilogram", "13 kilogram"],
    "The walk is 500 m to 2 km long.": ["500 2000 meter"],
    "The war of 1914–18 was long.": ["1914 1918"],
    "They won 24-10 at home.": ["24", "10"],
    "The flux was 3 W m−2 K−1 at noon.": ["3 watt / meter ** 2 / kelvin"],
    "The wind blew at 5 ms−1 for 5 ms.": ["5 meter / second", "5 millisecond"],
    "It warms by 4 °C/min.": ["4 delta_degree_Celsius / minute"],
    "The load is 5 kg ± 2% today.": ["5 0.1 kilogram"],
    "He is 6'3\" and thin.": ["6.25 foot"],
    "It lies at 40°30′ north.": ["40.5 degree"],
    "They won 5 in a row.": ["5"],
    "The baby weighed 8 pounds.": ["8 pound"],
    "The ticket cost 8 pounds.": ["8 GBP"],
    "It cost 40 pesos.": ["40"],
    "Three million and a half people came.": ["3500000 people"],
    "We walked three quarters of a mile.": ["0.75 mile"],
    "He scored a third goal in the second half.": ["3", "2"],
    "A third of them took about an hour.": [str(1 / 3), "~ 1 hour"],
    "No one saw this one.": [],
    "It rose from ~20 ppm to about 180 ppm.": ["~ 20 180 ppm"],
    "It rose from 1 to 4 to 9 ppm.": ["1 ppm", "4 ppm", "9 ppm"],
    "It holds for 3 < x < 5.5 alone.": ["3 5.5"],
    "The limit is 25 per mL.": ["25 1 / milliliter"],
    "It is open to those 18 or older.": [">= 18"],
    "It is less than about 3 GHz.": ["< 3 gigahertz"],
    "Prices rose over four days.": ["4 day"],
    "It lasted over four days.": ["> 4 day"],
    "Police found 12 stolen sports cars.": ["12 cars"],
    "It is due on Feb. 3, or in March 2031.": ["--02-03", "2031-03"],
    "It was signed on 3/4/2021 and on 25.12.2021.": ["", "2021-12-25"],
    "The 30 February date is no date.": ["30"],
    "Henry VIII never saw Washington DC or Malcolm X.": ["8"],
    "1.500 kg": ["kilogram"],
    "$1,500": ["1500 USD"],
}
OTHERS = {
    "Das Paket wiegt 2,5 kg und kostet zwischen 10 und 15 Euro.": ["2.5 kilogram", "10 15 EUR"],
    "Der Zug fährt am 8. Mai um 16:30 Uhr ab.": ["--05-08", "16:30"],
    "Es kamen zweihundertdreiundvierzig neue Gäste.": ["243 Gäste"],
    "Le loyer est de 2 340 € par mois.": ["2340 EUR / month"],
    "Il reste quatre-vingt-dix-sept places et trois quarts du gâteau.": [
        "97 places",
        "0.75 gâteau",
    ],
    "La dette est de 2 billions de dollars.": ["2000000000000 USD"],
    "Hacía menos cinco grados y había al menos 20 personas.": ["-5 degree", ">= 20 personas"],
    "Pagaron 250 mil euros por la casa.": ["250000 EUR"],
    "La muralla tiene más de 5,000 millas.": ["> mile"],
    "公司2019年营收增长百分之十二，员工超过两千人。": ["2019", "12 percent", "> 2000"],
    "利润约为1200万至1500万美元，下降三成。": ["~ 12000000 15000000 USD", "30 percent"],
    "会议在5月8日下午3点半开始。": ["--05-08", "15:30"],
    "他在2016-17年买了100，000股，亏了6个亿，不是数十亿。": ["2016 2017", "100000", "600000000"],
    "他们一起去四川，一直十分高兴。": [],
    "这袋米重两千四百五，那袋重一吨半。": ["2450", "1.5 metric_ton"],
}


def shown(text, **options):
    return [
        " ".join(str(getattr(q, field)) for field in FIELDS if getattr(q, field) is not None)
        for q in numeracy_jax.extract(text, **options)
    ]


@pytest.mark.parametrize(("text", "expected"), (ENGLISH | OTHERS).items())
def test_convention(text, expected):
    assert shown(text) == expected


def test_a_named_language_settles_the_separators():
    assert [shown("1.500", language=code) for code in ("en", "de")] == [["1.5"], ["1500"]]
    assert shown("La muralla tiene 5,125 km.", language="es") == ["5.125 kilometer"]


def test_the_text_is_the_whole_expression():
    text = "Between $3 and $5 million, or at least 40%, went to a 25-year-old."
    written = [quantity.text for quantity in numeracy_jax.extract(text)]
    assert written == ["Between $3 and $5 million", "at least 40%", "25-year-old"]


def test_an_unknown_language_is_refused():
    with pytest.raises(numeracy_jax.NumeracyError, match="unknown language 'xx'"):
        numeracy_jax.extract("5 km", language="xx")
