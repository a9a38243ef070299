"""The flags that several commands share."""

import sys
from typing import TYPE_CHECKING, Any

from absl import flags

from numeracy_jax.errors import NumeracyError
from numeracy_jax.formats.output import output_formats
from numeracy_jax.formats.readers.table import READERS
from numeracy_jax.formats.writers.result import Spans

if TYPE_CHECKING:
    from numeracy_jax.inference.predictor import Predictor


class Options:
    """One command's flags. After `parse`, each is an attribute."""

    def __init__(self, usage: str | None):
        self._usage, self._values = usage, flags.FlagValues()

    def __getattr__(self, name: str) -> Any:
        return self._values[name].value

    def add(self, define: Any, name: str, default: Any, *details: Any, **limits: Any) -> None:
        define(name, default, *details, flag_values=self._values, module_name="flags", **limits)

    def add_input(self) -> None:
        formats = list(READERS)
        self.add(flags.DEFINE_enum, "input_format", None, formats, "By default the name decides.")
        self.add_encoding()

    def add_encoding(self) -> None:
        self.add(flags.DEFINE_string, "encoding", None, "Of text that isn't UTF-8, such as cp1252.")

    def add_output(self, spans: Spans | None = None) -> None:
        self.add(
            flags.DEFINE_string, "output", None, "A file to write, instead of standard output."
        )
        formats = output_formats(spans)
        self.add(flags.DEFINE_enum, "format", None, formats, "By default, to suit the output.")

    def add_precision(self) -> None:
        choices = ["auto", "bfloat16", "float32"]
        self.add(flags.DEFINE_enum, "precision", "auto", choices, "Of a model's matrix products.")

    def add_model(self) -> None:
        """The flags that `load_model` reads."""
        self.add(flags.DEFINE_string, "model", None, "A workdir, an export or a hub model.")
        self.add(flags.DEFINE_enum, "answers", None, ["numeral", "span"], "What a reader may give.")
        meaning = "A reader gives no answer above this probability: 0.5 by default, and 1 never."
        self.add(flags.DEFINE_float, "no_answer_threshold", None, meaning, 0, 1)
        self.add_precision()
        self.add_task()

    def add_task(self) -> None:
        meaning = "FILE.py:CLASS or MODULE:CLASS, for a model of your own task. It is run."
        self.add(flags.DEFINE_string, "task", None, meaning)

    def load_model(self) -> "Predictor":
        from numeracy_jax.inference.loading import load_predictor

        return load_predictor(
            self.model, self.precision, self.answers, self.no_answer_threshold, self.task
        )

    def add_hosts(self) -> None:
        self.add(flags.DEFINE_bool, "distributed", False, "Join the TPU pod or Slurm job.")
        self.add(
            flags.DEFINE_string, "coordinator", None, "HOST:PORT of process 0, on other clusters."
        )
        self.add(flags.DEFINE_integer, "num_processes", None, "With --coordinator.", lower_bound=1)
        self.add(flags.DEFINE_integer, "process_id", None, "With --coordinator.", lower_bound=0)

    def parse(self, arguments: list[str]) -> list[str]:
        """Returns the arguments that aren't flags."""
        if {"-h", "--help"} & set(arguments):
            print(self._usage, self._values.get_help(include_special_flags=False), sep="\n")
            sys.exit()
        return self._values(["numeracy", *arguments])[1:]

    def parse_run(self, command: str, arguments: list[str]) -> dict[str, str]:
        """For a command that takes one `--config` and no files. Returns the config's overrides."""
        self.add_encoding()
        arguments, overrides = split_overrides(arguments)
        if stray := self.parse(arguments):
            raise NumeracyError(f"unexpected {stray[0]!r}; data goes in --config.data.path")
        if not self.config:
            raise NumeracyError(f"{command} needs a config, such as --config=configs/jem.py")
        if self.encoding:
            overrides["data.encoding"] = self.encoding
        return overrides

    def join_hosts(self) -> None:
        """Joins the other hosts if the flags ask for it."""
        by_hand = [self.coordinator, self.num_processes, self.process_id]
        if 0 < by_hand.count(None) < 3:
            raise NumeracyError("--coordinator, --num_processes and --process_id go together")
        if self.distributed or self.coordinator:
            from numeracy_jax.parallel import hosts

            hosts.connect(*by_hand)


def split_overrides(arguments: list[str]) -> tuple[list[str], dict[str, str]]:
    """Takes out `--config.key=value`, `--config.key value`, and `--[no]config.switch`."""
    rest, overrides, waiting = [], {}, None
    for argument in arguments:
        if argument.startswith(("--config.", "--noconfig.")):
            key, equals, value = argument.partition(".")[2].partition("=")
            overrides[key] = value if equals else str(argument.startswith("--config."))
            waiting = None if equals else key
        elif waiting and not argument.startswith("--"):
            overrides[waiting], waiting = argument, None
        else:
            rest.append(argument)
            waiting = None
    return rest, overrides
