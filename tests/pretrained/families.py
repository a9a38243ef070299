"""A small model of each family, and the input on which we compare it with transformers."""

import json
import zlib
from pathlib import Path

import jax
import numpy as np

from numeracy_jax.batching.examples import Example, ExampleStore, Layout
from numeracy_jax.models.encoder import Encoder

STORED = Path(__file__).with_name("transformers_states.json")

_BERT = {
    "vocab_size": 30,
    "hidden_size": 8,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "intermediate_size": 12,
    "max_position_embeddings": 12,
}
_ROBERTA = _BERT | {"type_vocab_size": 1, "pad_token_id": 1, "layer_norm_eps": 1e-5}
CONFIGS = {
    "bert": _BERT | {"model_type": "bert"},
    "roberta": _ROBERTA | {"model_type": "roberta"},
    "xlm-roberta": _ROBERTA | {"model_type": "xlm-roberta"},
    "distilbert": {
        "model_type": "distilbert",
        "vocab_size": 30,
        "dim": 8,
        "n_layers": 2,
        "n_heads": 2,
        "hidden_dim": 12,
        "max_position_embeddings": 12,
    },
    # As the hub has it. The inputs outreach the local layers, of which the last is one.
    "modernbert": _BERT
    | {
        "model_type": "modernbert",
        "num_hidden_layers": 4,
        "global_attn_every_n_layers": 2,
        "local_attention": 4,
        "global_rope_theta": 100.0,
        "local_rope_theta": 5.0,
        **dict.fromkeys(["pad_token_id", "bos_token_id", "eos_token_id"], 0),
        **dict.fromkeys(["cls_token_id", "sep_token_id"], 0),
    },
}
# Ids and sides. Id 1 is left out, since it is RoBERTa's padding.
INPUTS = [([2, 7, 29, 3, 11, 3], [0, 0, 0, 0, 1, 1]), ([2, 5, 3], [0, 0, 0])]


def stored():
    """For each family, transformers' own tensor names and shapes, and its hidden states."""
    return json.loads(STORED.read_text())


def made_up_tensors(shapes):
    """The same for ever, as NumPy's legacy generator is. Large, so that attention is uneven."""
    tensors = {}
    for name, shape in shapes.items():
        values = np.random.RandomState(zlib.crc32(name.encode())).normal(0, 0.5, shape)
        tensors[name] = (values + name.lower().endswith("norm.weight")).astype(np.float32)
    return tensors


def our_states(config, params, inputs, packed):
    """The hidden states of the inputs, end to end: from one shared row, or from a row each."""
    store = ExampleStore(Example(ids, range(len(ids)), {}, sides) for ids, sides in inputs)
    rows = [list(range(len(store)))] if packed else [[n] for n in range(len(store))]
    length = int(store.lengths.sum()) + 3
    batch = store.collate(rows, Layout(len(rows), length, length))
    # Packed rows also take the shortcut that the heads take, of reading only their slots.
    reads = batch.reads if packed else None
    states = jax.jit(Encoder(config).apply)({"params": params}, batch.tokens, reads)
    return np.asarray(states)[batch.filled]
