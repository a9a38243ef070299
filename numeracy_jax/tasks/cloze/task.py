"""Picks the number that fills a headline's blank, given the article (Chen et al., 2021)."""

import dataclasses
import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Annotated, Any, ClassVar, Literal, Self

import flax.linen as nn
import msgspec
import numpy as np
from jaxtyping import Int
from msgspec import Meta

from numeracy_jax.batching.examples import Example
from numeracy_jax.data.cloze.corpus import CLOZE, OPEN_CLOZE
from numeracy_jax.data.cloze.questions import NO_OPTIONS, ClozeQuestion, option_value, read_question
from numeracy_jax.errors import NumeracyError
from numeracy_jax.formats.rows import Row
from numeracy_jax.models.batch import Batch, Outputs
from numeracy_jax.models.encoder import EncoderConfig
from numeracy_jax.numerals.numeral import Tagger
from numeracy_jax.pretrained.backbone import Backbone
from numeracy_jax.tasks.cloze.aligner import Aligner
from numeracy_jax.tasks.cloze.features import Hints
from numeracy_jax.tasks.cloze.inputs import MENTION, Layouts
from numeracy_jax.tasks.cloze.metrics import DIGITS, is_right, score_choices, score_open
from numeracy_jax.tasks.cloze.nemo import EmbeddingSimilarity, LongestRun, Nemo
from numeracy_jax.tasks.cloze.solver.answers import rank_answers
from numeracy_jax.tasks.cloze.solver.inputs import SolverLayout
from numeracy_jax.tasks.cloze.solver.model import Solver, solver_loss
from numeracy_jax.tasks.cloze.solver.proposals import Proposals
from numeracy_jax.tasks.cloze.solver.shortlist import fit_shortlist
from numeracy_jax.tasks.task import ExampleOutputs, Loss, Metrics, Outcome, Prediction, Task

Kind = Literal[
    "nemo",
    "bert_bigru",
    "options_only",
    "bert",
    "bert_cnn",
    "similarity",
    "aligner",
    "features",
    "longest_run",
    "solver",
]

# The kinds that need options: each one's model, and how a question is laid out for it.
_KINDS: dict[Kind, tuple[Callable[[EncoderConfig], nn.Module], Callable[..., Example]]] = {
    "nemo": (lambda config: Nemo(config, "bigru", numeral=True), Layouts.pairs),
    "bert_bigru": (lambda config: Nemo(config, "bigru", numeral=False), Layouts.pairs),
    "options_only": (lambda config: Nemo(config, None, numeral=True), Layouts.options),
    "bert": (lambda config: Nemo(config, "cls", numeral=False), Layouts.pairs),
    "bert_cnn": (lambda config: Nemo(config, "cnn", numeral=False), Layouts.pairs),
    "similarity": (EmbeddingSimilarity, Layouts.singles),
    "aligner": (
        lambda config: Aligner(dataclasses.replace(config, entities=MENTION)),
        Layouts.mentions_in_place,
    ),
    "features": (lambda config: Aligner(None), Layouts.mentions),
    "longest_run": (lambda config: LongestRun(), Layouts.longest_runs),
}


@dataclasses.dataclass(frozen=True)
class ClozeSettings:
    kind: Kind = "nemo"
    layers: Annotated[int, Meta(ge=0)] = 0  # keep only the encoder's lowest layers; 0 keeps all
    context_tokens: Annotated[int, Meta(gt=0)] = 64  # the most that a segment holds of the article
    hints: Hints = "ranks"  # what the aligner may learn from the way that options are chosen
    hide_options: bool = False  # train and test the solver on open questions
    shortlist_weights: tuple[float, ...] = ()  # the solver's, fitted to the training data


class Cloze(Task[ClozeQuestion, ClozeSettings]):
    name = "cloze"
    purpose = "Picks the number that fills a headline's blank, given the article."
    settings_type = ClozeSettings
    corpus = CLOZE
    metric = "accuracy"
    fields = ("article", "stem", "options")
    example_record: ClassVar = {
        "article": "On October 16, 2012, the league sold 70,000 seats in 3 hours.",
        "stem": "League sells out in ___ hours",
        "options": ["3", "16", "2012", "70,000"],
    }

    def __init__(self, settings: ClozeSettings, backbone: Backbone, tagger: Tagger):
        super().__init__(settings, backbone, tagger)
        self._is_solver = settings.kind == "solver"
        if settings.hide_options and not self._is_solver:
            raise NumeracyError(f"model.hide_options needs model.kind=solver, not {settings.kind}")
        if settings.hide_options:
            self.corpus = OPEN_CLOZE

    @functools.cached_property
    def model(self) -> nn.Module:
        config = self.backbone.config
        layers = min(self.settings.layers or config.layers, config.layers)
        config = dataclasses.replace(config, layers=layers)
        if self._is_solver:
            return Solver(dataclasses.replace(config, entities=MENTION))
        build, _ = _KINDS[self.settings.kind]
        return build(config)

    def parse(self, row: Row) -> ClozeQuestion:
        question = read_question(row)
        if not (question.options or self._is_solver):
            raise row.error(NO_OPTIONS)
        return question

    def fit(self, train: list[ClozeQuestion], pretrain: list[ClozeQuestion]) -> Self:
        if not self._is_solver:
            return self
        return self.with_settings(shortlist_weights=fit_shortlist(train, self._propose))

    def encode(self, records: Sequence[ClozeQuestion], training: bool) -> Iterator[list[Example]]:
        if self._is_solver:
            return self._encode_candidates(records, training)
        return self._encode_options(records)

    def loss(self, outputs: Outputs, batch: Batch) -> Loss:
        if self._is_solver:
            return solver_loss(outputs, batch)
        is_answer = batch.features["is_answer"]
        return -(outputs["log_probability"] * is_answer).sum(), is_answer.sum()

    def decode(
        self,
        record: ClozeQuestion,
        examples: list[Example],
        outputs: list[ExampleOutputs],
        top_k: int | None,
    ) -> Prediction:
        [example], by_slot = examples, np.exp(outputs[0]["log_probability"])
        if self._is_solver:
            answers = rank_answers(example.note, by_slot.tolist())
            probabilities = {answer.text: answer.probability for answer in answers}
            details = answers[0].working()
        else:
            by_option = by_slot[_slots(example)].tolist()
            probabilities = dict(zip(_in_order(record), by_option, strict=True))
            details = {"unread_tokens": example.note} if example.note else {}
        return _prediction(record.options, probabilities, top_k) | details

    def score(self, records: Sequence[ClozeQuestion], predictions: Sequence[Prediction]) -> Metrics:
        return (score_open if self.settings.hide_options else score_choices)(records, predictions)

    @classmethod
    def runs_encoder(cls, settings: ClozeSettings) -> bool:
        return settings.kind not in ("features", "options_only", "longest_run")

    @classmethod
    def outcome(cls, record: dict[str, Any], prediction: Prediction) -> Outcome:
        question, answer = msgspec.convert(record, ClozeQuestion), prediction["answer"]
        scores = {"accuracy": (100.0 * is_right(question, answer), 1.0)}
        if not question.options:
            return Outcome(question.stem, question.target, answer, scores)
        asked = f"{question.stem} ({' / '.join(question.options)})"
        return Outcome(asked, question.right_option, answer, scores)

    def _encode_options(self, records: Sequence[ClozeQuestion]) -> Iterator[list[Example]]:
        settings, max_length = self.settings, self.backbone.config.max_length
        layouts = Layouts(self.tokenizer, settings.context_tokens, max_length, settings.hints)
        _, lay_out = _KINDS[settings.kind]
        for record in records:
            options = _in_order(record)
            example = lay_out(layouts, ClozeQuestion(record.article, record.stem, options))
            is_answer = np.zeros(len(example.reads), bool)
            if record.answer is not None:
                is_answer[_slots(example)[options.index(record.right_option)]] = True
            yield [example._replace(features={**example.features, "is_answer": is_answer})]

    def _encode_candidates(
        self, records: Sequence[ClozeQuestion], training: bool
    ) -> Iterator[list[Example]]:
        settings, max_length = self.settings, self.backbone.config.max_length
        weights = np.array(settings.shortlist_weights)
        lay_out = SolverLayout(self.tokenizer, settings.context_tokens, max_length, weights)
        for record in records:
            example = lay_out(record, self._propose(record))
            is_useless = training and not np.any(example.features["is_right"])
            yield [] if is_useless else [example]

    def _propose(self, question: ClozeQuestion) -> Proposals:
        knows_options = not self.settings.hide_options
        with_ranks = knows_options and self.settings.hints != "none"
        unanswered = ClozeQuestion(question.article, question.stem, _in_order(question))
        return Proposals(unanswered, knows_options, with_ranks)


def _prediction(
    options: tuple[str, ...], probabilities: dict[str, float], top_k: int | None
) -> Prediction:
    ranked = sorted(probabilities, key=lambda answer: -probabilities[answer])
    prediction: Prediction = {"answer": ranked[0]}
    if options:
        shares = [probabilities[option] / options.count(option) for option in options]
        prediction["index"] = options.index(ranked[0])
        prediction["probabilities"] = [round(share, DIGITS) for share in shares]
    else:
        prediction["probability"] = min(round(probabilities[ranked[0]], DIGITS), 1.0)
    if top_k:
        prediction["ranking"] = ranked[:top_k]
    return prediction


def _in_order(question: ClozeQuestion) -> tuple[str, ...]:
    """The options as models see them, so that not even a tie depends on their given order."""
    return tuple(sorted(set(question.options), key=lambda option: (option_value(option), option)))


def _slots(example: Example) -> Int[np.ndarray, " options"]:
    """The first slot of each option, which holds the option's whole probability."""
    return np.unique(example.features["option"], return_index=True)[1]


TASK = Cloze
