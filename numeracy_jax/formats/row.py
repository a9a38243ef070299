"""A record from a user's file, and how its fields are matched to the names we want."""

import datetime
import decimal
import functools
import json
import math
import re
from collections.abc import Collection
from typing import Any, NamedTuple

from numeracy_jax.errors import NumeracyError

# Half an emoji, as in a JSON string that was cut short. Tokenizers refuse it.
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")


class Row(NamedTuple):
    """A record, and where it was found."""

    fields: dict[str, Any]
    source: str
    number: int = 1
    unit: str = "line"  # what `number` counts
    schema: Any = None  # the fields' Arrow schema, where the file declares one

    @property
    def where(self) -> str:
        return f"{self.source}, {self.unit} {self.number}"

    def error(self, message: str) -> NumeracyError:
        return NumeracyError(f"{self.where}: {message}")

    def lacks(self, field: str) -> NumeracyError:
        return self.error(f"no field {field!r}; the fields are {list_names(self.fields)}")

    def get(self, field: str) -> Any:
        """An optional field, in any letter case and spacing. None if it is absent."""
        if field in self.fields:
            return self.fields[field]
        wanted = _plain_name(field)
        return next((v for name, v in self.fields.items() if _plain_name(name) == wanted), None)

    def text(self, field: str) -> str:
        """The field as a string. A number or a date is spelt out."""
        if field not in self.fields:
            raise self.lacks(field)
        value = self.fields[field]
        if isinstance(value, str):
            return mend_surrogates(value)
        if type(value) in (int, decimal.Decimal) or (type(value) is float and math.isfinite(value)):
            return str(value)
        if isinstance(value, datetime.date | datetime.time):
            return value.isoformat()
        raise self.error(f"field {field!r} is {json.dumps(value, default=repr)[:40]}, not text")

    def text_or_empty(self, field: str) -> str:
        """Like `text`, but a field that is null, NaN or absent is the empty string."""
        return "" if is_null(self.fields.get(field)) else self.text(field)


class Columns(NamedTuple):
    """The fields that a caller wants. They locate a table's header, in any letter case."""

    required: tuple[str, ...]
    alternatives: tuple[tuple[str, ...], ...] = ()  # other sets of fields that would do as well

    @property
    def bare(self) -> str:
        """The field that a bare line or string goes in."""
        return self.required[0] if self.required else "text"

    def are_in(self, names: Collection[str]) -> bool:
        layouts = (self.required, *self.alternatives)
        return any(all(name in names for name in layout) for layout in layouts)

    @functools.lru_cache(maxsize=256)  # noqa: B019 (every record of a file asks the same)
    def respell(self, names: tuple[str, ...]) -> tuple[str, ...]:
        """`names`, with the required ones, and any whole alternative, spelt as we spell them."""
        for layout in self.alternatives:
            respelled = _respell(names, layout)
            if set(layout) <= set(respelled):
                names = respelled
        return _respell(names, self.required)


def is_null(value: Any) -> bool:
    return value is None or (isinstance(value, float) and math.isnan(value))


def plain_value(value: Any) -> Any:
    """A value from NumPy or pandas as Python's own, without importing either."""
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(value, list | tuple):
        return [plain_value(item) for item in value]
    if not hasattr(value, "dtype"):
        return value
    if getattr(value, "ndim", 1):
        return [plain_value(item) for item in value]
    # By way of its digits, or a float32's 0.1 would become 0.10000000149.
    return float(str(value)) if value.dtype.kind == "f" else value.item()


def mend_surrogates(text: str) -> str:
    """Puts U+FFFD in the place of half a surrogate pair, which keeps the offsets."""
    return text if text.isascii() else _LONE_SURROGATE.sub("\ufffd", text)


def list_names(names: Collection[str], limit: int = 20) -> str:
    """Field names for a one-line message."""
    shown = ", ".join(repr(name[:40]) for name in list(names)[:limit])
    return f"{shown}, ..." if len(names) > limit else shown or "(none)"


def _respell(names: tuple[str, ...], wanted: tuple[str, ...]) -> tuple[str, ...]:
    absent = {_plain_name(name): name for name in wanted if name not in names}
    return tuple(name if name in wanted else absent.get(_plain_name(name), name) for name in names)


@functools.lru_cache(maxsize=1024)
def _plain_name(name: str) -> str:
    return re.sub(r"[\s_-]", "", name).casefold() or name
