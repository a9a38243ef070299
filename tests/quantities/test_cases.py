"""The reference cases. A record must overlap `at`, and a key that is absent isn't checked."""

import json
import pathlib

import pytest

import numeracy_jax

LINES = pathlib.Path(__file__).with_name("cases.jsonl").read_text(encoding="utf-8").splitlines()
CASES = [json.loads(line) for line in LINES]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["kind"])
def test_case(case):
    left = numeracy_jax.extract(case["text"])
    for expected in case["expect"]:
        start = case["text"].index(expected["at"])
        here = [q for q in left if q.start < start + len(expected["at"]) and start < q.end]
        if "not_value" in expected:
            assert all(q.value != expected["not_value"] and q.high is None for q in here)
            left = [q for q in left if q not in here]
            continue
        wanted = {"high": None} | {key: expected[key] for key in expected if key != "at"}
        assert {key: getattr(here[0], key) for key in wanted} == pytest.approx(wanted)
        left.remove(here[0])
    assert [q.text for q in left if q.type != "OTHER"] == []
