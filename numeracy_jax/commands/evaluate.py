"""numeracy evaluate [--model=DIR] FILE

Prints a model's metrics on a labelled file or folder. Without a model, the bundled tagger's.
"""

import json

import msgspec
from absl import flags

from numeracy_jax.commands.options import Options
from numeracy_jax.errors import NumeracyError
from numeracy_jax.formats.atomic import atomic_output
from numeracy_jax.numerals.numeral import Numeral


def run(arguments: list[str]) -> None:
    options = Options(__doc__)
    options.add(flags.DEFINE_string, "model", None, "A workdir or an export.")
    options.add(flags.DEFINE_string, "split", None, "Only this split: train, validation or test.")
    options.add_output()
    options.add_precision()
    options.add_hosts()
    paths = options.parse(arguments)
    if len(paths) != 1:
        raise NumeracyError("evaluate takes one labelled file or folder")

    from numeracy_jax.data.labelled_texts import LABELLED_TEXTS
    from numeracy_jax.inference.loading import load_predictor, load_tagger
    from numeracy_jax.parallel import hosts
    from numeracy_jax.tasks.nuer.metrics import score_types
    from numeracy_jax.training import runtime

    runtime.keep_freed_memory()
    options.join_hosts()
    if options.model:
        with hosts.failing_together():
            model = load_predictor(options.model, options.precision)
        metrics = model.evaluate(paths[0], options.split)
    else:
        with hosts.failing_together():
            records = LABELLED_TEXTS.records(paths[0], options.split)
        tagger = load_tagger("", options.precision)
        texts = [record.text for record in records]
        found = msgspec.to_builtins(hosts.share_out(tagger, texts, list[Numeral]))
        metrics = score_types(records, found, "full") | {"examples": len(records)}
    if hosts.is_leader():
        with atomic_output(options.output) as stream:
            stream.write(json.dumps(metrics, indent=2).encode() + b"\n")
