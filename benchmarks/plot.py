"""Draws the output of benchmarks.speed. It needs matplotlib.

python -m benchmarks.plot results/speed.jsonl docs/speed.svg
"""

import itertools
import json
import pathlib
import sys

import matplotlib.pyplot as plt


def main(source: str, target: str) -> None:
    results = map(json.loads, pathlib.Path(source).read_text().splitlines())
    titled = itertools.groupby(
        results, lambda r: f"{r['workload']}, {r['hardware']['precision']}: {r['work']}"
    )
    panels = {title: list(panel) for title, panel in titled}
    plt.rcParams.update(
        {"svg.fonttype": "none", "axes.spines.top": False, "axes.spines.right": False}
    )
    rows = len(panels) // 2
    figure, grid = plt.subplots(rows, 2, figsize=(8, 1.7 * rows), layout="constrained")
    for axes, (title, panel) in zip(grid.flat, panels.items(), strict=True):
        colours = [
            "#1f6feb" if result["way"] in ("ours", "numeral_sentences") else "#9aa4b2"
            for result in panel
        ]
        bars = axes.barh(
            [r["way"] for r in panel], [r["tokens_per_second"] for r in panel], color=colours
        )
        axes.bar_label(bars, fmt="{:,.0f}", padding=3)
        axes.set(xticks=[], xmargin=0.2)
        axes.set_title(title, fontsize=10, loc="left")
        axes.invert_yaxis()
    figure.suptitle("Real tokens a second")
    figure.savefig(target, metadata={"Date": None})


if __name__ == "__main__":
    main(*sys.argv[1:])
