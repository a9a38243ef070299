"""A lock in a bucket, which lapses if its holder dies.

The holder rewrites one object every few seconds. Whoever finds that object watches it: if it
changes the holder is alive, and if it stays as it is for long enough it may be taken over. Writes
name the generation that they replace, so only one contender wins, and no clocks are compared.
"""

import _thread
import contextlib
import logging
import os
import signal
import threading
import time
from collections.abc import Iterator

from numeracy_jax.errors import NumeracyError, reason
from numeracy_jax.formats.places import file_system

_log = logging.getLogger(__name__)

RENEWAL_SECONDS = 5.0
LAPSE_SECONDS = 45.0
_ABSENT = 0  # as a generation


@contextlib.contextmanager
def lease(folder: str | os.PathLike[str]) -> Iterator[None]:
    """Holds a gs:// folder, or refuses it if another process does.

    A holder that was out of touch for so long that it lost the folder is interrupted, provided
    that it is the main thread, and gets a NumeracyError.
    """
    held = _Lease(os.fspath(folder))
    held.acquire()
    may_interrupt = threading.current_thread() is threading.main_thread()
    renewer = threading.Thread(target=held.keep, args=[may_interrupt], daemon=True)
    try:
        with _interruptible(held) if may_interrupt else contextlib.nullcontext():
            renewer.start()
            try:
                yield
            finally:
                held.ended.set()
                renewer.join()
    except KeyboardInterrupt:
        if not held.is_lost:
            raise
    finally:
        held.release()
    if held.is_lost:
        raise NumeracyError(f"{folder} was taken over by another run while this one was silent")


@contextlib.contextmanager
def _interruptible(held: "_Lease") -> Iterator[None]:
    """A shell's background job ignores SIGINT, and would then ignore the loss of its lease too."""
    previous = signal.getsignal(signal.SIGINT)
    if previous is not signal.SIG_IGN:
        yield
        return

    def interrupt_if_lost(*_: object) -> None:
        if held.is_lost:
            raise KeyboardInterrupt

    signal.signal(signal.SIGINT, interrupt_if_lost)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)


class _Lease:
    def __init__(self, folder: str):
        self._folder, self._url = folder, f"{folder}/.lock"
        self._token = os.urandom(16).hex().encode()
        self.ended, self.is_lost = threading.Event(), False

    def acquire(self) -> None:
        try:
            is_ours = self._write(self._wait_until_free())
        except NumeracyError:
            raise
        except Exception as error:  # gcsfs has exceptions of its own
            raise NumeracyError(f"{self._folder}: can't write there: {reason(error)}") from error
        if not is_ours:
            raise self._in_use()

    def keep(self, may_interrupt: bool) -> None:
        while not (self.is_lost or self.ended.wait(RENEWAL_SECONDS)):
            with contextlib.suppress(Exception):  # the next try may get through
                generation = self._generation()
                self.is_lost = not (self._is_ours() and self._write(generation))
        if self.is_lost and may_interrupt:
            _thread.interrupt_main()

    def release(self) -> None:
        with contextlib.suppress(Exception):  # then it lapses
            if self._is_ours():
                file_system(self._url).rm_file(self._url)

    def _wait_until_free(self) -> int:
        """The generation to replace."""
        first = latest = self._generation()
        if first != _ABSENT:
            _log.info("%s is locked. Watching whether its run is alive.", self._folder)
        deadline = time.monotonic() + LAPSE_SECONDS
        while latest != _ABSENT and time.monotonic() < deadline:
            time.sleep(RENEWAL_SECONDS / 5)
            latest = self._generation()
            if latest not in (first, _ABSENT):
                raise self._in_use()
        return latest

    def _generation(self) -> int:
        try:
            return int(file_system(self._url).info(self._url)["generation"])
        except FileNotFoundError:
            return _ABSENT

    def _is_ours(self) -> bool:
        try:
            return file_system(self._url).cat_file(self._url) == self._token
        except FileNotFoundError:
            return False

    def _write(self, replacing: int) -> bool:
        try:
            file_system(self._url).pipe_file(self._url, self._token, if_generation_match=replacing)
        except OSError:
            # A write whose answer got lost is repeated, and then refused for having happened.
            if self._generation() == replacing:
                raise
            return self._is_ours()
        return True

    def _in_use(self) -> NumeracyError:
        return NumeracyError(f"{self._folder} is in use by a run that is still going")
