"""Keeps a failed write of Orbax's to the one error that it raises."""

import contextlib
import logging
import sys
from collections.abc import Iterator
from typing import Any


@contextlib.contextmanager
def without_echoes() -> Iterator[None]:
    """Orbax logs the error too, and each array whose write it abandons reports it once more.

    They do so whenever they end or are collected, so after an error the filters have to stay.
    """
    hook = sys.unraisablehook

    def unless_abandoned(unraisable: Any) -> None:
        if str(unraisable.exc_value) != "Event loop is closed":
            hook(unraisable)

    loggers = [logging.getLogger(name) for name in ("absl", "asyncio")]
    for logger in loggers:
        logger.addFilter(_is_news)
    sys.unraisablehook = unless_abandoned
    yield
    sys.unraisablehook = hook
    for logger in loggers:
        logger.removeFilter(_is_news)


def _is_news(record: logging.LogRecord) -> bool:
    return not (record.exc_info and "orbax" in f"{record.pathname} {record.msg}")
