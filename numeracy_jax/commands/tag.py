"""numeracy tag [FILE ...]

Finds, parses and types every numeral in the files, or in standard input.
"""

import functools

from absl import flags

from numeracy_jax.commands.annotate import add_flags, annotate, is_accelerated
from numeracy_jax.commands.options import Options
from numeracy_jax.formats.writers.result import Spans
from numeracy_jax.numerals.numeral import Numeral, Tagger
from numeracy_jax.numerals.types import SCHEMES

NUMERALS = Spans("numerals", "numeral", Numeral)


def run(arguments: list[str]) -> None:
    options = Options(__doc__)
    options.add(flags.DEFINE_enum, "scheme", "full", list(SCHEMES), "Thirteen types, or seven.")
    options.add(flags.DEFINE_string, "model", None, "A NuER model, in place of the bundled one.")
    add_flags(options, NUMERALS)
    paths = options.parse(arguments)
    load = functools.partial(_load, options.model or "", options.scheme, is_accelerated(options))
    annotate(options, paths, NUMERALS, load, options.model)


def _load(model: str, scheme: str, accelerated: bool) -> Tagger:
    from numeracy_jax.inference.loading import load_tagger

    return load_tagger(model, scheme=scheme, accelerated=accelerated)
