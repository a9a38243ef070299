"""Cloze questions: NEMo, its baselines, and our own models. `model.kind` picks one."""

from typing import Any

from ml_collections import ConfigDict

from numeracy_jax.experiments.config import MINILM_READER, make_config

_CHINESE = "google-bert/bert-base-chinese"
_FAST_HEAD = {"train.learning_rate": 1e-4, "train.head_rate_factor": 30.0}
_OPEN = {
    "model.kind": "solver",
    "model.hide_options": True,
    "model.context_tokens": 64,
    "train.epochs": 2,
    "train.batch_size": 16,
    "train.learning_rate": 1e-4,
    "train.head_rate_factor": 10.0,
}

PRESETS: dict[str, dict[str, Any]] = {
    "": {"data.sample": True, "train.batch_size": 16, "train.head_rate_factor": 10.0},
    "small": {
        "encoder": _CHINESE,
        "model.layers": 2,
        "model.context_tokens": 192,
        "train.head_rate_factor": 10.0,
    },
    "paper": {
        "encoder": _CHINESE,
        "model.context_tokens": 192,
        "train.learning_rate": 2e-5,
        "train.head_rate_factor": 50.0,
    },
    "best": {"model.kind": "features", "train.epochs": 6, **_FAST_HEAD},
    "aligner": {
        "model.kind": "aligner",
        "model.context_tokens": 48,
        "train.epochs": 2,
        **_FAST_HEAD,
    },
    "open": {**_OPEN, "encoder": MINILM_READER},
    "open_chinese": {**_OPEN, "encoder": _CHINESE, "model.layers": 2},
    "open_best": {
        **_OPEN,
        "init_from": "deepset/tinyroberta-squad2",
        "model.context_tokens": 96,
        "train.learning_rate": 6e-5,
        "train.head_rate_factor": 15.0,
    },
}


def get_config(preset: str = "") -> ConfigDict:
    return make_config("cloze", preset, PRESETS)
