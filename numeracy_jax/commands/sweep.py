"""numeracy sweep --config=FILE[:preset] --workdir=DIR --vary=seed=0,1,2 [--vary=KEY=A,B ...]

Trains every combination, side by side on the devices. Prints each setting's mean and spread over
seeds, and writes DIR/sweep.json. The same command again goes on where it stopped.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from absl import flags

from numeracy_jax.commands.options import Options, split_overrides
from numeracy_jax.errors import NumeracyError, Preempted

if TYPE_CHECKING:
    from numeracy_jax.experiments.sweep.grid import Point
    from numeracy_jax.experiments.sweep.jobs import Outcome


def run(arguments: list[str]) -> None:
    options = Options(__doc__)
    options.add(flags.DEFINE_string, "config", None, "As for train, with --config.key=value.")
    options.add(flags.DEFINE_string, "workdir", None, "Gets a workdir for each run.")
    options.add(flags.DEFINE_multi_string, "vary", [], "A config key and its values.")
    add_devices_per_run(options)
    options.add_hosts()
    arguments, overrides = split_overrides(arguments)
    if stray := options.parse(arguments):
        raise NumeracyError(f"unexpected {stray[0]!r}; write values as in --vary=seed=0,1,2")
    if not (options.config and options.workdir and options.vary):
        raise NumeracyError("sweep needs a --config, a --workdir and at least one --vary")
    _sweep(options, overrides)


def add_devices_per_run(options: Options) -> None:
    meaning = "Chips for each run, or on a CPU the fewest cores."
    options.add(flags.DEFINE_integer, "devices_per_run", 1, meaning, lower_bound=1)


def _sweep(options: Options, overrides: dict[str, str]) -> None:
    from numeracy_jax.experiments.config_file import load_config
    from numeracy_jax.experiments.sweep.grid import make_grid
    from numeracy_jax.experiments.sweep.schedule import prepare_folder, run_side_by_side
    from numeracy_jax.experiments.sweep.table import make_table
    from numeracy_jax.formats.json_file import write_json
    from numeracy_jax.formats.places import find_place
    from numeracy_jax.parallel import hosts, slots
    from numeracy_jax.tasks.lookup import import_task

    slots.leave_accelerators_to_runs()
    folder = find_place(options.workdir)
    grid = make_grid(options.config, overrides, options.vary, folder)
    metric = import_task(load_config(options.config).task).metric
    options.join_hosts()
    prepare_folder(folder)
    outcomes = run_side_by_side([point.job for point in grid], options.devices_per_run)
    with hosts.failing_together():
        if hosts.is_leader():
            print(make_table([point.settings for point in grid], outcomes, metric), flush=True)
            write_json(folder / "sweep.json", list(map(_record, grid, outcomes)))
    _require_done(outcomes)


def _record(point: "Point", outcome: "Outcome") -> dict[str, Any]:
    record = {
        "settings": point.settings,
        "workdir": point.job.workdir,
        "validation": outcome.validation,
        "test": outcome.test,
    }
    return record | {"error": outcome.error} if outcome.error else record


def _require_done(outcomes: Sequence["Outcome"]) -> None:
    if any(outcome.is_stopped for outcome in outcomes):
        raise Preempted("stopped and saved; the same command goes on")
    if failed := [outcome for outcome in outcomes if outcome.error]:
        raise NumeracyError(
            f"{len(failed)} of {len(outcomes)} runs failed; the first, {failed[0].name}:"
            f" {failed[0].error}"
        )
