"""Two hosts stop and resume in a bucket, through the real gcsfs, Orbax and TensorStore."""

import signal
import socket

import pytest

from tests.bucket.server import Bucket
from tests.experiments import outcome, program


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Bucket(tmp_path_factory.mktemp("bucket")) as server:
        yield server


@pytest.fixture(scope="module")
def hosts(server, train_command, tmp_path_factory):
    """Only the second host gets SIGTERM."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        joining = [f"--coordinator=127.0.0.1:{free.getsockname()[1]}", "--num_processes=2"]
    train = [*train_command, "--config.train.checkpoint_every=0", "--workdir=gs://bucket/run"]
    environment = server.environment(tmp_path_factory.mktemp("no_credentials"))
    return program.finish(
        *(
            program.start(
                [[*train, *joining, f"--process_id={host}"], train],
                step=[None, 4][host],
                signal=signal.SIGTERM,
                **environment,
            )
            for host in range(2)
        )
    )


def test_the_hosts_stop_together_and_go_on_together(hosts, server):
    assert [[command["status"] for command in host] for host in hosts] == [[143, 0]] * 2
    run = server.folder / "run"
    assert outcome.results(run)["train"]["resumed_from"] in (5, 6)
    assert [line["step"] for line in outcome.log(run) if line["split"] == "train"] == [
        *range(1, 10)
    ]
    boards = (run / "tensorboard").iterdir()
    assert sum(file.read_bytes().count(b"train/loss") for file in boards) == 9
    assert not (run / ".lock").exists()


def test_none_of_our_files_is_written_twice_in_a_second(hosts, server):
    orbax = ("run/checkpoints/", "run/best/")
    assert [name for name in server.throttled if not name.startswith(orbax)] == []


def test_no_client_asks_for_another_host(hosts, server):
    assert server.strays == []
