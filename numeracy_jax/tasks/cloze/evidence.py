"""Finds the numbers of an article that speak for each option."""

import enum
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from numeracy_jax.data.cloze.questions import BLANK, ClozeQuestion, option_value
from numeracy_jax.tasks.cloze.terms import Term, split_terms

_EDGE = Term("", 0, 0)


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


class Evidence:
    """A question as terms. Its mentions are in the article's order, and every option has one."""

    def __init__(self, question: ClozeQuestion):
        self.options = question.options
        self.values = [option_value(option) for option in question.options]
        self.stem = split_terms(question.stem)
        self.article = split_terms(question.article) or [_EDGE]
        blanks = [at for at, term in enumerate(self.stem) if term.word == BLANK]
        # In NQuAD, masking the 2 of "Q2 2012" left "Q___ ___01___".
        whole = [at for at in blanks if not _touches_digits(question.stem, self.stem[at])]
        self.blanks = whole or blanks
        self.blank = self.blanks[0]

        found = [mention for at in range(len(self.article)) for mention in self._mentions(at)]
        absent = sorted(set(range(len(self.options))) - {mention.option for mention in found})
        self.mentions = found + [Mention(0, option, Form.ABSENT) for option in absent]

    def shared_run(self, at: int, step: int) -> int:
        """How many terms on one side of `at` are the same as on that side of a blank."""

        def run(blank: int) -> int:
            length = 1
            while word := term_at(self.stem, blank + step * length).word:
                if word != term_at(self.article, at + step * length).word:
                    break
                length += 1
            return length - 1

        return max(map(run, self.blanks))

    def _mentions(self, at: int) -> Iterator[Mention]:
        if (value := self.article[at].value) is None:
            return
        form = Form.COPIED if self.article[at].numeral else Form.FROM_WORDS
        same = [option for option, option_value in enumerate(self.values) if option_value == value]
        yield from (Mention(at, option, form) for option in same)
        # The answer is the option closest to the headline's number, and need not be equal to it.
        for form, number in self._retellings(at, value):
            gaps = [abs(option_value - number) for option_value in self.values]
            is_near = min(gaps) <= max(1, number / 10)
            if is_near and (closest := gaps.index(min(gaps))) not in same:
                yield Mention(at, closest, form, min(gaps))

    def _retellings(self, at: int, value: float) -> Iterator[tuple[Form, float]]:
        """What else a headline might make of a number that has the blank's neighbours."""
        units = term_at(self.stem, self.blank + 1).word, term_at(self.article, at + 1).word
        if units == ("成", "%"):
            yield Form.IN_TENTHS, round(value / 10)
        elif self.shared_run(at, -1) or self.shared_run(at, 1):
            if not self.article[at].numeral:
                yield Form.FROM_WORDS, value
            elif value % 1:
                yield Form.ROUNDED_DOWN, math.floor(value)
                if value % 1 >= 0.5:
                    yield Form.ROUNDED_UP, math.ceil(value)


def term_at(terms: Sequence[Term], at: int) -> Term:
    return terms[at] if 0 <= at < len(terms) else _EDGE


def _touches_digits(text: str, term: Term) -> bool:
    return text[term.start - 1 : term.start].isdigit() or text[term.end : term.end + 1].isdigit()
