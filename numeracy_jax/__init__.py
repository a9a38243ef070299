"""Numbers in text. Importing this is quick: JAX loads when a model is first used."""

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal, overload

from numeracy_jax.errors import NumeracyError
from numeracy_jax.numerals.numeral import Numeral
from numeracy_jax.numerals.scanner import find_numerals
from numeracy_jax.quantities.quantity import Quantity

if TYPE_CHECKING:
    from ml_collections import ConfigDict

    from numeracy_jax.experiments.run import Results
    from numeracy_jax.inference.predictor import Predictor
    from numeracy_jax.tasks.lookup import TaskType

__all__ = [
    "NumeracyError",
    "Numeral",
    "Quantity",
    "extract",
    "find_numerals",
    "load",
    "tag",
    "train",
]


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


def load(
    path: str | os.PathLike[str],
    precision: str = "auto",
    *,
    answers: Literal["numeral", "span"] | None = None,
    no_answer_threshold: float | None = None,
    task: "str | TaskType | None" = None,
) -> "Predictor":
    """The model in a workdir or an export, or a Hugging Face reader or token classifier.

    Args:
        path: a folder, or a hub model's OWNER/NAME.
        precision: of matrix products: "auto", "bfloat16" or "float32".
        answers: whether a reader gives one numeral, or any span.
        no_answer_threshold: a reader gives no answer above this probability; at 1 it always does.
        task: for a model of your own task, its class, "FILE.py:CLASS" or "MODULE:CLASS".
    """
    from numeracy_jax.inference.loading import load_predictor

    return load_predictor(path, precision, answers, no_answer_threshold, task)


def train(
    config: "str | os.PathLike[str] | ConfigDict",
    workdir: str | os.PathLike[str] | None = None,
    overrides: Mapping[str, Any] | None = None,
) -> "Results":
    """Does what `numeracy train` does: starts a run, resumes it, or finds it done.

    Args:
        config: "FILE.py[:preset]", or a ConfigDict, which is left as it is.
        workdir: by default a folder under runs/, named after the settings.
        overrides: values by dotted key, such as {"data.path": "questions.csv"}.

    Returns:
        The dict that results.json holds. Its attribute `workdir` is the path to give to `load`.
    """
    from numeracy_jax.experiments.python_call import train as run

    return run(config, workdir, overrides or {})
