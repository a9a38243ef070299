"""Estimates a step's time on an H100 from its optimised HLO, as `numeracy plan --hlo` writes it.

    python benchmarks/h100_estimate.py STEP.hlo

Each kernel costs a launch, plus the longer of its matrix products and its memory traffic. The
constants are round figures, not fitted. It is a guide, and never a measurement.
"""

import collections
import math
import pathlib
import re
import sys

BF16_FLOPS, ATTENTION_FLOPS, BYTES_A_SECOND, LAUNCH = 600e12, 250e12, 2.6e12, 2e-6

Op = collections.namedtuple("Op", "name shapes kind operands line")
_OP = re.compile(r"\s*(?:ROOT )?%?([\w.\-]+) = (\(.*?\)|\S+) ([\w\-]+)\((.*?)\)(?:,|$)")
_FREE = {
    "parameter",
    "constant",
    "tuple",
    "get-tuple-element",
    "bitcast",
    "after-all",
    "opt-barrier",
}


def _parse(hlo):
    computations, entry = {}, None
    for line in hlo.split("\n"):
        if head := re.match(r"(ENTRY )?%?([\w.\-]+) \(.*\{$", line):
            ops = computations[head[2]] = {}
            entry = head[2] if head[1] else entry
        elif op := _OP.match(line):
            shapes = [
                (t, [int(n) for n in d.split(",") if n])
                for t, d in re.findall(r"(\w+)\[([\d,]*)\]", op[2])
            ]
            ops[op[1]] = Op(op[1], shapes, op[3], re.findall(r"%([\w.\-]+)", op[4]), line)
    return computations, entry


def _bytes(shapes):
    return sum(
        math.prod(dims) * int((re.findall(r"\d+", kind) or [8])[0]) / 8 for kind, dims in shapes
    )


def _product_seconds(op, ops):
    kind, left = ops[op.operands[0]].shapes[0]
    axes = re.search(r'lhs_contracting_dim(?:s=\{|ensions":\[)([^}\]]*)', op.line)[1]
    depth = math.prod(left[int(axis)] for axis in re.findall(r"\d+", axes))
    return 2 * math.prod(op.shapes[0][1]) * depth / BF16_FLOPS * (2 if kind == "f32" else 1)


def _read(parameter, inner):
    """A fusion that only slices or gathers from an operand doesn't read all of it."""
    users = [op for op in inner.values() if parameter.name in op.operands]
    partial = all(
        op.kind in ("slice", "dynamic-slice", "gather") and op.operands[0] == parameter.name
        for op in users
    )
    return min(
        _bytes(parameter.shapes), sum(_bytes(op.shapes) for op in users) if partial else math.inf
    )


def _kernels(computations, name):
    """Yields each kernel's group, seconds and bytes."""
    ops = computations[name]
    for op in ops.values():
        if op.kind == "while":
            trips = re.search(r'known_trip_count":\{"n":"(\d+)', op.line)
            body = list(_kernels(computations, re.search(r"body=%?([\w.\-]+)", op.line)[1]))
            yield from body * int(trips[1] if trips else 1)
        elif op.kind == "call":
            yield from _kernels(computations, re.search(r"to_apply=%?([\w.\-]+)", op.line)[1])
        elif op.kind not in _FREE:
            written = [
                s
                for s in op.shapes
                if not (op.kind == "custom-call" and s[0] in ("s8", "u8") and len(s[1]) == 1)
            ]
            read = sum(_bytes(ops[o].shapes) for o in op.operands if o in ops)
            group, busy = "other", 0
            if op.kind == "fusion":
                inner = computations[re.search(r"calls=%?([\w.\-]+)", op.line)[1]]
                read = sum(_read(p, inner) for p in inner.values() if p.kind == "parameter")
                nested = [
                    computations[c]
                    for c in re.findall(
                        r"calls=%?([\w.\-]+)", "\n".join(o.line for o in inner.values())
                    )
                ]
                busy = sum(
                    _product_seconds(o, c)
                    for c in [inner, *nested]
                    for o in c.values()
                    if o.kind == "dot"
                )
            elif op.kind == "dot" or "__cublas" in op.line:
                busy = _product_seconds(op, ops)
            elif op.kind == "custom-call" and (
                heads := [s for o in op.operands for s in ops[o].shapes if len(s[1]) == 4]
            ):
                # Fused attention: two products forwards and five backwards, over whole rows.
                rows, first, second, width = heads[0][1]
                products = 5 if len(op.operands) > 5 else 2
                group, busy = (
                    "attention",
                    products
                    * 2
                    * rows
                    * first
                    * second
                    * max(first, second)
                    * width
                    / ATTENTION_FLOPS,
                )
            moved = read + _bytes(written)
            yield (
                ("products" if busy and group == "other" else group),
                LAUNCH + max(busy, moved / BYTES_A_SECOND),
                moved,
            )


def estimate(hlo):
    kernels = list(_kernels(*_parse(hlo)))
    groups = collections.Counter()
    for group, seconds, _ in kernels:
        groups[f"{group}_ms"] += 1e3 * seconds
    return {
        "ms": sum(groups.values()),
        **groups,
        "kernels": len(kernels),
        "gigabytes": sum(k[2] for k in kernels) / 1e9,
    }


if __name__ == "__main__":
    found = estimate(pathlib.Path(sys.argv[1]).read_text())
    print({name: round(value, 2) for name, value in found.items()})
