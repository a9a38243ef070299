"""Question answering on SQuAD-Num, with jointly trained entity embeddings."""

from ml_collections import ConfigDict

from numeracy_jax.experiments.config import MINILM_READER, make_config

_PAPER = {
    "encoder": "google-bert/bert-base-uncased",
    "train.epochs": 2,
    "train.learning_rate": 2e-5,
}

PRESETS = {
    "": {"data.sample": True, "train.batch_size": 16},
    "small": {},
    "ablation": {"train.epochs": 1, "train.head_rate_factor": 10.0},
    "best": {
        "encoder": MINILM_READER,
        "model.scheme": "full",
        "model.read": "numeral_sentences",
        "model.mismatched": 0.2,
        "model.pretrain_context": "excerpt",
        "data.pretrain_on_rest": True,
        "train.epochs": 2,
        "train.learning_rate": 1e-4,
    },
    "reader": {
        "init_from": "deepset/roberta-base-squad2",
        "model.entities": False,
        "model.read": "numeral_sentences",
        "data.official_split": True,  # it has seen SQuAD's training file, and so our own test split
        "train.epochs": 1,
        "train.learning_rate": 1e-5,
    },
    "paper": _PAPER,
    "paper_roberta": _PAPER | {"encoder": "FacebookAI/roberta-base"},
    "paper_large": _PAPER | {"encoder": "google-bert/bert-large-uncased", "train.accumulation": 4},
}


def get_config(preset: str = "") -> ConfigDict:
    return make_config("jem", preset, PRESETS)
