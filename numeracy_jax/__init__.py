"""Numbers in text. Importing this is quick: JAX loads when a model is first used."""

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, overload

from numeracy_jax.errors import NumeracyError
from numeracy_jax.numerals.numeral import Numeral
from numeracy_jax.numerals.scanner import find_numerals
from numeracy_jax.quantities.quantity import Quantity

if TYPE_CHECKING:
    from numeracy_jax.inference.predictor import Predictor

__all__ = ["NumeracyError", "Numeral", "Quantity", "extract", "find_numerals", "load", "tag"]


@overload
def extract(texts: str | None, language: str = "auto") -> list[Quantity]: ...  # type: ignore[overload-overlap]
@overload
def extract(texts: Iterable[Any], language: str = "auto") -> list[list[Quantity]]: ...
def extract(texts: Any, language: str = "auto") -> Any:
    """The quantities of a text, or of each of several. "auto" tells each text's language."""
    from numeracy_jax.formats.given_texts import for_each_text
    from numeracy_jax.quantities.reading import extract_quantities
    from numeracy_jax.tagger.bundled import tag_texts

    return for_each_text(texts, lambda listed: extract_quantities(tag_texts, listed, language))


@overload
def tag(texts: str | None, scheme: str = "full") -> list[Numeral]: ...  # type: ignore[overload-overlap]
@overload
def tag(texts: Iterable[Any], scheme: str = "full") -> list[list[Numeral]]: ...
def tag(texts: Any, scheme: str = "full") -> Any:
    """The typed numerals of a text, or of each of several. "paper" gives the seven classes."""
    from numeracy_jax.formats.given_texts import for_each_text
    from numeracy_jax.tagger.bundled import tag_texts

    return for_each_text(texts, lambda listed: tag_texts(listed, scheme))


def load(path: str | os.PathLike[str], precision: str = "auto") -> "Predictor":
    """The trained model in a workdir or an export."""
    from numeracy_jax.inference.loading import load_predictor

    return load_predictor(path, precision)
