"""Keeps held-out records out of added training data, and measures a user's own overlap."""

import logging
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any

from numeracy_jax.data.corpus import Corpus, Entry

_log = logging.getLogger(__name__)

Overlap = dict[str, dict[str, float]]  # for each held-out split, its `records` and their `percent`


class HeldOut:
    """The splits that aren't trained on. Records are compared by their corpus's `key`."""

    def __init__(self, corpus: Corpus[Any], splits: Mapping[str, Sequence[Any]]):
        self._corpus = corpus
        self._keys = {name: list(map(self._key, records)) for name, records in splits.items()}

    def remove_from(self, entries: Sequence[Entry[Any]], source: str) -> list[Any]:
        """The records that give no held-out one away, and aren't marked as held out themselves."""
        unseen = {key for keys in self._keys.values() for key in keys}
        trainable = [entry for entry in entries if entry.split in (None, "train")]
        kept = [
            entry.record
            for entry in trainable
            if self._key(entry.record) not in unseen and _normalised(entry.group) not in unseen
        ]
        _log.info(
            "%s: using %d of %d records. Left out %d that share their text with a held-out record,"
            " and %d marked as validation or test.",
            *(source, len(kept), len(entries)),
            *(len(trainable) - len(kept), len(entries) - len(trainable)),
        )
        return kept

    def overlap_with(self, train: Sequence[Any]) -> Overlap:
        """How much of each split shares its key with `train`. The user's own splits still hold."""
        seen = set(map(self._key, train))
        overlap = {}
        for name, keys in self._keys.items():
            count = sum(key in seen for key in keys)
            overlap[name] = {"records": count, "percent": 100 * count / max(len(keys), 1)}
        return overlap

    def _key(self, record: Any) -> str:
        return _normalised(self._corpus.key(record))


def report_overlap(overlap: Overlap) -> None:
    for name, shared in overlap.items():
        if shared["records"]:
            _log.warning(
                "%d %s records (%.1f%%) share their text with a training record.",
                *(shared["records"], name, shared["percent"]),
            )


def _normalised(text: str) -> str:
    """Copies of a text from two sources seldom agree in letter case and white space."""
    return "".join(unicodedata.normalize("NFKC", text).casefold().split())
