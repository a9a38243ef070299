"""What `tag` writes is read back as labels, also after a person has corrected it."""

import json

import pandas
import pytest

from numeracy_jax import tag
from numeracy_jax.data.labelled_texts import LABELLED_TEXTS, Label, LabelledText
from numeracy_jax.data.titles import TITLES
from numeracy_jax.errors import NumeracyError

TEXTS = [
    "Sold 1,200 seats for $5 in 2019",
    "No figures here",
    "=5 cats and 6 dogs",
    "'-3 degrees at 7 pm",
    'A "12" screen,\tand\n3 more',
    "It sold 7 seats in 1999. " * 100,
    "Sold 1,200 seats for $5 in 2019",
]
HEADER = "record,text,numeral,start,end,type"


def labelled(text):
    return LabelledText(text, tuple(Label(n.start, n.end, n.type) for n in tag([text])[0]))


@pytest.mark.parametrize("suffix", ["jsonl", "json", "csv", "tsv", "parquet"])
@pytest.mark.parametrize(("field", "others"), [("text", {}), ("title", {"text": "8", "type": "x"})])
def test_every_format_is_read_back(numeracy, write, tmp_path, suffix, field, others):
    unusable = [None, "第3季營收1,300萬元"]
    source = write("in.jsonl", *({field: text, **others} for text in TEXTS + unusable))
    out = str(tmp_path / f"out.{suffix}")
    assert numeracy("tag", source, f"--field={field}", f"--output={out}")[0] == 0
    assert LABELLED_TEXTS.records(out) == list(map(labelled, TEXTS))
    assert [title.text for title in TITLES.records(out)][:3] == TEXTS[:3]
    assert json.loads(numeracy("evaluate", out)[1])["accuracy"] == 100


def test_a_table_that_was_sorted_corrected_and_saved_by_a_spreadsheet(numeracy, write, tmp_path):
    source = write("in.txt", TEXTS[0], TEXTS[5])
    numeracy("tag", source, f"--output={tmp_path / 'out.csv'}")
    table = pandas.read_csv(tmp_path / "out.csv", dtype={"numeral": object})
    table.loc[0, ["numeral", "type"]] = 1200, "size "
    table = table.drop(index=[1, 2]).iloc[::-1]
    added = pandas.DataFrame([{"text": TEXTS[0], "numeral": 5, "type": "AGE"}])
    pandas.concat([table, added]).to_excel(tmp_path / "corrected.xlsx", index=False)
    assert LABELLED_TEXTS.records(str(tmp_path / "corrected.xlsx")) == [
        labelled(TEXTS[5]),
        LabelledText(TEXTS[0], (Label(5, 10, "SIZE"), Label(22, 23, "AGE"))),
    ]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["1,We won 5,5,4,5,COUNT"], "line 2: the numeral '5' isn't at 4:5"),
        (["1,Won 5 of 6,5,4,5,COUNT", "1,Got 5 of 6,6,9,10,COUNT"], "line 3: its text isn't"),
        (["1,,5,4,5,COUNT"], "no row of this record has its text"),
        (["1,5 of 5,5,,,COUNT"], "occurs 2 times: give start and end"),
        (["1,Won 5,5,4,5,COUNT", "1,Won 5,5,4,5,AGE"], "overlap"),
    ],
)
def test_a_correction_that_broke_the_table_is_explained(write, rows, message):
    with pytest.raises(NumeracyError, match=message):
        LABELLED_TEXTS.read(write("a.csv", HEADER, *rows))
