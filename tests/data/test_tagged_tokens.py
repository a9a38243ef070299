import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from numeracy_jax.data.labelled_texts import UNTYPED, Label, LabelledText, Labelling, labelled_texts
from numeracy_jax.errors import NumeracyError
from numeracy_jax.formats.rows import read_rows

NAMES = ("O", "B-Price", "I-Price", "B-Day")
TOKENS = [["#", "1", "cost", "$", "5", "million"], ["On", "May", "3"]]
TAGS = [["O", "O", "O", "B-Price", "I-Price", "I-Price"], ["O", "O", "B-Day"]]
NUMBERED = [
    {"tokens": tokens, "ner_tags": [NAMES.index(tag) for tag in tags]}
    for tokens, tags in zip(TOKENS, TAGS, strict=True)
]
EXPECTED = [
    LabelledText("# 1 cost $ 5 million", (Label(2, 3, "OTHER"), Label(11, 12, "Price"))),
    LabelledText("On May 3", (Label(7, 8, "Day"),)),
]


def records(path, field="type", names=()):
    return labelled_texts(Labelling(field, True, names)).records(path)


def conll(line, above="", between="\n\n"):
    sentences = []
    for tokens, tags in zip(TOKENS, TAGS, strict=True):
        cells = enumerate(zip(tokens, tags, strict=True), 1)
        lines = (line.format(at=at, token=token, tag=tag) for at, (token, tag) in cells)
        sentences.append(above + "\n".join(lines))
    return between.join(sentences)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("plain.conll", conll("{token} {tag}")),
        ("2003.txt", "-DOCSTART- -X- -X- O\n\n" + conll("{token} NN B-NP {tag}")),
        ("no_suffix", conll("{token}\t{tag}")),
        ("headless.tsv", conll("{token}\t{tag}\t", between="\n\t\n\n")),
        ("numbered.iob2", conll("{at}\t{token}\t{tag}", above="# sent_id = 7\n")),
        ("quoted.tsv", conll('"{token}"\t"{tag}"')),
        ("tag_first.bio", conll("{tag}\t{token}")),
        ("windows.conll", "\ufeff" + conll("{token}  {tag} ").replace("\n", "\r\n")),
    ],
)
def test_each_dialect_of_conll_gives_the_same_texts(write, name, content, caplog):
    assert (records(write(name, content)), caplog.text) == (EXPECTED, "")


def test_another_column_can_hold_the_labels(write):
    assert records(write("nested.conll", conll("{token} {tag} O")), "column_2") == EXPECTED


def test_a_hashtag_before_a_tab_is_no_comment(write):
    assert records(write("posts.conll", "#1\tRank"))[0].numerals == (Label(1, 2, "Rank"),)


def test_to_a_caller_that_wants_text_a_txt_file_stays_lines(write):
    assert next(read_rows(write("notes.txt", "Plan B-2"))).fields == {"text": "Plan B-2"}


def test_integer_tags_are_named_by_the_setting_or_by_parquet(write, tmp_path):
    assert records(write("hub.jsonl", *NUMBERED), names=NAMES) == EXPECTED
    features = {"ner_tags": {"feature": {"names": NAMES, "_type": "ClassLabel"}, "_type": "List"}}
    metadata = {"huggingface": json.dumps({"info": {"features": features}})}
    pq.write_table(pa.Table.from_pylist(NUMBERED, metadata=metadata), tmp_path / "hub.parquet")
    assert records(str(tmp_path / "hub.parquet")) == EXPECTED


def test_unnamed_integer_tags_are_labels_with_a_warning(write, caplog):
    texts = records(write("hub.jsonl", *NUMBERED))
    assert [label.type for text in texts for label in text.numerals] == ["OTHER", "2", "3"]
    assert "--config.model.tag_names" in caplog.text


def test_characters_join_without_spaces_and_an_ignored_tag_is_no_label(write):
    chinese = {"tokens": list("共25人"), "tags": ["O", "B-N", "I-N", "O"]}
    ignored = {"tokens": ["7", "8"], "tags": [0, -100]}
    assert records(write("mixed.jsonl", chinese, ignored)) == [
        LabelledText("共25人", (Label(1, 3, "N"),)),
        LabelledText("7 8", (Label(0, 1, "OTHER"), Label(2, 3, UNTYPED))),
    ]


def test_a_label_that_no_numeral_has_is_reported(write, caplog):
    records(write("names.conll", "Ada B-PER\nwon O\n3 B-COUNT"))
    assert "none has the label 'PER'" in caplog.text


@pytest.mark.parametrize(
    ("name", "content", "names", "message"),
    [
        ("a.conll", "won O\n3 B-N\nto", (), "line 3: .* has 2 columns, and this one 1"),
        ("a.tsv", "won\tO\n3\tScore", (), "name it .conll"),
        ("a.conll", "won\n3", (), "line 1: no field 'ner_tags'"),
        ("a.jsonl", {"tokens": ["a", "3"], "ner_tags": [0]}, (), "line 1: .*2 tokens, but 1"),
        ("a.jsonl", {"tokens": ["3"], "ner_tags": [4]}, NAMES, "line 1: the tag 4 has no name"),
        ("a.jsonl", {"tokens": list("ab3"), "ner_tags": [2, 2, 0]}, (), "0 doesn't look like O"),
    ],
)
def test_bad_tokens_are_placed_and_explained(write, name, content, names, message):
    with pytest.raises(NumeracyError, match=message):
        records(write(name, content), names=names)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("tagged.csv", 'tokens,ner_tags,text,start,end,type\n"[""3""]","[""B-Old""]",3,0,1,New'),
        ("counted.csv", "text,tokens,start,end,type\n3,1,0,1,New"),
        ("predicted.jsonl", {"tokens": ["3"], "ner_tags": ["B-Old"], "numerals": [[0, 1, "New"]]}),
    ],
)
def test_labelled_numerals_count_and_not_the_tokens_beside_them(write, name, content):
    assert records(write(name, content)) == [LabelledText("3", (Label(0, 1, "New"),))]


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ("0\tIn\tO\n1\t1999\tB-Year", ["In 1999"]),
        ("1 CD B-Rank\n\nIn IN O\n1999 CD B-Year", ["1", "In 1999"]),
        ("#1 Rank\nnow O", ["#1 now"]),
        ("共 O\n2 B-N\n\u3000 O\n5 B-N", ["共2 5"]),
    ],
)
def test_no_token_is_lost_or_taken_from_another_column(write, content, texts):
    assert [record.text for record in records(write("odd.conll", content))] == texts
