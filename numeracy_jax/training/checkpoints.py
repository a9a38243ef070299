"""Orbax checkpoints of NumPy trees, which resume on any number of devices or hosts."""

import os
import re
from typing import Any

import jax
import orbax.checkpoint as ocp
from etils import epath
from flax import traverse_util

from numeracy_jax.errors import NumeracyError, reason, require_format
from numeracy_jax.formats.places import is_remote
from numeracy_jax.parallel import hosts
from numeracy_jax.training.one_error import without_echoes

FORMAT_VERSION = 1


class Checkpoints:
    """Keeps the newest checkpoint in a folder. The old one goes only when the new one is whole.

    It waits for no other host, so any thread may use it. Only the leader may save.
    """

    def __init__(self, folder: epath.Path):
        host = jax.process_index()
        alone = ocp.options.MultiprocessingOptions(primary_host=host, active_processes={host})
        options = ocp.CheckpointManagerOptions(
            preservation_policy=ocp.checkpoint_managers.LatestN(1),
            cleanup_tmp_directories=hosts.is_leader(),
            create=False,
            enable_async_checkpointing=False,
            multiprocessing_options=alone,
        )
        if not is_remote(folder):
            folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder
        # Orbax wants an absolute path, but `resolve` would turn a URL into a local folder.
        absolute = folder if is_remote(folder) else folder.resolve()
        handlers = {  # weights barely compress, and trying takes longer than writing them
            "arrays": ocp.PyTreeCheckpointHandler(
                use_compression=False, multiprocessing_options=alone
            ),
            "notes": ocp.JsonCheckpointHandler(multiprocessing_options=alone),
        }
        self._manager = ocp.CheckpointManager(absolute, options=options, item_handlers=handlers)

    @property
    def step(self) -> int | None:
        return self._manager.latest_step()

    def save(self, step: int, arrays: dict[str, Any], notes: dict[str, Any]) -> None:
        items = {"notes": ocp.args.JsonSave(notes | {"format_version": FORMAT_VERSION})}
        items |= {"arrays": ocp.args.PyTreeSave(arrays)} if arrays else {}
        try:
            with without_echoes():
                self._manager.save(step, args=ocp.args.Composite(**items), force=True)
        except Exception as error:  # each storage back end has exceptions of its own
            raise NumeracyError(
                f"{self._folder}: can't write step {step}: {_cause(error)}."
                " The same command goes on from the last checkpoint"
            ) from error

    def notes(self) -> dict[str, Any]:
        notes = self._restore("notes", ocp.args.JsonRestore())
        require_format(self._folder, notes.pop("format_version"), FORMAT_VERSION)
        return notes

    def arrays(self, like: dict[str, Any]) -> dict[str, Any]:
        arrays = self._restore("arrays", ocp.args.PyTreeRestore())
        # Orbax checks no shapes when it restores into NumPy.
        found, wanted = (
            traverse_util.flatten_dict(jax.tree.map(lambda x: str(x.shape), tree), sep="/")
            for tree in (arrays, like)
        )
        if differing := sorted(found.items() ^ wanted.items()):
            raise NumeracyError(f"{self._folder}: {differing[0][0]} doesn't fit this model")
        return arrays

    def close(self) -> None:
        self._manager.close()

    def _restore(self, item: str, how: Any) -> Any:
        try:
            return self._manager.restore(self.step, args=ocp.args.Composite(**{item: how}))[item]
        except (OSError, ValueError, KeyError) as error:
            raise NumeracyError(f"{self._folder}/{self.step}: damaged: {reason(error)}") from error


def _cause(error: Exception) -> str:
    """TensorStore gives the system's error last, after the path of each layer that met it."""
    code = re.search(r"os_error_code='(\d+)'", str(error))
    return os.strerror(int(code[1])) if code else reason(error)
