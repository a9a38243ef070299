"""What a writer is given: each record with what a command found in it."""

import dataclasses
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple


class Result(NamedTuple):
    fields: dict[str, Any]  # the user's
    added: dict[str, Any]  # the command's
    text: str = ""  # what any spans in `added` index into
    schema: Any = None  # the Arrow schema of `fields`, where the input declared one

    def merged(self) -> dict[str, Any]:
        """The user's fields, renamed where they clash, and then the command's."""
        if self.fields.keys().isdisjoint(self.added):
            return self.fields | self.added
        names = rename_clashes(self.fields, self.added)
        return dict(zip(names, self.fields.values(), strict=True)) | self.added


Chunks = Iterable[Sequence[Result]]


@dataclasses.dataclass(frozen=True)
class Spans:
    """Says that every result has a list of spans of its text, from left to right.

    A table then has a row for each span, and a page or a terminal highlights them.

    Attributes:
        key: the list's name in `Result.added`, such as "numerals".
        singular: the name of a table's column for a span's text, such as "numeral".
        record_type: a dataclass that begins with `text`, `start` and `end`, and has a `type`.
            Each of its fields is a string, a number or a bool, or else None.
    """

    key: str
    singular: str
    record_type: type

    @property
    def attributes(self) -> list[str]:
        return [field.name for field in dataclasses.fields(self.record_type)]


def rename_clashes(names: Collection[str], reserved: Collection[str]) -> list[str]:
    """`names`, with "input_" before those that the output needs for itself."""
    renamed = []
    for name in names:
        if name in reserved:
            while name in names or name in reserved:
                name = f"input_{name}"
        renamed.append(name)
    return renamed
