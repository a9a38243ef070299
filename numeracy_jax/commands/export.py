"""numeracy export WORKDIR OUT [--format=stablehlo]

Writes a run's model to the new folder OUT, with its tokenizer, its tagger and a model card.
"""

import logging

from absl import flags

from numeracy_jax.commands.options import Options
from numeracy_jax.errors import NumeracyError


def run(arguments: list[str]) -> None:
    options = Options(__doc__)
    formats = ["safetensors", "stablehlo"]
    options.add(flags.DEFINE_enum, "format", formats[0], formats, "stablehlo adds a JAX program.")
    options.add_task()
    paths = options.parse(arguments)
    if len(paths) != 2 or not all(paths):
        raise NumeracyError("export takes a workdir, and a new folder to write")

    from numeracy_jax.inference.export.folder import export

    source, out = paths
    export(source, out, with_program=options.format == "stablehlo", task=options.task)
    logging.getLogger(__name__).info("Wrote %s.", out)
