"""Fits the few numbers that turn the cascade's logits into honest probabilities."""

import itertools

import numpy as np

from numeracy_jax.distil.teacher_labels import Beliefs
from numeracy_jax.models.probabilities import softmax
from numeracy_jax.tagger.cascade import Calibration, is_doubtful
from numeracy_jax.tagger.stages import Logits


def calibrate(quick: Logits, careful: Logits, labels: Beliefs, doubt: float) -> Calibration:
    """Maximises the likelihood of validation labels, on a grid."""
    asks = is_doubtful(quick, doubt)

    def likelihood(logits: Logits, where: np.ndarray) -> float:
        return float((np.log(softmax(logits[where]) + 1e-9) * labels[where]).sum())

    grid = [step / 20 for step in range(31)]
    alone = max(grid[10:], key=lambda weight: likelihood(weight * quick, ~asks))
    together = max(
        itertools.product(grid, grid[1:]),
        key=lambda weights: likelihood(weights[0] * quick + weights[1] * careful, asks),
    )
    return Calibration(doubt, alone, together)
