"""Orbax checkpoints of NumPy trees, which resume on any number of devices or hosts."""

from typing import Any

import jax
import orbax.checkpoint as ocp
from etils import epath
from flax import traverse_util

from numeracy_jax.errors import NumeracyError, reason, require_format
from numeracy_jax.formats.places import is_remote

FORMAT_VERSION = 1


class Checkpoints:
    """Keeps the newest checkpoint in a folder. The old one goes only when the new one is whole."""

    def __init__(self, folder: epath.Path):
        options = ocp.CheckpointManagerOptions(
            preservation_policy=ocp.checkpoint_managers.LatestN(1), cleanup_tmp_directories=True
        )
        self._folder = folder
        # Orbax wants an absolute path, but `resolve` would turn a URL into a local folder.
        absolute = folder if is_remote(folder) else folder.resolve()
        handlers = {  # weights barely compress, and trying takes longer than writing them
            "arrays": ocp.PyTreeCheckpointHandler(use_compression=False),
            "notes": ocp.JsonCheckpointHandler(),
        }
        self._manager = ocp.CheckpointManager(absolute, options=options, item_handlers=handlers)

    @property
    def step(self) -> int | None:
        return self._manager.latest_step()

    def save(self, step: int, arrays: dict[str, Any], notes: dict[str, Any]) -> None:
        """Returns at once, and writes in the background. Every host must call it."""
        items = {"notes": ocp.args.JsonSave(notes | {"format_version": FORMAT_VERSION})}
        items |= {"arrays": ocp.args.PyTreeSave(arrays)} if arrays else {}
        self._manager.save(step, args=ocp.args.Composite(**items), force=True)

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

    def wait(self) -> None:
        self._manager.wait_until_finished()

    def close(self) -> None:
        self._manager.close()

    def _restore(self, item: str, how: Any) -> Any:
        self.wait()
        try:
            return self._manager.restore(self.step, args=ocp.args.Composite(**{item: how}))[item]
        except (OSError, ValueError, KeyError) as error:
            raise NumeracyError(f"{self._folder}/{self.step}: damaged: {reason(error)}") from error
