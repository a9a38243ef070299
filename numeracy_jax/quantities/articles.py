"""English "a" as the number one, where it can be nothing else: a gallon of milk, about an hour."""

import re
from collections.abc import Iterator

from numeracy_jax.numerals.languages.language import load_language
from numeracy_jax.quantities.draft import Draft

_SPANS = "minute hour day week month year decade century"
_MEASURES = """mile inch foot meter metre kilometer kilometre acre gallon liter litre pint quart
    ounce pound ton tonne gram kilo kilogram teaspoon tablespoon"""
UNIT_WORDS = f"{_SPANS} {_MEASURES}".split()

_BOUNDS = "|".join(bound for bound in load_language("en").bounds_before if bound != "over")
_ONE_UNIT = re.compile(rf"\b(an?) (?=({'|'.join(UNIT_WORDS)})\b(?!-)( of\b| and a half)?)", re.I)
_BOUND_BEFORE = re.compile(rf"\b(?:{_BOUNDS}|for over) \Z", re.IGNORECASE)
_RATE_BEFORE = re.compile(r"(?:\d|half|cents|dollars|times|once|twice|of) \Z", re.IGNORECASE)


def find_articles(text: str) -> Iterator[Draft]:
    for phrase in _ONE_UNIT.finditer(text):
        _, unit, after = phrase.groups()
        before = max(phrase.start() - 24, 0), phrase.start()
        is_measured = (
            after and unit.lower() not in _SPANS and not _RATE_BEFORE.search(text, *before)
        )
        if after == " and a half" or is_measured or _BOUND_BEFORE.search(text, *before):
            yield Draft(*phrase.span(1), 1)
