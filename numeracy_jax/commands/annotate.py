"""What the commands that find spans in texts share: their flags, input, output and hosts."""

import functools
import gc
import itertools
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from absl import flags

from numeracy_jax.commands import workers
from numeracy_jax.commands.options import Options
from numeracy_jax.commands.streams import Chunk, read_chunks, with_progress, would_wait
from numeracy_jax.commands.workers import Finder
from numeracy_jax.errors import NumeracyError
from numeracy_jax.formats.output import choose_output
from numeracy_jax.formats.row import Row
from numeracy_jax.formats.writers.result import Result, Spans
from numeracy_jax.inference.model_files import model_files

_CHUNK = 4096  # records
_WORTH_WORKERS = 100_000  # characters in a chunk


def add_flags(options: Options, spans: Spans) -> None:
    options.add(flags.DEFINE_string, "field", "text", "The field or column that holds the text.")
    options.add_input()
    options.add_output(spans)
    options.add_hosts()
    options.add(flags.DEFINE_bool, "accelerator", False, "Run the bundled tagger on a GPU or TPU.")
    options.add(
        flags.DEFINE_integer,
        "workers",
        workers.default_count(),
        "Processes for a large input, with the bundled tagger on the CPU.",
        lower_bound=1,
    )


def annotate(
    options: Options,
    paths: list[str],
    spans: Spans,
    load_finder: Callable[[], Finder],
    model: str | None = None,
) -> None:
    """Writes each record of `paths` with its spans. `model` is a folder that the finder reads."""
    paths = paths or ["-"]
    inputs = [*paths, *model_files(model)]
    output = choose_output(options.output, inputs, options.format, spans=spans)
    # A chunk is many small objects without cycles, which the collector would scan in vain.
    gc.set_threshold(500_000)
    # The models' thread needs the interpreter briefly but often, and would wait 5 ms each time.
    sys.setswitchinterval(2e-4)
    chunks = read_chunks(options, paths, [options.field], _CHUNK)
    as_result = functools.partial(_result, options.field, spans.key)

    def results(found: Iterator[tuple[Chunk, list[list[Any]]]]) -> Iterator[list[Result]]:
        for chunk, spans_of_each in found:
            yield list(map(as_result, chunk, spans_of_each))

    found: Iterator[tuple[Chunk, list[list[Any]]]]
    if is_among_hosts(options):
        find, writes = _share_among_hosts(options, paths, spans, load_finder)
        output = output if writes else output._replace(path=os.devnull)
        chunks = with_progress(chunks, output) if writes else chunks
        found = ((chunk, find(_texts(chunk))) for chunk in chunks)
    else:
        count = 1 if model or options.accelerator else options.workers
        found = _find_here(count, paths, spans, load_finder, with_progress(chunks, output))
    output.write(results(found))
    gc.freeze()  # or Python would search all of JAX for cycles as it exits


def is_among_hosts(options: Options) -> bool:
    by_hand = (options.coordinator, options.num_processes, options.process_id)
    return options.distributed or by_hand != (None, None, None)


def is_accelerated(options: Options) -> bool:
    return options.accelerator or is_among_hosts(options)


def _find_here(
    count: int,
    paths: list[str],
    spans: Spans,
    load_finder: Callable[[], Finder],
    chunks: Iterator[Chunk],
) -> Iterator[tuple[Chunk, list[list[Any]]]]:
    """Starts workers only once a chunk shows that the input is large."""
    load_once = functools.cache(load_finder)
    if count == 1:  # a bad model is reported even if the input is empty
        load_once()
    for chunk in chunks:
        texts = _texts(chunk)
        if count > 1 and len(texts) > 1 and sum(map(len, texts)) > _WORTH_WORKERS:
            batches = ((each, _texts(each)) for each in itertools.chain([chunk], chunks))
            is_paused = would_wait if "-" in paths else lambda: False
            yield from workers.find_in_workers(
                load_finder, spans.record_type, count, batches, is_paused
            )
            return
        yield chunk, load_once()(texts)


def _texts(chunk: Chunk) -> list[str]:
    return [text for _, text in chunk]


def _result(field: str, key: str, pair: tuple[Row, str], found: list[Any]) -> Result:
    row, text = pair
    added: dict[str, Any]
    if "text" not in row.fields:
        added = {"text": text, key: found}
    elif field != "text":  # or training on this output would take the spans for those of `text`
        added = {"text_field": field, key: found}
    else:
        added = {key: found}
    return Result(row.fields, added, text, row.schema)


def _share_among_hosts(
    options: Options, paths: list[str], spans: Spans, load_finder: Callable[[], Finder]
) -> tuple[Finder, bool]:
    """The finder, and whether this host is the one that writes."""
    import jax

    from numeracy_jax.parallel import hosts

    options.join_hosts()
    with hosts.failing_together():
        find = load_finder()
    if jax.process_count() == 1:
        return find, True
    if "-" in paths:
        raise NumeracyError("several hosts can't share standard input: name a file")

    def together(texts: Sequence[str]) -> list[list[Any]]:
        return hosts.share_out(find, texts, list[spans.record_type])  # type: ignore[name-defined]

    return together, hosts.is_leader()
