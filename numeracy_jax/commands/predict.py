"""numeracy predict --model=DIR [FILE ...]

Writes a JSON line for each record: its own fields, and then the model's prediction.
"""

from typing import Any

from absl import flags

from numeracy_jax.commands.options import Options
from numeracy_jax.commands.streams import read_chunks, warn_unless_named_for, with_progress
from numeracy_jax.errors import NumeracyError
from numeracy_jax.formats.atomic import atomic_output
from numeracy_jax.formats.jsonl import write_jsonl


def run(arguments: list[str]) -> None:
    options = Options(__doc__)
    options.add(flags.DEFINE_string, "model", None, "A workdir or an export.")
    options.add(flags.DEFINE_integer, "top_k", None, "Rank this many answers.", lower_bound=1)
    options.add_files()
    options.add_precision()
    paths = options.parse(arguments)
    if not options.model:
        raise NumeracyError("predict needs --model, a workdir or an export")

    warn_unless_named_for("jsonl", options.output)

    from numeracy_jax.inference.loading import load_predictor
    from numeracy_jax.training import runtime

    runtime.keep_freed_memory()
    predictor = load_predictor(options.model, options.precision)
    chunks = read_chunks(paths, predictor.task.fields, options.input_format, 2048, are_text=False)
    with atomic_output(options.output) as stream:
        for rows in with_progress(chunks, options.output):
            pairs = zip(rows, predictor.predict_rows(rows, options.top_k), strict=True)
            write_jsonl((_merged(row.fields, prediction) for row, prediction in pairs), stream)


def _merged(fields: dict[str, Any], prediction: dict[str, Any]) -> dict[str, Any]:
    """A record's own `answer`, say, is kept as `input_answer`."""
    merged = {}
    for name, value in fields.items():
        kept = name
        while kept in prediction or (kept != name and kept in fields):
            kept = f"input_{kept}"
        merged[kept] = value
    return merged | prediction
