"""numeracy train --config=configs/jem.py[:preset] [--config.key=value ...] [--workdir=DIR]

Trains, evaluates, and writes DIR/results.json. The same command again resumes the run.
"""

import json

from absl import flags

from numeracy_jax.commands.options import Options


def run(arguments: list[str]) -> None:
    options = Options(__doc__)
    options.add(
        flags.DEFINE_string, "config", None, "nuer.py, jem.py, fitb.py, nemo.py or your own."
    )
    options.add(flags.DEFINE_string, "workdir", None, "By default a folder under runs/.")
    options.add_hosts()
    overrides = options.parse_run("train", arguments)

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
