"""A linear model that ranks a question's candidates, so that the encoder reads only a few.

It has a weight for each feature, and one for each pair of a candidate's trait and a blank's.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int
from scipy import optimize, special

from numeracy_jax.data.cloze.questions import ClozeQuestion
from numeracy_jax.errors import NumeracyError
from numeracy_jax.tasks.cloze.solver.labels import right_candidates
from numeracy_jax.tasks.cloze.solver.proposals import Candidate, Proposals, Table

Scores = Float[np.ndarray, " candidates"]

_LONGEST = 16  # candidates
_LEAST_PRIOR = np.log(1e-4)
_MOST_QUESTIONS = 4000
_PENALTY = 1.0  # on the weights' squares, against the sum of the questions' losses
_ITERATIONS = 60
_PLACES = 2  # so that machines whose sums differ in the last bits agree on the weights


def log_priors(proposals: Proposals, weights: Float[np.ndarray, " weights"]) -> Scores:
    """Before there are weights, all candidates are alike."""
    features, traits = proposals.features, proposals.traits
    scores = np.zeros(len(features))
    if len(weights):
        plain, crossed = np.split(weights, [features.shape[1]])
        for_this_blank = crossed.reshape(traits.shape[1], -1) @ proposals.blank_traits
        scores = features @ plain + traits @ for_this_blank
    return special.log_softmax(scores)


def shortlist(
    candidates: Sequence[Candidate], priors: Scores, every_answer: bool
) -> Int[np.ndarray, " chosen"]:
    """The likeliest candidates, the best first. `every_answer` keeps one for each option."""
    order = np.argsort(-priors, kind="stable")
    is_kept = (np.arange(len(order)) < _LONGEST) & (priors[order] >= priors.max() + _LEAST_PRIOR)
    if every_answer:
        answers = [candidates[at].answer for at in order]
        is_kept[np.unique(answers, return_index=True)[1]] = True
    return order[is_kept]


def fit_shortlist(
    questions: Sequence[ClozeQuestion], propose: Callable[[ClozeQuestion], Proposals]
) -> tuple[float, ...]:
    """Its weights, from an even sample of the questions: more would cost time, and add little."""
    tables, labels = [], []
    for question in questions[:: math.ceil(len(questions) / _MOST_QUESTIONS)]:
        proposals = propose(question)
        is_right = right_candidates(proposals.candidates, question)
        if is_right.any():
            tables.append(_Tables(proposals.features, proposals.traits, proposals.blank_traits))
            labels.append(is_right)
    if not labels:
        raise NumeracyError("no training answer can be worked out from its article")
    return _fit_weights(tables, labels)


class _Tables(NamedTuple):
    features: Table
    traits: Table
    blank_traits: Float[np.ndarray, " traits"]


def _fit_weights(
    questions: Sequence[_Tables], labels: Sequence[Bool[np.ndarray, " candidates"]]
) -> tuple[float, ...]:
    """Maximises the likelihood of choosing a right candidate."""
    counts = np.array([len(is_right) for is_right in labels])
    starts = np.cumsum(counts) - counts
    features = np.concatenate([question.features for question in questions])
    traits = np.concatenate([question.traits for question in questions])
    blank_traits = np.repeat([question.blank_traits for question in questions], counts, axis=0)
    is_right = np.concatenate(labels)

    def normalised(scores: Scores) -> tuple[float, Scores]:
        """The sum of the questions' log-sum-exps, and each candidate's probability."""
        highest = np.maximum.reduceat(scores, starts)
        odds = np.exp(scores - np.repeat(highest, counts))
        totals = np.add.reduceat(odds, starts)
        return (highest + np.log(totals)).sum(dtype=float), odds / np.repeat(totals, counts)

    def loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
        plain, crossed = np.split(weights.astype(np.float32), [features.shape[1]])
        by_blank_trait = traits @ crossed.reshape(traits.shape[1], -1)
        scores = features @ plain + (by_blank_trait * blank_traits).sum(1)
        total, probabilities = normalised(scores)
        right_total, shares = normalised(np.where(is_right, scores, -np.inf))
        errors = probabilities - shares
        gradients = errors @ features, (traits.T @ (errors[:, None] * blank_traits)).ravel()
        loss = total - right_total + _PENALTY * weights @ weights / 2
        return loss, np.concatenate(gradients) + _PENALTY * weights

    first = np.zeros(features.shape[1] + traits.shape[1] * blank_traits.shape[1])
    options = {"maxiter": _ITERATIONS}
    best = optimize.minimize(loss_and_gradient, first, jac=True, method="L-BFGS-B", options=options)
    return tuple(best.x.round(_PLACES).tolist())
