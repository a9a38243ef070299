"""A kind of labelled data: how its files are read, and how its records are split."""

import collections
import dataclasses
import hashlib
import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

import msgspec
from etils import epath

from numeracy_jax.data.folders import SPLIT_NAMES, named_files
from numeracy_jax.errors import NumeracyError
from numeracy_jax.formats.row import is_null
from numeracy_jax.formats.rows import Row, read_rows

_log = logging.getLogger(__name__)

Record = TypeVar("Record")
Value = TypeVar("Value")

BUNDLED = epath.Path(__file__).parent.parent / "bundled"
SAMPLE = str(BUNDLED / "sample.jsonl")

SHARES = {"train": 0.75, "validation": 0.10, "test": 0.15}


class Entry(NamedTuple, Generic[Record]):
    record: Record
    group: str  # records of one group are never split apart
    split: str | None = None


@dataclasses.dataclass(frozen=True)
class Corpus(Generic[Record]):
    """How one kind of labelled record is read.

    Attributes:
        name: of its TFDS builder.
        record_type: a frozen dataclass.
        fields: the columns that a table must have.
        parse: turns the rows of one file into entries.
        whole: the corpus that this one is a selection from.
        alternatives: other sets of columns that a table may have instead.
        key: the text that a record is about, such as a question's context. Training on one record
            would give away any other with the same key. By default it is the whole record.
    """

    name: str
    record_type: type[Record]
    fields: tuple[str, ...]
    parse: Callable[[Iterator[Row]], Iterable[Entry[Record]]]
    whole: "Corpus[Record] | None" = None
    alternatives: tuple[tuple[str, ...], ...] = ()
    key: Callable[[Record], str] = repr

    def rows(self, file: str, encoding: str | None, format: str | None) -> Iterator[Row]:
        return read_rows(
            file, self.fields, format, encoding=encoding, alternatives=self.alternatives
        )

    def read(
        self,
        path: str,
        encoding: str | None = None,
        format: str | None = None,
        official_split: bool = False,
    ) -> list[Entry[Record]]:
        """The entries of a file, or of every data file in a folder and its subfolders."""
        files = named_files(path)
        if official_split:
            files = _with_a_test_file(files, path)
        entries: list[Entry[Record]] = []
        for file, named in files.items():
            try:
                parsed = list(self.parse(self.rows(file, encoding, format)))
            except NumeracyError as error:
                if len(files) == 1:
                    raise
                raise NumeracyError(
                    f"{error} (every data file in the folder is read: if this one holds something"
                    " else, move it out, or name a single file)"
                ) from error
            if len(files) > 1:
                _log.info("%s: %d records.", file, len(parsed))
            if official_split:
                parsed = as_published(parsed, named)
            entries += (entry if entry.split else entry._replace(split=named) for entry in parsed)
        if not entries:
            raise NumeracyError(f"{path}: no usable records")
        return entries

    def records(
        self,
        path: str,
        split: str | None = None,
        encoding: str | None = None,
        format: str | None = None,
        official_split: bool = False,
    ) -> list[Record]:
        """All the records at `path`, or those that a training run would put in `split`."""
        entries = self.read(path, encoding, format, official_split)
        if split is None:
            if len(marked := {entry.split for entry in entries if entry.split}) > 1:
                _log.warning("%s: using all its splits (%s).", path, ", ".join(sorted(marked)))
            return [entry.record for entry in entries]
        if split not in SHARES:
            raise NumeracyError(f"unknown split {split!r}: choose from {', '.join(SHARES)}")
        marked_so = [entry.record for entry in entries if entry.split == split]
        is_all_marked = all(entry.split for entry in entries)
        return marked_so if marked_so and is_all_marked else assign_splits(entries, path)[split]


def as_published(entries: list[Entry[Record]], split: str | None) -> list[Entry[Record]]:
    """Puts a file's entries in its split. A training file keeps those marked for validation."""
    if split != "train":
        return [entry._replace(split=split) for entry in entries]
    return [e if e.split == "validation" else e._replace(split="train") for e in entries]


def _with_a_test_file(files: dict[str, str | None], path: str) -> dict[str, str | None]:
    """Where a benchmark's test file is secret, its published figures are on the dev file."""
    if None in files.values() or len(set(files.values())) < 2:
        raise NumeracyError(
            f"{path}: data.official_split needs a folder whose files are each named for a split,"
            " such as train.json and dev.json"
        )
    if "test" in files.values():
        return files
    return {file: "test" if split == "validation" else split for file, split in files.items()}


def checked(row: Row, value: Any, kind: type[Value], what: str) -> Value:
    """`value` as a `kind`, or an error that names the row. A table's cell may hold JSON."""
    try:
        if isinstance(value, str) and kind not in (str, int):
            return msgspec.json.decode(value, type=kind, strict=False)
        return msgspec.convert(value, kind, strict=False)
    except msgspec.MsgspecError as error:
        raise row.error(f"bad or missing {what}: {error}") from error


def own_split(row: Row) -> str | None:
    given = row.get("split")
    name = "" if is_null(given) else str(given).strip().lower()
    if name and name not in SPLIT_NAMES:
        raise row.error(f"unknown split {given!r}: choose from {', '.join(SHARES)}")
    return SPLIT_NAMES.get(name)


def assign_splits(entries: Sequence[Entry[Record]], source: str) -> dict[str, list[Record]]:
    """Respects the splits that are given, and deals out the other groups by their hash."""
    given = {entry.group: entry.split for entry in entries if entry.split}
    splits = [entry.split or given.get(entry.group) for entry in entries]
    unmarked = [e.group for e, s in zip(entries, splits, strict=True) if not s]
    # A held-out split that the user has chosen isn't diluted with records of our choice.
    dealt = _deal(unmarked, [name for name in SHARES if name == "train" or name not in splits])
    splits = [split or dealt[entry.group] for entry, split in zip(entries, splits, strict=True)]

    if "train" not in splits:
        raise NumeracyError(f"{source}: no records to train on; all are in held-out splits")
    if missing := [name for name in ("validation", "test") if name not in splits]:
        _log.info("%s has no %s split: taking it from train.", source, " or ".join(missing))
        train = [e.group for e, s in zip(entries, splits, strict=True) if s == "train"]
        dealt = _deal(train, ["train", *missing])
        splits = [
            dealt[e.group] if s == "train" else s for e, s in zip(entries, splits, strict=True)
        ]

    records: dict[str, list[Record]] = {name: [] for name in SHARES}
    for entry, split in zip(entries, splits, strict=True):
        records[str(split)].append(entry.record)
    if empty := [name for name in SHARES if not records[name]]:
        raise NumeracyError(f"{source}: too few distinct records to fill the {empty[0]} split")
    return records


def _deal(groups: list[str], names: list[str]) -> dict[str, str]:
    """Fills each held-out split to its share, with whole groups. The rest are for training."""
    sizes = collections.Counter(groups)
    remaining = sorted(sizes, key=lambda group: hashlib.sha256(group.encode()).digest())
    dealt = dict.fromkeys(sizes, "train")
    for later, name in reversed(list(enumerate(names))[1:]):
        wanted = SHARES[name] * len(groups)
        while wanted > 0 and len(remaining) > later:  # a group is left for each split to come
            dealt[remaining[-1]] = name
            wanted -= sizes[remaining.pop()]
    return dealt
