import ast
import subprocess
import sys
from pathlib import Path

import numeracy_jax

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


def test_one_module_knows_about_pmap():
    assert [file.name for file in MODULES if "jax.pmap" in file.read_text()] == ["devices.py"]


def test_importing_the_package_or_the_program_imports_no_jax():
    script = "import sys, numeracy_jax, numeracy_jax.main; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"jax", "flax", "transformers"} & set(loaded)
