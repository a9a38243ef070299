"""Scores the output of `numeracy extract`. docs/extract.md defines the scores and the layout.

python benchmarks/score_quantities.py GOLD.jsonl[.gz] PREDICTED.jsonl [--misses]
"""

import gzip
import json
import math
import re
import sys
from collections import Counter
from functools import cache

import pint

UNITS = pint.UnitRegistry()
NO_AMOUNT = {"YEAR", "DATE", "TIME", "ERA", "ORDINAL", "NAME", "OTHER"}
MONEY = re.compile(
    r"(?!MVA|BTU)([A-Z]{3})(?: ?/.*)?"
)  # A price per something counts as its currency.
CENTS = re.compile(r"(?i)(?:cents?|centavo|centimes|pence|penny|penique|sen|p)(?: per .*)?")


@cache
def meaning(unit):
    """What a unit stands for, so that "ml" equals "centimeter ** 3"."""
    if unit and (money := MONEY.fullmatch(unit)):
        return money[1]
    try:
        one = UNITS.Quantity(1.0, unit or "").to_root_units()
    except Exception:  # Pint raises many kinds of error on a bad string.
        return unit
    return f"{one.magnitude:.9e}", tuple(
        sorted(item for item in one.unit_items() if item[0] != "count")
    )


def ends(q):
    return [end for end in (q.get("value"), q.get("high")) if end is not None]


def same(a, b):
    return len(a) == len(b) and all(
        math.isclose(x, y, rel_tol=1e-9) for x, y in zip(a, b, strict=True)
    )


def same_value(g, p):
    readings = [ends(p), *([end] for end in ends(p) if "range" in g.get("unscored", ()))]
    if CENTS.fullmatch(g.get("unit_text") or "") and MONEY.fullmatch(p.get("unit") or ""):
        readings = [[end * 100 for end in reading] for reading in readings]  # 19 cents is 0.19 USD.
    return p.get("value") is not None and any(same(ends(g), reading) for reading in readings)


def same_unit(g, p):
    if g.get("of"):
        words = [re.findall(r"[^\W\d]+", (q.get("of") or "").lower()) for q in (g, p)]
        mine, theirs = (
            {w.rstrip("s") for w in side if w not in ("of", "the", "a", "and", "to")}
            for side in words
        )
        return bool(mine & theirs)
    return meaning(p.get("unit")) in map(meaning, [g["unit"], *g.get("also", {}).get("unit", ())])


def same_bound(g, p):
    return p.get("bound") in [g["bound"], *g.get("also", {}).get("bound", ())]


def near(g, p):
    """Overlap. Without gold offsets: the same value, or else the same digits or the same unit."""
    if g["start"] is not None:
        return g["start"] < p["end"] and p["start"] < g["end"]
    mine, theirs = ({f"{abs(end):.8e}"[:10] for end in ends(q)} for q in (g, p))
    return same_value(g, p) or (
        p.get("type") not in NO_AMOUNT and bool(mine & theirs or (g["unit"] and same_unit(g, p)))
    )


def score(gold_rows, predicted_rows, on_miss=lambda *miss: None):
    n = Counter()
    for row, predicted in zip(gold_rows, predicted_rows, strict=True):
        if row["text"] != predicted["text"]:
            raise ValueError(f"the texts differ: {row['text'][:60]!r}")
        gold, free = (
            [g for g in row["quantities"] if g["value"] is not None],
            dict(enumerate(predicted["quantities"])),
        )
        pairs = [(i, j, g, p) for i, g in enumerate(gold) for j, p in free.items() if near(g, p)]
        matches = {}
        for i, j, g, p in sorted(
            pairs, key=lambda x: [not f(*x[2:]) for f in (same_value, same_unit, same_bound)]
        ):
            if i not in matches and j in free and same_value(g, p):
                matches[i] = free.pop(j)
        for i, g in enumerate(gold):
            p, skip = matches.get(i), g.get("unscored", ())
            others = (
                [] if p else [q for q in free.values() if near(g, q) and q.get("value") is not None]
            )
            split = others and all(
                any(same([a], [b]) for a in ends(g) for b in ends(q)) for q in others
            )
            unit, bound = (bool(p and same_part(g, p)) for same_part in (same_unit, same_bound))
            checks = {"value": bool(p), "wrong": bool(others), "split": bool(split)}
            checks |= {"value_unit": unit} if "unit" not in skip else {}
            checks |= (
                {"value_unit_no_nouns": unit} if "unit" not in skip and not g.get("of") else {}
            )
            checks |= {"bound": bound} if p and "bound" not in skip else {}
            checks |= {"bound_recall": bound} if g["bound"] else {}
            for key, hit in checks.items():
                n.update({key: hit, key + " of": 1})
            if failed := [
                key for key in ("value", "value_unit", "bound") if checks.get(key) is False
            ]:
                on_miss("wrong" if others else failed[0], row["text"], g, [p] if p else others)
        if row.get("exhaustive"):
            unsure = [g for g in row["quantities"] if g["value"] is None]
            extra = [
                p
                for p in free.values()
                if p.get("value") is not None and not any(near(g, p) for g in unsure)
            ]
            false = [p for p in extra if p.get("type") not in NO_AMOUNT and not p.get("iso")]
            n.update(
                {
                    "precision": len(matches),
                    "precision of": len(matches) + len(false),
                    "excused": len(extra) - len(false),
                }
            )
            n.update({"f1": 2 * len(matches), "f1 of": len(gold) + len(matches) + len(false)})
            for p in false:
                on_miss("extra", row["text"], None, [p])
    keys = [
        "value",
        "value_unit",
        "value_unit_no_nouns",
        "bound",
        "bound_recall",
        "wrong",
        "split",
        "precision",
        "f1",
    ]
    scores = {
        key: round(100 * n[key] / n[key + " of"], 1) if n[key + " of"] else None for key in keys
    }
    return scores | {"excused": n["excused"], "out_of": {key: n[key + " of"] for key in keys[:5]}}


def read(path):
    with (gzip.open if str(path).endswith(".gz") else open)(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines if line.strip()]


def print_miss(kind, text, gold, found):
    at, brief = (
        gold or found[0],
        lambda q: (
            q
            and {k: q[k] for k in ("value", "high", "unit", "of", "bound") if q.get(k) is not None}
        ),
    )
    a, b = at["start"], at["end"]
    place = text if a is None else f"{text[max(a - 35, 0) : a]}[{text[a:b]}]{text[b : b + 25]}"
    print(f"{kind}: {place!r} gold {brief(gold)} found {[brief(p) for p in found]}")


if __name__ == "__main__":
    rows = [read(path) for path in sys.argv[1:] if path != "--misses"]
    print(json.dumps(score(*rows, *[print_miss] * ("--misses" in sys.argv))))
