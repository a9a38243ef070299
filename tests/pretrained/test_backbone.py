import shutil
from pathlib import Path

import pytest
from etils import epath

from numeracy_jax.errors import NumeracyError
from numeracy_jax.pretrained.backbone import load_pretrained
from numeracy_jax.pretrained.tokenizer import Tokenizer


@pytest.fixture(scope="module")
def tokenizer(tiny_encoder):
    return load_pretrained(tiny_encoder)[0].tokenizer


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("config.json", None, "no config.json in it"),
        ("config.json", lambda _: b"[]", "config.json: can't read it"),
        ("model.safetensors", None, "no model.safetensors"),
        ("model.safetensors", lambda whole: whole[:-9], "damaged weights"),
        ("vocab.txt", None, "no tokenizer.json or vocabulary"),
        ("vocab.txt", lambda whole: whole + b"\nqqq", r"has \d+ tokens, and its weights only"),
    ],
)
def test_a_broken_folder_is_explained(tiny_encoder, tmp_path, name, damage, message):
    file = Path(shutil.copytree(tiny_encoder, tmp_path / "encoder")) / name
    if damage:
        file.write_bytes(damage(file.read_bytes()))
    else:
        file.unlink()
    with pytest.raises(NumeracyError, match=message):
        load_pretrained(str(file.parent))


def test_pieces_are_found_by_character_offsets(tokenizer):
    text = "😀 Café sold 70,000."
    [pieces] = tokenizer.split([text])
    covered = pieces.covering(text.index("70"), text.index("."))
    assert [text[pieces.starts[n] : pieces.ends[n]] for n in covered] == list("70,000")


def test_a_special_token_in_a_text_is_only_text(tokenizer):
    assert not {tokenizer.sep, tokenizer.mask} & set(tokenizer.ids(["a [SEP] b [MASK]"])[0])


def test_padding_and_truncation_in_a_saved_tokenizer_are_ignored(tokenizer, tmp_path):
    import tokenizers

    tokenizer.save(epath.Path(tmp_path), has_sides=True)
    backend = tokenizers.Tokenizer.from_file(str(tmp_path / "tokenizer.json"))
    backend.enable_truncation(4)
    backend.enable_padding(length=4)
    backend.save(str(tmp_path / "tokenizer.json"))
    loaded = Tokenizer.load(epath.Path(tmp_path))
    assert [len(ids) for ids in loaded.ids(["a", "a " * 9])] == [1, 9]
    assert loaded.pair([7], [8]) == ([tokenizer.cls, 7, tokenizer.sep, 8, tokenizer.sep], 3)


def test_a_hub_models_tokenizer_is_converted_once(tiny_encoder, tmp_path, monkeypatch):
    folder = epath.Path(shutil.copytree(tiny_encoder, tmp_path / "models--a--b/snapshots/c"))
    texts = ["Sold 41 [SEP] seats"]
    first = Tokenizer.from_pretrained(folder)
    with monkeypatch.context() as patch:
        patch.delattr("numeracy_jax.pretrained.tokenizer._auto_tokenizer")
        second = Tokenizer.from_pretrained(folder)
    assert second.pair(*second.ids(texts * 2)) == first.pair(*first.ids(texts * 2))
    (folder / "tokenizer_config.json").write_text('{"do_lower_case": false}')
    assert Tokenizer.from_pretrained(folder).ids(texts) != first.ids(texts)
