"""A TensorBoard log, written when asked, and in a bucket by the same route as other files."""

import io
import time
import types

from etils import epath
from tensorboardX import record_writer, summary
from tensorboardX.event_file_writer import EventsWriter
from tensorboardX.proto.event_pb2 import Event, SessionLog

from numeracy_jax.formats.atomic import atomic_output
from numeracy_jax.formats.places import is_remote


class Board:
    """TensorBoard hides what earlier attempts logged after `first_step`."""

    def __init__(self, folder: epath.Path, first_step: int):
        if is_remote(folder):
            # tensorboardX's own uploader needs another client library, and other credentials.
            record_writer.register_writer_factory("gs", types.SimpleNamespace(open=_Upload))
        else:
            folder.mkdir(parents=True, exist_ok=True)
        self._events = EventsWriter(str(folder / "events"))
        restart = SessionLog(status=SessionLog.START)
        self._events.write_event(
            Event(wall_time=time.time(), step=first_step + 1, session_log=restart)
        )

    def add(self, tag: str, value: float, step: int, when: float) -> None:
        scalar = summary.scalar(tag, value)
        self._events.write_event(Event(wall_time=when, step=step, summary=scalar))

    def flush(self) -> None:
        self._events.flush()

    def close(self) -> None:
        self._events.close()


class _Upload:
    """A bucket can't append, so each flush with news writes the whole file."""

    def __init__(self, url: str):
        self._url, self._events, self._uploaded = url, io.BytesIO(), 0

    def write(self, data: bytes) -> None:
        self._events.write(data)

    def flush(self) -> None:
        if self._events.tell() > self._uploaded:
            with atomic_output(self._url) as stream:
                stream.write(self._events.getvalue())
            self._uploaded = self._events.tell()

    close = flush
