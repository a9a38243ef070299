"""numeracy extract [FILE ...]

Finds every quantity in the files, or in standard input: its value, unit, range and bound.
"""

import functools

from absl import flags

from numeracy_jax.commands.annotate import add_flags, annotate, is_accelerated
from numeracy_jax.commands.options import Options
from numeracy_jax.commands.workers import Finder
from numeracy_jax.formats.writers.result import Spans
from numeracy_jax.numerals.languages.language import AUTO, CODES
from numeracy_jax.numerals.types import OwnTagger
from numeracy_jax.quantities.quantity import Quantity
from numeracy_jax.quantities.reading import extract_quantities, extract_with_own_labels

QUANTITIES = Spans("quantities", "quantity", Quantity)


def run(arguments: list[str]) -> None:
    options = Options(__doc__)
    options.add(flags.DEFINE_enum, "language", AUTO, [AUTO, *CODES], "Auto decides for each text.")
    options.add(flags.DEFINE_string, "model", None, "A tagger, in place of the bundled one.")
    add_flags(options, QUANTITIES)
    paths = options.parse(arguments)
    load = functools.partial(_load, options.model or "", options.language, is_accelerated(options))
    annotate(options, paths, QUANTITIES, load, options.model)


def _load(model: str, language: str, accelerated: bool) -> Finder:
    from numeracy_jax.inference.loading import load_tagger

    tagger = load_tagger(model, accelerated=accelerated)
    if isinstance(tagger, OwnTagger):
        bundled = load_tagger("", accelerated=accelerated)
        return functools.partial(extract_with_own_labels, bundled, tagger, language=language)
    return functools.partial(extract_quantities, tagger, language=language)
