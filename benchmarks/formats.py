"""How each input and output format scales: CPU time and peak memory, at one size and ten times it.

    python benchmarks/formats.py [RECORDS]

It times the reading and writing that `numeracy tag` does. A regular expression stands in for the
tagger, whose own time and memory would hide theirs.
"""

import os
import random
import re
import subprocess
import sys
import tempfile

from numeracy_jax.commands.options import Options
from numeracy_jax.commands.streams import read_chunks
from numeracy_jax.formats.output import choose_output
from numeracy_jax.formats.writers.result import Result, Spans
from numeracy_jax.numerals.numeral import Numeral

INPUTS = ("txt", "jsonl", "json", "csv", "tsv", "parquet", "xlsx")
OUTPUTS = ("json", "csv", "tsv", "parquet", "html")
SPANS = Spans("numerals", "numeral", Numeral)


def make_inputs(stem: str, count: str) -> None:
    import pandas

    draw, ids = random.Random(0), range(int(count))
    texts = [f"Shop {n} sold {draw.randrange(9999)} seats, up 4% on the year before" for n in ids]
    table = pandas.DataFrame({"id": ids, "text": texts, "price": [n / 8 for n in ids]})
    with open(f"{stem}.txt", "w") as lines:
        lines.writelines(f"{text}\n" for text in texts)
    table.to_json(f"{stem}.jsonl", orient="records", lines=True)
    table.to_json(f"{stem}.json", orient="records")
    table.to_csv(f"{stem}.csv", index=False)
    table.to_csv(f"{stem}.tsv", index=False, sep="\t")
    table.to_parquet(f"{stem}.parquet")
    table.to_excel(f"{stem}.xlsx", index=False)


def convert(source: str, target: str) -> None:
    def result(row, text):
        found = [Numeral(n[0], *n.span(), int(n[0])) for n in re.finditer(r"\d+", text)]
        return Result(row.fields, {"numerals": found}, text, row.schema)

    options = Options(None)
    options.add_input()
    options.parse([])
    chunks = read_chunks(options, [source], ["text"], 16384)
    output = choose_output(target, [source], spans=SPANS)
    output.write([result(*pair) for pair in chunk] for chunk in chunks)


def measure(*arguments: str) -> str:
    """Runs one of this file's functions in a process of its own."""
    process = subprocess.Popen([sys.executable, __file__, *arguments])
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return f"{usage.ru_utime + usage.ru_stime:.1f} s, {usage.ru_maxrss / 1024:.0f} MB"


def main(count: int) -> None:
    sizes = (count, 10 * count)
    pairs = [(name, "jsonl") for name in INPUTS] + [("jsonl", name) for name in OUTPUTS]
    with tempfile.TemporaryDirectory() as folder:
        for size in sizes:
            measure("make_inputs", f"{folder}/{size}", str(size))
        print(f"| in | out | {sizes[0]:,} records | {sizes[1]:,} records |\n|---|---|--:|--:|")
        for source, target in pairs:
            out = f"{folder}/out.{target}"
            cells = [measure("convert", f"{folder}/{size}.{source}", out) for size in sizes]
            print("", source, target, *cells, "", sep=" | ", flush=True)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["make_inputs", *arguments]:
            make_inputs(*arguments)
        case ["convert", *arguments]:
            convert(*arguments)
        case given:
            main(int(given[0]) if given else 50_000)
