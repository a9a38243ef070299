"""A pretend cloud and cluster for the launch scripts, made of a folder and the fakes."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).parents[2]
FAKES = Path(__file__).parent / "fakes"
# PATH holds only these and the fakes, so no test can reach a real gcloud, srun or pip.
TOOLS = """awk basename bash cat cp date dirname env flock grep gzip head mkdir mktemp rm sed seq
setsid sh sleep sort tail tar touch true wc"""


class World:
    def __init__(self, folder: Path, checkout: Path, path: str):
        self.folder = folder
        self.checkout = checkout
        self.environment = {"PATH": path, "WORLD": str(folder), "TMPDIR": str(folder)}
        self.processes: list[subprocess.Popen] = []
        self.booted: list[int] = []  # process groups

    def spawn(self, script: str, *arguments: str, **variables: str) -> subprocess.Popen:
        process = subprocess.Popen(
            [self.checkout / "launch" / script, *arguments],
            env=self.environment | variables,
            cwd=self.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        self.processes.append(process)
        return process

    def wait(self, process: subprocess.Popen) -> subprocess.CompletedProcess:
        output, errors = process.communicate(timeout=15)
        assert not self.lines("misuse")
        return subprocess.CompletedProcess(process.args, process.returncode, output, errors)

    def stage(self, trouble: str, times: int = 1) -> None:
        (self.folder / trouble).write_text(f"{times}\n")

    def plan(self, *attempts: str, host: int = 0) -> None:
        """Says, in shell, what the job does on a host each time it is started."""
        (self.folder / f"plan.{host}").write_text("\n".join(attempts) + "\n")

    def lines(self, name: str) -> list[str]:
        file = self.folder / name
        return file.read_text().splitlines() if file.exists() else []

    def jobs(self, host: int = 0) -> list[list[str]]:
        files = sorted(self.folder.glob(f"jobs/{host}/*.arguments"))
        return [file.read_text().split("\0")[:-1] for file in files]

    def job_variable(self, name: str) -> str:
        entries = (self.folder / "jobs/0/0.environment").read_text().split("\0")[:-1]
        return dict(entry.split("=", 1) for entry in entries)[name]

    def boot(self) -> None:
        """Runs the TPU's startup script, as a host does. It must return at once."""
        homes = {"NUMERACY_HOMES": str(self.folder / "tpu/workers")}
        process = subprocess.Popen(
            ["bash", self.folder / "tpu/startup-script"],
            env=self.environment | homes,
            stdout=subprocess.PIPE,
            start_new_session=True,
        )
        self.booted.append(process.pid)
        process.communicate(timeout=15)

    def wait_for_job(self) -> None:
        deadline = time.monotonic() + 10
        while not any(self.jobs()):
            assert time.monotonic() < deadline, "the job never started"
            time.sleep(0.01)

    @property
    def has_tpu(self) -> bool:
        return (self.folder / "tpu").exists()


@pytest.fixture(scope="session")
def search_path(tmp_path_factory) -> str:
    if sys.platform != "linux":
        pytest.skip("the hosts' side needs Linux")
    folder = tmp_path_factory.mktemp("tools")
    for tool in TOOLS.split():
        (folder / tool).symlink_to(shutil.which(tool))
    return f"{FAKES}:{folder}"


@pytest.fixture(scope="session")
def checkout(tmp_path_factory) -> Path:
    """The real scripts beside an empty package, which is quick to pack."""
    folder = tmp_path_factory.mktemp("launch") / "a checkout"
    shutil.copytree(REPOSITORY / "launch", folder / "launch")
    for name in ["pyproject.toml", "requirements.txt", "README.md", "LICENSE"]:
        shutil.copy(REPOSITORY / name, folder)
    for name in ["configs/jem.py", "numeracy_jax/main.py", "runs/weights"]:
        (folder / name).parent.mkdir()
        (folder / name).touch()
    return folder


@pytest.fixture
def world(tmp_path, checkout, search_path):
    world = World(tmp_path, checkout, search_path)
    yield world
    world.stage("finish")
    for group in world.booted:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(group, signal.SIGKILL)
    for process in world.processes:
        if process.poll() is None:
            process.kill()
            process.communicate()


@pytest.fixture
def awkward_arguments() -> list[str]:
    return [
        "--config.train.betas=(0.9, 0.99)",
        '--note=it\'s "$HOME" `touch ran` $(touch ran); touch ran',
        "two  spaces\nand a line\n",
        "back\\slash & * ~ {a,b} #",
        "3億円",
        "",
    ]
