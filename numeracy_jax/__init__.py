"""Numbers in text. Importing this is quick: JAX loads when a model is first used."""

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, overload

from numeracy_jax.errors import NumeracyError
from numeracy_jax.numerals.numeral import Numeral
from numeracy_jax.numerals.scanner import find_numerals

if TYPE_CHECKING:
    from numeracy_jax.inference.predictor import Predictor

__all__ = ["NumeracyError", "Numeral", "find_numerals", "load", "tag"]


@overload
def tag(texts: str, scheme: str = "full") -> list[Numeral]: ...  # type: ignore[overload-overlap]
@overload
def tag(texts: Iterable[str], scheme: str = "full") -> list[list[Numeral]]: ...
def tag(texts: Any, scheme: str = "full") -> Any:
    """The typed numerals of a text, or of each of several. "paper" gives the seven classes."""
    from numeracy_jax.tagger.bundled import tag_texts

    if isinstance(texts, str):
        return tag_texts([texts], scheme)[0]
    # Iterating over a record or a table would give the names of its fields.
    if not isinstance(texts, Iterable) or isinstance(texts, Mapping) or hasattr(texts, "columns"):
        raise NumeracyError(f"tag takes a string or several, not a {type(texts).__name__}")
    listed = list(texts)
    for index, text in enumerate(listed):
        if not isinstance(text, str):
            raise NumeracyError(f"the text at index {index} is a {type(text).__name__}")
    return tag_texts(listed, scheme)


def load(path: str | os.PathLike[str], precision: str = "auto") -> "Predictor":
    """The trained model in a workdir or an export."""
    from numeracy_jax.inference.loading import load_predictor

    return load_predictor(path, precision)
