"""Turns a question into examples: one for each window of its context, with the types marked."""

import dataclasses
import functools
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from numeracy_jax.batching.examples import Example
from numeracy_jax.batching.windows import windows
from numeracy_jax.data.questions import Question
from numeracy_jax.errors import NumeracyError
from numeracy_jax.numerals.numeral import Tagger
from numeracy_jax.numerals.scanner import find_numerals
from numeracy_jax.numerals.types import OTHER, fold_into
from numeracy_jax.pretrained.backbone import Backbone
from numeracy_jax.tasks.jem.clues import Clues
from numeracy_jax.tasks.jem.expected_type import wording
from numeracy_jax.tasks.jem.mismatches import sought
from numeracy_jax.tasks.jem.passage import Passage, counted
from numeracy_jax.tasks.jem.settings import JemSettings

_LEAST_CONTEXT = 32  # tokens that a window must have left after the question


class _Prepared(NamedTuple):
    passage: Passage
    entities: np.ndarray  # for each of its tokens
    clues: Clues | None


class _Note(NamedTuple):
    passage: Passage
    seen: range


@dataclasses.dataclass(frozen=True)
class Encoding:
    settings: JemSettings
    backbone: Backbone
    tagger: Tagger
    types: tuple[str, ...]  # OTHER, then the rows of the entity table

    def encode(self, records: Sequence[Question], training: bool) -> Iterator[list[Example]]:
        # The tagger reads every text whole. Our labels would show which sentence has the answer.
        texts = list(dict.fromkeys(text for r in records for text in (r.question, r.context)))
        tokenised = map(Passage, texts, self.backbone.tokenizer.split(texts), self.tagger(texts))
        passages = dict(zip(texts, tokenised, strict=True))
        with_words = self.settings.word_numerals

        @functools.cache  # several questions share a context
        def prepared(text: str, is_whole: bool) -> _Prepared:
            passage = passages[text]
            if not is_whole:
                passage = passage.numeral_sentences(with_words)
            has_clues = self.settings.word_clues or self.settings.value_clues
            return _Prepared(
                passage, self._entities(passage), Clues(passage) if has_clues else None
            )

        for record in records:
            is_whole = self.settings.read == "all"
            if training and not is_whole and (answer := sought(record)):
                # Pretraining has answers of all kinds.
                is_whole = not counted(find_numerals(answer), with_words)
            question, context = prepared(record.question, True), prepared(record.context, is_whole)
            yield list(self._examples(record, question, context))

    def _context_features(self, question: str, context: _Prepared) -> dict[str, np.ndarray]:
        features = {}
        if context.clues:
            columns = context.clues.overlap(question) if self.settings.word_clues else []
            columns += context.clues.values if self.settings.value_clues else []
            features["clues"] = np.stack(columns, -1)
        if self.settings.answer_type or self.settings.expected_type:
            features["type"] = self._entities(context.passage, with_symbols=True)
        if self.settings.expected_type:
            features["wording"] = np.full_like(features["type"], wording(question))
        return features

    def _entities(self, passage: Passage, with_symbols: bool = False) -> np.ndarray:
        text, pieces, numerals = passage
        entities = np.zeros(len(pieces.ids), np.int32)
        for numeral in numerals:
            start, end = numeral.start, numeral.end
            if with_symbols:  # an answer starts at the $ of $5, and ends at the % of 5%
                start -= start > 0 and unicodedata.category(text[start - 1]) == "Sc"
                end += text.startswith("%", end)
            kind = fold_into(numeral.type or OTHER, self.types)
            entities[pieces.covering(start, end)] = self.types.index(kind)
        return entities

    def _examples(
        self, record: Question, question: _Prepared, context: _Prepared
    ) -> Iterator[Example]:
        pieces, answer = context.passage.pieces, range(0)
        if record.answers:
            answer = pieces.covering(record.answers[0].answer_start, record.answers[0].end)
        context_features = self._context_features(record.question, context)
        room = self._room_after(question.passage)
        for seen, _ in windows(len(pieces.ids), room, self.settings.overlap):
            inside = slice(seen.start, seen.stop)
            ids, begins = self.backbone.tokenizer.pair(
                question.passage.pieces.ids, pieces.ids[inside]
            )
            sides = np.arange(len(ids)) >= begins
            entities = np.zeros(len(ids), np.int32)
            entities[1 : 1 + len(question.entities)] = question.entities
            entities[begins:-1] = context.entities[inside]

            # The first read stands for "not in this window".
            reads = np.r_[0, begins : len(ids) - 1]
            start = end = 0
            if answer and answer[0] in seen and answer[-1] in seen:
                start, end = seen.index(answer[0]) + 1, seen.index(answer[-1]) + 1
            slots = np.arange(len(reads))
            features = {"is_start": slots == start, "is_end": slots == end}
            for name, column in context_features.items():
                features[name] = np.insert(column[inside], 0, -1, axis=0)  # which is no class
            yield Example(ids, reads, features, sides, entities, note=_Note(context.passage, seen))

    def _room_after(self, question: Passage) -> int:
        taken = len(self.backbone.tokenizer.pair(question.pieces.ids, [])[0])
        limit = self.backbone.config.max_length
        if taken + _LEAST_CONTEXT > limit:
            raise NumeracyError(
                f"the question {question.text[:40]!r}... takes {taken} tokens, and this encoder"
                f" allows {limit - _LEAST_CONTEXT}"
            )
        return min(max(self.settings.max_length, 2 * taken, 2 * _LEAST_CONTEXT), limit) - taken
