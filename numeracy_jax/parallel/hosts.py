"""Cooperation between the processes of a run. With one process it costs nothing."""

import contextlib
import os
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import jax
import msgspec
import numpy as np
from jax.experimental import multihost_utils

from numeracy_jax.errors import NumeracyError
from numeracy_jax.formats.jsonl import to_json

Item = TypeVar("Item")
Result = TypeVar("Result")


def connect(coordinator: str | None, processes: int | None, process_id: int | None) -> None:
    """Joins the other hosts. Without a coordinator, JAX finds the TPU pod or Slurm job itself."""
    if jax.distributed.is_initialized():
        return
    jax.config.update("jax_enable_preemption_service", False)  # the training loop takes SIGTERM
    _forgo_host_cache()
    options: dict[str, Any] = {}
    if coordinator:
        options["cluster_detection_method"] = "deactivate"
        if coordinator.startswith(("127.", "localhost:")):
            options["coordinator_bind_address"] = coordinator
    try:
        jax.distributed.initialize(coordinator, processes, process_id, **options)
    except (ValueError, RuntimeError) as error:
        raise NumeracyError(f"can't join the other hosts: {error}") from error
    with _output_to_stderr():  # Gloo announces its connections on standard output
        wait_for_all()  # the first collective times out quickly, so make it while hosts are in step


def _forgo_host_cache() -> None:
    """Turns off the default cache of compiled programs, which hosts needn't share.

    JAX writes it on the first host alone. GPUs share out their autotuning, so the others would
    wait for ever on a host that found the program in its cache.
    """
    if jax.config.values["jax_compilation_cache_dir"] == os.environ.get("NUMERACY_HOST_CACHE"):
        jax.config.update("jax_compilation_cache_dir", None)


@contextlib.contextmanager
def _output_to_stderr() -> Iterator[None]:
    """Unlike `contextlib.redirect_stdout`, this holds for native code."""
    original = os.dup(1)
    os.dup2(2, 1)
    try:
        yield
    finally:
        os.dup2(original, 1)
        os.close(original)


def is_leader() -> bool:
    """True on the one host that writes logs and results."""
    return jax.process_index() == 0


def wait_for_all() -> None:
    if jax.process_count() > 1:
        multihost_utils.sync_global_devices("numeracy")


def gather(value: Any) -> list[Any]:
    """Every host's JSON value, on every host."""
    if jax.process_count() == 1:
        return [value]
    payload = to_json(value)
    longest = int(multihost_utils.process_allgather(np.int32(len(payload))).max())
    # JSON ignores trailing spaces, and few distinct sizes mean few compilations.
    padded = np.frombuffer(payload.ljust(1 << longest.bit_length()), np.uint8)
    return [msgspec.json.decode(row.tobytes()) for row in multihost_utils.process_allgather(padded)]


@contextlib.contextmanager
def failing_together() -> Iterator[None]:
    """An error on one host is raised on all, so that none is left waiting for it.

    The hosts must not exchange anything inside the block.
    """
    try:
        yield
    except NumeracyError as error:
        gather(str(error))
        raise
    except Exception as error:
        gather(f"host {jax.process_index()} failed: {type(error).__name__}: {error}")
        raise
    if message := next(filter(None, gather("")), None):
        raise NumeracyError(message)


@contextlib.contextmanager
def leader_first() -> Iterator[None]:
    """The other hosts enter the block when the leader has left it. They fail together."""
    if not is_leader():
        with failing_together():
            pass
    with failing_together():
        yield
    if is_leader():
        with failing_together():
            pass


def share_out(
    work: Callable[[Sequence[Item]], list[Result]], items: Sequence[Item], kind: type[Result]
) -> list[Result]:
    """`work(items)`, with each item done by one host and every result known to all.

    Results travel between hosts as JSON, and come back as instances of `kind`.
    """
    hosts = jax.process_count()
    if hosts == 1:
        return work(items)
    with failing_together():
        mine = work(items[jax.process_index() :: hosts])
    shares = gather(mine)
    return [msgspec.convert(shares[at % hosts][at // hosts], kind) for at in range(len(items))]
