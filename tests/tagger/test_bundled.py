import json
import pathlib
import random

import jax
import msgspec
import pytest

import numeracy_jax
from numeracy_jax.data.corpus import SAMPLE
from numeracy_jax.data.labelled_texts import LABELLED_TEXTS
from numeracy_jax.numerals.types import SCHEMES
from numeracy_jax.tagger.bundled import BUNDLED_TAGGER
from numeracy_jax.tasks.nuer.metrics import score_types

CASES = list(
    map(json.loads, pathlib.Path(__file__).with_name("types.jsonl").read_text().splitlines())
)


def types_of(text, **options):
    return [numeral.type for numeral in numeracy_jax.tag(text, **options)]


@pytest.fixture(scope="module")
def held_out():
    return LABELLED_TEXTS.records(SAMPLE, "test")


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["text"])
def test_ambiguous_cases(case):
    assert types_of(case["text"]) == case["types"]


def test_it_is_accurate_and_calibrated_on_held_out_text(held_out):
    found = msgspec.to_builtins(numeracy_jax.tag(record.text for record in held_out))
    metrics = score_types(held_out, found, "full")
    assert metrics["six_type_f1"] > 95
    assert metrics["calibration_error"] < 3


def test_it_is_at_most_15_megabytes():
    assert 0 < sum(file.stat().st_size for file in BUNDLED_TAGGER.iterdir()) <= 15_000_000


def test_the_papers_scheme_folds_types():
    text = "She came 3rd in 1999 and won $40."
    assert types_of(text) == ["ORDINAL", "YEAR", "MONEY"]
    assert types_of(text, scheme="paper") == ["COUNT", "YEAR", "OTHER"]
    with pytest.raises(numeracy_jax.NumeracyError, match="unknown scheme"):
        types_of(text, scheme="short")


@pytest.mark.parametrize(
    "text",
    [
        "公司營收成長15%，達3.2億元",
        "В 2014 году приехало 300 человек",
        "La ville compte 3000 habitants et 12 écoles pour les enfants",
        "Die Stadt hat 3000 Einwohner und ist 800 Jahre alt",
    ],
)
def test_other_languages_get_values_but_no_types(text):
    numerals = numeracy_jax.tag(text)
    assert len(numerals) == 2
    assert all(n.value and n.type is None and n.score is None for n in numerals)


@pytest.mark.parametrize(
    ("text", "scaled", "unit"),
    [
        ("The alloy was tested at 300K.", None, "K"),
        ("The museum drew 2m schoolboys last year.", 2_000_000, None),
        ("The fence is 2m high.", None, "m"),
    ],
)
@pytest.mark.parametrize("scheme", SCHEMES)
def test_the_type_settles_a_letter_after_a_number(text, scaled, unit, scheme):
    numeral = numeracy_jax.tag(text, scheme)[0]
    assert (numeral.scaled, numeral.unit) == (scaled, unit)


def test_foreign_names_in_english_text_are_no_obstacle():
    assert types_of("Beijing (北京市) has 21 million people.") == ["COUNT"]
    assert types_of("The Universidad de La Plata opened in 1905.") == ["YEAR"]


def test_a_text_is_tagged_alike_alone_and_in_a_corpus(held_out):
    texts = [record.text for record in held_out]
    corpus = numeracy_jax.tag(texts * 8)[-len(texts) :]
    for text, together in zip(texts, corpus, strict=True):
        alone = numeracy_jax.tag(text)
        assert [n.type for n in alone] == [n.type for n in together]
        assert [n.score for n in alone] == pytest.approx([n.score for n in together], abs=0.02)


def test_new_lengths_compile_nothing(held_out, caplog):
    texts = sorted((record.text for record in held_out), key=len)
    numeracy_jax.tag(texts[-12:])
    with jax.log_compiles():
        for text in texts[::7]:
            numeracy_jax.tag(text)
    assert "Compiling" not in caplog.text


def test_a_long_line_is_tagged_to_its_end():
    types = types_of("It rained in 1987 for 3 days. " * 10_000)
    assert types == ["YEAR", "DURATION"] * 10_000
    [huge] = numeracy_jax.tag("It has " + "7" * 10_000 + " parts")
    assert huge.value is None and len(huge.text) == 10_000


def test_any_text_gets_the_scanners_numerals():
    draw = random.Random(0)
    pieces = [
        *"0179 .,-$%½５萬é\0\n\ud83d",
        "[SEP]",
        "[PAD]",
        "one",
        " million",
        "km",
        "🙂",
        "x" * 300,
    ]
    texts = ["".join(draw.choices(pieces, k=draw.randrange(20))) for _ in range(400)]
    for text, numerals in zip(texts, numeracy_jax.tag(texts), strict=True):
        found = numeracy_jax.find_numerals(text)
        assert [(n.start, n.end, n.value) for n in numerals] == [
            (n.start, n.end, n.value) for n in found
        ]
        assert all(
            n.type is None or (n.type in SCHEMES["full"] and 0 < n.score <= 1) for n in numerals
        )
