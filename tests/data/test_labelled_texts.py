import pytest

from numeracy_jax.data.labelled_texts import LABELLED_TEXTS, Label, LabelledText
from numeracy_jax.errors import NumeracyError

TEXT = "In 1817 she was nine"
LABELS = [[3, 7, "YEAR"], [16, 20, "AGE"]]
TAGGED = [{"text": TEXT[s:e], "start": s, "end": e, "type": t, "score": 1} for s, e, t in LABELS]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("lists.jsonl", {"text": TEXT, "numerals": LABELS}),
        ("loose.jsonl", {"Text": TEXT, "Numerals": [["16", 20.0, "age "], LABELS[0]]}),
        ("tagged.jsonl", {"text": TEXT, "numerals": TAGGED}),
        ("table.tsv", f'text\tnumerals\n{TEXT}\t[[3, 7, "YEAR"], [16, 20, "AGE"]]'),
    ],
)
def test_each_layout_gives_the_same_text(write, name, content, caplog):
    expected = LabelledText(TEXT, (Label(3, 7, "YEAR"), Label(16, 20, "AGE")))
    assert (LABELLED_TEXTS.records(write(name, content)), caplog.text) == ([expected], "")


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"numerals": None}, "bad or missing numerals"),
        ({"numerals": [{"start": 0, "end": 1}]}, "at 0:1 has no type"),
        ({"numerals": [[3, 7]]}, "bad or missing start, end or type"),
        ({"numerals": [[16, 21, "AGE"]]}, "16:21 lies outside the text"),
        ({"numerals": [[3, 7, "YAER"]]}, "unknown type 'YAER'"),
        ({"numerals": [TAGGED[0] | {"start": 4}]}, "'1817' isn't at 4:7"),
        ({"numerals": [[3, 7, "YEAR"], [3, 7, "COUNT"]]}, "overlap"),
        ({"numerals": [], "split": "holdout"}, "unknown split 'holdout'"),
        ({"article": {"text": TEXT, "numerals": []}}, "bad or missing headline"),
    ],
)
def test_a_bad_record_is_placed_and_explained(write, fields, message):
    with pytest.raises(NumeracyError, match=f"bad.jsonl, line 1: .*{message}"):
        LABELLED_TEXTS.read(write("bad.jsonl", {"text": TEXT} | fields))


@pytest.mark.parametrize(("start", "end"), [(8, 11), (3, 6), (4, 7), (2, 7)])
def test_a_label_that_is_off_its_numeral_gets_a_warning(write, caplog, start, end):
    LABELLED_TEXTS.read(write("off.jsonl", {"text": TEXT, "numerals": [[start, end, "YEAR"]]}))
    assert f"line 1: {TEXT[start:end]!r} is labelled but isn't a whole numeral" in caplog.text
