"""Times `numeracy tag` and `extract` beside spaCy's entity recogniser, as whole processes.

python -m benchmarks.tagging TITLES [--spacy_python PYTHON]
"""

import argparse
import itertools
import json
import os
import pathlib
import statistics
import sys
import tempfile
import time

import numeracy_jax
from benchmarks.processes import measure
from numeracy_jax.formats.rows import read_rows

TAG = [sys.executable, "-m", "numeracy_jax.main", "tag"]
EXTRACT = [*TAG[:-1], "extract"]
SENTENCE = "The league announced on October 16, 2012, that the stadium seats 68,500 fans."
SPACY = """
import json, sys, spacy
nlp = spacy.load("en_core_web_sm", enable=["ner"])
lines = (line.rstrip("\\n") for line in open(sys.argv[1]))
for doc in nlp.pipe(lines, batch_size=256, n_process=int(sys.argv[2])):
    found = [[e.start_char, e.end_char, e.label_] for e in doc.ents]
    print(json.dumps({"text": doc.text, "entities": found}))
"""


def report(name: str, **figures: float) -> None:
    print(json.dumps({"case": name} | {k: round(v, 2) for k, v in figures.items()}), flush=True)


def time_file(name: str, command: list[str], count: int) -> None:
    seconds, megabytes, _ = measure(command)
    report(name, seconds=seconds, per_second=count / seconds, megabytes=megabytes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("titles")
    parser.add_argument("--spacy_python", help="one that has spaCy and en_core_web_sm")
    flags = parser.parse_args()
    titles = [" ".join(row.text("text").split()) for row in read_rows(flags.titles)]

    with tempfile.TemporaryDirectory() as scratch:
        for name in ("one sentence, first ever", "one sentence"):
            finished = measure(TAG, SENTENCE, XDG_CACHE_HOME=scratch)
            report(name, seconds=finished.seconds, megabytes=finished.megabytes)
        file = pathlib.Path(scratch, "titles.txt")
        file.write_text("\n".join(titles))
        time_file(f"{len(titles)} titles", [*TAG, str(file)], len(titles))
        time_file(f"{len(titles)} titles, extract", [*EXTRACT, str(file)], len(titles))
        if flags.spacy_python:
            cores = str(len(os.sched_getaffinity(0)))
            time_file("spaCy", [flags.spacy_python, "-c", SPACY, str(file), cores], len(titles))
        file.write_text("\n".join(itertools.islice(itertools.cycle(titles), 600_000)))
        time_file("600,000 titles", [*TAG, str(file), f"--output={os.devnull}"], 600_000)
        file.write_text(" ".join(itertools.islice(itertools.cycle(titles), 600_000))[: 10**7])
        time_file("a 10 MB line", [*TAG, str(file)], 1)
        time_file("a 10 MB line, extract", [*EXTRACT, str(file)], 1)

    numeracy_jax.tag(titles[-50:])
    calls = []
    for title in titles[:2000]:
        began = time.perf_counter()
        numeracy_jax.tag(title)
        calls.append(1000 * (time.perf_counter() - began))
    slow = statistics.quantiles(calls, n=100)[98]
    report("a call, in ms", mean=statistics.mean(calls), median=statistics.median(calls), p99=slow)
    began = time.perf_counter()
    numeracy_jax.tag(titles)
    report("a list, from Python", per_second=len(titles) / (time.perf_counter() - began))


if __name__ == "__main__":
    main()
