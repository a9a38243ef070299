"""SIGTERM as a request, to be met at a moment that all hosts agree on."""

import contextlib
import signal
import threading
from collections.abc import Iterator


@contextlib.contextmanager
def noting_sigterm(terminated: threading.Event) -> Iterator[None]:
    """Within the block, SIGTERM only sets the event."""
    if threading.current_thread() is not threading.main_thread():  # only it may handle signals
        yield
        return
    previous = signal.signal(signal.SIGTERM, lambda *_: terminated.set())
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)
