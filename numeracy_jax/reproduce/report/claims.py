"""The gains that the papers and we claim, and the verdict on each."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from numeracy_jax.reproduce.findings import Findings, changes, is_shortened
from numeracy_jax.reproduce.published import RESULTS
from numeracy_jax.reproduce.report.blocks import Block, Cell, Table
from numeracy_jax.reproduce.report.statistics import CONFIDENCE, FEW, RESAMPLES, compare, verdict
from numeracy_jax.reproduce.suite import UNTRAINED, Experiment
from numeracy_jax.reproduce.summary import Summary


class Claim(NamedTuple):
    text: str
    model: str
    rival: str
    metric: str
    bar: float = 0.0  # that the gain must clear
    published_rival: str = ""  # where it isn't the rival's own figure


_ACCURACY, _EXACT, _TOP_1 = "test.accuracy", "test.exact_match", "test.top_1"

# The paper calls its gaps of up to 4.92 points comparable.
_FEW_SHOT = [
    Claim("Few-shot loses under 5 points", "nuer_few_shot", "nuer", metric, -5, "nuer_full")
    for metric in ("test.by_type.YEAR.f1", "test.by_type.COUNT.f1")
]
PAPERS_CLAIMS = (
    *_FEW_SHOT,
    Claim("JEM beats its baseline", "jem", "jem_baseline", _EXACT),
    Claim("JEM helps RoBERTa", "jem_roberta", "jem_roberta_baseline", _EXACT),
    Claim("JEM helps BERT-large", "jem_large", "jem_large_baseline", _EXACT),
    Claim("Being told the number's type helps FITB", "fitb_type_given", "fitb_baseline", _TOP_1),
    Claim("Types help it without that hint", "fitb_text_only", "fitb_baseline", _TOP_1),
    Claim("The hint brings guesses closer", "fitb_type_given", "fitb_baseline", "test.dist_1"),
    Claim("Types do so without the hint", "fitb_text_only", "fitb_baseline", "test.dist_1"),
    Claim("Concatenating the type beats adding it", "fitb_type_given", "fitb_type_added", _TOP_1),
    Claim("NEMo beats embedding similarity", "cloze_nemo", "cloze_similarity", _ACCURACY),
    Claim("NEMo beats vanilla BERT", "cloze_nemo", "cloze_bert", _ACCURACY),
    Claim("NEMo beats BERT-CNN", "cloze_nemo", "cloze_bert_cnn", _ACCURACY),
    Claim("NEMo's numeral encoder helps", "cloze_nemo", "cloze_bert_bigru", _ACCURACY),
    Claim("NEMo's context encoder helps", "cloze_nemo", "cloze_options_only", _ACCURACY),
)
OUR_CLAIMS = (
    Claim("JEM helps with 250 questions", "jem_250", "jem_baseline_250", _EXACT),
    Claim("JEM helps with 1,000", "jem_1000", "jem_baseline_1000", _EXACT),
    Claim("Typed starts help with 250 questions", "jem_typed_250", "jem_baseline_250", _EXACT),
    Claim("Typed starts help with 1,000", "jem_typed_1000", "jem_baseline_1000", _EXACT),
    Claim("Typed starts help with all", "jem_typed", "jem_baseline", _EXACT),
    Claim("Our QA model beats the baseline", "jem_best", "jem_baseline", _EXACT),
    Claim("Our FITB model, with no hint, beats the baseline", "fitb_best", "fitb_baseline", _TOP_1),
    Claim("Our cloze model beats NEMo", "cloze_best", "cloze_nemo", _ACCURACY),
    Claim("Our cloze model beats an untrained rule", "cloze_best", "cloze_rule", _ACCURACY),
    Claim("NEMo beats an untrained rule", "cloze_nemo", "cloze_rule", _ACCURACY),
)
# What the parts of our models are worth.
ABLATION_CLAIMS = (
    Claim("Thirteen types help JEM", "jem_short_all_types", "jem_short", _EXACT),
    Claim("Value clues help JEM", "jem_short_value_clues", "jem_short", _EXACT),
    Claim("Word clues help JEM", "jem_short_word_clues", "jem_short", _EXACT),
    Claim("Predicting the answer's type helps", "jem_short_answer_type", "jem_short", _EXACT),
    Claim("Our QA model's encoder helps JEM", "jem_short_reader", "jem_short", _EXACT),
    Claim("Our QA model's first pass helps", "jem_best", "jem_best_no_first_pass", _EXACT),
    Claim("Our cloze model gains from its hints", "cloze_best", "cloze_best_no_hints", _ACCURACY),
)

METHOD = (
    f"A gain is in points, or for `dist` the fall in distance. Its {CONFIDENCE:.0%} interval joins,"
    f" in quadrature, {RESAMPLES:,} paired resamples of the test examples and Student's interval"
    " over the seeds; none is corrected for the number of claims. A claim `holds` or `fails` if the"
    " whole interval says so. Otherwise its gain is `less than published` if the interval ends"
    f" below that, and else we `can't tell`. Where under {FEW} examples differ, an exact sign test"
    " (McNemar's) must agree. `one seed` gives no verdict: its interval omits the luck of training."
)
_HEADER = ("Metric", "Runs", "Seeds", "Published", "Ours", "Interval", "Verdict")


def judge(findings: Findings, title: str, claims: Sequence[Claim]) -> Iterator[Block]:
    rows = []
    for claim in claims:
        rows += [_row(claim, findings, *pair) for pair in _rivals(claim, findings)]
    if rows:
        yield Table((title, *_HEADER), rows, figures=range(3, 7))


def _rivals(claim: Claim, findings: Findings) -> Iterator[tuple[Experiment, Experiment]]:
    """The finished rows that can be compared. Those on the sample prove nothing."""
    models, rivals = findings.finished(claim.model), findings.finished(claim.rival)
    for model, rival in itertools.product(models, rivals):
        presets = {model.preset, rival.preset}
        # The real presets differ in their encoders, so a small row that has none belongs to both.
        small_runs = models[model] if model.preset == "small" else rivals[rival]
        if "sample" not in presets and (len(presets) == 1 or small_runs[0].encoder is None):
            yield model, rival


def _row(claim: Claim, findings: Findings, model: Experiment, rival: Experiment) -> list[Cell]:
    runs, rival_runs = findings.runs[model], findings.runs[rival]
    notes = ["paper" if "paper" in (model.preset, rival.preset) else "small"]
    if is_shortened(model, runs[0]) or is_shortened(rival, rival_runs[0]):
        notes.append("shortened")
    if changes(model, runs[0]) != changes(rival, rival_runs[0]):
        notes.append("changed unequally")
    return [
        Cell(claim.text),
        Cell(claim.metric.removeprefix("test.").removeprefix("by_type."), "code"),
        Cell(", ".join(notes)),
        Cell(f"{len(runs)} and {len(rival_runs)}"),
        Cell(_signed(_published_gain(claim)), "published"),
        *_our_gain(claim, runs, rival_runs),
    ]


def _published_gain(claim: Claim) -> float | None:
    model, rival = RESULTS.get(claim.model), RESULTS.get(claim.published_rival or claim.rival)
    if model is None or rival is None:
        return None
    gain = model.metrics[claim.metric] - rival.metrics[claim.metric]
    return -gain if _is_distance(claim) else gain


def _our_gain(claim: Claim, runs: list[Summary], rival_runs: list[Summary]) -> list[Cell]:
    """The gain, its interval and the verdict."""
    if len({run.test_set for run in runs + rival_runs}) > 1:
        return [Cell(""), Cell(""), Cell("tested on different examples")]
    ours = np.stack([run.scores(claim.metric) for run in runs])
    theirs = np.stack([run.scores(claim.metric) for run in rival_runs])
    same_seeds = [run.seed for run in runs] == [run.seed for run in rival_runs]
    if _is_distance(claim):  # in the data's own units, so the published fall is no yardstick
        gain, yardstick = compare(theirs, ours, same_seeds), None
    else:
        gain, yardstick = compare(ours, theirs, same_seeds), _published_gain(claim)

    interval = f"{_signed(gain.low)} to {_signed(gain.high)}"
    if gain.exact_p is not None and claim.bar == 0:
        interval = f"{gain.better} better, {gain.worse} worse: p = {gain.exact_p:.2g}"
    seeds = {claim.model: len(runs), claim.rival: len(rival_runs)}
    has_one_seed = any(count == 1 and name not in UNTRAINED for name, count in seeds.items())
    found = "one seed" if has_one_seed else verdict(gain, claim.bar, yardstick)
    style = found if found in ("holds", "fails") else ""
    return [Cell(_signed(gain.estimate)), Cell(interval), Cell(found, style)]


def _is_distance(claim: Claim) -> bool:
    return claim.metric.startswith("test.dist_")


def _signed(gain: float | None) -> str:
    return "" if gain is None else f"{gain:+z,.2f}"
