"""The classes of a model whose labels come from its data."""

import collections
import logging
from collections.abc import Iterable, Sequence

from numeracy_jax.data.labelled_texts import UNTYPED, LabelledText
from numeracy_jax.errors import NumeracyError
from numeracy_jax.formats.row import list_names
from numeracy_jax.numerals.types import OTHER

_log = logging.getLogger(__name__)

MOST_LABELS = 1000  # the confusion matrix has its square


def count_labels(texts: Iterable[LabelledText]) -> collections.Counter[str]:
    return collections.Counter(
        label.type for text in texts for label in text.numerals if label.type != UNTYPED
    )


def gather_labels(texts: Sequence[LabelledText], known: Sequence[str]) -> tuple[str, ...]:
    """`known`, in its order, and then the texts' other labels in alphabetical order.

    Labels that differ only in letter case are one, under the commonest spelling.
    """
    spellings = {label.casefold(): label for label in known}
    first_new = len(spellings)
    for label, _ in count_labels(texts).most_common():
        spelling = spellings.setdefault(label.casefold(), label)
        if spelling != label:
            _log.warning("The label %r counts as %r.", label, spelling)
    labels = list(spellings.values())
    if len(labels) > MOST_LABELS:
        raise NumeracyError(
            f"the training data has {len(labels)} different labels, and the limit is"
            f" {MOST_LABELS}: is model.label_field right?"
        )
    if not set(labels) - {OTHER}:
        raise NumeracyError("model.scheme is own, but no numeral in the training data has a label")
    return (*labels[:first_new], *sorted(labels[first_new:], key=str.casefold))


def report_unknown_labels(texts: Iterable[LabelledText], known: Iterable[str]) -> None:
    folded = {label.casefold() for label in (OTHER, *known)}
    counts = count_labels(texts)
    if unknown := sorted(label for label in counts if label.casefold() not in folded):
        _log.warning(
            "%d numerals have labels that the model lacks, and count as misses when scored: %s.",
            *(sum(counts[label] for label in unknown), list_names(unknown)),
        )
