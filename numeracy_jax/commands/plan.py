"""numeracy plan --config=configs/jem.py[:preset] [--config.key=value ...] [--target=h100|tpu]

Trains nothing. Prints a run's steps, the shape of its batches and the memory that a device needs.
"""

import json

from absl import flags

from numeracy_jax.commands.options import Options
from numeracy_jax.formats.atomic import atomic_output
from numeracy_jax.formats.output import refuse_overwriting


def run(arguments: list[str]) -> None:
    options = Options(__doc__)
    options.add(flags.DEFINE_string, "config", None, "As for `numeracy train`.")
    options.add(flags.DEFINE_enum, "target", None, ["h100", "tpu"], "One chip that isn't here.")
    options.add(flags.DEFINE_string, "hlo", None, "A file for the optimised step, as text.")
    overrides = options.parse_run("plan", arguments)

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
