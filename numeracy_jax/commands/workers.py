"""Shares a large input among processes, since one Python process scans on one core."""

import collections
import concurrent.futures
import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

import msgspec

from numeracy_jax.errors import NumeracyError
from numeracy_jax.training import processor

Finder = Callable[[Sequence[str]], list[list[Any]]]  # the spans of each text
Batch = TypeVar("Batch")

_MOST_BY_DEFAULT = 4  # each holds its own copy of the tagger
_AHEAD = 2  # batches for each worker

_find: Finder | None = None  # in a worker


def default_count() -> int:
    return min(processor.core_count() or 1, _MOST_BY_DEFAULT)


def find_in_workers(
    load_finder: Callable[[], Finder],
    record_type: type,
    count: int,
    batches: Iterable[tuple[Batch, list[str]]],
    is_paused: Callable[[], bool],
) -> Iterator[tuple[Batch, list[list[Any]]]]:
    """Each batch with the spans of its texts, in order. `load_finder` must be picklable.

    Nothing is held back while the input is paused, or when reading it fails.
    """
    decoder = msgspec.json.Decoder(list[list[record_type]])  # type: ignore[valid-type]
    pending: collections.deque[tuple[Batch, concurrent.futures.Future]] = collections.deque()

    def finished(leaving: int) -> Iterator[tuple[Batch, list[list[Any]]]]:
        while len(pending) > leaving:
            batch, future = pending.popleft()
            yield batch, decoder.decode(future.result())

    # JAX doesn't survive a fork.
    spawn = multiprocessing.get_context("spawn")
    pool = concurrent.futures.ProcessPoolExecutor(count, spawn, _prepare)
    reading = iter(batches)
    try:
        while True:
            try:
                batch, texts = next(reading)
            except StopIteration:
                break
            except NumeracyError:
                yield from finished(0)
                raise
            pending.append((batch, pool.submit(_work, load_finder, texts)))
            yield from finished(0 if is_paused() else _AHEAD * count)
        yield from finished(0)
    except concurrent.futures.BrokenExecutor as error:
        raise NumeracyError("a worker process died, perhaps for memory: try --workers=1") from error
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _prepare() -> None:
    os.environ["PJRT_NPROC"] = "1"  # XLA's threads: the other cores have their own workers
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent reports it
    gc.set_threshold(500_000)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _work(load_finder: Callable[[], Finder], texts: list[str]) -> bytes:
    """JSON is several times quicker than pickling, and unlike MessagePack holds any integer."""
    global _find
    _find = _find or load_finder()
    return msgspec.json.encode(_find(texts))
