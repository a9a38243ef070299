"""A whole run: gather the data, train, test, and save the model and its results."""

import dataclasses
import json
import logging
from typing import Any

import ml_collections
from etils import epath

from numeracy_jax.experiments import migrations, model_versions
from numeracy_jax.experiments import workdir as workdirs
from numeracy_jax.experiments.config import RunSettings, read_config
from numeracy_jax.experiments.datasets import Datasets, adapt, load_datasets
from numeracy_jax.experiments.identity import identify
from numeracy_jax.experiments.init_from import with_trained_head
from numeracy_jax.experiments.planning import plan_run
from numeracy_jax.experiments.setup import build_task, initial_params, loss_function
from numeracy_jax.formats.atomic import atomic_output
from numeracy_jax.formats.json_file import read_json, write_json
from numeracy_jax.formats.jsonl import write_jsonl
from numeracy_jax.inference import saved_model
from numeracy_jax.inference.model_copy import copy_tagger
from numeracy_jax.inference.runner import Runner
from numeracy_jax.models.batch import Params
from numeracy_jax.parallel import hosts
from numeracy_jax.tasks.task import Metrics, Prediction, Task
from numeracy_jax.training import runtime
from numeracy_jax.training.hardware import local_hardware
from numeracy_jax.training.loop import Trainer

_log = logging.getLogger(__name__)


class Results(dict[str, Any]):
    """What results.json holds. `workdir` is the folder that it lies in."""

    def __init__(self, results: dict[str, Any], workdir: str):
        super().__init__(json.loads(json.dumps(results)))  # the same, whether made or read back
        self.workdir = workdir


def run(config: ml_collections.ConfigDict, workdir: str | None = None) -> Results:
    """Starts the run, resumes it, or returns its results if it is done."""
    with hosts.failing_together():
        settings = read_config(config)
        versions = model_versions.of_folders(settings) | model_versions.of_task(settings)
        identity = identify(settings) | versions  # which reads all the data
        workdir = workdir or workdirs.default_workdir(settings, identity)
        as_begun = migrations.as_begun(workdirs.recorded(workdir), settings)
        if as_begun != settings:
            settings, identity = as_begun, identify(as_begun) | versions
    with workdirs.claim(workdir, identity) as folder:
        if done := _earlier_results(folder):
            _log.info("%s is already done.", folder)
            return Results(done, workdir)
        _log.info("Running in %s.", folder)
        with hosts.failing_together():
            versions |= model_versions.of_hub(settings, workdirs.recorded(workdir))
        versions = hosts.gather(versions)[0]  # hosts' caches may hold different commits
        with hosts.failing_together():
            pinned = model_versions.pinned(settings, versions)
            task, encoder_params = build_task(pinned)
            datasets = load_datasets(task.corpus, settings.data, settings.seed)
            task, datasets = adapt(task, datasets, settings.seed)
            runner = Runner(task)
            trainer = _trainer(runner, datasets, settings, folder)
            records = datasets.train + datasets.pretrain
            params = initial_params(task, encoder_params, records, settings.seed)
            if settings.init_from:
                params = with_trained_head(params, task, pinned.encoder)
        workdirs.begin(folder, identity | versions)
        trained = trainer.train(params)
        tests = {
            name: records for name, records in datasets.held_out.items() if name != "validation"
        }
        predictions = {name: runner.predict_together(trained.params, tests[name]) for name in tests}
        results = {
            "validation": trained.validation,
            **{name: runner.score(tests[name], predictions[name]) for name in tests},
            "train": trained.summary | {"examples": len(datasets.train)},
            "overlap": datasets.overlap,
            "config": dataclasses.asdict(settings),
            "versions": runtime.describe_versions() | versions,
            "hardware": runtime.describe_hardware() | {"precision": task.backbone.config.dtype},
        }
        with hosts.failing_together():
            if hosts.is_leader():
                _write_predictions(folder, tests["test"], predictions["test"])
                _write_model(folder / "model", task, trained.params, settings, results)
                write_json(folder / "results.json", results)
        return Results(results, workdir)


def _earlier_results(folder: epath.Path) -> dict[str, Any] | None:
    with hosts.failing_together():
        file = folder / "results.json"
        results = read_json(file) if hosts.is_leader() and file.exists() else None
    return hosts.gather(results)[0]


def _trainer(
    runner: Runner, datasets: Datasets, settings: RunSettings, folder: epath.Path
) -> Trainer:
    task = runner.task

    def validate(params: Params) -> tuple[float, Metrics]:
        metrics = runner.evaluate(params, datasets.held_out["validation"])
        _log.info("Validation %s: %.2f", task.metric, metrics[task.metric])
        return metrics[task.metric] * (-1 if task.lower_is_better else 1), metrics

    plan = plan_run(task, datasets, settings, local_hardware().platform == "tpu", folder)
    loss, dtype = loss_function(task), task.backbone.config.dtype
    return Trainer(loss, validate, plan, settings.train, settings.seed, folder, dtype)


def _write_predictions(
    folder: epath.Path, records: list[Any], predictions: list[Prediction]
) -> None:
    with atomic_output(folder / "test_predictions.jsonl.gz") as stream:
        pairs = zip(records, predictions, strict=True)
        write_jsonl(({"record": record, "prediction": guess} for record, guess in pairs), stream)


def _write_model(
    folder: epath.Path,
    task: Task[Any, Any],
    params: Params,
    settings: RunSettings,
    results: dict[str, Any],
) -> None:
    if settings.tagger:
        copy_tagger(settings.tagger, folder / saved_model.TAGGER)
    saved_model.write_model(folder, task, params, results)
