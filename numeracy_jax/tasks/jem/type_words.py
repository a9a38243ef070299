"""Starts each type's embedding from words that a question about it would use."""

from collections.abc import Sequence

import numpy as np
from jaxtyping import Float

from numeracy_jax.pretrained.tokenizer import Tokenizer

_WORDS = {
    "YEAR": "year when",
    "COUNT": "many number",
    "PERCENTAGE": "percent percentage",
    "AGE": "age old",
    "SIZE": "size long",
    "DATE": "date day",
    "MONEY": "much cost",
}


def type_vectors(
    types: Sequence[str], tokenizer: Tokenizer, words: Float[np.ndarray, "vocabulary width"]
) -> Float[np.ndarray, "types width"]:
    """A type that has no words here stands for itself."""
    texts = [f" {_WORDS.get(name, name.lower())}" for name in types]
    return np.stack([words[ids].mean(axis=0) for ids in tokenizer.ids(texts)])
