"""Question answering on SQuAD-Num, with jointly trained entity embeddings."""

from ml_collections import ConfigDict

from numeracy_jax.experiments.config import make_config

_PAPER = {
    "encoder": "google-bert/bert-base-uncased",
    "train.epochs": 2,
    "train.learning_rate": 2e-5,
}

_CLUES = {
    "model.scheme": "full",
    "model.word_clues": True,
    "model.value_clues": True,
    "model.answer_type": True,
}

PRESETS = {
    "": {"data.sample": True, "train.batch_size": 16},
    "small": {},
    "ablation": {"train.epochs": 1, "train.head_rate_factor": 10.0},
    "best": {"model.scheme": "full", "data.pretrain_on_rest": True},
    "paper": _PAPER,
    "paper_roberta": _PAPER | {"encoder": "FacebookAI/roberta-base"},
    "paper_large": _PAPER | {"encoder": "google-bert/bert-large-uncased", "train.accumulation": 4},
}


def get_config(preset: str = "") -> ConfigDict:
    return make_config("jem", preset, PRESETS)
