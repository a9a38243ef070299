"""What an English question's wording says about the type of its answer."""

import re
from collections.abc import Iterable

import numpy as np
from jaxtyping import Float

from numeracy_jax.batching.examples import Example

# The first that matches counts. Saved models index into this, so add only at the end.
_WORDINGS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"percent|%|\b(proportion|fraction|share|portion)\b",
        r"\bhow old\b|\bage\b",
        r"\bhow (long|far|tall|high|deep|wide|large|big|fast)\b",
        r"\bhow much\b",
        r"\bhow many\b|\b(population|number)\b",
        r"\bwh(at|ich) (\w+ )?year\b",
        r"\bwhen\b|\b(date|year)\b",
    )
]
WORDINGS = 1 + len(_WORDINGS)

_PRIOR_WEIGHT = 3  # in questions


def wording(question: str) -> int:
    """The class of its wording, or 0 if it has none of ours."""
    return next((at for at, cue in enumerate(_WORDINGS, 1) if cue.search(question)), 0)


def log_odds(examples: Iterable[Example], types: int) -> Float[np.ndarray, "wordings types"]:
    """How much likelier a token of each type is to start the answer, under each wording."""
    answers, tokens = np.zeros((2, WORDINGS, types))
    for example in examples:
        context = {name: np.asarray(values)[1:] for name, values in example.features.items()}
        cells = context["wording"], context["type"]
        np.add.at(answers, cells, context["is_start"])
        np.add.at(tokens, cells, 1)
    # Rare wordings lean on the rate of all wordings, and rare types on that of all types.
    overall = (answers.sum() + 1) / (tokens.sum() + 1)
    by_type = (answers.sum(0) + 1) / (tokens.sum(0) + 1 / overall)
    rates = (answers + _PRIOR_WEIGHT) / (tokens + _PRIOR_WEIGHT / by_type)
    return np.log(rates / overall).astype(np.float32)
