"""What a report needs of a finished run, small enough to commit."""

import base64
import dataclasses
import gzip
import hashlib
import json
import math
import zlib
from statistics import fmean
from typing import Any

import msgspec
import numpy as np
from etils import epath
from flax import traverse_util
from jaxtyping import Float

from numeracy_jax.errors import NumeracyError
from numeracy_jax.experiments.identity import Identity
from numeracy_jax.formats.json_file import read_json
from numeracy_jax.pretrained.hub import public_name
from numeracy_jax.tasks.task import Outcome, find_task

Curve = list[tuple[int, float]]  # steps and values

# The most that one guess adds to FITB's `dist`, so that no one number rules the mean. It is well
# above the 2,000 of taking a year for a count.
DISTANCE_CAP = 10_000

_CURVE_POINTS = 40
_EXAMPLES = 6
_MODELS = ("encoder", "tagger", "init_from")  # the keys that may name a folder


@dataclasses.dataclass(frozen=True)
class Summary:
    config: Identity  # data appears as its fingerprint
    hardware: dict[str, Any]
    versions: dict[str, str]
    metrics: dict[str, Any]  # under dotted keys, such as test.by_type.YEAR.f1
    curves: dict[str, Curve]
    test_set: str  # a digest: two runs can be paired only if theirs agree
    outcomes: dict[str, str]  # for each metric, every test example's score, compressed
    note: str = ""  # what a reader must know of the run, and its config can't say
    examples: tuple[Outcome, ...] = ()  # the only field with text from the data

    @property
    def seed(self) -> int:
        return self.config["seed"]

    @property
    def is_from_first_release(self) -> bool:
        return "train.attention_dropout" not in self.config

    @property
    def encoder(self) -> str | None:
        """None for the kinds of model that run none."""
        task_type = find_task(self.config["task"])
        nested = traverse_util.unflatten_dict(self.config, sep=".")
        settings: Any = msgspec.convert(nested.get("model", {}), task_type.settings_type)
        return self.config["encoder"] if task_type.runs_encoder(settings) else None

    def scores(self, metric: str) -> Float[np.ndarray, "2 examples"]:
        """Each example's part, and its whole. A distance is capped."""
        parts, wholes = json.loads(zlib.decompress(base64.b64decode(self.outcomes[metric])))
        scores = np.array([parts, wholes], float)
        if guesses := _guesses(metric):
            scores[0] = np.minimum(scores[0], guesses * DISTANCE_CAP)
        return scores

    def figure(self, metric: str) -> float | None:
        """The metric as the report gives it, if this run has it."""
        if _guesses(metric):
            return float(self.scores(metric)[0].mean())
        return self.metrics.get(metric)


def summarise(workdir: epath.Path) -> Summary:
    """Needs only results.json, metrics.jsonl and test_predictions.jsonl.gz."""
    results = read_json(workdir / "results.json")
    config = _identity(workdir, results["config"])
    task_type = find_task(config["task"])
    log = _read_lines(workdir / "metrics.jsonl")
    predictions = _read_lines(workdir / "test_predictions.jsonl.gz")
    outcomes = [task_type.outcome(line["record"], line["prediction"]) for line in predictions]
    splits = ("validation", "test", "out_of_domain", "train")
    metrics = {split: results[split] for split in splits if split in results}
    return Summary(
        config | {key: public_name(config[key]) for key in _MODELS if key in config},
        results["hardware"],
        results["versions"],
        {key: _rounded(x) for key, x in traverse_util.flatten_dict(metrics, sep=".").items()},
        {
            "Training loss": _curve(log, "train", "loss"),
            f"Validation {task_type.metric}": _curve(log, "validation", task_type.metric),
        },
        hashlib.sha256(json.dumps([(o.text, o.truth) for o in outcomes]).encode()).hexdigest()[:16],
        {f"test.{m}": pack([o.scores[m] for o in outcomes]) for m in outcomes[0].scores},
        examples=tuple(outcomes[:: math.ceil(len(outcomes) / _EXAMPLES)]),
    )


def pack(scores: list[tuple[float, float]]) -> str:
    columns = [[round(score, 2) for score in column] for column in zip(*scores, strict=True)]
    text = json.dumps(columns, separators=(",", ":")).replace(".0,", ",")
    return base64.b64encode(zlib.compress(text.encode(), 9)).decode()


def _identity(workdir: epath.Path, config: dict[str, Any]) -> Identity:
    """Only run.json has the data's fingerprint. Without it, a path is just left out."""
    if (workdir / "run.json").exists():
        return read_json(workdir / "run.json")
    flat = traverse_util.flatten_dict(config, sep=".")
    return flat | {key: "data" for key, value in flat.items() if key.endswith("path") and value}


def _guesses(metric: str) -> int:
    """The k of FITB's dist_k, and 0 for any other metric."""
    return int(metric.rpartition("_")[2]) if metric.startswith("test.dist_") else 0


def _read_lines(file: epath.Path) -> list[dict[str, Any]]:
    try:
        content = gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()
        return [json.loads(line) for line in content.splitlines()]
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise NumeracyError(f"{file}: can't read it: {error}") from error


def _curve(log: list[dict[str, Any]], split: str, metric: str) -> Curve:
    """A long one is averaged over stretches."""
    lines = [line for line in log if line["split"] == split]
    size = math.ceil(len(lines) / _CURVE_POINTS) or 1
    stretches = (lines[start : start + size] for start in range(0, len(lines), size))
    return [(each[-1]["step"], _rounded(fmean(x[metric] for x in each))) for each in stretches]


def _rounded(value: Any) -> Any:
    return round(value, 4) if isinstance(value, float) else value
