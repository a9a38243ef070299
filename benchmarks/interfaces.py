"""Times every command and its Python twin, on one record and on many.

    python -m benchmarks.interfaces --times 10 WORKDIR ...

The records are each task's example_record, or the bundled sample's, repeated.
"""

import argparse
import json
import pathlib
import sys
import tempfile
import time

import numeracy_jax
from benchmarks.processes import measure
from numeracy_jax.data.corpus import SAMPLE

NUMERACY = [sys.executable, "-m", "numeracy_jax.main"]


def report(name: str, seconds: float, **more: float) -> None:
    figures = {key: round(value, 3) for key, value in {"seconds": seconds, **more}.items()}
    print(json.dumps({"case": name, **figures}), flush=True)


def time_command(name: str, *arguments: str, stdin: str = "", **more: float) -> None:
    finished = measure([*NUMERACY, *arguments], stdin)
    report(name, finished.seconds, megabytes=finished.megabytes, **more)


def time_model(workdir: str, times: int, scratch: str) -> None:
    predictor = numeracy_jax.load(workdir)
    task, name = predictor.task, predictor.task.name
    records = [task.example_record] * (200 * times)
    for some in (records[:1], records):
        lines = "".join(json.dumps(record) + "\n" for record in some)
        time_command(
            f"{name}: predict", "predict", f"--model={workdir}", stdin=lines, records=len(some)
        )
        predictor(some)
        began = time.perf_counter()
        predictor(some)
        report(f"{name}: from Python", time.perf_counter() - began, records=len(some))
    time_command(f"{name}: evaluate", "evaluate", f"--model={workdir}", "--split=test", SAMPLE)
    time_command(f"{name}: export", "export", workdir, f"{scratch}/{name}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workdirs", nargs="*")
    parser.add_argument("--times", type=int, default=10)
    flags = parser.parse_args()
    items = map(json.loads, pathlib.Path(SAMPLE).read_text().splitlines())
    news = [
        json.dumps({part: item[part]["text"] for part in ("headline", "article")}) for item in items
    ]
    with tempfile.TemporaryDirectory() as scratch:
        for some in (news[:1], news * flags.times):
            (file := pathlib.Path(scratch, "news.jsonl")).write_text("\n".join(some))
            time_command("build-cloze", "build-cloze", str(file), records=len(some))
        for workdir in flags.workdirs:
            time_model(workdir, flags.times, scratch)


if __name__ == "__main__":
    main()
