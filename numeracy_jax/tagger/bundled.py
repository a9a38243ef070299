"""The cascade whose weights ship with the package."""

import functools
import pathlib
from collections.abc import Sequence

from numeracy_jax.numerals.numeral import Numeral
from numeracy_jax.tagger.cascade import Cascade

BUNDLED_TAGGER = pathlib.Path(__file__).parent / "weights"


def tag_texts(
    texts: Sequence[str], scheme: str = "full", precision: str = "auto", accelerated: bool = False
) -> list[list[Numeral]]:
    return _cascade(precision, accelerated)(texts, scheme)


@functools.cache
def _cascade(precision: str, accelerated: bool) -> Cascade:
    return Cascade(BUNDLED_TAGGER, precision, accelerated)
