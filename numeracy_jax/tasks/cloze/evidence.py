"""Finds the numbers of an article that speak for each option."""

import enum
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from numeracy_jax.data.cloze.questions import ClozeQuestion, option_value
from numeracy_jax.tasks.cloze.alignment import Alignment, term_at
from numeracy_jax.tasks.cloze.derivation import Derivation


class Form(enum.Enum):
    """How a headline would have come by its number."""

    COPIED = enum.auto()
    FROM_WORDS = enum.auto()  # 第三季 as Q3, or "third" as 3rd
    ROUNDED_UP = enum.auto()
    ROUNDED_DOWN = enum.auto()
    IN_TENTHS = enum.auto()  # 28% as 3成
    ABSENT = enum.auto()  # stands in for an option that nothing speaks for


class Mention(NamedTuple):
    at: int  # among the article's terms
    option: int
    form: Form
    gap: float = 0.0  # from the headline's would-be number to the option


class Evidence(Alignment):
    """A question's mentions are in the article's order, and every option has one."""

    def __init__(self, question: ClozeQuestion):
        super().__init__(question)
        self.options = question.options
        self.values = [option_value(option) for option in question.options]
        found = [mention for at in range(len(self.article)) for mention in self._mentions(at)]
        absent = sorted(set(range(len(self.options))) - {mention.option for mention in found})
        self.mentions = found + [Mention(0, option, Form.ABSENT) for option in absent]

    def _mentions(self, at: int) -> Iterator[Mention]:
        if (value := self.article[at].value) is None:
            return
        form = Form.COPIED if self.article[at].numeral else Form.FROM_WORDS
        same = [option for option, option_value in enumerate(self.values) if option_value == value]
        yield from (Mention(at, option, form) for option in same)
        # The answer is the option closest to the headline's number, and need not be equal to it.
        for form, number in self._retellings(at, value):
            closest = closest_option(number, self.values)
            if closest is not None and closest not in same:
                yield Mention(at, closest, form, abs(self.values[closest] - number))

    def _retellings(self, at: int, value: float) -> Iterator[tuple[Form, float]]:
        """What else a headline might make of a number that has the blank's neighbours."""
        written = Derivation(value, str(value))
        units = term_at(self.stem, self.blank + 1).word, term_at(self.article, at + 1).word
        if units == ("成", "%"):
            yield Form.IN_TENTHS, written.in_tenths().rounded().value
        elif self.shared_run(at, -1) or self.shared_run(at, 1):
            if not self.article[at].numeral:
                yield Form.FROM_WORDS, value
            elif value % 1:
                yield Form.ROUNDED_DOWN, written.rounded_down().value
                if value % 1 >= 0.5:
                    yield Form.ROUNDED_UP, written.rounded_up().value


def closest_option(number: float, values: Sequence[float]) -> int | None:
    """The option that a headline's number would make the answer, if any is near it."""
    gaps = [abs(value - number) for value in values]
    return gaps.index(min(gaps)) if min(gaps) <= max(1, number / 10) else None
