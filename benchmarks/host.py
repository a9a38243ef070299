"""Times the host's part of a training step: the feed, the step's inputs, dispatch and logging.

    python -m benchmarks.host

The real trainer runs on batches of the papers' shapes, with a loss that costs next to nothing and
as many arrays of weights as an accelerator has for BERT.
"""

import json
import tempfile

import numpy as np
from etils import epath

from numeracy_jax.batching.examples import Example, ExampleStore
from numeracy_jax.batching.packing import plan_training
from numeracy_jax.training.loop import Trainer
from numeracy_jax.training.runtime import keep_freed_memory
from numeracy_jax.training.settings import TrainSettings

WORKLOADS = {  # examples a step, their mean length, and whether every token is read
    "fitb": (64, 19, False),
    "tagging": (32, 36, True),
    "qa": (32, 170, True),
}
STEPS, STACKS = 1500, 10


def loss(params, batch, key):
    # Every array of the batch is used, or it would never be sent.
    arrays = [*batch.tokens, batch.reads, batch.owners, *batch.features.values()]
    used = sum(array[0, 0] for array in arrays) + sum(params["encoder"].values())
    return used.sum(), batch.filled[0].sum()


def milliseconds(batch_size: int, mean_length: int, reads_all: bool) -> float:
    lengths = np.random.default_rng(0).gamma(8, mean_length / 8, 50 * batch_size)
    examples = []
    for length in lengths.clip(4, 2 * mean_length).astype(int):
        reads = np.arange(length if reads_all else 1)
        examples.append(Example(np.ones(length), reads, {"start": reads, "end": reads}))
    store = ExampleStore(examples)
    plan = plan_training(store, [np.arange(len(store))] * (STEPS // 50), batch_size, seed=0)
    params = {"encoder": {str(index): np.ones(8, np.float32) for index in range(STACKS)}}
    settings = TrainSettings(evaluate_every=10**9)
    with tempfile.TemporaryDirectory() as folder:
        trainer = Trainer(loss, lambda _: (0.0, {}), plan, settings, 0, epath.Path(folder))
        summary = trainer.train(params).summary
    return 1000 * summary["tokens"] / summary["tokens_per_second"] / summary["steps"]


if __name__ == "__main__":
    keep_freed_memory()  # as the commands do
    print(json.dumps({name: round(milliseconds(*shape), 2) for name, shape in WORKLOADS.items()}))
