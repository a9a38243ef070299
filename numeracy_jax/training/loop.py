"""The training loop. It is handed a loss and a way to validate, and knows no task."""

import contextlib
import dataclasses
import functools
import hashlib
import json
import logging
import math
import threading
import time
from collections.abc import Callable
from typing import Any

import jax
import numpy as np
from etils import epath

from numeracy_jax.batching.feed import Feed
from numeracy_jax.batching.packing import Plan
from numeracy_jax.errors import NumeracyError, Preempted
from numeracy_jax.models.batch import Params
from numeracy_jax.parallel import devices, hosts
from numeracy_jax.parallel.stopping import noting_sigterm
from numeracy_jax.training import runtime
from numeracy_jax.training.logs import Logs
from numeracy_jax.training.plan_file import write_plan
from numeracy_jax.training.saver import Best, Saver
from numeracy_jax.training.settings import TrainSettings
from numeracy_jax.training.stacking import Stacking, Stacks
from numeracy_jax.training.step import (
    LossFunction,
    Report,
    StepInputs,
    TrainState,
    learning_rate,
    train_step,
)

_log = logging.getLogger(__name__)

Validate = Callable[[Params], tuple[float, dict[str, Any]]]  # a score to maximise, and metrics


@dataclasses.dataclass
class Progress:
    """Saved with each checkpoint, so that it adds up over a run's restarts."""

    steps: int = 0
    tokens: int = 0  # real ones
    step_seconds: float = 0.0  # without compiling, validating and saving
    seconds: float = 0.0


@dataclasses.dataclass(frozen=True)
class Trained:
    params: Params  # those that scored best on validation
    validation: dict[str, Any]
    summary: dict[str, Any]


class Trainer:
    def __init__(
        self,
        loss: LossFunction,
        validate: Validate,
        plan: Plan,
        settings: TrainSettings,
        seed: int,
        workdir: epath.Path,
        dtype: str = "float32",  # of the encoder's matrix products
    ):
        self._loss, self._validate, self._plan, self._settings = loss, validate, plan, settings
        self._seed, self._workdir = seed, workdir
        self._steps = min(plan.steps, settings.max_steps or plan.steps)
        every = settings.evaluate_every
        self._validates_at = range(every, plan.steps, every) if every else plan.epoch_ends
        self._is_cpu = jax.default_backend() == "cpu"
        self._dtype = dtype
        self._feed = Feed(plan, settings.accumulation, self._is_cpu, jax.device_count())
        self._terminated = threading.Event()

    def train(self, params: Params) -> Trained:
        """Trains from `params`, or from the workdir's checkpoint if it has one."""
        with contextlib.ExitStack() as stack:
            # Entered first, so that a second SIGTERM can't cut short the save for the first.
            stack.enter_context(noting_sigterm(self._terminated))
            self._saver = stack.enter_context(contextlib.closing(Saver(self._workdir, params)))
            self._stacking = Stacking(params, self._is_cpu, self._dtype)
            with hosts.failing_together():
                state = self._restore(params)
                resumed_from = self._progress.steps
                self._logs = Logs(self._workdir, resumed_from, self._steps)
                stack.callback(self._logs.close)
            if resumed_from < self._steps:
                self._announce()
                self._run(devices.replicate(state))
        if any(hosts.gather(self._terminated.is_set())):  # too late for a step to carry it
            raise _preempted(self._steps)
        if (best := self._saver.best) is None:
            raise NumeracyError(f"{self._workdir}/best: damaged: it holds no checkpoint")
        return Trained(best.params, best.metrics, self._summary(resumed_from, best.step))

    def _restore(self, params: Params) -> TrainState:
        zeros = jax.tree.map(lambda x: np.broadcast_to(x.dtype.type(0), x.shape), params)
        trees, self._progress = {"params": params, "mu": zeros, "nu": zeros}, Progress()
        latest = self._saver.latest
        if latest.step is not None:
            self._progress = Progress(**latest.notes())
            if self._progress.steps < self._steps:
                trees = latest.arrays(trees)
            _log.info("Resuming from step %d.", self._progress.steps)
        self._began = time.perf_counter() - self._progress.seconds
        return TrainState(**{name: self._stacking.stack(tree) for name, tree in trees.items()})

    def _announce(self) -> None:
        _require_one_plan(self._plan)
        with hosts.failing_together():
            if hosts.is_leader():
                write_plan(self._workdir, self._plan)
        if self._feed.idle_share:
            _log.info(
                "A step has %d rows for %d devices, so %.0f%% of their work is padding.",
                *(self._plan.layout.rows, jax.device_count(), 100 * self._feed.idle_share),
            )

    def _run(self, state: TrainState) -> None:
        steps = range(self._progress.steps, self._steps)
        step_function = functools.partial(
            train_step, self._loss, self._settings, self._stacking, self._feed.parts
        )
        sharded = devices.across_all_devices(step_function)
        compiled = devices.compiled(sharded, state, self._feed.batch(0), self._step_inputs(0))
        pending: list[Report] = []
        heap, clock = runtime.Heap(), time.perf_counter()
        for step, batch in zip(steps, self._feed.batches(steps), strict=True):
            state, report = compiled(state, batch, self._step_inputs(step))
            if self._is_cpu:  # a waiting step would claim its own buffers
                jax.block_until_ready(report)
                heap.release_stranded_memory()
            # Reading the report before this one leaves the devices something to do meanwhile.
            is_asked = self._record(pending)
            pending.append(report)
            done, every = step + 1, self._settings.checkpoint_every
            is_last = done == self._steps
            validates = is_last or done in self._validates_at
            is_planned = is_last or (every > 0 and done % every == 0)
            if not (validates or is_planned or is_asked):
                continue
            is_asked |= self._record(pending)  # so a loss that isn't finite is never saved
            self._progress.step_seconds += time.perf_counter() - clock
            if validates:
                self._validate_and_log(self._on_host(state.params))
            if is_planned or is_asked:
                self._save(state)
            if is_asked and any(hosts.gather(self._terminated.is_set())):
                self._saver.wait()
                raise _preempted(done)
            clock = time.perf_counter()
        self._saver.wait()

    def _step_inputs(self, step: int) -> StepInputs:
        rate = learning_rate(self._settings, step, self._steps)
        return devices.to_each(StepInputs.of(self._seed, step, rate, self._wants_to_save()))

    def _wants_to_save(self) -> bool:
        """Hosts differ in their clocks and signals, so the step carries this wish to them all."""
        by_steps = self._settings.checkpoint_every > 0
        seconds = math.inf if by_steps else self._settings.checkpoint_seconds
        return self._terminated.is_set() or self._saver.wants_attention(seconds)

    def _record(self, pending: list[Report]) -> bool:
        """Logs the pending step, if there is one, and says whether any host asked to save."""
        if not pending:
            return False
        loss, norm, is_asked = map(float, devices.first_replica(pending.pop()))
        progress, step = self._progress, self._progress.steps
        if not math.isfinite(loss + norm):
            raise _diverged("the loss or its gradient", step + 1)
        progress.tokens += self._plan.tokens_at(step)
        progress.steps += 1
        if progress.steps % self._settings.log_every == 0 or progress.steps in (1, self._steps):
            rate = learning_rate(self._settings, step, self._steps)
            metrics = {"loss": loss, "gradient_norm": norm, "learning_rate": rate}
            self._logs.write(progress.steps, "train", metrics)
            self._logs.bar.set_postfix(loss=f"{loss:.3f}", refresh=False)
        self._logs.bar.update()
        return bool(is_asked)

    def _validate_and_log(self, params: Params) -> None:
        score, metrics = self._validate(params)
        self._logs.write(self._progress.steps, "validation", metrics)
        self._saver.offer(Best(self._progress.steps, score, metrics, params))

    def _save(self, state: TrainState) -> None:
        self._progress.seconds = time.perf_counter() - self._began
        # After the last step only the best weights matter.
        kept = state._asdict() if self._progress.steps < self._steps else {}
        arrays = {name: self._on_host(stacks) for name, stacks in kept.items()}
        notes = dataclasses.asdict(self._progress)
        self._saver.save(self._progress.steps, arrays, notes, first=self._logs.flush)

    def _on_host(self, stacks: Stacks) -> Params:
        stacks = devices.first_replica(stacks)
        # An update can overflow although the loss that led to it was finite.
        if not all(np.isfinite(stack).all() for stack in stacks):
            raise _diverged("a weight", self._progress.steps)
        return self._stacking.unstack(stacks)

    def _summary(self, resumed_from: int, best_step: int) -> dict[str, Any]:
        progress, layout = self._progress, self._plan.layout
        rows = min(len(self._plan.rows), self._steps * layout.rows)
        return {
            "steps": progress.steps,
            "resumed_from": resumed_from,
            "best_step": best_step,
            "seconds": progress.seconds,
            "tokens": progress.tokens,
            "tokens_per_second": progress.tokens / progress.step_seconds,
            "real_token_share": progress.tokens / (rows * layout.length),
            "idle_share": self._feed.idle_share,
            "layout": layout._asdict(),
        }


def _require_one_plan(plan: Plan) -> None:
    """Hosts with different plans would drop or repeat rows, or wait for each other for ever."""
    if jax.process_count() == 1:
        return
    described = json.dumps([plan.layout, plan.rows, plan.store.lengths.tolist()], default=int)
    if len(set(hosts.gather(hashlib.sha256(described.encode()).hexdigest()))) > 1:
        raise NumeracyError(
            "the hosts made different batches of the same data: give them the same packages"
        )


def _diverged(what: str, step: int) -> NumeracyError:
    return NumeracyError(
        f"{what} isn't finite at step {step}; the checkpoints are from before it."
        " Try a lower train.learning_rate, in another workdir"
    )


def _preempted(step: int) -> Preempted:
    return Preempted(f"stopped and saved at step {step}; the same command goes on")
