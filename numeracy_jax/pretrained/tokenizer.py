"""A pretrained tokenizer, reduced to what the tasks need: pieces with offsets, and frames."""

import contextlib
import hashlib
import importlib.metadata
import json
import tempfile
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import tokenizers
from etils import epath
from jaxtyping import Int

from numeracy_jax.errors import NumeracyError, reason
from numeracy_jax.formats.json_file import read_json, write_json
from numeracy_jax.formats.places import is_remote
from numeracy_jax.pretrained.hub import TOKENIZER_FILES

_SPECIALS = ("cls_token", "sep_token", "mask_token", "pad_token", "unk_token")


class Pieces(NamedTuple):
    """A text's tokens, and the characters that each stands for."""

    ids: list[int]
    starts: Int[np.ndarray, " pieces"]
    ends: Int[np.ndarray, " pieces"]

    def covering(self, start: int, end: int) -> range:
        """The pieces that overlap `text[start:end]`."""
        return range(self.ends.searchsorted(start, "right"), self.starts.searchsorted(end))


class Tokenizer:
    def __init__(self, backend: tokenizers.Tokenizer, specials: dict[str, str]):
        backend.no_padding()
        backend.no_truncation()
        self._backend, self._specials = backend, specials
        self.cls, self.sep, self.mask = (self._special_id(name) for name in _SPECIALS[:3])
        # RoBERTa puts two separators between the texts of a pair, and BERT one.
        self.between = backend.encode("", "").ids[1:-1]
        backend.encode_special_tokens = True  # a "[SEP]" in a user's text is only text

    @classmethod
    def from_pretrained(cls, folder: epath.Path) -> "Tokenizer":
        """A hub model's is converted only once, since importing transformers takes seconds."""
        if not (kept := _conversion_file(folder)):
            return cls._converted(folder)
        if kept.exists():
            stored = read_json(kept)
            return cls(tokenizers.Tokenizer.from_str(stored["backend"]), stored["specials"])
        tokenizer = cls._converted(folder)
        stored = {"backend": tokenizer._backend.to_str(), "specials": tokenizer._specials}
        with contextlib.suppress(NumeracyError, OSError):  # a shared cache may be read-only
            write_json(kept, stored)
        return tokenizer

    @classmethod
    def _converted(cls, folder: epath.Path) -> "Tokenizer":
        try:
            loaded = _auto_tokenizer(folder)
            backend = loaded.backend_tokenizer
        except Exception as error:  # tokenizers raises bare Exceptions
            raise NumeracyError(f"{folder}: can't load its tokenizer: {reason(error)}") from error
        if backend.get_vocab_size() <= len(loaded.all_special_ids):
            raise NumeracyError(f"{folder}: no tokenizer.json or vocabulary")
        return cls(backend, {name: str(getattr(loaded, name)) for name in _SPECIALS})

    @classmethod
    def load(cls, folder: epath.Path) -> "Tokenizer":
        """Opens what `save` wrote."""
        settings = json.loads((folder / "tokenizer_config.json").read_text())
        backend = tokenizers.Tokenizer.from_str((folder / "tokenizer.json").read_text())
        return cls(backend, {name: settings[name] for name in _SPECIALS})

    @classmethod
    def of_special_tokens(cls) -> "Tokenizer":
        vocabulary = {name: index for index, name in enumerate(_SPECIALS)}
        backend = tokenizers.Tokenizer(tokenizers.models.WordLevel(vocabulary, "unk_token"))
        return cls(backend, {name: name for name in _SPECIALS})

    @property
    def size(self) -> int:
        return self._backend.get_vocab_size()

    def save(self, folder: epath.Path, has_sides: bool) -> None:
        inputs = ["input_ids", *["token_type_ids"] * has_sides, "attention_mask"]
        settings = {"tokenizer_class": "PreTrainedTokenizerFast", "model_input_names": inputs}
        (folder / "tokenizer.json").write_text(self._backend.to_str())
        (folder / "tokenizer_config.json").write_text(json.dumps(settings | self._specials))

    def split(self, texts: Sequence[str]) -> list[Pieces]:
        return [
            Pieces(encoding.ids, *np.array(encoding.offsets, np.int64).reshape(-1, 2).T.copy())
            for encoding in self._backend.encode_batch(list(texts), add_special_tokens=False)
        ]

    def ids(self, texts: Sequence[str]) -> list[list[int]]:
        """Faster than `split`, for when offsets aren't needed."""
        encodings = self._backend.encode_batch_fast(list(texts), add_special_tokens=False)
        return [encoding.ids for encoding in encodings]

    def vocabulary(self) -> list[str]:
        """The pieces, in the order of their ids."""
        ids = self._backend.get_vocab()
        return sorted(ids, key=ids.__getitem__)

    def single(self, ids: Sequence[int]) -> list[int]:
        return [self.cls, *ids, self.sep]

    def pair(self, first: Sequence[int], second: Sequence[int]) -> tuple[list[int], int]:
        """The two texts in one frame, and the position at which the second begins."""
        head = [self.cls, *first, *self.between]
        return [*head, *second, self.sep], len(head)

    def _special_id(self, name: str) -> int:
        if (found := self._backend.token_to_id(self._specials[name])) is None:
            raise NumeracyError(f"the encoder's tokenizer has no {name}")
        return found


def _conversion_file(folder: epath.Path) -> epath.Path | None:
    """In the model's folder of the hub's cache, and named by all that it is made from."""
    model = folder.parent.parent
    if is_remote(folder) or not model.name.startswith("models--"):
        return None
    digest = hashlib.sha256(importlib.metadata.version("transformers").encode())
    for file in sorted(_tokenizer_files(folder)):
        digest.update(file.read_bytes())
    return model / f"numeracy-tokenizer-{digest.hexdigest()[:16]}.json"


def _tokenizer_files(folder: epath.Path) -> set[epath.Path]:
    return {file for pattern in TOKENIZER_FILES for file in folder.glob(pattern)}


def _auto_tokenizer(folder: epath.Path) -> Any:
    import transformers  # takes seconds, which loading a trained model doesn't pay

    if not is_remote(folder):
        return transformers.AutoTokenizer.from_pretrained(str(folder))
    with tempfile.TemporaryDirectory() as local:  # transformers can't read a bucket
        for file in _tokenizer_files(folder):
            (epath.Path(local) / file.name).write_bytes(file.read_bytes())
        return transformers.AutoTokenizer.from_pretrained(local)
