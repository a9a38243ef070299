"""Question answering with jointly trained entity embeddings (Sundararaman et al., section 4.2)."""

import dataclasses
import functools
import itertools
import logging
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar, Self

import msgspec

from numeracy_jax.batching.examples import Example
from numeracy_jax.data.questions import QUESTIONS, Question, narrow_to_sentence
from numeracy_jax.formats.rows import Row
from numeracy_jax.models.batch import Batch, Outputs, Params
from numeracy_jax.numerals.scanner import find_numerals
from numeracy_jax.numerals.types import tagger_types
from numeracy_jax.tasks.jem.clues import CLASSES
from numeracy_jax.tasks.jem.decoding import (
    ScoredWindow,
    abstention,
    best_answers,
    no_answer_probability,
)
from numeracy_jax.tasks.jem.encoding import Encoding
from numeracy_jax.tasks.jem.expected_type import log_odds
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
_COUNTED = 2000  # questions that set the first odds of the expected types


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
        encoding = Encoding(self.settings, self.backbone, self.tagger, self.types)
        return encoding.encode(records, training)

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
