"""A stem and its article as terms, so that the blank's neighbours can be found in the article."""

import functools
from collections.abc import Sequence

from numeracy_jax.data.cloze.questions import BLANK, ClozeQuestion
from numeracy_jax.tasks.cloze.terms import Term, split_terms

_EDGE = Term("", 0, 0)


class Alignment:
    def __init__(self, question: ClozeQuestion):
        self.stem = split_terms(question.stem)
        self.article = split_terms(question.article) or [_EDGE]
        blanks = [at for at, term in enumerate(self.stem) if term.word == BLANK]
        # In NQuAD, masking the 2 of "Q2 2012" left "Q___ ___01___".
        whole = [at for at in blanks if not _touches_digits(question.stem, self.stem[at])]
        self.blanks = whole or blanks
        self.blank = self.blanks[0]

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

    @functools.cached_property
    def peer(self) -> int | None:
        """The stem's nearest number of the blank's own kind."""
        stem, blank = self.stem, self.blank

        def is_alike(at: int) -> bool:
            alike = (term_at(stem, at + s).word == term_at(stem, blank + s).word for s in (-1, 1))
            return stem[at].value is not None and (any(alike) or abs(at - blank) == 2)

        return min(filter(is_alike, range(len(stem))), key=lambda at: abs(at - blank), default=None)


def term_at(terms: Sequence[Term], at: int) -> Term:
    return terms[at] if 0 <= at < len(terms) else _EDGE


def _touches_digits(text: str, term: Term) -> bool:
    return text[term.start - 1 : term.start].isdigit() or text[term.end : term.end + 1].isdigit()
