"""numeracy plan --config=configs/jem.py[:preset] [--config.key=value ...] [--target=h100|tpu]

Trains nothing. Prints a run's steps, the shape of its batches and the memory that a device needs.
"""

import json

from absl import flags

from numeracy_jax.commands.options import Options, split_overrides
from numeracy_jax.errors import NumeracyError
from numeracy_jax.formats.atomic import atomic_output
from numeracy_jax.formats.output import refuse_overwriting


def run(arguments: list[str]) -> None:
    options = Options(__doc__)
    options.add(flags.DEFINE_string, "config", None, "As for `numeracy train`.")
    options.add(flags.DEFINE_enum, "target", None, ["h100", "tpu"], "One chip that isn't here.")
    options.add(flags.DEFINE_string, "hlo", None, "A file for the optimised step, as text.")
    options.add_encoding()
    arguments, overrides = split_overrides(arguments)
    if stray := options.parse(arguments):
        raise NumeracyError(f"unexpected {stray[0]!r}; data goes in --config.data.path")
    if not options.config:
        raise NumeracyError("plan needs a config, such as --config=configs/jem.py")
    if options.encoding:
        overrides["data.encoding"] = options.encoding

    import jax

    from numeracy_jax.experiments.config import read_config
    from numeracy_jax.experiments.config_file import load_config
    from numeracy_jax.experiments.dry_run import dry_run

    if options.target:  # so that it neither needs nor takes an accelerator
        jax.config.update("jax_platforms", "cpu")
    settings = read_config(load_config(options.config, overrides))
    if options.hlo:
        refuse_overwriting(options.hlo, [settings.data.path, options.config.partition(":")[0]])
    planned = dry_run(settings, options.target)
    if options.hlo:
        with atomic_output(options.hlo) as stream:
            stream.write(planned.program.encode())
    print(json.dumps(planned.summary, indent=2))
