"""A record with its numerals, as the writers take it."""

from collections.abc import Collection
from typing import Any, NamedTuple

from numeracy_jax.numerals.numeral import Numeral


class Tagged(NamedTuple):
    """The user's fields, the text that was tagged, and its numerals from left to right."""

    fields: dict[str, Any]
    text: str
    numerals: list[Numeral]

    def fields_and_text(self) -> dict[str, Any]:
        """A copy of the fields, which ends with the text unless one of them is called "text"."""
        fields = dict(self.fields)
        fields.setdefault("text", self.text)
        return fields


def rename_clashes(names: Collection[str], reserved: Collection[str]) -> list[str]:
    """`names`, with "input_" before those that the output needs for itself."""
    renamed = []
    for name in names:
        if name in reserved:
            while name in names:
                name = f"input_{name}"
        renamed.append(name)
    return renamed
