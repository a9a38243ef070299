"""Writes an encoder of a real one's shape with random weights, for a machine with no network."""

import shutil

import jax
import numpy as np
from etils import epath

from numeracy_jax.models.batch import Tokens
from numeracy_jax.models.encoder import Encoder
from numeracy_jax.pretrained import weights
from numeracy_jax.pretrained.families import read_architecture


def write_random_encoder(name: str, tokenizer_folder: str, folder: str) -> None:
    import transformers

    # Their defaults are the base models' shapes.
    config = transformers.DistilBertConfig() if "distilbert" in name else transformers.BertConfig()
    shutil.copytree(tokenizer_folder, folder, ignore=shutil.ignore_patterns("*.safetensors"))
    config.save_pretrained(folder)
    encoder = Encoder(read_architecture(config.to_dict(), name))
    params = jax.jit(encoder.init)(jax.random.key(0), Tokens(*np.zeros((5, 1, 1), np.int32)))
    tensors = weights.to_tensors({"encoder": params["params"]}, config.model_type)
    weights.write_tensors(tensors, epath.Path(folder))
