"""Question answering with jointly trained entity embeddings (Sundararaman et al., section 4.2)."""

import dataclasses
import functools
import itertools
import logging
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar, NamedTuple, Self

import msgspec
import numpy as np

from numeracy_jax.batching.examples import Example
from numeracy_jax.batching.windows import windows
from numeracy_jax.data.questions import QUESTIONS, Question, narrow_to_sentence
from numeracy_jax.errors import NumeracyError
from numeracy_jax.formats.rows import Row
from numeracy_jax.models.batch import Batch, Outputs, Params
from numeracy_jax.numerals.scanner import find_numerals
from numeracy_jax.numerals.types import OTHER, fold_into, tagger_types
from numeracy_jax.tasks.jem.clues import CLASSES, Clues
from numeracy_jax.tasks.jem.decoding import (
    ScoredWindow,
    abstention,
    best_answers,
    no_answer_probability,
)
from numeracy_jax.tasks.jem.expected_type import log_odds, wording
from numeracy_jax.tasks.jem.head import SpanFinder
from numeracy_jax.tasks.jem.metrics import first_new_number, score_abstention, score_answers
from numeracy_jax.tasks.jem.mismatches import mismatches, sought
from numeracy_jax.tasks.jem.passage import Passage, counted
from numeracy_jax.tasks.jem.settings import JemSettings
from numeracy_jax.tasks.jem.type_words import type_vectors
from numeracy_jax.tasks.task import (
    ENTITY_TABLE,
    ExampleOutputs,
    Loss,
    Metrics,
    Outcome,
    Prediction,
    Task,
    WeightLabels,
)

_log = logging.getLogger(__name__)

_NEARLY_ALL = 0.99
_TYPE_WEIGHT = 0.25  # of the answer's type in the loss
_LEAST_CONTEXT = 32  # tokens that a window must have left after the question
_COUNTED = 2000  # questions that set the first odds of the expected types


class _Prepared(NamedTuple):
    passage: Passage
    entities: np.ndarray  # for each of its tokens
    clues: Clues | None


class _Note(NamedTuple):
    passage: Passage
    seen: range


class Jem(Task[Question, JemSettings]):
    name = "jem"
    purpose = "Answers a question with a span of its context, as a rule a number."
    settings_type = JemSettings
    corpus = QUESTIONS
    metric = "exact_match"
    fields = ("question", "context")
    example_record: ClassVar = {
        "question": "How many seats were sold?",
        "context": "On October 16, 2012, the league sold 70,000 seats.",
    }

    @functools.cached_property
    def types(self) -> tuple[str, ...]:
        return tagger_types(self.tagger, self.settings.scheme)

    @functools.cached_property
    def model(self) -> SpanFinder:
        entities = len(self.types) - 1 if self.settings.entities else 0
        return SpanFinder(
            dataclasses.replace(self.backbone.config, entities=entities),
            clue_classes=CLASSES if self.settings.word_clues or self.settings.value_clues else 0,
            answer_types=len(self.types) if self.settings.answer_type else 0,
            expected_types=len(self.types) if self.settings.expected_type else 0,
        )

    def weight_labels(self) -> WeightLabels:
        return {ENTITY_TABLE: self.types[1:], ("answer_type",): self.types}

    def as_transformers(self) -> tuple[str, dict[str, Any]]:
        model = self.model
        is_stock = not (model.clue_classes or model.answer_types or model.expected_types)
        entity_types = {"entity_types": self.types[1:]} if self.settings.entities else {}
        return "ForQuestionAnswering" if is_stock else "", entity_types

    def parse(self, row: Row) -> Question:
        question = Question(row.text("question"), row.text("context"))
        for field in self.fields:
            if not getattr(question, field).strip():
                raise row.error(f"the {field} is empty")
        return question

    def prepare(self, records: list[Question]) -> list[Question]:
        if self.settings.context == "sentence":
            return [narrow_to_sentence(record) for record in records]
        return records

    def select(
        self, train: list[Question], pretrain: list[Question], held_out: list[Question]
    ) -> tuple[list[Question], list[Question]]:
        if self.settings.pretrain_context == "excerpt":
            pretrain = [narrow_to_sentence(record, with_neighbour=True) for record in pretrain]
        shares = self.settings.mismatched, self.settings.mismatched_nearby
        return train + mismatches(train, *shares), pretrain + mismatches(pretrain, *shares)

    def fit(self, train: list[Question], pretrain: list[Question]) -> Self:
        """Where answers are single numerals, a span from one numeral to another is a sure miss."""
        answers, read = self.settings.answers, self.settings.read
        numerals = [find_numerals(record.answers[0].text) for record in train if record.answers]
        singles = sum(len(found) == 1 for found in numerals)
        are_numerals = singles >= _NEARLY_ALL * len(numerals)
        if answers == "auto":
            answers = "numeral" if are_numerals else "span"
        if read == "numeral_sentences" and not are_numerals:
            _log.info("Reading whole contexts, since not all the answers are numerals.")
            read = "all"
        in_digits = sum(bool(counted(found, with_words=False)) for found in numerals)
        word_numerals = in_digits < _NEARLY_ALL * len(numerals)
        no_answer = not all(record.answers for record in train)
        return self.with_settings(
            answers=answers, read=read, word_numerals=word_numerals, no_answer=no_answer
        )

    def initialise(self, params: Params, records: list[Question]) -> Params:
        if self.settings.entities and self.settings.entity_start == "words":
            tables = params["encoder"]["embeddings"]
            tables["entity"] = type_vectors(self.types[1:], self.tokenizer, tables["word"])
        if self.settings.expected_type:
            encoded = self.encode(records[:_COUNTED], training=True)
            examples = itertools.chain.from_iterable(encoded)
            params["expected_type"] = log_odds(examples, len(self.types))
        return params

    def encode(self, records: Sequence[Question], training: bool) -> Iterator[list[Example]]:
        # The tagger reads every text whole. Our labels would show which sentence has the answer.
        texts = list(dict.fromkeys(text for r in records for text in (r.question, r.context)))
        tokenised = map(Passage, texts, self.tokenizer.split(texts), self.tagger(texts))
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
            ids, begins = self.tokenizer.pair(question.passage.pieces.ids, pieces.ids[inside])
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
        taken = len(self.tokenizer.pair(question.pieces.ids, [])[0])
        limit = self.backbone.config.max_length
        if taken + _LEAST_CONTEXT > limit:
            raise NumeracyError(
                f"the question {question.text[:40]!r}... takes {taken} tokens, and this encoder"
                f" allows {limit - _LEAST_CONTEXT}"
            )
        return min(max(self.settings.max_length, 2 * taken, 2 * _LEAST_CONTEXT), limit) - taken

    def loss(self, outputs: Outputs, batch: Batch) -> Loss:
        is_start, is_end = batch.features["is_start"], batch.features["is_end"]
        fit = (outputs["start"] * is_start + outputs["end"] * is_end) / 2
        if self.settings.answer_type:
            fit += _TYPE_WEIGHT * outputs["type_fit"] * is_start
        return -fit.sum(), is_start.sum()

    def decode(
        self,
        record: Question,
        examples: list[Example],
        outputs: list[ExampleOutputs],
        top_k: int | None,
    ) -> Prediction:
        scored = [
            (example.note.seen, output["start"][1:], output["end"][1:])
            for example, output in zip(examples, outputs, strict=True)
        ]
        best, *others = self.ranked_answers(examples[0].note.passage, scored, top_k or 1)
        null = min(float(output["start"][0] + output["end"][0]) for output in outputs)
        no_answer = no_answer_probability(null, best["score"])
        if self.settings.no_answer and no_answer > self.settings.no_answer_threshold:
            best, others = abstention(no_answer), [best, *others][: (top_k or 1) - 1]
        best, *others = [each | {"score": round(each["score"], 4)} for each in (best, *others)]
        best["no_answer"] = round(no_answer, 6)
        return best | ({"alternatives": others} if top_k else {})

    def ranked_answers(
        self, passage: Passage, windows: Sequence[ScoredWindow], count: int
    ) -> list[dict[str, Any]]:
        return best_answers(passage, windows, count, self.settings.answers == "numeral")

    def with_decoding(self, answers: str | None, no_answer_threshold: float | None) -> Self:
        task = self.with_settings(answers=answers or self.settings.answers)
        if no_answer_threshold is None:
            return task
        if no_answer_threshold < 1 and not self.settings.no_answer:
            _log.warning("This model saw no unanswerable questions, so it abstains poorly.")
        return task.with_settings(no_answer=True, no_answer_threshold=no_answer_threshold)

    def score(self, records: Sequence[Question], predictions: Sequence[Prediction]) -> Metrics:
        rule = score_answers(records, [first_new_number(record) for record in records])
        metrics = score_answers(records, [prediction["answer"] for prediction in predictions])
        metrics |= score_abstention(records, predictions)
        return metrics | {"first_number_rule": rule["exact_match"]}

    def caveats(self) -> list[str]:
        hint = "Each context was cut to the sentence that holds the answer, which is a strong hint."
        return [hint] if self.settings.context == "sentence" else []

    @classmethod
    def outcome(cls, record: dict[str, Any], prediction: Prediction) -> Outcome:
        question, answer = msgspec.convert(record, Question), prediction["answer"]
        metrics = score_answers([question], [answer])
        scores = {name: (value, 1.0) for name, value in metrics.items()}
        return Outcome(question.question, sought(question) or "", answer or "", scores)


TASK = Jem
