"""Numbers in text: find and type them, predict them, and answer questions about them.

  numeracy extract [FILE ...]               find every quantity: value, unit, range and bound
  numeracy tag [FILE ...]                   type every numeral
  numeracy train --config=configs/jem.py[:preset] [--config.key=value ...] [--workdir=DIR]
  numeracy sweep --config=... --vary=...    many runs, side by side
  numeracy plan --config=...                a run's batches and memory, without training
  numeracy predict --model=DIR [FILE ...]   run a trained or a hub model on new records
  numeracy evaluate [--model=DIR] FILE      score a model on labelled data
  numeracy export WORKDIR OUT               write a self-contained model folder
  numeracy build-cloze FILE                 make NQuAD-style questions from news
  numeracy reproduce --workdir=DIR          run the papers' experiments, and write a report
  numeracy distil --squad=DIR --titles=PATH rebuild the bundled tagger

`numeracy COMMAND --help` lists a command's flags.
"""

import importlib
import io
import logging
import os
import signal
import sys
from collections.abc import Sequence

import absl.logging
from absl import app, flags

from numeracy_jax.errors import NumeracyError, Preempted
from numeracy_jax.training.compilation_cache import cache_compilations

COMMANDS = (
    "extract",
    "tag",
    "train",
    "plan",
    "sweep",
    "predict",
    "evaluate",
    "export",
    "build-cloze",
    "reproduce",
    "distil",
)


def main(argv: Sequence[str]) -> int:
    """Runs a command, and returns its exit status."""
    _show_only_our_logs()
    try:
        _dispatch(list(argv[1:]))
        sys.stdout.flush()
    except (NumeracyError, flags.Error) as error:
        print(f"numeracy: {error}", file=sys.stderr)
        return 1
    except Preempted as stop:
        print(f"numeracy: {stop}", file=sys.stderr)
        return 128 + signal.SIGTERM
    except BrokenPipeError:  # as after `| head`
        _drop_unwritable_output()
    except OSError as error:  # a full disk, a read-only folder
        print(f"numeracy: {error}", file=sys.stderr)
        _drop_unwritable_output()
        return 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    return 0


def _drop_unwritable_output() -> None:
    """Or Python would complain again as it exits."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _dispatch(arguments: list[str]) -> None:
    if set(arguments) <= {"-h", "--help", "help"}:
        print(__doc__)
        return
    name, *rest = ["train", *arguments] if arguments[0].startswith("--") else arguments
    if name not in COMMANDS:
        raise NumeracyError(f"unknown command {name!r}: choose from {', '.join(COMMANDS)}")
    # Imported late, so that each command pays only for the libraries that it uses.
    importlib.import_module(f"numeracy_jax.commands.{name.replace('-', '_')}").run(rest)


def _show_only_our_logs() -> None:
    absl.logging.set_verbosity(absl.logging.ERROR)  # Orbax and TFDS have much to say
    ours = logging.getLogger("numeracy_jax")
    ours.handlers, ours.propagate = [logging.StreamHandler()], False
    ours.setLevel(logging.INFO)
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")


def run() -> None:
    cache_compilations()
    _buffer_standard_output()
    app.run(main, flags_parser=_leave_flags_to_the_command)


def _buffer_standard_output() -> None:
    """Under PYTHONUNBUFFERED, `print` would ignore a short write to a full disk."""
    if isinstance(getattr(sys.stdout, "buffer", None), io.RawIOBase):
        buffer = open(sys.stdout.fileno(), "wb", closefd=False)  # noqa: SIM115
        sys.stdout = io.TextIOWrapper(
            buffer, sys.stdout.encoding, sys.stdout.errors, line_buffering=True
        )


def _leave_flags_to_the_command(argv: list[str]) -> list[str]:
    flags.FLAGS.mark_as_parsed()
    return argv


if __name__ == "__main__":
    run()
