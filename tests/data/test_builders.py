import functools
import http.server
import os
import pathlib
import runpy
import threading

import pyarrow.parquet as pq
import pytest

from numeracy_jax.data import builders, labelled_texts
from numeracy_jax.data.corpus import SHARES, Corpus, assign_splits
from numeracy_jax.data.labelled_texts import LABELLED_TEXTS, Label, LabelledText
from numeracy_jax.data.labels import squad_labels, squad_splits, text_key
from numeracy_jax.data.questions import Answer, Question
from numeracy_jax.errors import NumeracyError


@pytest.fixture(autouse=True)
def _nothing_prepared(tmp_path, monkeypatch):
    monkeypatch.setenv("TFDS_DATA_DIR", str(tmp_path / "tfds"))


def context(split):
    return f"A mill for {split}. It opened in 1817."


def article(split):
    """A made-up article under the title of a real one in that split."""
    answers = [{"text": text, "answer_start": context(split).index(text)} for text in ("1817", "A")]
    qas = [{"id": "q", "question": "When?", "answers": [answer]} for answer in answers]
    title = next(title for title, own in squad_splits().items() if own == split)
    return {"title": title, "paragraphs": [{"context": context(split), "qas": qas}]}


@pytest.fixture
def requests(write, tmp_path, monkeypatch):
    """Serves a mock of SQuAD on loopback, and lists the files that were asked for."""
    write("site/train-v1.1.json", {"data": [article("train"), article("test")], "version": "1.1"})
    write("site/dev-v1.1.json", {"data": [article("validation")], "version": "1.1"})
    asked = []

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_request(self, *_):
            asked.append(self.path)

    handler = functools.partial(Handler, directory=tmp_path / "site")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setattr(builders.squad, "_URL", f"http://127.0.0.1:{server.server_port}/")
        yield asked
        server.shutdown()


def test_squad_num_and_its_labels_are_built_from_the_download(requests, monkeypatch, capfd):
    expected = {
        split: [Question("When?", context(split), (Answer("1817", len(context(split)) - 5),))]
        for split in SHARES
    }
    assert builders.SquadNum().records() == builders.SquadNum().records() == expected
    assert sorted(requests) == ["/dev-v1.1.json", "/train-v1.1.json"]

    def stretch(split):
        end = len(context(split))
        place = {"start": end - 18, "end": end, "numerals": [[end - 5, end - 1, "YEAR"]]}
        return place | {"split": split, "part": "answer_sentence"}

    labels = {text_key(context(split)): [stretch(split)] for split in SHARES}
    monkeypatch.setattr(labelled_texts, "squad_labels", lambda: labels)
    sentence = LabelledText("It opened in 1817.", (Label(13, 17, "YEAR"),))
    assert builders.SquadNumLabels().records() == {split: [sentence] for split in SHARES}
    assert capfd.readouterr().out == ""


def test_a_failed_download_says_what_to_do(closed_port, monkeypatch):
    monkeypatch.setattr(builders.squad, "_URL", f"http://{closed_port}/")
    with pytest.raises(NumeracyError, match=r"can't download .* give that as --config.data.path"):
        builders.SquadNum().records()


def test_prepared_data_follows_the_files(write, tmp_path):
    def texts(*words):
        return [{"text": f"{word} é😀\0 12", "numerals": [[6, 8, "COUNT"]]} for word in words]

    seen = []
    for change in (
        lambda: write("own/one.jsonl", *texts(*"abcdefghijklmnop")),
        lambda: write("own/one.jsonl", *texts(*"Abcdefghijklmnop")),
        lambda: write("own/two.jsonl", *texts("z")),
        lambda: os.rename(tmp_path / "own/two.jsonl", tmp_path / "own/test.jsonl"),
    ):
        change()
        prepared = builders.SquadNumLabels(str(tmp_path / "own")).records()
        assert prepared == assign_splits(LABELLED_TEXTS.read(str(tmp_path / "own")), "own")
        assert prepared not in seen
        seen.append(prepared)


def test_every_record_of_a_large_file_is_prepared_or_the_loss_is_refused(write):
    path = write("many.jsonl", *({"text": f"Item {n}", "numerals": []} for n in range(3000)))
    builder = builders.SquadNumLabels(path)
    assert builder.records() == assign_splits(LABELLED_TEXTS.read(path), path)

    [shard] = pathlib.Path(builder.data_dir).glob("*train.parquet*")
    pq.write_table(pq.read_table(shard).slice(0, 100), shard)
    with pytest.raises(NumeracyError, match="holds 100 of the 2250 train records"):
        builders.SquadNumLabels(path).records()


def test_prepared_data_follows_a_parser_that_is_defined_elsewhere(write):
    path, folders = write("a.txt", "5"), set()
    for body in ("[]", "list(rows)"):
        parse = runpy.run_path(write("own.py", f"def parse(rows): return {body}"))["parse"]
        corpus = Corpus("own", LabelledText, ("text",), parse)
        folders.add(builders.builder_of(corpus)(path).data_dir)
    assert len(folders) == 2
    assert all("/own/" in folder for folder in folders)


def test_the_bundled_labels_are_whole():
    stretches = [stretch for own in squad_labels().values() for stretch in own]
    assert (len(squad_splits()), len(stretches)) == (490, 11365)
    assert sum(len(stretch["numerals"]) for stretch in stretches) == 24154


def test_the_official_split_tests_on_the_dev_file_and_trains_on_none_of_it(
    requests, write, tmp_path
):
    write("site/train-v1.1.json", {"data": [article("validation"), article("test")]})
    write("site/dev-v1.1.json", {"data": [article("train")]})
    moved = {"train": "test", "validation": "validation", "test": "train"}
    for path in ("", str(tmp_path / "site")):
        splits = builders.SquadNum(path, official_split=True).records()
        assert {name: [q.context for q in splits[name]] for name in splits} == {
            name: [context(ours)] for name, ours in moved.items()
        }
    with pytest.raises(NumeracyError, match="each named for a split"):
        builders.SquadNum(str(tmp_path / "site/dev-v1.1.json"), official_split=True).records()
