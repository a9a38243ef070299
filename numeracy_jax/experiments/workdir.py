"""A run's folder, which belongs to one config and one version of its data."""

import contextlib
import hashlib
import json
import os
from collections.abc import Iterator

import filelock
from etils import epath

from numeracy_jax.errors import NumeracyError, reason
from numeracy_jax.experiments import model_versions
from numeracy_jax.experiments.config import RunSettings
from numeracy_jax.experiments.identity import Identity, default_identity
from numeracy_jax.experiments.migrations import with_new_keys
from numeracy_jax.formats.json_file import read_json, write_json
from numeracy_jax.formats.lease import lease
from numeracy_jax.formats.places import find_place, is_remote
from numeracy_jax.parallel import hosts

_RUNS = "runs"


def recorded(path: str) -> Identity:
    """The run.json of the run that has begun at `path`, if one has."""
    file = _locate(path) / "run.json"
    return read_json(file) if file.exists() else {}


def default_workdir(settings: RunSettings, identity: Identity) -> str:
    """Named by what differs from the defaults, so that a new key moves no run.

    The versions of its models are in the name only if they differ from the first run's.
    """
    defaults = default_identity(settings.task_type)
    chosen = {key: value for key, value in identity.items() if defaults.get(key, value) != value}
    name = "-".join(filter(None, [identity["task"], settings.preset, _digest(chosen)]))
    path = os.path.join(_RUNS, name)
    versions = {key: identity[key] for key in model_versions.KEYS if key in identity}
    begun = recorded(path)
    if any(begun.get(key, version) != version for key, version in versions.items()):
        return f"{path}-{_digest(versions)}"
    return path


def _digest(values: Identity) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:8]


@contextlib.contextmanager
def claim(path: str, identity: Identity) -> Iterator[epath.Path]:
    """Holds the workdir for this run, and refuses one that belongs to another."""
    _check_hosts_agree(identity)
    with contextlib.ExitStack() as stack:
        with hosts.failing_together():
            workdir = _locate(path)
            if hosts.is_leader():
                _check_owner(workdir, identity)
                stack.enter_context(lease(workdir) if is_remote(path) else _lock(workdir))
        yield workdir


def begin(workdir: epath.Path, identity: Identity) -> None:
    """Marks the workdir as this run's. Until then, a mistyped config leaves it free."""
    with hosts.failing_together():
        if hosts.is_leader() and not (workdir / "run.json").exists():
            write_json(workdir / "run.json", identity)
    if not all(hosts.gather((workdir / "run.json").exists())):
        raise NumeracyError(
            f"{workdir} isn't shared by all hosts: put --workdir in a bucket or on a shared disk"
        )


def _locate(path: str) -> epath.Path:
    if is_remote(path) and not path.startswith("gs://"):  # Orbax writes to no other
        raise NumeracyError(f"{path}: a workdir must be a local path or a gs:// one")
    return find_place(path)


def _check_hosts_agree(identity: Identity) -> None:
    """Hosts with different plans would take different steps, and wait for each other for ever."""
    first, *others = hosts.gather(identity)
    for host, other in enumerate(others, 1):
        for key in sorted(first.keys() | other.keys()):
            if first.get(key) != other.get(key):
                raise NumeracyError(
                    f"the hosts disagree on {key}: {first.get(key)!r} on host 0, and"
                    f" {other.get(key)!r} on host {host}"
                )


def _check_owner(workdir: epath.Path, identity: Identity) -> None:
    try:
        workdir.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise NumeracyError(f"{workdir}: can't make this workdir: {reason(error)}") from error
    if not (workdir / "run.json").exists():
        ours = ("checkpoints", "best", "model", "results.json", "metrics.jsonl", "numeracy.json")
        if clash := next((name for name in ours if (workdir / name).exists()), None):
            raise NumeracyError(f"{workdir} holds a {clash} but no run: choose another --workdir")
        return
    for key, earlier in with_new_keys(read_json(workdir / "run.json")).items():
        if identity.get(key, earlier) != earlier:
            raise NumeracyError(
                f"{workdir} holds another run, whose {key} is {earlier!r} rather than"
                f" {identity[key]!r}: choose another --workdir"
            )


@contextlib.contextmanager
def _lock(workdir: epath.Path) -> Iterator[None]:
    try:
        lock = filelock.FileLock(workdir / ".lock").acquire(blocking=False)
    except filelock.Timeout as error:
        raise NumeracyError(f"{workdir} is in use by a run that is still going") from error
    with lock:
        try:
            yield
        finally:
            if os.listdir(workdir) == [".lock"] and workdir.parent == epath.Path(_RUNS):
                workdir.rmtree()  # or each mistyped config would leave a folder of our naming
