"""What the commands that find spans in texts share: their flags, input, output and hosts."""

import functools
import gc
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from absl import flags

from numeracy_jax.commands.options import Options
from numeracy_jax.commands.streams import read_chunks, with_progress
from numeracy_jax.errors import NumeracyError
from numeracy_jax.formats.output import choose_output
from numeracy_jax.formats.row import Row
from numeracy_jax.formats.writers.result import Result, Spans
from numeracy_jax.inference.model_files import model_files

Finder = Callable[[Sequence[str]], list[list[Any]]]  # the spans of each text

_CHUNK = 16384  # records


def add_flags(options: Options, spans: Spans) -> None:
    options.add(flags.DEFINE_string, "field", "text", "The field or column that holds the text.")
    options.add_input()
    options.add_output(spans)
    options.add_hosts()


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
    find, writes = _share_among_hosts(options, paths, spans, load_finder)
    as_result = functools.partial(_result, options.field, spans.key)

    def results() -> Iterator[list[Result]]:
        chunks = read_chunks(options, paths, [options.field], _CHUNK)
        for chunk in with_progress(chunks, output) if writes else chunks:
            rows, texts = zip(*chunk, strict=True)
            yield list(map(as_result, rows, texts, find(list(texts))))

    (output if writes else output._replace(path=os.devnull)).write(results())


def _result(field: str, key: str, row: Row, text: str, found: list[Any]) -> Result:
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
