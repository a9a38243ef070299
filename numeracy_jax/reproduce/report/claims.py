"""The gains that the papers and we claim, each judged by its interval."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from numeracy_jax.reproduce.findings import Findings, changes
from numeracy_jax.reproduce.published import ANSWERS, RESULTS, TOPS
from numeracy_jax.reproduce.report.blocks import Block, Cell, Heading, Paragraph, Table
from numeracy_jax.reproduce.report.statistics import (
    CONFIDENCE,
    RESAMPLES,
    paired_bootstrap,
    verdict,
)
from numeracy_jax.reproduce.summary import Summary


class Claim(NamedTuple):
    text: str
    model: str
    rival: str
    metrics: tuple[str, ...]
    bar: float = 0.0  # that the gain must clear
    published_rival: str = ""  # where it isn't the rival's own figure


_ACCURACY = ("test.accuracy",)
_FILLERS = (*TOPS, "test.dist_1", "test.dist_10")
_FEW_SHOT = ("test.by_type.YEAR.f1", "test.by_type.COUNT.f1")

PAPERS_CLAIMS = (
    # The paper calls its gaps of up to 4.92 points comparable.
    Claim("Few-shot loses under 5 points", "nuer_few_shot", "nuer", _FEW_SHOT, -5, "nuer_full"),
    Claim("JEM beats its baseline", "jem", "jem_baseline", ANSWERS),
    Claim("JEM helps RoBERTa", "jem_roberta", "jem_roberta_baseline", ANSWERS),
    Claim("JEM helps BERT-large", "jem_large", "jem_large_baseline", ANSWERS),
    Claim("The number's type helps FITB", "fitb_type_given", "fitb_baseline", _FILLERS),
    Claim("Concatenating it beats adding it", "fitb_type_given", "fitb_type_added", TOPS[:1]),
    Claim("NEMo beats embedding similarity", "cloze_nemo", "cloze_similarity", _ACCURACY),
    Claim("NEMo beats vanilla BERT", "cloze_nemo", "cloze_bert", _ACCURACY),
    Claim("NEMo beats BERT-CNN", "cloze_nemo", "cloze_bert_cnn", _ACCURACY),
    Claim("NEMo's numeral encoder helps", "cloze_nemo", "cloze_bert_bigru", _ACCURACY),
    Claim("NEMo's context encoder helps", "cloze_nemo", "cloze_options_only", _ACCURACY),
)
OUR_CLAIMS = (
    Claim("Our QA model beats the baseline", "jem_best", "jem_baseline", ANSWERS[:1]),
    Claim("Our QA model beats JEM", "jem_best", "jem", ANSWERS[:1]),
    Claim("Thirteen types help JEM", "jem_short_all_types", "jem_short", ANSWERS[:1]),
    Claim("Value clues help JEM", "jem_short_value_clues", "jem_short", ANSWERS[:1]),
    Claim("Word clues help JEM", "jem_short_word_clues", "jem_short", ANSWERS[:1]),
    Claim("Predicting the answer's type helps", "jem_short_answer_type", "jem_short", ANSWERS[:1]),
    Claim("Our QA model's encoder helps JEM", "jem_short_reader", "jem_short", ANSWERS[:1]),
    Claim("Its first pass helps", "jem_best", "jem_best_no_first_pass", ANSWERS[:1]),
    Claim("Types help FITB without the hint", "fitb_text_only", "fitb_baseline", TOPS[::3]),
    Claim("Our FITB model beats the baseline", "fitb_best", "fitb_baseline", TOPS[::3]),
    Claim("Our cloze model beats NEMo", "cloze_best", "cloze_nemo", _ACCURACY),
    Claim(
        "Our cloze model beats NEMo without hints", "cloze_best_no_hints", "cloze_nemo", _ACCURACY
    ),
)

_METHOD = (
    f"A gain is in points, or for `dist` the fall in distance. Its {CONFIDENCE}% interval comes"
    f" from {RESAMPLES:,} paired resamples of the test examples and of each model's seeds; with"
    " one seed, it leaves out the luck of training. No interval is corrected for the number of"
    " claims. A claim `holds` if the whole interval supports it, and `fails` if the whole"
    " interval contradicts it. Otherwise the gain is `less than published` if the interval ends"
    " below the published one, and else these test examples `can't tell` it from noise."
)
_HEADER = ("Claim", "Metric", "Preset", "Seeds", "Published", "Ours", "Interval", "Verdict")


def claims(findings: Findings) -> Iterator[Block]:
    yield Paragraph(_METHOD)
    for title, group in {"The papers' claims": PAPERS_CLAIMS, "Our own": OUR_CLAIMS}.items():
        yield Heading(3, title)
        judged = {claim: list(_judge(claim, findings)) for claim in group}
        if rows := [row for claim_rows in judged.values() for row in claim_rows]:
            yield Table(_HEADER, rows, figures=range(3, 7))
        if waiting := [claim.text for claim, claim_rows in judged.items() if not claim_rows]:
            yield Paragraph(f"Not judged, for want of runs: {'; '.join(waiting)}.")


def _judge(claim: Claim, findings: Findings) -> Iterator[list[str | Cell]]:
    pairs = itertools.product(findings.finished(claim.model), findings.finished(claim.rival))
    for row, rival in pairs:
        runs, others = findings.runs[row], findings.runs[rival]
        # The real presets differ in their encoders, so a model that has none belongs to both.
        stands_in = runs[0].encoder is None and (row.preset, rival.preset) == ("small", "paper")
        if row.preset != rival.preset and not stands_in:
            continue
        is_fair = changes(row, runs[0]) == changes(rival, others[0])
        caveat = "" if is_fair else " (their settings were changed unequally)"
        seeds = f"{len(runs)} and {len(others)}"
        for metric in claim.metrics:
            name = metric.removeprefix("test.").removeprefix("by_type.")
            gain = _gain(claim, metric, runs, others)
            yield [claim.text + caveat, Cell(name, "code"), rival.preset, seeds, *gain]


def _gain(claim: Claim, metric: str, runs: list[Summary], others: list[Summary]) -> list[Cell]:
    sign = -1 if "dist" in metric else 1
    published = None
    if claim.model in RESULTS and (theirs := RESULTS.get(claim.published_rival or claim.rival)):
        published = sign * (RESULTS[claim.model].metrics[metric] - theirs.metrics[metric])
    given = Cell("" if published is None else _signed(published), "published")
    if len({run.test_set for run in runs + others}) > 1:
        return [given, Cell(""), Cell(""), Cell("tested on different examples")]
    ours, rival = (np.stack([run.scores(metric) for run in each]) for each in (runs, others))
    gain = paired_bootstrap(*(ours, rival)[::sign])
    # Distances are in the data's own units, so the published fall is no yardstick for ours.
    found = verdict(gain, claim.bar, published if sign > 0 else None)
    interval = f"{_signed(gain.low)} to {_signed(gain.high)}"
    style = found if found in ("holds", "fails") else ""
    return [given, Cell(_signed(gain.estimate)), Cell(interval), Cell(found, style)]


def _signed(gain: float) -> str:
    return f"{gain:+z.2f}" if abs(gain) < 1000 else f"{gain:+,.0f}"
