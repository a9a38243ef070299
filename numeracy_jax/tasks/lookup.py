"""Finds a task: one of ours by its name, or a user's own by where it is defined.

`import_task` runs the user's code, so it gets only what the user gave. A name that was read from a
workdir or an export goes to `find_task`.
"""

import contextlib
import dataclasses
import functools
import hashlib
import importlib
import inspect
import os
import pathlib
import re
import sys
from collections.abc import Iterator
from types import ModuleType
from typing import Any

from numeracy_jax.errors import NumeracyError
from numeracy_jax.tasks.task import Task, built_in_tasks, find_task

TaskType = type[Task[Any, Any]]

_REQUIRED = ("name", "settings_type", "metric", "fields", "example_record")


def import_task(reference: str) -> TaskType:
    """Takes one of our names, `FILE.py:CLASS` or `MODULE:CLASS`. CLASS is by default TASK."""
    if reference in built_in_tasks():
        return find_task(reference)
    place, _, attribute = reference.partition(":")
    found = getattr(_import(place), attribute or "TASK", None)
    if not (isinstance(found, type) and issubclass(found, Task)):
        raise NumeracyError(f"{place} has no subclass of Task named {attribute or 'TASK'}")
    _check(found, reference)
    return found


def reference_to(task: str | TaskType) -> str:
    """What `import_task` finds the task by. A file that was run by its path is named by it."""
    if isinstance(task, str | os.PathLike):
        return os.fspath(task)
    if not (isinstance(task, type) and issubclass(task, Task)):
        raise NumeracyError(f"a task is a subclass of Task or its name, and {task!r} is neither")
    if not task.__qualname__.isidentifier():
        raise NumeracyError(f"define the task {task.__name__} at the top level of its module")
    return task.name if is_built_in(task) else f"{task.__module__}:{task.__qualname__}"


def is_built_in(task: TaskType) -> bool:
    return task.__module__.startswith("numeracy_jax.")


def source_digest(task: TaskType) -> str:
    """Of the file that defines a task, or in a notebook of the code of its methods."""
    file = getattr(sys.modules[task.__module__], "__file__", None)
    if file and os.path.isfile(file):
        return hashlib.sha256(pathlib.Path(file).read_bytes()).hexdigest()[:16]
    methods = (getattr(member, "func", member) for member in vars(task).values())
    codes = [_described(each.__code__) for each in methods if inspect.isfunction(each)]
    return hashlib.sha256(repr(codes).encode()).hexdigest()[:16]


@contextlib.contextmanager
def importing_beside(file: str) -> Iterator[None]:
    """Lets a user's file import its neighbours, as `python FILE` would."""
    folder = os.path.dirname(os.path.abspath(file))
    sys.path.append(folder)
    try:
        yield
    finally:
        sys.path.reverse()  # the user's own entry for this folder keeps its place
        sys.path.remove(folder)
        sys.path.reverse()


def _import(place: str) -> ModuleType:
    if place.endswith(".py"):
        file = pathlib.Path(place).expanduser().absolute()
        if not file.is_file():
            raise NumeracyError(f"task {place}: no such file")
        return _run_file(str(file), file.read_bytes())
    if re.fullmatch(r"\w+(\.\w+)*", place):
        try:
            with importing_beside(place):  # the current folder, which a command's path lacks
                return importlib.import_module(place)
        except ModuleNotFoundError as error:
            if not f"{place}.".startswith(f"{error.name}."):
                raise  # the module is there, and one that it imports is not
    raise NumeracyError(
        f"unknown task {place!r}: choose from {', '.join(built_in_tasks())}, or name your own as"
        " FILE.py:CLASS or MODULE:CLASS"
    )


@functools.cache  # by its source, so that a notebook sees an edit
def _run_file(path: str, source: bytes) -> ModuleType:
    module = sys.modules[path] = ModuleType(path)  # dataclasses look their module up
    module.__file__ = path
    with importing_beside(path):
        exec(compile(source, path, "exec"), vars(module))
    return module


def _check(task: TaskType, reference: str) -> None:
    missing = [name for name in _REQUIRED if not hasattr(task, name)]
    if missing := missing + sorted(task.__abstractmethods__):
        raise NumeracyError(f"task {reference} doesn't define {', '.join(missing)}")
    if not dataclasses.is_dataclass(task.settings_type):
        raise NumeracyError(f"task {reference}: its settings_type must be a dataclass")
    # Its models would otherwise be loaded as our task's.
    if task.name in built_in_tasks() and not is_built_in(task):
        raise NumeracyError(f"task {reference} needs a name of its own: {task.name!r} is taken")


def _described(value: Any) -> Any:
    """A code object without its place in memory and in its file."""
    if inspect.iscode(value):
        return value.co_code, value.co_names, [_described(each) for each in value.co_consts]
    return sorted(map(repr, value)) if isinstance(value, frozenset) else value
