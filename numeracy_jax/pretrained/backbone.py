"""A pretrained encoder: its description, its tokenizer and its weights."""

import dataclasses
from typing import Any

import jax
import numpy as np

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
    described = read_json(folder / "config.json")
    config = read_architecture(described, encoder)
    tokens = Tokens(*np.zeros((5, 1, 1), np.int32))
    shapes = {"encoder": jax.eval_shape(Encoder(config).init, jax.random.key(0), tokens)["params"]}
    tensors = weights.read_tensors(folder)
    params = weights.from_tensors(tensors, shapes, described["model_type"], encoder)
    tokenizer = Tokenizer.from_pretrained(folder)
    if tokenizer.size > config.vocab_size:  # JAX would clamp the ids without a word
        raise NumeracyError(
            f"{encoder}: its tokenizer has {tokenizer.size} tokens, and its weights only"
            f" {config.vocab_size}"
        )
    config = dataclasses.replace(config, **overrides)
    return Backbone(described, config, tokenizer), params["encoder"]
