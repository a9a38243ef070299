"""The trainer on a linear regression, since it knows no task."""

import dataclasses
import gc
import itertools
import os
import resource
import shutil
import signal
import threading

import jax
import numpy as np
import optax
import pytest
from etils import epath

from numeracy_jax.batching.examples import Example, ExampleStore
from numeracy_jax.batching.packing import plan_training
from numeracy_jax.errors import NumeracyError, Preempted
from numeracy_jax.training import loop
from numeracy_jax.training.checkpoints import Checkpoints
from numeracy_jax.training.loop import Trainer
from numeracy_jax.training.settings import TrainSettings
from tests.experiments.outcome import log, steps

SETTINGS = TrainSettings(
    epochs=1,
    learning_rate=0.1,
    warmup=0.25,
    weight_decay=0.1,
    clip_norm=4.0,
    evaluate_every=4,
    checkpoint_every=4,
    log_every=1,
)
START = {"encoder": {"kernel": np.ones(3, np.float32), "bias": np.ones((), np.float32)}}


def plan(poisoned_step=None):
    """Twelve steps, the last of them short."""
    inputs = np.random.default_rng(0).normal(size=(360, 1, 3))

    def planned():
        examples = (Example([1] * 10, [0], {"x": x, "y": x @ [2, -1, 0]}) for x in inputs)
        return plan_training(ExampleStore(examples), [np.arange(360)], 32, seed=0)

    if poisoned_step:
        inputs[planned().rows_at(poisoned_step - 1)[0][0]] = np.nan
    return planned()


def loss(params, batch, key):
    guesses = batch.features["x"] @ params["encoder"]["kernel"] + params["encoder"]["bias"]
    return ((guesses - batch.features["y"]) ** 2 * batch.filled).sum(), batch.filled.sum()


def train(workdir, validate=lambda _: (0.0, {}), batches=None, start=START, loss=loss, **changes):
    settings = dataclasses.replace(SETTINGS, **changes)
    return Trainer(loss, validate, batches or plan(), settings, 0, epath.Path(workdir)).train(start)


def saved(workdir):
    return os.listdir(workdir / "checkpoints"), os.listdir(workdir / "best")


def sigterm_at_validation(number):
    count = itertools.count(1)

    def validate(params):
        if next(count) == number:
            os.kill(os.getpid(), signal.SIGTERM)
        return 0.0, {}

    return validate


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    workdir = tmp_path_factory.mktemp("unbroken")
    return train(workdir), workdir


def test_training_is_optaxs_clipped_adamw_with_warm_up_and_decay(unbroken):
    rates = 0.1 * np.array([1 / 4, 2 / 4, 3 / 4, *(np.arange(9, 0, -1) / 9)])
    mask = {"encoder": {"kernel": True, "bias": False}}
    adamw = optax.adamw(lambda n: jax.numpy.array(rates)[n], eps=1e-7, weight_decay=0.1, mask=mask)
    optimiser = optax.chain(optax.clip_by_global_norm(4.0), adamw)

    @jax.jit
    def step(params, state, batch):
        grads = jax.grad(lambda p: jax.numpy.divide(*loss(p, batch, None)))(params)
        updates, state = optimiser.update(grads, state, params)
        return optax.apply_updates(params, updates), state

    params, state, batches = START, optimiser.init(START), plan()
    for number in range(12):
        params, state = step(params, state, batches.batch(number))
    trained, workdir = unbroken
    _, norms = zip(*steps(workdir), strict=True)
    assert min(norms) < 4.0 < max(norms)
    for name, value in params["encoder"].items():
        np.testing.assert_allclose(trained.params["encoder"][name], value, rtol=1e-4)


def test_the_summary_and_the_logs(unbroken):
    trained, workdir = unbroken
    assert [trained.summary[name] for name in ("steps", "resumed_from", "tokens")] == [12, 0, 3600]
    assert [line["step"] for line in log(workdir) if line["split"] == "validation"] == [4, 8, 12]
    [events] = (workdir / "tensorboard").iterdir()
    assert events.read_bytes().count(b"train/loss") == 12


def test_accumulation_changes_nothing_and_the_step_is_traced_once(unbroken, tmp_path):
    shapes = []

    def noting_loss(params, batch, key):
        shapes.append(batch.reads.shape[0])
        return loss(params, batch, key)

    train(tmp_path, loss=noting_loss, accumulation=3)  # which doesn't divide the four rows
    np.testing.assert_allclose(steps(tmp_path), steps(unbroken[1]), rtol=1e-4)
    assert shapes.count(2) == 1


def test_the_best_weights_are_returned_across_a_restart(tmp_path):
    seen = []

    def validate(params):
        seen.append(params)
        if len(seen) == 2:
            os.kill(os.getpid(), signal.SIGTERM)
        return [1.0, 3.0, 2.0][len(seen) - 1], {"number": len(seen)}

    with pytest.raises(Preempted):
        train(tmp_path, validate)
    trained = train(tmp_path, validate)
    assert (trained.validation, trained.summary["best_step"]) == ({"number": 2}, 8)
    np.testing.assert_equal(trained.params, seen[1])


@pytest.mark.parametrize(("validation", "step"), [(1, 6), (3, 12)])
def test_sigterm_saves_and_the_run_goes_on_as_if_unbroken(unbroken, tmp_path, validation, step):
    handler = signal.getsignal(signal.SIGTERM)
    with pytest.raises(Preempted, match=f"saved at step {step};"):
        train(tmp_path, sigterm_at_validation(validation))
    assert signal.getsignal(signal.SIGTERM) is handler
    # What a kill -9 leaves behind while a checkpoint is being written, or an old one deleted.
    whole = tmp_path / "checkpoints" / str(step)
    shutil.copytree(whole, whole.with_name("99.orbax-checkpoint-tmp"))
    (whole.with_name("2") / "arrays").mkdir(parents=True)
    trained = train(tmp_path)
    assert trained.summary["resumed_from"] == step
    np.testing.assert_equal(trained.params, unbroken[0].params)
    assert log(tmp_path) == log(unbroken[1])


def test_saving_by_time_holds_up_no_step_and_changes_nothing(unbroken, tmp_path, monkeypatch):
    save, steps_saved, last_step = Checkpoints.save, [], threading.Event()
    validations = itertools.count(1)

    def slow_save(checkpoints, step, arrays, notes):
        assert last_step.wait(20), "the steps waited for the write"
        steps_saved.append(step)
        save(checkpoints, step, arrays, notes)

    def validate(params):
        if next(validations) == 3:
            last_step.set()
        return 0.0, {}

    monkeypatch.setattr(Checkpoints, "save", slow_save)
    trained = train(tmp_path, validate, checkpoint_every=0, checkpoint_seconds=1e-9)
    assert steps_saved == [2, 12, 12]  # no second one while the first was being written
    np.testing.assert_equal(trained.params, unbroken[0].params)


def test_by_default_a_short_run_saves_only_at_its_end(tmp_path, monkeypatch):
    steps_saved = []
    monkeypatch.setattr(Checkpoints, "save", lambda _, step, *rest: steps_saved.append(step))
    train(tmp_path, checkpoint_every=TrainSettings().checkpoint_every)
    assert steps_saved == [12, 12]


@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
def test_a_full_disk_gives_one_line_and_spares_the_last_checkpoint(tmp_path, capfd, caplog):
    spare = {f"spare{index}": np.full((100, 100), index, np.float32) for index in range(20)}
    start, limits = START | {"head": spare}, resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(Preempted):
        train(tmp_path, sigterm_at_validation(1), start=start)
    resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, limits[1]))
    try:
        with pytest.raises(NumeracyError, match="can't write step 8: File too large") as refusal:
            train(tmp_path, start=start)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert len(str(refusal.value).splitlines()) == 1
    del refusal
    gc.collect()  # asyncio reports the errors of forgotten tasks as they are collected
    assert "Traceback" not in capfd.readouterr().err + caplog.text
    assert train(tmp_path, start=start).summary["resumed_from"] == 6


def test_hosts_whose_batches_differ_are_refused(monkeypatch):
    said = []  # by each host in turn, and heard by the next
    monkeypatch.setattr(jax, "process_count", lambda: 2)
    monkeypatch.setattr(loop.hosts, "gather", lambda value: said.append(value) or said)
    loop._require_one_plan(plan())
    loop._require_one_plan(plan())
    with pytest.raises(NumeracyError, match="the hosts made different batches"):
        loop._require_one_plan(dataclasses.replace(plan(), rows=plan().rows[::-1]))


def test_a_loss_that_is_not_finite_stops_the_run_before_it_saves(tmp_path):
    with pytest.raises(NumeracyError, match="the loss or its gradient isn't finite at step 8"):
        train(tmp_path, batches=plan(poisoned_step=8))
    assert saved(tmp_path) == (["4"], ["4"])


def test_weights_that_overflow_are_not_saved(tmp_path):
    with pytest.raises(NumeracyError, match="a weight isn't finite at step 1"):
        train(tmp_path, learning_rate=float("inf"), checkpoint_every=1)
    assert saved(tmp_path) == ([], [])


def test_a_checkpoint_that_does_not_fit_is_refused(unbroken):
    wider = {"encoder": START["encoder"] | {"kernel": np.ones(4, np.float32)}}
    with pytest.raises(NumeracyError, match="encoder/kernel doesn't fit this model"):
        train(unbroken[1], start=wider)


def test_the_last_checkpoint_holds_no_arrays(unbroken):
    assert (unbroken[1] / "checkpoints/12/notes").exists()
    assert not (unbroken[1] / "checkpoints/12/arrays").exists()


def test_a_damaged_checkpoint_is_named(tmp_path):
    with pytest.raises(Preempted):
        train(tmp_path, sigterm_at_validation(1))
    shutil.rmtree(tmp_path / "checkpoints/6/arrays")
    with pytest.raises(NumeracyError, match="checkpoints/6: damaged"):
        train(tmp_path)


def test_the_head_learns_faster_by_its_factor(tmp_path):
    def shared_loss(params, batch, key):  # which gives the encoder and the head equal gradients
        return loss({"encoder": optax.tree.add(params["encoder"], params["head"])}, batch, key)

    start = START | {"head": START["encoder"]}
    trained = train(tmp_path, start=start, loss=shared_loss, max_steps=1, head_rate_factor=7.0)
    moved = jax.tree.map(np.subtract, trained.params, start)
    for name, step in moved["encoder"].items():
        assert np.abs(step).min() > 0.01
        np.testing.assert_allclose(moved["head"][name], 7 * step, rtol=1e-4)
