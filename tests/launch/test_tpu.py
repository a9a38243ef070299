import os
import shlex
import signal
import time
import tomllib

import pytest

TRAIN = ["train", "--config=configs/jem.py:paper", "--workdir=gs://bucket/run"]
SINGLE, POD = "--type=v4-8", "--type=v5litepod-16"
BILLING = "NOT deleted"
PREEMPT = r"printf 'SUSPENDED\tSERVICE\n' >$WORLD/tpu/state; exit 143"


def spawn(world, command, *arguments):
    return world.spawn("tpu.sh", command, "jem", "--zone=z", "--poll=0.01", *arguments)


def tpu(world, command, *arguments):
    return world.wait(spawn(world, command, *arguments))


def run(world, *options):
    return tpu(world, "run", SINGLE, *options, "--", *TRAIN)


def creations(world):
    return world.lines("calls").count("queued-resources create")


def test_run_waits_trains_and_deletes(world):
    world.stage("queued", 2)
    result = run(world, "--project=p", "--create-flag=--reserved")
    assert result.returncode == 0, result.stderr
    assert world.jobs() == [TRAIN]
    assert result.stderr.count("WAITING_FOR_RESOURCES") == 1
    assert result.stderr.count("worker 0 | hello from host 0") == 1
    assert not world.has_tpu and BILLING not in result.stderr
    assert "SSH" not in result.stderr.partition("The job is running")[2]


@pytest.mark.parametrize("flag", [None, "--valid-until-time=2030-01-01T00:00:00Z"])
def test_a_request_does_not_wait_for_ever(world, flag):
    assert tpu(world, "create", SINGLE, *[f"--create-flag={flag}"] * bool(flag)).returncode == 0
    limits = [word for word in world.lines("request") if word.startswith("--valid-until")]
    assert limits == [flag or "--valid-until-duration=12h"]


def test_the_service_ends_a_flex_start_tpu_and_none_takes_its_place(world):
    world.plan(PREEMPT)
    result = run(world, "--flex-start=6h")
    assert "--max-run-duration=6h" in world.lines("request")
    assert result.returncode == 143 and "out of time" in result.stderr
    assert creations(world) == 1 and not world.has_tpu


def test_a_tpu_whose_launcher_died_deletes_itself_once_its_job_has_ended(world):
    world.plan("work")
    launcher = spawn(world, "run", SINGLE, "--idle-limit=1", "--", *TRAIN)
    world.wait_for_job()
    world.boot()
    os.killpg(launcher.pid, signal.SIGKILL)
    time.sleep(1.5)
    assert world.has_tpu
    world.stage("finish")
    deadline = time.monotonic() + 10
    while world.has_tpu:
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_tpu_that_is_to_be_kept_does_not_delete_itself(world):
    world.plan("work")
    launcher = spawn(world, "run", SINGLE, "--idle-limit=1", "--", *TRAIN)
    world.wait_for_job()
    os.killpg(launcher.pid, signal.SIGKILL)
    world.stage("finish")
    assert run(world, "--reuse", "--keep").returncode == 0
    world.boot()
    time.sleep(1.5)
    assert world.has_tpu


def test_the_users_own_startup_script_is_left_alone(world):
    result = run(world, "--create-flag=--metadata=startup-script=true")
    assert result.returncode == 0 and "nothing deletes jem" in result.stderr
    assert not any("watchdog.sh" in word for word in world.lines("request"))


def test_every_host_of_a_pod_gets_the_arguments_as_text(world, awkward_arguments):
    job = [*TRAIN, *awkward_arguments]
    result = tpu(world, "run", POD, "--env=XLA_FLAGS=--a='$b' --c", "--", *job)
    assert result.returncode == 0, result.stderr
    assert world.jobs(0) == world.jobs(1) == [[*job, "--distributed"]]
    assert world.job_variable("XLA_FLAGS") == "--a='$b' --c"


@pytest.mark.parametrize(
    "preemption",
    [PREEMPT, *(f"echo {state} >$WORLD/tpu/node; exit 1" for state in ("PREEMPTED", "TERMINATED"))],
    ids=["the request says so", "only the node says so", "terminated"],
)
def test_a_preempted_tpu_is_replaced(world, preemption):
    world.plan(preemption)
    assert run(world, "--spot").returncode == 0
    assert world.jobs() == [TRAIN, TRAIN]
    assert creations(world) == 2 and not world.has_tpu


def test_preemption_during_setup(world):
    world.stage("preempt-scp")
    assert run(world, "--spot").returncode == 0
    assert creations(world) == 2 and world.jobs() == [TRAIN]


def test_restarts_are_bounded(world):
    world.plan(PREEMPT, PREEMPT, PREEMPT)
    result = run(world, "--spot", "--restarts=1")
    assert result.returncode == 143 and "Giving up" in result.stderr
    assert creations(world) == 2 and not world.has_tpu


@pytest.mark.parametrize("end", ["exit 143", "kill -KILL $PPID"], ids=["SIGTERM", "reboot"])
def test_an_interrupted_job_resumes_on_the_same_tpu(world, end):
    world.plan(end)
    assert run(world).returncode == 0
    assert world.jobs() == [TRAIN, TRAIN] and creations(world) == 1


def test_a_job_goes_on_after_a_repair_that_changes_the_hosts_key(world):
    world.stage("repairing", 15)  # longer than the launcher's patience
    world.plan("echo REPAIRING >$WORLD/tpu/node; echo new >$WORLD/tpu/key; kill -KILL $PPID")
    assert run(world).returncode == 0
    assert world.jobs() == [TRAIN, TRAIN] and creations(world) == 1


def test_a_tpu_that_somebody_stops_is_not_replaced(world):
    world.plan("echo STOPPED >$WORLD/tpu/node; exit 143")
    result = run(world)
    assert result.returncode == 1 and "somebody stopped" in result.stderr
    assert creations(world) == 1 and not world.has_tpu


def test_a_tpu_that_somebody_deletes_stays_deleted(world):
    world.plan(PREEMPT.replace("SERVICE", "USER"))
    result = run(world, "--spot")
    assert result.returncode == 1 and "somebody deleted" in result.stderr
    assert creations(world) == 1


def test_an_error_on_one_host_ends_the_run(world):
    world.plan("work", host=0)
    world.plan("echo 'worker 1 job: lost'; printf 'out of memory'; exit 3", host=1)
    result = tpu(world, "run", POD, "--", *TRAIN)
    assert result.returncode == 1 and "worker 1 | out of memory" in result.stderr
    assert len(world.jobs(1)) == 1 and not world.has_tpu


@pytest.mark.parametrize(
    ("trouble", "message"),
    [
        ("no-quota", "Quota exceeded"),
        ("no-capacity", "no more capacity"),
        ("broken-install", "No solution found"),
        ("offline", "Connection refused"),
    ],
)
def test_a_run_that_cannot_start_says_why_and_leaves_nothing(world, trouble, message):
    world.stage(trouble)
    result = run(world)
    assert result.returncode == 1 and message in result.stdout + result.stderr
    assert not world.jobs() and not world.has_tpu and BILLING not in result.stderr


def test_a_bad_connection_neither_ends_nor_repeats_the_job(world):
    world.stage("dropped")
    world.plan("echo 2 >$WORLD/unreachable; echo 1 >$WORLD/undeletable")
    assert run(world).returncode == 0
    assert world.jobs() == [TRAIN] and not world.has_tpu


def test_a_job_out_of_reach_is_left_running(world):
    world.plan("echo 99 >$WORLD/offline; work")
    result = run(world)
    assert result.returncode == 1 and "Lost touch" in result.stderr
    assert world.has_tpu and BILLING in result.stderr


def test_a_failed_deletion_is_an_error(world):
    world.stage("undeletable", 99)
    result = run(world)
    assert result.returncode == 1 and BILLING in result.stderr


def test_keep_prints_a_command_that_deletes(world):
    result = run(world, "--keep")
    assert result.returncode == 0 and world.has_tpu and BILLING in result.stderr
    assert not (world.folder / "tpu/startup-script").exists()
    _, *arguments = shlex.split(result.stderr.splitlines()[-1])
    assert world.wait(world.spawn("tpu.sh", *arguments)).returncode == 0
    assert not world.has_tpu


def test_the_job_outlives_the_launcher_and_only_its_own_command_rejoins_it(world):
    world.plan("work")
    launcher = spawn(world, "run", SINGLE, "--", *TRAIN)
    world.wait_for_job()
    os.killpg(launcher.pid, signal.SIGHUP)
    assert BILLING in world.wait(launcher).stderr

    assert "--reuse" in run(world).stderr
    other = tpu(world, "run", SINGLE, "--reuse", "--", *TRAIN, "--config.seed=2")
    assert other.returncode == 1 and "another job is running" in other.stderr

    launcher = spawn(world, "run", SINGLE, "--reuse", "--", *TRAIN)
    assert any("The job is running" in line for line in launcher.stderr)
    world.stage("finish")
    assert world.wait(launcher).returncode == 0
    assert world.jobs() == [TRAIN] and not world.has_tpu


def test_stop_ends_a_run_instead_of_restarting_it(world):
    world.plan("work")
    launcher = spawn(world, "run", SINGLE, "--", *TRAIN)
    world.wait_for_job()
    tpu(world, "stop")
    result = world.wait(launcher)
    assert result.returncode == 143 and "worker 0 | saved" in result.stderr
    assert len(world.jobs()) == 1 and not world.has_tpu


def test_step_by_step(world):
    world.plan("work")
    assert tpu(world, "status").stdout == "jem: NONE\n"
    assert "not active" in tpu(world, "setup").stderr
    assert BILLING in tpu(world, "create", POD).stderr
    assert "worker 1 job: none" in tpu(world, "status").stdout
    assert tpu(world, "setup").returncode == 0
    assert "share no disk" in tpu(world, "start", "--", "train").stderr
    assert tpu(world, "start", "--", *TRAIN).returncode == 0
    world.wait_for_job()
    assert world.jobs() == [[*TRAIN, "--distributed"]]
    assert "worker 0 job: running" in tpu(world, "status").stdout
    assert "stop it before" in tpu(world, "setup").stderr

    logs = spawn(world, "logs")
    greetings = {logs.stdout.readline() for _ in range(2)}
    assert greetings == {f"worker {host} | hello from host {host}\n" for host in range(2)}
    assert tpu(world, "stop").returncode == 0
    assert "| saved" in world.wait(logs).stdout
    assert "worker 0 job: stopped" in tpu(world, "status").stdout
    assert "Deleted" in tpu(world, "delete").stderr
    assert tpu(world, "delete").returncode == 0


def test_hosts_get_what_the_build_needs_and_no_runs(world):
    tpu(world, "create", SINGLE)
    tpu(world, "setup")
    source = world.folder / "tpu/workers/0/numeracy/source"
    build = tomllib.loads((source / "pyproject.toml").read_text())
    requirements = build["tool"]["setuptools"]["dynamic"]["dependencies"]["file"]
    for name in [build["project"]["readme"], *requirements, "configs/jem.py", "numeracy_jax"]:
        assert (source / name).exists()
    assert "tpu" in build["project"]["optional-dependencies"]
    assert not (source / "runs").exists()


@pytest.mark.parametrize(
    ("accelerator", "runtime", "is_pod"),
    [
        ("v4-32", "tpu-ubuntu2204-base", True),
        ("v5litepod-4", "v2-alpha-tpuv5-lite", False),
        ("v5p-8", "v2-alpha-tpuv5", False),
        ("v6e-256", "v2-alpha-tpuv6e", True),
    ],
)
def test_a_dry_run_prints_commands_and_runs_none(world, accelerator, runtime, is_pod):
    result = run(world, f"--type={accelerator}", "--spot", "--dry-run")
    assert result.returncode == 0 and not world.lines("calls")
    commands = [shlex.split(line) for line in result.stdout.splitlines()]
    assert [words[4] for words in commands] == ["create", "scp", "ssh", "ssh", "ssh", "delete"]
    assert {f"--runtime-version={runtime}", "--spot"} <= set(commands[0])
    assert ("--distributed" in result.stdout) == is_pod


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "usage:"),
        ("status --zone=z", "Name the TPU"),
        ("status My_TPU --zone=z", "Name the TPU"),
        ("status jem", "--zone"),
        ("create jem --zone=z --type=v5e-8", "v5litepod-N (which is v5e)"),
        ("create jem --zone=z --type=v4-8 -- train", "takes no job"),
        ("run jem --zone=z --type=v4-8", "needs a job"),
        ("run jem --zone=z --type=v4-8 --config=jem.py", "after --"),
        ("run jem --zone=z --type=v4-8 --restarts=many -- train", "whole number"),
        ("run jem --zone=z --type=v4-8 -- train --workdir=runs/jem", "gs://"),
        ("run jem --zone=z --type=v4-8 -- export gs://b/jem model", "gs://"),
        ("run jem --zone=z --type=v4-16 -- predict --output=gs://b/out", "runs on one host"),
        ("run jem --zone=z --type=v4-16 -- export gs://b/jem gs://b/model", "runs on one host"),
        ("create jem --zone=z --type=v4-8 --spot --flex-start=1h", "Choose --spot or"),
        ("run jem --zone=z --type=v4-8 --idle-limit=60 -- train", "four times --poll"),
    ],
)
def test_mistakes_are_refused_before_gcloud_is_called(world, arguments, message):
    result = world.wait(world.spawn("tpu.sh", *arguments.split()))
    assert result.returncode == 2 and message in result.stderr
    assert not world.lines("calls")
