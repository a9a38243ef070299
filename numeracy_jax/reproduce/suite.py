"""The experiments of both papers, and our own beside them."""

import dataclasses
import shlex
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from numeracy_jax.experiments.config import MINILM, MINILM_READER

PRESETS = ("sample", "small", "paper")

# The sample runs these unless it is asked for others. They learn from it within minutes, whereas
# FITB can't learn to guess numbers that were made up.
FIRST_REPORT = ("nuer", "jem_baseline", "jem", "cloze_best")
# These choose the same answers with any seed.
UNTRAINED = ("cloze_similarity", "cloze_rule")


class _Row(NamedTuple):
    name: str  # its task comes first
    small: str | None  # the presets of the task's config
    paper: str | None
    overrides: Mapping[str, Any]  # what sets it apart
    source: str = ""  # the flag that names its data, if that isn't the task's usual one


_PLAIN, _JEM = {"model.entities": False}, {"model.entities": True}
_OFFICIAL = {"data.official_split": True}
_FINNUM = {"model.scheme": "own", "model.unlabelled": "ignore", **_OFFICIAL}
_SUBTYPES = {"model.label_field": "subtype"}
_TYPED = {"model.entity_start": "words", "model.expected_type": True, **_JEM}
# Three epochs of 250 questions would be only 24 steps.
_250 = {"data.train_limit": 250, "train.epochs": 12, "train.batch_size": 16}
_1000 = {"data.train_limit": 1000, "train.epochs": 6, "train.batch_size": 16}
# These learn only a temperature, which changes no choice.
_SIMILARITY = {"model.kind": "similarity", "train.max_steps": 1}
_RULE = {"model.kind": "longest_run", "train.max_steps": 1}

# fmt: off
_ON_ANY_DATA = (
    _Row("nuer",                 "small",    "paper",          {}),
    _Row("nuer_few_shot",        "few_shot", "paper_few_shot", {}),
    _Row("fitb_baseline",        "small",    "paper",          {"model.mode": "baseline"}),
    _Row("fitb_type_given",      "small",    "paper",          {"model.mode": "type_given"}),
    _Row("fitb_text_only",       "small",    "paper",          {"model.mode": "masked_text_only"}),
    _Row("fitb_type_added",      "small",    "paper",          {"model.fusion": "add"}),
    _Row("fitb_best",            "best",     None,             {}),
    _Row("cloze_similarity",     "small",    "paper",          _SIMILARITY),
    _Row("cloze_bert",           "small",    "paper",          {"model.kind": "bert"}),
    _Row("cloze_bert_bigru",     "small",    "paper",          {"model.kind": "bert_bigru"}),
    _Row("cloze_bert_cnn",       "small",    "paper",          {"model.kind": "bert_cnn"}),
    _Row("cloze_nemo",           "small",    "paper",          {"model.kind": "nemo"}),
    _Row("cloze_options_only",   "small",    "paper",          {"model.kind": "options_only"}),
    _Row("cloze_rule",           "best",     None,             _RULE),
    _Row("cloze_best",           "best",     None,             {"model.kind": "features"}),
    _Row("cloze_best_no_hints",  "best",     None,             {"model.hints": "none"}),
    _Row("jem_baseline",         "small",    "paper",          _PLAIN),
    _Row("jem",                  "small",    "paper",          _JEM),
    _Row("jem_best",             "best",     None,             {}),
)
_ON_REAL_DATA = (
    # Types that people labelled.
    _Row("nuer_finnum",          "small", None, _FINNUM, "finnum"),
    _Row("nuer_finnum_subtypes", "small", None, _FINNUM | _SUBTYPES, "finnum"),
    # Questions without options.
    _Row("cloze_open",         "open",         None, _OFFICIAL, "numhg"),
    _Row("cloze_open_best",    "open_best",    None, _OFFICIAL, "numhg"),
    _Row("cloze_open_chinese", "open_chinese", None, {}),
    # The learning curve. Each seed draws its own questions.
    _Row("jem_baseline_250",  "small", None, _PLAIN | _250),
    _Row("jem_250",           "small", None, _JEM | _250),
    _Row("jem_typed_250",     "small", None, _TYPED | _250),
    _Row("jem_baseline_1000", "small", None, _PLAIN | _1000),
    _Row("jem_1000",          "small", None, _JEM | _1000),
    _Row("jem_typed_1000",    "small", None, _TYPED | _1000),
    _Row("jem_typed",         "small", None, _TYPED),
    # Figures that compare with published predictions.
    _Row("jem_official_baseline", "small",  None, _PLAIN | _OFFICIAL),
    _Row("jem_official",          "small",  None, _JEM | _OFFICIAL),
    _Row("jem_official_best",     "best",   None, _OFFICIAL),
    _Row("jem_official_reader",   "reader", None, {}),
    # What each part of jem.py:best is worth.
    _Row("jem_short",              "ablation", None, {}),
    _Row("jem_short_all_types",    "ablation", None, {"model.scheme": "full"}),
    _Row("jem_short_value_clues",  "ablation", None, {"model.value_clues": True}),
    _Row("jem_short_word_clues",   "ablation", None, {"model.word_clues": True}),
    _Row("jem_short_answer_type",  "ablation", None, {"model.answer_type": True}),
    _Row("jem_short_reader",       "ablation", None, {"encoder": MINILM_READER}),
    _Row("jem_best_no_first_pass", "best",     None, {"data.pretrain_on_rest": False}),
    # The largest come last, so that running out of memory costs no other row.
    _Row("jem_roberta_baseline", None, "paper_roberta", _PLAIN),
    _Row("jem_roberta",          None, "paper_roberta", _JEM),
    _Row("jem_large_baseline",   None, "paper_large",   _PLAIN),
    _Row("jem_large",            None, "paper_large",   _JEM),
)
# fmt: on

# Each task's config file, and the flag that names its usual data.
_TASKS = {
    "nuer": ("nuer.py", "squad"),
    "jem": ("jem.py", "squad"),
    "fitb": ("fitb.py", "titles"),
    "cloze": ("nemo.py", "nquad"),
}
_SAMPLE = {"data.sample": True, "encoder": MINILM, "train.batch_size": 16}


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


def _experiments(row: _Row) -> Iterator[Experiment]:
    file, usual_source = _TASKS[row.name.partition("_")[0]]
    sources = {"data.path": row.source or usual_source}
    if row.name == "nuer":
        sources["data.out_of_domain_path"] = "labelled_titles"
    if row in _ON_ANY_DATA:  # a config without a preset is made for the sample
        config = file if row.small == "small" else f"{file}:{row.small}"
        yield Experiment("sample", row.name, config, {**_SAMPLE, **row.overrides}, {})
    if row.small:
        yield Experiment("small", row.name, f"{file}:{row.small}", row.overrides, sources)
    if row.paper:
        yield Experiment("paper", row.name, f"{file}:{row.paper}", row.overrides, sources)


SUITE = tuple(each for row in _ON_ANY_DATA + _ON_REAL_DATA for each in _experiments(row))
