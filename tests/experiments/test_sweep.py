"""A real sweep on two hosts with two simulated devices each, against one run alone."""

import json
import socket

import pytest

from numeracy_jax.main import main
from tests.experiments import outcome, program


@pytest.fixture(scope="module")
def settings(train_command):
    return [flag for flag in train_command[1:] if "learning_rate" not in flag]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("sweep")


@pytest.fixture(scope="module")
def hosts(settings, folder):
    """Each host's outcome of the sweep, and of one whose folder the hosts don't share."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        joining = [f"--coordinator=127.0.0.1:{free.getsockname()[1]}", "--num_processes=2"]
    # The second rate diverges.
    sweep = ["sweep", *settings, "--vary=seed=0,1", "--vary=train.learning_rate=0.01,1e30"]
    processes = [
        program.start(
            [
                [
                    *sweep,
                    f"--workdir={folder}",
                    "--devices_per_run=2",
                    *joining,
                    f"--process_id={n}",
                ],
                [*sweep, f"--workdir={folder}/private{n}"],
            ],
            devices=2,
        )
        for n in range(2)
    ]
    return program.finish(*processes)


@pytest.fixture(scope="module")
def records(hosts, folder):
    return json.loads((folder / "sweep.json").read_text())


def test_a_run_ends_exactly_as_it_does_alone(records, settings, folder, tmp_path):
    alone = ["train", *settings, "--config.seed=1", "--config.train.learning_rate=0.01"]
    [[done]] = program.finish(program.start([[*alone, f"--workdir={tmp_path}"]], devices=2))
    assert done["status"] == 0
    swept = folder / "seed=1,train.learning_rate=0.01"
    assert outcome.everything_but_timings(swept) == outcome.everything_but_timings(tmp_path)
    hardware = outcome.results(swept)["hardware"]
    assert (hardware["hosts"], hardware["devices"]) == (1, 2)
    assert records[2] == {
        "settings": {"seed": 1, "train.learning_rate": 0.01},
        "workdir": str(swept),
        **{split: outcome.results(tmp_path)[split] for split in ("validation", "test")},
    }
    assert main(["numeracy", *alone, f"--workdir={swept}"]) == 0  # an ordinary workdir


def test_failed_runs_are_reported_beside_the_others(hosts, records):
    assert ["isn't finite" in record.get("error", "") for record in records] == [False, True] * 2
    for sweep, _ in hosts:
        assert sweep["status"] == 1 and "2 of 4 runs failed" in sweep["errors"].splitlines()[-1]
    (first, _), (second, _) = hosts
    _, good, bad = first["output"].splitlines()
    assert good.startswith("0.01 ") and good.endswith("best on validation") and "0 of 2" in bad
    assert second["output"] == ""


def test_both_hosts_work_and_no_run_is_done_twice(hosts):
    started = [sweep["errors"].count("| Running in") for sweep, _ in hosts]
    assert min(started) > 0 and sum(started) == 4


def test_hosts_must_share_the_folder(hosts):
    assert all("isn't shared by all hosts" in private["errors"] for _, private in hosts)
