"""An export's README.md: what the model does, how to run it, and how well it did."""

import json
from typing import Any

import jinja2

from numeracy_jax.tasks.lookup import is_built_in
from numeracy_jax.tasks.task import Metrics, Task

_SPLITS = ("validation", "test", "out_of_domain")
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    keep_trailing_newline=True,
)


def model_card(task: Task[Any, Any], results: dict[str, Any]) -> str:
    splits = {split: results[split] for split in _SPLITS if split in results}
    training = {name: results.get(name) for name in ("config", "hardware", "versions")}
    data = results["config"]["data"]
    return _TEMPLATES.get_template("model_card.md.jinja").render(
        task=task,
        example_record=json.dumps(task.example_record),
        is_built_in=is_built_in(type(task)),
        splits=splits,
        metrics=_cells_by_metric(list(splits.values())),
        is_from_sample=data["sample"] and not data["path"],
        training=json.dumps(training, indent=2),
    )


def _cells_by_metric(splits: list[Metrics]) -> dict[str, list[str]]:
    cells = {}
    for metrics in splits:
        for name, value in metrics.items():
            if name.isidentifier() and isinstance(value, int | float):
                cells[name] = [_cell(split.get(name)) for split in splits]
    return cells


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.2f}"
    return str(value) if isinstance(value, int) else ""
