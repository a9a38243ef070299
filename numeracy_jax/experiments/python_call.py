"""A run that a program or a notebook starts, whose process isn't ours to change."""

import contextlib
import logging
import os
import random
from collections.abc import Iterator, Mapping
from typing import Any

from ml_collections import ConfigDict

from numeracy_jax.errors import NumeracyError
from numeracy_jax.experiments.config_file import load_config, overridden
from numeracy_jax.experiments.run import Results, run
from numeracy_jax.parallel.forks import refuse_after_fork


def train(
    config: str | os.PathLike[str] | ConfigDict,
    workdir: str | os.PathLike[str] | None,
    overrides: Mapping[str, Any],
) -> Results:
    refuse_after_fork()
    if isinstance(config, ConfigDict):
        config = overridden(config, overrides)
    elif isinstance(config, str | os.PathLike):
        config = load_config(os.fspath(config), overrides)
    else:
        raise NumeracyError(
            f'a config is "FILE.py[:preset]" or a ConfigDict, not a {type(config).__name__}'
        )
    with _logs_shown(), _random_state_kept():
        return run(config, os.fspath(workdir) if workdir else None)


@contextlib.contextmanager
def _logs_shown() -> Iterator[None]:
    """As the command shows them, unless the caller has set logging up."""
    ours = logging.getLogger("numeracy_jax")
    with contextlib.ExitStack() as undo:
        # Without a handler on the root, absl would put one there for good.
        handlers: dict[logging.Logger, logging.Handler] = {logging.root: logging.NullHandler()}
        if not ours.hasHandlers():
            handlers[ours] = logging.StreamHandler()
            undo.callback(ours.setLevel, ours.level)
            ours.setLevel(ours.level or logging.INFO)
        for logger, handler in handlers.items():
            logger.addHandler(handler)
            undo.callback(logger.removeHandler, handler)
        yield


@contextlib.contextmanager
def _random_state_kept() -> Iterator[None]:
    """TFDS draws its temporary names from the generator that the caller may have seeded."""
    state = random.getstate()
    try:
        yield
    finally:
        random.setstate(state)
