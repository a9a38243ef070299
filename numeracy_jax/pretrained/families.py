"""The encoder families: for each, how Hugging Face describes its shape and names its weights."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

from numeracy_jax.errors import NumeracyError
from numeracy_jax.models.encoder import EncoderConfig
from numeracy_jax.models.rotary import Rotary

Described = dict[str, Any]  # a config.json


class Family(NamedTuple):
    """All that is particular to one `model_type`, among those that `models.encoder` can run."""

    prefix: str  # of its tensors' names, in a model with a head
    class_name: str  # with which transformers' classes begin
    read_config: Callable[[Described], EncoderConfig]
    embeddings: dict[str, str]  # each of our modules, by the name of its tensors
    layer_stack: str  # what comes before a layer's number
    layer: dict[str, str]
    assumed: Described  # what the encoder computes, where a config.json could ask for more
    heads: dict[str, str]  # those that it doesn't name as BERT does


def _read_bert(described: Described, counts_after_padding: bool = False) -> EncoderConfig:
    return EncoderConfig(
        vocab_size=described["vocab_size"],
        width=described["hidden_size"],
        layers=described["num_hidden_layers"],
        heads=described["num_attention_heads"],
        feed_forward_width=described["intermediate_size"],
        positions=described["max_position_embeddings"],
        first_position=described.get("pad_token_id", 1) + 1 if counts_after_padding else 0,
        sides=described.get("type_vocab_size", 2),
        norm_epsilon=described.get("layer_norm_eps", 1e-12),
    )


def _read_distilbert(described: Described) -> EncoderConfig:
    return EncoderConfig(
        vocab_size=described["vocab_size"],
        width=described["dim"],
        layers=described["n_layers"],
        heads=described["n_heads"],
        feed_forward_width=described["hidden_dim"],
        positions=described["max_position_embeddings"],
        sides=0,
    )


def _read_modernbert(described: Described) -> EncoderConfig:
    layers = described["num_hidden_layers"]
    period = described.get("global_attn_every_n_layers", 3)
    kinds = described.get("layer_types") or [
        "sliding_attention" if index % period else "full_attention" for index in range(layers)
    ]
    by_kind = {
        "full_attention": Rotary(_rotary_base(described, "full_attention")),
        "sliding_attention": Rotary(
            _rotary_base(described, "sliding_attention"), described.get("local_attention", 128) // 2
        ),
    }
    return EncoderConfig(
        vocab_size=described["vocab_size"],
        width=described["hidden_size"],
        layers=layers,
        heads=described["num_attention_heads"],
        feed_forward_width=described["intermediate_size"],
        positions=described["max_position_embeddings"],
        sides=0,
        norm_epsilon=described.get("norm_eps", 1e-5),
        rotary=tuple(by_kind[kind] for kind in kinds),
    )


def _rotary_base(described: Described, kind: str) -> float:
    """transformers 5 writes `rope_parameters`, where transformers 4 wrote a key for each base."""
    parameters: Described = (described.get("rope_parameters") or {}).get(kind) or {}
    if parameters.get("rope_type", "default") != "default":
        raise ValueError(f"unsupported rope_type {parameters['rope_type']!r}")
    older: float = described.get("global_rope_theta", 160_000)
    if kind == "sliding_attention":
        older = described.get("local_rope_theta", 10_000) or older
    return float(parameters.get("rope_theta", older))


_BERT = Family(
    prefix="bert",
    class_name="Bert",
    read_config=_read_bert,
    embeddings={
        "word": "embeddings.word_embeddings.weight",
        "position": "embeddings.position_embeddings.weight",
        "side": "embeddings.token_type_embeddings.weight",
        "entity": "embeddings.entity_embeddings.weight",
        "norm": "embeddings.LayerNorm",
    },
    layer_stack="encoder.layer",
    layer={
        "query": "attention.self.query",
        "key": "attention.self.key",
        "value": "attention.self.value",
        "attention_output": "attention.output.dense",
        "attention_norm": "attention.output.LayerNorm",
        "expand": "intermediate.dense",
        "contract": "output.dense",
        "output_norm": "output.LayerNorm",
    },
    assumed={
        "hidden_act": "gelu",
        "activation": "gelu",
        "position_embedding_type": "absolute",
        "is_decoder": False,
    },
    heads={},
)
_ROBERTA = _BERT._replace(
    prefix="roberta",
    class_name="Roberta",
    read_config=functools.partial(_read_bert, counts_after_padding=True),
)
_DISTILBERT = _BERT._replace(
    prefix="distilbert",
    class_name="DistilBert",
    read_config=_read_distilbert,
    layer_stack="transformer.layer",
    layer={
        "query": "attention.q_lin",
        "key": "attention.k_lin",
        "value": "attention.v_lin",
        "attention_output": "attention.out_lin",
        "attention_norm": "sa_layer_norm",
        "expand": "ffn.lin1",
        "contract": "ffn.lin2",
        "output_norm": "output_layer_norm",
    },
)
_MODERNBERT = Family(
    prefix="model",
    class_name="ModernBert",
    read_config=_read_modernbert,
    embeddings={
        "word": "embeddings.tok_embeddings.weight",
        "entity": "embeddings.entity_embeddings.weight",
        "norm": "embeddings.norm",
    },
    layer_stack="layers",
    layer={
        "attention_norm": "attn_norm",
        "query_key_value": "attn.Wqkv",
        "attention_output": "attn.Wo",
        "feed_forward_norm": "mlp_norm",
        "expand": "mlp.Wi",
        "contract": "mlp.Wo",
    },
    assumed={
        "hidden_activation": "gelu",
        "classifier_activation": "gelu",
        "rope_scaling": None,
        "is_causal": False,
        **dict.fromkeys(["attention_bias", "mlp_bias", "norm_bias", "classifier_bias"], False),
    },
    heads={"qa_outputs": "classifier"},
)

FAMILIES = {
    "bert": _BERT,
    "roberta": _ROBERTA,
    "xlm-roberta": _ROBERTA._replace(class_name="XLMRoberta"),
    "distilbert": _DISTILBERT,
    "modernbert": _MODERNBERT,
}


def read_architecture(described: Described, source: str) -> EncoderConfig:
    family = described.get("model_type")
    if family not in FAMILIES:
        raise NumeracyError(
            f"{source}: unsupported architecture {family!r}; supported are {', '.join(FAMILIES)}"
        )
    for key, value in FAMILIES[family].assumed.items():
        if described.get(key, value) != value:
            raise NumeracyError(f"{source}: unsupported {key} {described[key]!r}")
    try:
        return FAMILIES[family].read_config(described)
    except KeyError as key:
        raise NumeracyError(f"{source}: config.json has no {key}") from key
    except ValueError as error:
        raise NumeracyError(f"{source}: {error}") from error
