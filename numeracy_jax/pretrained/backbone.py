"""A pretrained encoder: its description, its tokenizer and its weights."""

import dataclasses
from typing import Any

import jax
import numpy as np
from etils import epath

from numeracy_jax.errors import NumeracyError
from numeracy_jax.formats.json_file import read_json
from numeracy_jax.models.batch import Params, Tokens
from numeracy_jax.models.encoder import Encoder, EncoderConfig
from numeracy_jax.pretrained import hub, weights
from numeracy_jax.pretrained.families import read_architecture
from numeracy_jax.pretrained.tokenizer import Tokenizer


@dataclasses.dataclass(frozen=True)
class Backbone:
    described: dict[str, Any]  # Hugging Face's config.json
    config: EncoderConfig
    tokenizer: Tokenizer

    @property
    def family(self) -> str:
        return self.described["model_type"]


def empty_backbone(**overrides: Any) -> Backbone:
    """For a model that runs no encoder. It has no weights, and only the special tokens."""
    tokenizer = Tokenizer.of_special_tokens()
    described = {
        "model_type": "bert",
        "vocab_size": tokenizer.size,
        "hidden_size": 0,
        "num_hidden_layers": 0,
        "num_attention_heads": 0,
        "intermediate_size": 0,
        "max_position_embeddings": 0,
    }
    config = read_architecture(described, "no encoder")
    return Backbone(described, dataclasses.replace(config, **overrides), tokenizer)


def load_pretrained(encoder: str, **overrides: Any) -> tuple[Backbone, Params]:
    """Loads a hub name or a folder. `overrides` are fields of the EncoderConfig."""
    folder = hub.locate(encoder)
    backbone = read_backbone(folder, encoder, **overrides)
    return backbone, encoder_params(backbone, weights.read_tensors(folder), encoder)


def read_backbone(folder: epath.Path, source: str, **overrides: Any) -> Backbone:
    described = read_json(folder / "config.json")
    config = read_architecture(described, source)
    tokenizer = Tokenizer.from_pretrained(folder)
    if tokenizer.size > config.vocab_size:  # JAX would clamp the ids without a word
        raise NumeracyError(
            f"{source}: its tokenizer has {tokenizer.size} tokens, and its weights only"
            f" {config.vocab_size}"
        )
    return Backbone(described, dataclasses.replace(config, **overrides), tokenizer)


def encoder_params(backbone: Backbone, tensors: weights.Tensors, source: str) -> Params:
    tokens = Tokens(*np.zeros((5, 1, 1), np.int32))
    shapes = jax.eval_shape(Encoder(backbone.config).init, jax.random.key(0), tokens)["params"]
    return weights.from_tensors(tensors, {"encoder": shapes}, backbone.family, source)["encoder"]
