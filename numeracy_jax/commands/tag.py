"""numeracy tag [FILE ...]

Finds, parses and types every numeral in the files, or in standard input.
"""

import gc
import os
import sys
from collections.abc import Iterator, Sequence

from absl import flags

from numeracy_jax.commands.options import Options
from numeracy_jax.commands.streams import (
    read_chunks,
    suffix_of,
    warn_unless_named_for,
    with_progress,
)
from numeracy_jax.errors import NumeracyError
from numeracy_jax.formats.atomic import atomic_output
from numeracy_jax.formats.writers.table import WRITERS, Tagged
from numeracy_jax.numerals.numeral import Numeral, Tagger
from numeracy_jax.numerals.types import SCHEMES

_CHUNK = 16384  # records


def run(arguments: list[str]) -> None:
    options = Options(__doc__)
    options.add(flags.DEFINE_string, "field", "text", "The field or column that holds the text.")
    options.add(flags.DEFINE_enum, "format", None, list(WRITERS), "By default, to suit the output.")
    options.add(flags.DEFINE_enum, "scheme", "full", list(SCHEMES), "Thirteen types, or seven.")
    options.add(flags.DEFINE_string, "model", None, "A NuER model, in place of the bundled one.")
    options.add_files()
    options.add_hosts()
    paths = options.parse(arguments)
    # A chunk is many small objects without cycles, which the collector would scan in vain.
    gc.set_threshold(500_000)
    # The models' thread needs the interpreter briefly but often, and would wait 5 ms each time.
    sys.setswitchinterval(2e-4)
    format = options.format or _suitable_format(options.output)
    warn_unless_named_for(format, options.output)
    tagger, writes = _tagger(options, paths)

    def tagged() -> Iterator[list[Tagged]]:
        chunks = read_chunks(paths, [options.field], options.input_format, _CHUNK)
        for rows in with_progress(chunks, options.output) if writes else chunks:
            texts = [row.text(options.field) for row in rows]
            yield list(map(Tagged, (row.fields for row in rows), texts, tagger(texts)))

    with atomic_output(options.output if writes else os.devnull) as stream:
        WRITERS[format](tagged(), stream)


def _tagger(options: Options, paths: list[str]) -> tuple[Tagger, bool]:
    """The tagger, and whether this host is the one that writes."""
    import jax

    from numeracy_jax.inference.loading import load_tagger
    from numeracy_jax.parallel import hosts

    options.join_hosts()
    with hosts.failing_together():
        tagger = load_tagger(options.model or "", scheme=options.scheme)
    if jax.process_count() == 1:
        return tagger, True
    if "-" in (paths or ["-"]):
        raise NumeracyError("several hosts can't share standard input: name a file")

    def together(texts: Sequence[str]) -> list[list[Numeral]]:
        return hosts.share_out(tagger, texts, list[Numeral])

    return together, hosts.is_leader()


def _suitable_format(output: str | None) -> str:
    if output in (None, "-"):
        return "color" if sys.stdout.isatty() and not os.environ.get("NO_COLOR") else "jsonl"
    return {"csv": "csv", "html": "html", "htm": "html"}.get(suffix_of(output), "jsonl")
