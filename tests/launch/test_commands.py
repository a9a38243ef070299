import importlib
import re
from pathlib import Path

import pytest

from numeracy_jax.main import COMMANDS

LAUNCH = Path(__file__).parents[2] / "launch"


def test_the_launchers_add_distributed_to_the_commands_that_take_it(capsys):
    take_it = set()
    for command in COMMANDS:
        module = importlib.import_module(f"numeracy_jax.commands.{command.replace('-', '_')}")
        with pytest.raises(SystemExit):
            module.run(["--help"])
        if "--[no]distributed" in capsys.readouterr().out:
            take_it.add(command)
    for script in ("lib/job.sh", "slurm.sh"):
        listed = re.search("'(.*)' # those that take --distributed", (LAUNCH / script).read_text())
        assert set(listed[1].split()) == take_it
