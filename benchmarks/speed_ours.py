"""Our side of benchmarks.speed: the real trainer and runner. It also writes the peer's examples."""

import dataclasses
import itertools
import json
import random
import resource
import sys
import tempfile
import time

import jax
import jax.numpy as jnp
import msgspec
import numpy as np
from etils import epath

from benchmarks.random_encoder import write_random_encoder
from numeracy_jax.experiments.config import read_config
from numeracy_jax.experiments.config_file import load_config
from numeracy_jax.experiments.datasets import Datasets, adapt, load_datasets
from numeracy_jax.experiments.planning import plan_run
from numeracy_jax.experiments.setup import build_task, initial_params, loss_function
from numeracy_jax.inference.runner import Runner
from numeracy_jax.training import runtime
from numeracy_jax.training.loop import Trainer

_POOL = 50  # batches that the Hugging Face trainer sorts together when it groups by length


def main(job: dict) -> dict:
    runtime.keep_freed_memory()
    return {"prepare": _prepare, "train": _train, "infer": _infer}[job["work"]](job)


def _build(job: dict) -> tuple:
    settings = read_config(load_config(job["config"], job["overrides"]))
    return settings, *build_task(settings)


def _fit(task, job: dict) -> tuple:
    content = epath.Path(job["records"]).read_bytes()
    records = msgspec.json.decode(content, type=list[task.corpus.record_type])
    task, datasets = adapt(task, Datasets(records, [], {}))
    if task.one_example_an_epoch:  # so that the peer gets the very same examples
        datasets.train[:] = [dataclasses.replace(r, blanks=r.blanks[:1]) for r in datasets.train]
    return task, datasets


def _prepare(job: dict) -> dict:
    if job["tokenizer"]:
        write_random_encoder(job["name"], job["tokenizer"], job["encoder"])
    settings, task, pretrained = _build(job)
    chosen = _choose_records(task, settings, job["steps"])
    epath.Path(job["records"]).write_bytes(msgspec.json.encode(chosen))
    task, datasets = _fit(task, job)
    params = initial_params(task, pretrained, datasets.train, settings.seed)
    _write_for_peer(task, datasets.train, params, job["examples"])
    dtype = task.backbone.config.dtype
    hardware = runtime.describe_hardware() | {"precision": dtype}
    return {"matrix_rate": _matrix_rate(dtype), "hardware": hardware}


def _train(job: dict) -> dict:
    settings, task, pretrained = _build(job)
    task, datasets = _fit(task, job)
    params = initial_params(task, pretrained, datasets.train, settings.seed)

    def train(**changes) -> "_TimedTrainer":
        changed = dataclasses.replace(
            settings, train=dataclasses.replace(settings.train, **changes)
        )
        plan = plan_run(task, datasets, changed)
        with tempfile.TemporaryDirectory() as folder:
            parts = loss_function(task), lambda _: (0.0, {}), plan, changed.train, 0
            trainer = _TimedTrainer(*parts, epath.Path(folder), task.backbone.config.dtype)
            trainer.train(params)
        return trainer

    # As for the peer, one pass is the job, and a pass that follows another gives the steady rate.
    train()
    ended, measured = time.perf_counter(), _peak_memory()
    if job["way"] != "cold":
        measured["tokens_per_second"] = train(epochs=2, evaluate_every=10**9).second_epochs_rate()
    return {"extra_seconds": time.perf_counter() - ended, **measured}


class _TimedTrainer(Trainer):
    def train(self, params):
        self._ended = []  # when each step did
        return super().train(params)

    def _record(self, pending) -> bool:
        if pending:
            jax.block_until_ready(pending)
            self._ended.append(time.perf_counter())
        return super()._record(pending)

    def second_epochs_rate(self) -> float:
        """Without the last step, which is partly empty."""
        # A CPU records a step only when the next has ended, which moves both times alike.
        steps = range(self._plan.epoch_ends[0] - 1, self._plan.steps - 1)
        seconds = self._ended[steps[-1]] - self._ended[steps[0] - 1]
        return sum(map(self._plan.tokens_at, steps)) / seconds


def _choose_records(task, settings, steps: int) -> list:
    """Whole batches of a sorted pool, so that a short job groups as well as a long one."""
    size, everything = settings.train.batch_size, load_datasets(task.corpus, settings.data).train
    pool = random.Random(0).sample(everything, min(len(everything), max(_POOL, steps) * size))
    pool = [record for record in pool if task.prepare([record])]
    task, prepared = adapt(task, Datasets(pool, [], {}))
    encoded = task.encode(prepared.train, training=True)
    lengths = [len(examples[0].ids) if examples else 0 for examples in encoded]
    ordered = [pool[at] for at in np.argsort(lengths) if lengths[at]]
    batches = len(ordered) // size
    chosen = np.unique(((np.arange(steps) + 0.5) * batches / steps).astype(int))
    return [record for at in chosen for record in ordered[at * size : (at + 1) * size]]


def _infer(job: dict) -> dict:
    settings, task, pretrained = _build(job)
    task, datasets = _fit(task, job)
    records = datasets.train
    params = initial_params(task, pretrained, records, settings.seed)
    # What we skip counts as read, since the peer reads it.
    tokens = sum(len(example.ids) for example in _examples(task, records, training=False))
    if job["way"] == "numeral_sentences":
        task = task.with_settings(read="numeral_sentences")
    runner = Runner(task)
    replicated = runner.replicate(params)
    examples = _examples(task, records, training=False)
    runner.read(replicated, examples)
    ended = time.perf_counter()
    return {
        "tokens_per_second": tokens / _seconds(lambda: runner.read(replicated, examples)),
        "with_text": tokens / _seconds(lambda: runner.predict(replicated, records)),
        "extra_seconds": time.perf_counter() - ended,
        **_peak_memory(),
    }


def _examples(task, records: list, training: bool) -> list:
    return list(itertools.chain.from_iterable(task.encode(records, training)))


def _write_for_peer(task, records, params, path: str) -> None:
    def listed(training: bool) -> list:
        examples = _examples(task, records, training)
        return [[list(map(int, e.ids)), list(map(int, e.reads))] for e in examples]

    head = params.get("qa_outputs") or params["classifier"]
    layers = [tree for name, tree in params["encoder"].items() if name != "embeddings"]
    described = {
        "train": listed(True),
        "infer": listed(False),
        "classes": len(head.get("own", head)["bias"]),
        "max_length": task.settings.max_length,
        "layer_weights": sum(leaf.size for leaf in jax.tree.leaves(layers)),
        "attention_dropout": task.backbone.config.attention_dropout,
        "dtype": task.backbone.config.dtype,
    }
    epath.Path(path).write_text(json.dumps(described))


def _matrix_rate(dtype: str) -> float:
    size = 2048 if jax.default_backend() == "cpu" else 8192
    square = jnp.ones((size, size), dtype)
    product = jax.jit(lambda a, b: jnp.matmul(a, b, preferred_element_type=jnp.float32))
    best = min(_seconds(lambda: product(square, square).block_until_ready()) for _ in range(8))
    return 2 * size**3 / best


def _peak_memory() -> dict:
    if stats := jax.local_devices()[0].memory_stats():
        return {"megabytes": stats["peak_bytes_in_use"] / 2**20}
    return {"megabytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024}


def _seconds(work) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


if __name__ == "__main__":
    print(json.dumps(main(json.loads(sys.argv[1]))))
