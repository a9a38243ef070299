"""JAX's threads don't survive a fork, so a forked process would wait on them for ever."""

import os

from numeracy_jax.errors import NumeracyError

_first_user: int | None = None  # the process that first ran a model


def is_after_fork() -> bool:
    """Whether a model had run in a process that this one was forked from."""
    return _first_user not in (None, os.getpid())


def refuse_after_fork() -> None:
    """Call it before JAX is used on a caller's behalf."""
    global _first_user
    if is_after_fork():
        raise NumeracyError(
            "JAX can't run in a process forked after it has started: make workers with"
            ' multiprocessing.get_context("spawn"), or for datasets.map call'
            ' multiprocess.set_start_method("spawn")'
        )
    _first_user = os.getpid()
