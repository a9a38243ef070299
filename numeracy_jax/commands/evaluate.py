"""numeracy evaluate [--model=MODEL] FILE

Prints a model's metrics on a labelled file or folder. Without a model, the bundled tagger's.
"""

import json
from typing import Any

import msgspec
from absl import flags

from numeracy_jax.commands.options import Options
from numeracy_jax.data.folders import data_files
from numeracy_jax.errors import NumeracyError
from numeracy_jax.formats.atomic import atomic_output
from numeracy_jax.formats.output import Output, choose_output
from numeracy_jax.formats.writers.result import Result
from numeracy_jax.inference.model_files import model_files
from numeracy_jax.numerals.numeral import Numeral


def run(arguments: list[str]) -> None:
    options = Options(__doc__)
    options.add_model()
    options.add(flags.DEFINE_string, "split", None, "Only this split: train, validation or test.")
    options.add_input()
    options.add_output()
    options.add_hosts()
    paths = options.parse(arguments)
    if len(paths) != 1:
        raise NumeracyError("evaluate takes one labelled file or folder")
    for flag in ("answers", "no_answer_threshold", "task"):
        if getattr(options, flag) is not None and not options.model:
            raise NumeracyError(f"--{flag} needs a --model")

    from numeracy_jax.parallel import hosts
    from numeracy_jax.training import runtime

    runtime.keep_freed_memory()
    options.join_hosts()
    with hosts.failing_together():
        inputs = data_files(paths[0]) + model_files(options.model)
        output = choose_output(options.output, inputs, options.format, usual="json")
    score = _score_model if options.model else _score_bundled_tagger
    metrics = score(options, paths[0])
    if hosts.is_leader():
        _write(metrics, output)


def _score_model(options: Options, path: str) -> dict[str, Any]:
    from numeracy_jax.parallel import hosts

    with hosts.failing_together():
        model = options.load_model()
    return model.evaluate(path, options.split, options.encoding, options.input_format)


def _score_bundled_tagger(options: Options, path: str) -> dict[str, Any]:
    from numeracy_jax.data.labelled_texts import LABELLED_TEXTS
    from numeracy_jax.inference.loading import load_tagger
    from numeracy_jax.parallel import hosts
    from numeracy_jax.tasks.nuer.metrics import score_types

    with hosts.failing_together():
        records = LABELLED_TEXTS.records(
            path, options.split, options.encoding, options.input_format
        )
    tagger = load_tagger("", options.precision)
    texts = [record.text for record in records]
    found = msgspec.to_builtins(hosts.share_out(tagger, texts, list[Numeral]))
    return score_types(records, found, "full") | {"examples": len(records)}


def _write(metrics: dict[str, Any], output: Output) -> None:
    """As JSON, one object for people to read. In any other format, one record."""
    if output.format != "json":
        output.write([[Result({}, metrics)]])
        return
    with atomic_output(output.path) as stream:
        stream.write(json.dumps(metrics, indent=2).encode() + b"\n")
