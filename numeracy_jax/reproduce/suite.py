"""The experiments of both papers, and our own models beside them."""

import dataclasses
import shlex
from collections.abc import Iterator, Mapping
from typing import Any

from numeracy_jax.experiments.config import MINILM, MINILM_READER

PRESETS = ("sample", "small", "paper")

_TEXT_ONLY = {"model.mode": "masked_text_only"}
# It learns only a temperature, which changes no choice.
_SIMILARITY = {"model.kind": "similarity", "train.max_steps": 1}

# fmt: off
_TABLE: tuple[tuple[str, str, str | None, str | None, dict[str, Any]], ...] = (
    # name (task first)      config   small       paper             what sets it apart
    ("nuer",                 "nuer",  "small",    "paper",          {}),
    ("nuer_few_shot",        "nuer",  "few_shot", "paper_few_shot", {}),
    ("fitb_baseline",        "fitb",  "small",    "paper",          {"model.mode": "baseline"}),
    ("fitb_type_given",      "fitb",  "small",    "paper",          {"model.mode": "type_given"}),
    ("fitb_text_only",       "fitb",  "small",    "paper",          _TEXT_ONLY),
    ("fitb_type_added",      "fitb",  "small",    "paper",          {"model.fusion": "add"}),
    ("fitb_best",            "fitb",  "best",     None,             {}),
    ("cloze_similarity",     "nemo",  "small",    "paper",          _SIMILARITY),
    ("cloze_bert",           "nemo",  "small",    "paper",          {"model.kind": "bert"}),
    ("cloze_bert_bigru",     "nemo",  "small",    "paper",          {"model.kind": "bert_bigru"}),
    ("cloze_bert_cnn",       "nemo",  "small",    "paper",          {"model.kind": "bert_cnn"}),
    ("cloze_nemo",           "nemo",  "small",    "paper",          {"model.kind": "nemo"}),
    ("cloze_options_only",   "nemo",  "small",    "paper",          {"model.kind": "options_only"}),
    ("cloze_best",           "nemo",  "best",     None,             {"model.kind": "features"}),
    ("cloze_best_no_hints",  "nemo",  "best",     None,             {"model.hints": "none"}),
    ("jem_baseline",         "jem",   "small",    "paper",          {"model.entities": False}),
    ("jem",                  "jem",   "small",    "paper",          {"model.entities": True}),
    ("jem_best",             "jem",   "best",     None,             {}),
    # The largest come last, so that running out of memory costs no other row.
    ("jem_roberta_baseline", "jem",   None,       "paper_roberta",  {"model.entities": False}),
    ("jem_roberta",          "jem",   None,       "paper_roberta",  {"model.entities": True}),
    ("jem_large_baseline",   "jem",   None,       "paper_large",    {"model.entities": False}),
    ("jem_large",            "jem",   None,       "paper_large",    {"model.entities": True}),
)
# fmt: on

# What each part of jem.py:best is worth. The sample is too small to show that.
_ABLATION: tuple[tuple[str, str, dict[str, Any]], ...] = (
    ("jem_short", "ablation", {}),
    ("jem_short_all_types", "ablation", {"model.scheme": "full"}),
    ("jem_short_value_clues", "ablation", {"model.value_clues": True}),
    ("jem_short_word_clues", "ablation", {"model.word_clues": True}),
    ("jem_short_answer_type", "ablation", {"model.answer_type": True}),
    ("jem_short_reader", "ablation", {"encoder": MINILM_READER}),
    ("jem_best_no_first_pass", "best", {"data.pretrain_on_rest": False}),
)

# The flag that names each config's data.
_SOURCES = {"nuer": "squad", "jem": "squad", "fitb": "titles", "nemo": "nquad"}

# On the sample, the small rows are cut to so many steps, to end within a quarter of an hour.
_SAMPLE_STEPS = {"nuer": 150, "jem": 90, "fitb": 80, "nemo": 40}
_SAMPLE = {"data.sample": True, "encoder": MINILM, "train.batch_size": 16}
# At their own rates, these two would barely start to learn in so few steps.
_SAMPLE_RATES = {
    file: {"train.learning_rate": 3e-4, "train.head_rate_factor": 10.0} for file in ("nuer", "jem")
}


@dataclasses.dataclass(frozen=True)
class Experiment:
    preset: str  # of the suite
    name: str
    config: str  # as `numeracy train` takes it
    overrides: Mapping[str, Any] = dataclasses.field(compare=False)
    sources: Mapping[str, str] = dataclasses.field(compare=False)  # a flag for each data key

    def __str__(self) -> str:
        return f"{self.name} ({self.preset})"

    def command(self, changes: Mapping[str, Any] | None = None) -> str:
        flags = [shlex.quote(f"--config.{key}={value}") for key, value in (changes or {}).items()]
        return " ".join([command(self.preset, self.name, *self.sources.values()), *flags])


def command(preset: str, name: str, *sources: str) -> str:
    """What runs one row of the suite."""
    real = [f"--preset={preset}", *(f"--{source}=PATH" for source in sources)]
    flags = [f"--only={name}", *(real if preset != "sample" else [])]
    return " ".join(["numeracy reproduce --workdir=DIR", *flags])


def _experiments() -> Iterator[Experiment]:
    for name, file, small, paper, overrides in _TABLE:
        sources = {"data.path": _SOURCES[file]}
        if name == "nuer":
            sources["data.out_of_domain_path"] = "labelled_titles"
        if small:
            steps = _SAMPLE_STEPS[file]
            short = _SAMPLE | {"train.max_steps": steps, "train.evaluate_every": steps // 5}
            short |= _SAMPLE_RATES.get(file, {})
            yield Experiment("sample", name, f"{file}.py:{small}", short | overrides, {})
            yield Experiment("small", name, f"{file}.py:{small}", overrides, sources)
        if paper:
            yield Experiment("paper", name, f"{file}.py:{paper}", overrides, sources)
    for name, preset, overrides in _ABLATION:
        yield Experiment("small", name, f"jem.py:{preset}", overrides, {"data.path": "squad"})


SUITE = tuple(_experiments())
