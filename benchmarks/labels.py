"""Times a NuER model on CoNLL files, through the commands and from Python.

    python -m benchmarks.labels --records 1 10000 -- WORKDIR

The records are the bundled sample's headlines, repeated.
"""

import argparse
import itertools
import json
import pathlib
import re
import tempfile
import time
from collections.abc import Callable
from typing import Any

import numeracy_jax
from benchmarks.interfaces import report, time_command
from numeracy_jax.data.corpus import SAMPLE


def as_conll(headline: dict[str, Any]) -> str:
    lines = []
    for token in re.finditer(r"\S+", headline["text"]):
        inside = (kind for start, _, kind in headline["numerals"] if start in range(*token.span()))
        lines.append(f"{token[0]}\t{next(inside, 'O')}\n")
    return "".join(lines)


def time_call(name: str, call: Callable[[Any], Any], argument: Any, records: int) -> None:
    began = time.perf_counter()
    call(argument)
    report(name, time.perf_counter() - began, records=records)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workdir")
    parser.add_argument("--records", type=int, nargs="+", default=[1, 10_000])
    flags = parser.parse_args()
    items = pathlib.Path(SAMPLE).read_text().splitlines()
    headlines = [json.loads(item)["headline"] for item in items]
    model = numeracy_jax.load(flags.workdir)
    with tempfile.TemporaryDirectory() as scratch:
        file = pathlib.Path(scratch, "headlines.conll")
        for count in flags.records:
            some = list(itertools.islice(itertools.cycle(headlines), count))
            file.write_text("\n".join(map(as_conll, some)))
            for command in ("tag", "evaluate"):
                time_command(command, command, f"--model={flags.workdir}", str(file), records=count)
            texts = [headline["text"] for headline in some]
            model(texts[: len(headlines)])  # compiles
            time_call("a call from Python", model, texts, count)
            time_call("reading the file", model.task.corpus.records, str(file), count)


if __name__ == "__main__":
    main()
