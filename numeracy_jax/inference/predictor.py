"""A trained model of any task, ready for new records."""

import itertools
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, overload

import numpy as np
from etils import epath

from numeracy_jax.batching.examples import ExampleStore, Layout
from numeracy_jax.data.texts import with_text
from numeracy_jax.errors import NumeracyError
from numeracy_jax.formats.row import Columns, Row, plain_value
from numeracy_jax.inference.runner import Runner
from numeracy_jax.models.batch import Params
from numeracy_jax.parallel import hosts
from numeracy_jax.parallel.forks import refuse_after_fork
from numeracy_jax.tasks.task import Metrics, Prediction, Task

Given = str | Mapping[str, Any]

_CHUNK = 2048


class Loaded:
    """A model's weights, on this process's devices."""

    def __init__(self, task: Task[Any, Any], params: Params, official_split: bool):
        self.task, self.params, self.runner = task, params, Runner(task)
        self.official_split = official_split  # of the run that trained it
        self.replicated = self.runner.replicate(params)


class Predictor:
    """Call it on a record, or on many. A bare string stands for `{"text": ...}`.

    It pickles as `reload`, which another process calls when it first predicts. Failing any
    sooner would kill a pool's worker rather than its task, and leave the pool waiting for ever.
    """

    def __init__(self, folder: epath.Path, reload: Callable[[], Loaded], loaded: Loaded | None):
        self.folder, self._reload, self._model = folder, reload, loaded

    def __reduce__(self) -> tuple[Any, ...]:
        return Predictor, (self.folder, self._reload, None)

    @property
    def task(self) -> Task[Any, Any]:
        return self._loaded.task

    @property
    def params(self) -> Params:
        return self._loaded.params

    @property
    def runner(self) -> Runner:
        return self._loaded.runner

    @property
    def _loaded(self) -> Loaded:
        refuse_after_fork()
        if self._model is None:
            self._model = self._reload()
        return self._model

    @overload
    def __call__(self, records: Given, top_k: int | None = None) -> Prediction: ...  # type: ignore
    @overload
    def __call__(self, records: Iterable[Given], top_k: int | None = None) -> list[Prediction]: ...
    def __call__(self, records: Any, top_k: int | None = None) -> Any:
        if _is_one_record(records):
            return self([records], top_k)[0]
        return list(self.stream(records, top_k))

    def stream(self, records: Iterable[Given], top_k: int | None = None) -> Iterator[Prediction]:
        """Predicts lazily, in bounded memory."""
        if hasattr(records, "columns"):  # iterating over it would give its columns' names
            raise NumeracyError('give a table as its records, such as table.to_dict("records")')
        if isinstance(top_k, str):  # as in predictor(question, context)
            raise NumeracyError(f"give a record as one dict, of {', '.join(self.task.fields)}")
        several = [records] if _is_one_record(records) else records
        rows = map(_as_row, several, itertools.count(1), itertools.repeat(self.task.fields))
        while chunk := list(itertools.islice(rows, _CHUNK)):
            yield from self.predict_rows(chunk, top_k)

    def predict_rows(self, rows: Sequence[Row], top_k: int | None = None) -> Iterator[Prediction]:
        """A bad record raises an error that names it, after the predictions before it."""
        if top_k is not None and top_k < 1:
            raise NumeracyError(f"top_k must be at least 1, not {top_k}")
        return self._up_to_the_first_error(rows, top_k)

    def _up_to_the_first_error(
        self, rows: Sequence[Row], top_k: int | None
    ) -> Iterator[Prediction]:
        try:
            records = [_parse(self.task, row) for row in rows]
            predictions = self.runner.predict(self._loaded.replicated, records, top_k)
        except NumeracyError as error:
            if len(rows) == 1:
                is_placed = str(error).startswith(rows[0].where)
                raise (error if is_placed else rows[0].error(str(error))) from None
            for half in (rows[: len(rows) // 2], rows[len(rows) // 2 :]):
                yield from self._up_to_the_first_error(half, top_k)
        else:
            yield from predictions

    def evaluate(
        self,
        path: str | os.PathLike[str],
        split: str | None = None,
        encoding: str | None = None,
        format: str | None = None,
    ) -> Metrics:
        """The task's metrics on a labelled file or folder, or on its records in one split."""
        if not isinstance(path, str | os.PathLike):
            raise NumeracyError(f"evaluate takes a file or a folder, not a {type(path).__name__}")
        # Any other split of the run's own data would hold records that it was trained on.
        is_official = self._loaded.official_split and split is not None
        with hosts.failing_together():
            corpus = self.task.corpus
            records = corpus.records(os.fspath(path), split, encoding, format, is_official)
        return self.runner.evaluate(self.params, self.task.prepare(records))

    def encode(self, record: Given) -> dict[str, np.ndarray]:
        """The network's inputs, for running it elsewhere: a row for each window or blank."""
        row = _as_row(record, 1, self.task.fields)
        examples = next(self.task.encode([_parse(self.task, row)], training=False))
        if not examples:
            raise row.error("it has no numeral for the model to read")
        store = ExampleStore(examples)
        layout = Layout(len(store), store.lengths.max(), store.read_counts.max())
        return store.collate([[index] for index in range(len(store))], layout).named_inputs()


def _parse(task: Task[Any, Any], row: Row) -> Any:
    if task.fields == ("text",):  # then a record without one has nothing to find
        text = with_text(row).text_or_empty("text")
        row = row._replace(fields=row.fields | {"text": text})
    return task.parse(row)


def _as_row(given: Any, number: int, wanted: tuple[str, ...]) -> Row:
    fields = given if isinstance(given, Mapping) else {"text": given}
    names = Columns(wanted).respell(tuple(map(str, fields)))
    values = map(plain_value, fields.values())
    row = Row(dict(zip(names, values, strict=True)), "input", number, "record")
    if wanted == ("text",) and "text" not in with_text(row).fields:
        raise row.lacks("text")
    return row


def _is_one_record(given: Any) -> bool:
    return isinstance(given, str | bytes | Mapping) or not isinstance(given, Iterable)
