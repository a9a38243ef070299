"""numeracy train --config=configs/jem.py[:preset] [--config.key=value ...] [--workdir=DIR]

Trains, evaluates, and writes DIR/results.json. The same command again resumes the run.
"""

import json

from absl import flags

from numeracy_jax.commands.options import Options, split_overrides
from numeracy_jax.errors import NumeracyError


def run(arguments: list[str]) -> None:
    options = Options(__doc__)
    options.add(
        flags.DEFINE_string, "config", None, "nuer.py, jem.py, fitb.py, nemo.py or your own."
    )
    options.add(flags.DEFINE_string, "workdir", None, "By default a folder under runs/.")
    options.add_hosts()
    options.add_encoding()
    arguments, overrides = split_overrides(arguments)
    if stray := options.parse(arguments):
        raise NumeracyError(f"unexpected {stray[0]!r}; data goes in --config.data.path")
    if not options.config:
        raise NumeracyError("train needs a config, such as --config=configs/jem.py")
    if options.encoding:
        overrides["data.encoding"] = options.encoding

    from numeracy_jax.experiments import run as experiment
    from numeracy_jax.experiments.config_file import load_config
    from numeracy_jax.parallel import hosts
    from numeracy_jax.training import runtime

    runtime.keep_freed_memory()
    config = load_config(options.config, overrides)
    options.join_hosts()
    results = experiment.run(config, options.workdir)
    if hosts.is_leader():
        splits = [
            name for name in ("validation", "test", "out_of_domain", "train") if name in results
        ]
        brief = {
            name: {k: round(v, 2) for k, v in results[name].items() if isinstance(v, int | float)}
            for name in splits
        }
        print(json.dumps(brief, indent=2))
