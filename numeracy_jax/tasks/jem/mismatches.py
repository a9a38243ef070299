"""Unanswerable questions for free: a training question, asked of another paragraph."""

import dataclasses

import numpy as np

from numeracy_jax.data.questions import Question

_NEAR = 20  # places in the data, within which two paragraphs are likely to be of one article


@dataclasses.dataclass(frozen=True)
class Mismatch(Question):
    true_answer: str = ""  # in the question's own paragraph


def mismatches(questions: list[Question], share: float, near_share: float) -> list[Question]:
    """Pairs up `share` of the questions: `near_share` of them with a neighbouring paragraph."""
    contexts = list(dict.fromkeys(question.context for question in questions))
    places = {context: place for place, context in enumerate(contexts)}
    random = np.random.default_rng(0)  # they are part of the data, so the same for every seed
    paired: list[Question] = []
    for question in questions:
        if not question.answers or random.random() >= share:
            continue
        reach = _NEAR if random.random() < near_share else len(contexts)
        place = places[question.context] + random.integers(-reach, reach + 1)
        context, answer = contexts[place % len(contexts)], question.answers[0].text
        if answer not in context:  # or it might answer the question after all
            paired.append(Mismatch(question.question, context, true_answer=answer))
    return paired


def sought(question: Question) -> str | None:
    """The answer that a training question has, here or in its own paragraph."""
    if isinstance(question, Mismatch):
        return question.true_answer
    return question.answers[0].text if question.answers else None
