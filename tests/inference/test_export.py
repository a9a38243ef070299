import json
import os
import shutil

import pytest
from markdown_it import MarkdownIt

import numeracy_jax
from numeracy_jax.experiments.config_file import load_config
from numeracy_jax.experiments.run import run
from numeracy_jax.formats.row import Row
from numeracy_jax.inference import saved_model
from numeracy_jax.inference.export import folder as exports
from numeracy_jax.inference.export.folder import export
from numeracy_jax.inference.runner import Runner
from numeracy_jax.parallel import devices
from numeracy_jax.tagger.bundled import BUNDLED_TAGGER
from tests.fixtures.saved import FORMAT_1, assert_matches, expected
from tests.inference.untrained import new_task, random_params

NUER = str(FORMAT_1 / "nuer")


def files_in(folder):
    return {str(file.relative_to(folder)) for file in folder.rglob("*") if file.is_file()}


def change_config(folder, **entries):
    manifest = json.loads((folder / "numeracy.json").read_text())
    manifest["results"]["config"] |= entries
    (folder / "numeracy.json").write_text(json.dumps(manifest))


def test_an_export_outlives_all_that_it_was_made_from_and_names_none_of_it(tmp_path, numeracy):
    private, out = shutil.copytree(FORMAT_1, tmp_path / "private"), tmp_path / "new" / "export"
    shutil.copytree(BUNDLED_TAGGER, private / "cascade")
    (private / "cascade" / "notes.txt").touch()
    paths = {"encoder": "encoder", "tagger": "cascade", "data.path": "questions.jsonl"}
    settings = {key: str(private / name) for key, name in paths.items()}
    settings |= {"train.max_steps": 2, "precision": "float32"}
    results = run(load_config("jem.py", settings), str(private / "run"))
    records, _ = expected("jem")
    before = numeracy_jax.load(private / "run")(records, top_k=2)

    assert numeracy("export", private / "run", out) == (0, "", f"Wrote {out}.\n")
    shutil.rmtree(private)

    assert numeracy_jax.load(out)(records, top_k=2) == before
    tagger_files = {f"tagger/{name}" for name in files_in(BUNDLED_TAGGER)}
    assert files_in(out) == {*saved_model.FILES, "README.md", *tagger_files}
    assert not [name for name in files_in(out) if b"/private" in (out / name).read_bytes()]
    scores = [f"{results[split]['f1']:.2f}" for split in ("validation", "test")]
    assert f"| f1 | {' | '.join(scores)} |" in (out / "README.md").read_text()

    (out / "tagger" / "careful.safetensors").write_bytes(b"half")
    with pytest.raises(numeracy_jax.NumeracyError, match="tagger: damaged"):
        numeracy_jax.load(out)


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("cloze", {"kind": "nemo"}),
        ("cloze", {"kind": "features"}),  # which has no encoder
        ("jem", {"entities": False, "word_clues": True, "answer_type": True}),
    ],
    ids=str,
)
def test_a_model_of_our_own_predicts_the_same_once_exported(tmp_path, name, settings):
    task = new_task(name, **settings)
    params = random_params(task)
    results = {"config": {"tagger": "", "data": {"sample": True, "path": ""}}}
    saved_model.write_model(tmp_path / "model", task, params, results)
    export(str(tmp_path), str(tmp_path / "out"))

    model = numeracy_jax.load(tmp_path / "out", "float32")
    task.tagger = model.task.tagger
    record = task.parse(Row(task.example_record, "test"))
    assert [model(task.example_record)] == Runner(task).predict(devices.replicate(params), [record])
    assert "bundled sample" in (tmp_path / "out" / "README.md").read_text()
    assert f"numeracy-{name}" in (tmp_path / "out" / "config.json").read_text()


def test_a_hub_name_stays_and_a_taggers_paths_go(jem_copy, tmp_path):
    change_config(jem_copy, encoder="google-bert/bert-base-uncased")
    change_config(jem_copy / "tagger", encoder="/home/ann/encoders/mine/")
    export(str(jem_copy), str(tmp_path / "out"))
    ours, taggers = (saved_model.read_manifest(tmp_path / name) for name in ("out", "out/tagger"))
    assert ours.results["config"]["encoder"] == "google-bert/bert-base-uncased"
    assert taggers.results["config"]["encoder"] == "mine"


def test_users_text_in_the_card_stays_text(jem_copy, tmp_path):
    change_config(jem_copy, preset="x\n\n```\n# Loud <b>bold ![a](b) | {task}\u2028\r---")
    export(str(jem_copy), str(tmp_path / "out"))
    parts = MarkdownIt().parse((tmp_path / "out" / "README.md").read_text())
    assert [part.type for part in parts if "Loud" in part.content] == ["code_block"]


@pytest.mark.parametrize("name", ["thesis.txt", "out/thesis.txt", "out/.hidden"])
def test_nothing_is_overwritten(tmp_path, numeracy, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    status, _, message = numeracy("export", NUER, tmp_path / name.partition("/")[0])
    assert (status, "is in the way" in message) == (1, True)
    assert files_in(tmp_path) == {name} and (tmp_path / name).read_text() == "mine"


@pytest.mark.parametrize("exists", [False, True])
def test_a_folder_that_is_filled_meanwhile_is_left_alone(tmp_path, monkeypatch, exists):
    def fill(*_):
        (tmp_path / "out").mkdir(exist_ok=True)
        (tmp_path / "out" / "config.json").write_text("theirs")
        return ""

    if exists:
        (tmp_path / "out").mkdir()
    monkeypatch.setattr(exports, "model_card", fill)
    with pytest.raises(numeracy_jax.NumeracyError):
        export(NUER, str(tmp_path / "out"))
    assert files_in(tmp_path) == {"out/config.json"}


@pytest.mark.parametrize("exists", [False, True])
def test_a_full_disk_leaves_nothing_behind(tmp_path, monkeypatch, exists):
    path_type, out = type(saved_model.find_model(NUER)), tmp_path / "out"
    write = path_type.write_bytes

    def write_until_full(target, data):
        if target.name == "tokenizer.json" and (str(target.parent) == str(out) or not exists):
            raise OSError(28, "No space left on device")
        return write(target, data)

    if exists:
        out.mkdir()
    monkeypatch.setattr(path_type, "write_bytes", write_until_full)
    with pytest.raises(numeracy_jax.NumeracyError, match="out: can't write it: No space left"):
        export(str(FORMAT_1 / "jem"), str(out))
    assert list(tmp_path.rglob("*")) == [out] * exists


def test_a_damaged_model_is_not_exported(jem_copy, tmp_path):
    (jem_copy / "model.safetensors").write_bytes(b"")
    with pytest.raises(numeracy_jax.NumeracyError, match="damaged weights"):
        export(str(jem_copy), str(tmp_path / "out"))
    assert not (tmp_path / "out").exists()


def test_the_current_folder_is_filled_rather_than_replaced(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    export(NUER, ".")
    assert set(os.listdir()) == {*saved_model.FILES, "README.md"}


def test_to_a_bucket_and_back(bucket, tmp_path):
    export(str(FORMAT_1 / "jem"), "gs://bucket/qa")
    export("gs://bucket/qa", str(tmp_path / "out"))
    assert files_in(bucket / "qa") == files_in(tmp_path / "out") == files_in(FORMAT_1 / "jem")
    records, predictions = expected("jem")
    assert_matches(numeracy_jax.load("gs://bucket/qa", "float32")(records, 2), predictions)


def test_transformers_refuses_a_model_whose_entity_table_it_would_drop(jem_copy, tmp_path):
    import transformers

    task, params = saved_model.read_model(jem_copy, numeracy_jax.tag, "float32")
    saved_model.write_model(tmp_path / "new", task, params, {})
    with pytest.raises(ValueError, match="numeracy-jem"):
        transformers.AutoConfig.from_pretrained(tmp_path / "new")


def test_an_export_that_was_killed_does_not_block_its_rerun(tmp_path, numeracy, monkeypatch):
    upload, out, remains = exports._upload, tmp_path / "out", tmp_path / "remains"

    def note_what_a_kill_would_leave(source, target):
        upload(source, target)
        shutil.copytree(out, remains, ignore=shutil.ignore_patterns("numeracy.json", "*.md"))

    out.mkdir()
    with monkeypatch.context() as patch:
        patch.setattr(exports, "_upload", note_what_a_kill_would_leave)
        assert numeracy("export", NUER, out)[0] == 0
    (remains / "thesis.txt").write_text("mine")
    assert "is in the way" in numeracy("export", NUER, remains)[2]
    (remains / "thesis.txt").unlink()
    assert numeracy("export", NUER, remains)[0] == 0
    assert files_in(remains) == files_in(out)
    assert "is in the way" in numeracy("export", NUER, out)[2]
