"""numeracy predict --model=MODEL [FILE ...]

Writes each record: its own fields, and then the model's prediction.
"""

from collections.abc import Iterator

from absl import flags

from numeracy_jax.commands.options import Options
from numeracy_jax.commands.streams import read_chunks, with_progress
from numeracy_jax.errors import NumeracyError
from numeracy_jax.formats.output import choose_output
from numeracy_jax.formats.writers.result import Result
from numeracy_jax.inference.model_files import model_files

_CHUNK = 2048  # records


def run(arguments: list[str]) -> None:
    options = Options(__doc__)
    options.add_model()
    options.add(flags.DEFINE_integer, "top_k", None, "Rank this many answers.", lower_bound=1)
    options.add_input()
    options.add_output()
    paths = options.parse(arguments) or ["-"]
    if not options.model:
        raise NumeracyError("predict needs --model, a workdir, an export or a hub model")
    output = choose_output(options.output, paths + model_files(options.model), options.format)

    from numeracy_jax.training import runtime

    runtime.keep_freed_memory()
    predictor = options.load_model()
    task = predictor.task

    def results() -> Iterator[list[Result]]:
        chunks = read_chunks(options, paths, task.fields, _CHUNK, task.corpus.alternatives)
        for chunk in with_progress(chunks, output):
            rows = [row for row, _ in chunk]
            done = []
            try:
                for row, found in zip(
                    rows, predictor.predict_rows(rows, options.top_k), strict=True
                ):
                    done.append(Result(row.fields, found, schema=row.schema))
            except NumeracyError:
                yield done  # the records before the bad one
                raise
            yield done

    output.write(results())
