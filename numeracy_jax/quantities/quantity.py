"""The record that stands for one whole quantity in a text."""

import dataclasses


@dataclasses.dataclass(frozen=True, slots=True)
class Quantity:
    """An amount, a range, a date or a time. `text` is always `source[start:end]`."""

    text: str
    start: int
    end: int
    value: int | float | None  # signed and scaled; a range's low end; None if the text is unclear
    high: int | float | None = None  # a range's high end
    unit: str | None = None  # an ISO 4217 code, or a string that Pint parses
    bound: str | None = None  # <, <=, >, >= or ~
    tolerance: int | float | None = None
    of: str | None = None  # the counted noun
    iso: str | None = None  # a date or a clock time, as far as the text gives it
    type: str | None = None
    score: float | None = None  # the tagger's probability; None if the form alone gave the type
