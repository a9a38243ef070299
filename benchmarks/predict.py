"""Times `numeracy predict` and its Python twin, on one short record and on many different ones.

    python -m benchmarks.predict MODEL [--task=FILE.py:CLASS] [--records=10000]

Each record is one of the sample's headlines and a year: as a text, with a mask, or as a context.
"""

import argparse
import json
import pathlib
import time

import numeracy_jax
from benchmarks.interfaces import report, time_command
from numeracy_jax.data.corpus import SAMPLE


def make_records(task, count):
    items = map(json.loads, pathlib.Path(SAMPLE).read_text().splitlines())
    headlines = [item["headline"]["text"] for item in items]
    mask = " [MASK]" * ("[MASK]" in task.example_record.get("text", ""))
    for index in range(count):
        year, headline = divmod(index, len(headlines))
        text = f"{1990 + year}: {headlines[headline]}{mask}"
        yield (
            {"question": "How many?", "context": text}
            if "context" in task.fields
            else {"text": text}
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--task")
    parser.add_argument("--records", type=int, default=10_000)
    flags = parser.parse_args()
    began = time.perf_counter()
    predictor = numeracy_jax.load(flags.model, task=flags.task)
    report("load, with imports", time.perf_counter() - began)
    records = list(make_records(predictor.task, flags.records))
    calls = {"first call": records[:1], "next call": records[1:2], "many": records}
    for name, some in calls.items():
        began = time.perf_counter()
        predictor(some)
        report(f"Python, {name}", time.perf_counter() - began, records=len(some))
    arguments = [f"--model={flags.model}", *[f"--task={flags.task}"] * bool(flags.task)]
    for some in (records[:1], records):
        lines = "".join(json.dumps(record) + "\n" for record in some)
        time_command("command", "predict", *arguments, stdin=lines, records=len(some))


if __name__ == "__main__":
    main()
