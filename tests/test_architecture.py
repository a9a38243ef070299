import ast
import dataclasses
import graphlib
import pkgutil
import subprocess
import sys
from pathlib import Path

import pytest

import numeracy_jax
from numeracy_jax.tasks.task import find_task

PACKAGE = Path(numeracy_jax.__file__).parent
LAYERS = [
    *("errors", "numerals", "quantities", "formats", "parallel", "models", "pretrained"),
    *("batching", "data", "tasks", "training", "tagger", "inference", "experiments", "distil"),
    *("reproduce", "commands", "main"),
]
# The package's own __init__ is the public face of them all.
MODULES = [file for file in sorted(PACKAGE.rglob("*.py")) if file != PACKAGE / "__init__.py"]


def imports(file):
    """Every name that a module imports, in full, also from inside its functions."""
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{file} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_each_layer_imports_only_those_before_it():
    wrong = []
    for file in MODULES:
        layer = file.relative_to(PACKAGE).parts[0].removesuffix(".py")
        allowed = LAYERS[: LAYERS.index(layer) + 1]
        ours = (name for name in imports(file) if name.startswith("numeracy_jax."))
        wrong += [f"{file}: {name}" for name in ours if name.split(".")[1] not in allowed]
    assert wrong == []


def module_name(file):
    parts = file.relative_to(PACKAGE.parent).with_suffix("").parts
    return ".".join(parts).removesuffix(".__init__")


def test_no_modules_import_each_other_however_indirectly():
    names = set(map(module_name, MODULES))
    graph = {}
    for file in MODULES:
        # An imported name is a module, or else something in one.
        imported = {name if name in names else name.rpartition(".")[0] for name in imports(file)}
        graph[module_name(file)] = imported & names
    graphlib.TopologicalSorter(graph).prepare()


TASKS = sorted(module.name for module in pkgutil.iter_modules([PACKAGE / "tasks"]) if module.ispkg)
# The others name tasks by their nature: corpora, the tagger's teacher, the papers' tables, help.
GENERIC = [
    *("formats", "parallel", "models", "pretrained", "batching", "training", "inference"),
    *("experiments", "tasks/task.py", "reproduce/summary.py", "reproduce/findings.py"),
]


def code_strings(file):
    """A module's string constants, without its docstrings."""
    nodes = list(ast.walk(ast.parse(file.read_text())))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    constants = (node for node in nodes if isinstance(node, ast.Constant))
    return [
        node.value for node in constants if isinstance(node.value, str) and node not in docstrings
    ]


def test_generic_code_knows_no_task():
    assert {"nuer", "jem", "fitb", "cloze"} <= set(TASKS)
    wrong = []
    for file in MODULES:
        if file.relative_to(PACKAGE).as_posix().startswith(tuple(GENERIC)):
            tasks = tuple(f"numeracy_jax.tasks.{name}" for name in TASKS)
            wrong += [(file, name) for name in imports(file) if name.startswith(tasks)]
            wrong += [(file, s) for s in code_strings(file) if s in TASKS or is_model_key(s)]
    assert wrong == []


def is_model_key(text):
    """Whether it names one of a task's own settings, as `model.kind` does."""
    tasks = map(find_task, TASKS)
    return any(
        f"model.{f.name}" == text for t in tasks for f in dataclasses.fields(t.settings_type)
    )


@pytest.mark.parametrize("task", TASKS)
def test_no_task_imports_another(task):
    others = tuple(f"numeracy_jax.tasks.{name}." for name in TASKS if name != task)
    files = (PACKAGE / "tasks" / task).rglob("*.py")
    assert [name for file in files for name in imports(file) if f"{name}.".startswith(others)] == []


def test_one_module_knows_about_pmap():
    assert [file.name for file in MODULES if "jax.pmap" in file.read_text()] == ["devices.py"]


def test_importing_the_package_or_the_program_imports_no_jax():
    script = "import sys, numeracy_jax, numeracy_jax.main; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"jax", "flax", "transformers"} & set(loaded)
