"""Two real processes with two devices each, and one with four, against one with one."""

import json
import signal
import socket

import numpy as np
import pytest

from numeracy_jax.main import main
from tests.experiments import outcome, program


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("hosts")


@pytest.fixture(scope="module")
def train(train_command, folder):
    """Dropout is off, since each device draws its own."""
    return lambda name: [*train_command, "--config.train.dropout=0", f"--workdir={folder / name}"]


@pytest.fixture(scope="module")
def alone(train, folder):
    assert main(["numeracy", *train("alone")]) == 0
    return folder / "alone"


@pytest.fixture(scope="module")
def four_devices(train):
    """The outcome of starting the run that the pair of hosts will finish."""
    [[stopped]] = program.finish(program.start([train("pair")], 4, 3, signal.SIGTERM))
    return stopped


@pytest.fixture(scope="module")
def hosts(train, folder, headlines, four_devices):
    """The outcomes of each command on the two hosts. Only the second host gets SIGTERM."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        joining = [f"--coordinator=127.0.0.1:{free.getsockname()[1]}", "--num_processes=2"]

    def commands(host):
        path = [headlines, folder / "absent.jsonl"][host]
        return {
            "stopped": [*train("stopped"), *joining, f"--process_id={host}"],
            "resumed": train("pair"),
            "done": train("pair"),
            "evaluate": ["evaluate", f"--model={folder / 'pair'}", "--split=test", headlines],
            "tag": [
                "tag",
                "--distributed",
                headlines,
                f"--output={folder / f'tagged{host}.jsonl'}",
            ],
            "one lacks the labels": ["evaluate", f"--model={folder / 'pair'}", path],
            "one lacks the data": [*train("unused"), f"--config.data.path={path}"],
            "other seeds": [*train("unused"), f"--config.seed={host}"],
            "other workdirs": train(f"private{host}"),
        }

    unprepared = {"TFDS_DATA_DIR": str(folder / "tfds")}
    first, second = program.finish(
        program.start([*commands(0).values()], 2, **unprepared),
        program.start([*commands(1).values()], 2, 3, signal.SIGTERM, **unprepared),
    )
    return dict(zip(commands(0), zip(first, second, strict=True), strict=True))


def assert_resumed_to_the_same_end(workdir, alone):
    assert outcome.results(workdir)["train"]["resumed_from"] == 4
    np.testing.assert_allclose(outcome.steps(workdir), outcome.steps(alone), rtol=1e-4)
    assert (
        outcome.results(workdir)["test"]["confusion"]
        == (outcome.results(alone)["test"]["confusion"])
    )
    for ours, theirs in zip(*map(outcome.predictions, (workdir, alone)), strict=True):
        expected = outcome.roughly(theirs["prediction"]["numerals"])
        assert (ours["record"], ours["prediction"]["numerals"]) == (theirs["record"], expected)


def test_sigterm_on_one_host_stops_both_at_one_step(hosts, four_devices):
    for process in (*hosts["stopped"], four_devices):
        assert process["status"] == 143
        assert process["errors"].endswith("stopped and saved at step 4; the same command goes on\n")


def test_the_step_is_compiled_once(hosts, four_devices):
    for process in (*hosts["stopped"], four_devices):
        assert "compile, step 1, step 2, step 3, step 4" in ", ".join(process["events"])


def test_two_hosts_go_on_from_four_devices_and_end_as_one_does(hosts, folder, alone):
    assert [host["status"] for host in hosts["resumed"]] == [0, 0]
    results = outcome.results(folder / "pair")
    assert (results["hardware"]["hosts"], results["hardware"]["devices"]) == (2, 4)
    assert (results["validation"]["examples"], results["test"]["examples"]) == (1, 7)
    assert_resumed_to_the_same_end(folder / "pair", alone)


def test_one_device_goes_on_from_two_hosts(hosts, train, folder, alone):
    assert main(["numeracy", *train("stopped")]) == 0
    assert_resumed_to_the_same_end(folder / "stopped", alone)


@pytest.mark.parametrize("command", ["resumed", "done", "evaluate"])
def test_only_the_first_host_reports(hosts, command):
    first, second = hosts[command]
    assert (first["status"], second["status"], second["output"]) == (0, 0, "")
    report = json.loads(first["output"])
    assert report.get("test", report)["examples"] == 7


def test_two_hosts_tag_a_file_as_one_does(hosts, folder, headlines):
    assert [host["status"] for host in hosts["tag"]] == [0, 0]
    assert main(["numeracy", "tag", str(headlines), f"--output={folder / 'tagged.jsonl'}"]) == 0
    assert (folder / "tagged0.jsonl").read_text() == (folder / "tagged.jsonl").read_text()
    assert not (folder / "tagged1.jsonl").exists()


def test_only_the_first_host_logs(hosts, folder):
    boards = (folder / "pair" / "tensorboard").iterdir()
    assert sum(file.read_bytes().count(b"train/loss") for file in boards) == 9
    assert ["train:" in host["errors"] for host in hosts["resumed"]] == [True, False]


def test_hosts_that_want_the_same_data_at_once_prepare_it_once(hosts):
    assert sum("Downloading and preparing" in host["errors"] for host in hosts["stopped"]) == 1


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("one lacks the labels", "absent.jsonl: no such file"),
        ("one lacks the data", "absent.jsonl: no such file"),
        ("other seeds", "the hosts disagree on seed: 0 on host 0, and 1 on host 1"),
        ("other workdirs", "isn't shared by all hosts"),
    ],
)
def test_a_fault_stops_every_host_with_its_message(hosts, command, message):
    for host in hosts[command]:
        assert (host["status"], message in host["errors"].splitlines()[-1]) == (1, True)
