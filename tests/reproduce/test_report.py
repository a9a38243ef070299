import dataclasses
import re
from pathlib import Path

import pytest

from numeracy_jax.experiments.config import read_config
from numeracy_jax.experiments.config_file import load_config
from numeracy_jax.experiments.workdir import identify
from numeracy_jax.main import main
from numeracy_jax.reproduce import published
from numeracy_jax.reproduce.findings import Findings
from numeracy_jax.reproduce.report.blocks import Chart
from numeracy_jax.reproduce.report.claims import OUR_CLAIMS, PAPERS_CLAIMS
from numeracy_jax.reproduce.report.html import to_html
from numeracy_jax.reproduce.report.markdown import to_markdown
from numeracy_jax.reproduce.report.sections import compose
from numeracy_jax.reproduce.suite import SUITE
from numeracy_jax.reproduce.summary import Summary, pack
from numeracy_jax.tasks.task import Outcome

ROOT = Path(__file__).parents[2]
SMALL = {row.name: row for row in SUITE if row.preset == "small"}


def summary(name, right, seed=0, **changed):
    """A run that gets the first `right` of 100 examples right."""
    row, scores = SMALL[name], pack([(100.0 * (at < right), 1.0) for at in range(100)])
    config = identify(read_config(load_config(row.config, {**row.overrides, "seed": seed})))
    metrics = {"test.accuracy": right, "test.examples": 100, "train.steps": 9, "train.seconds": 6}
    hardware = {"platform": "gpu", "device": "G1", "devices": 2, "precision": "bfloat16"}
    curves = {"Training loss": [(1, 2.0), (9, 0.5)]}
    return Summary(config | changed, hardware, {}, metrics, curves, "A", {"test.accuracy": scores})


def report(**runs):
    findings = Findings("small")
    for name, own in runs.items():
        for run in own:
            findings.add(SMALL[name], run)
    return compose(findings, "")


def line_with(text, blocks):
    return next(line for line in to_markdown(blocks).splitlines() if text in line)


def test_the_committed_page_is_current(tmp_path):
    flags = [f"--results={ROOT / 'results'}", f"--page={tmp_path / 'page.md'}"]
    assert main(["numeracy", "reproduce", "--record", *flags]) == 0
    written, committed = (
        file.read_text() for file in (tmp_path / "page.md", ROOT / "docs/results.md")
    )
    assert committed == written, "run `numeracy reproduce --record`"


def test_claims_and_published_figures_name_rows_of_the_suite():
    claimed = {name for c in PAPERS_CLAIMS + OUR_CLAIMS for name in (c.model, c.rival)}
    assert claimed == {row.name for row in SUITE}
    assert published.RESULTS.keys() - claimed == {"nuer_full"}


def test_published_f1_follows_from_precision_and_recall():
    for name in ("nuer", "nuer_few_shot", "nuer_full"):
        figures = published.RESULTS[name].metrics
        for kind in (key.removesuffix("f1") for key in figures if key.endswith("f1")):
            precision, recall = figures[f"{kind}precision"], figures[f"{kind}recall"]
            expected = 2 * precision * recall / (precision + recall)
            assert figures[f"{kind}f1"] == pytest.approx(expected, abs=0.02)


def test_ours_stands_under_the_published_figure_with_its_spread():
    runs = [summary("cloze_nemo", right, seed) for seed, right in enumerate((60, 62, 64))]
    lines = to_markdown(report(cloze_nemo=runs)).splitlines()
    at = lines.index("| NEMo | *published* | *BERT* | *69.95* |")
    assert re.fullmatch(r"\|  \| ours, small \| .* \| 62.00 ± 2.00 \|", lines[at + 1])


@pytest.mark.parametrize(("right", "verdict"), [(80, "holds"), (40, "fails"), (62, "can't tell")])
def test_the_verdict_changes_with_the_runs(right, verdict):
    blocks = report(
        cloze_nemo=[summary("cloze_nemo", right)], cloze_bert=[summary("cloze_bert", 60)]
    )
    line = line_with("| NEMo beats vanilla BERT |", blocks)
    assert f"| *+3.54* | {right - 60:+.2f} |" in line
    assert verdict in line


def test_a_shorter_distance_is_a_gain():
    def filler(name, distance):
        metrics = next(c.metrics for c in PAPERS_CLAIMS if c.rival == "fitb_baseline")
        outcomes = dict.fromkeys(metrics, pack([(distance, 1.0), (8e12 + distance, 1.0)]))
        return [dataclasses.replace(summary(name, 0), outcomes=outcomes)]

    blocks = report(
        fitb_type_given=filler("fitb_type_given", 3), fitb_baseline=filler("fitb_baseline", 10)
    )
    assert line_with("`dist_1`", blocks).endswith("*+70.00* | +7.00 | +7.00 to +7.00 | **holds** |")


def test_runs_on_different_test_sets_are_not_paired():
    rival = dataclasses.replace(summary("cloze_bert", 10), test_set="B")
    blocks = report(cloze_nemo=[summary("cloze_nemo", 90)], cloze_bert=[rival])
    assert "different examples" in line_with("| NEMo beats vanilla BERT |", blocks)


def test_only_a_model_without_an_encoder_meets_a_rival_of_another_preset():
    findings = Findings("small", "paper")
    nemo = next(row for row in SUITE if str(row) == "cloze_nemo (paper)")
    bert = next(row for row in SUITE if str(row) == "cloze_bert (paper)")
    findings.add(SMALL["cloze_best"], summary("cloze_best", 90))
    findings.add(SMALL["cloze_nemo"], summary("cloze_nemo", 50))
    findings.add(nemo, summary("cloze_nemo", 70))
    findings.add(bert, summary("cloze_bert", 60))
    page = to_markdown(compose(findings, ""))

    def gains(claim):
        return re.findall(rf"\| {claim}(?: \(.*?\))? \| \S+ \| (\w+) \|.*?\|.*?\| (\S+) ", page)

    assert gains("Our cloze model beats NEMo") == [("small", "+40.00"), ("paper", "+20.00")]
    assert gains("NEMo beats vanilla BERT") == [("paper", "+10.00")]


def test_a_changed_setting_is_stated_with_the_table_the_claim_and_the_command():
    rival = summary("cloze_bert", 10, **{"train.epochs": 77})
    blocks = report(cloze_nemo=[summary("cloze_nemo", 90)], cloze_bert=[rival])
    assert "`cloze_bert`" in line_with("Run with `train.epochs=77`", blocks)
    assert "unequally" in line_with("| NEMo beats vanilla BERT", blocks)
    assert "--config.train.epochs=77" in line_with("| cloze_bert (small) |", blocks)


def test_a_row_that_did_not_run_gives_its_command():
    line = line_with("| jem_large (paper) |", report())
    assert "| not run |" in line
    assert "--only=jem_large --preset=paper" in line


def test_the_data_and_the_config_cannot_write_markup():
    nasty = "<script>alert(1)</script> | [a](b)\n# c"
    run = summary("cloze_nemo", 50, encoder="<img src=x>")
    blocks = report(cloze_nemo=[dataclasses.replace(run, examples=(Outcome(*[nasty] * 3, {}),))])
    page = to_html(blocks)
    assert "&lt;script&gt;alert(1)" in page
    assert "<polyline" in page
    assert not re.search(r"<(script|img|link)|href=\"[^#]|url\(", page)
    assert line_with("alert", blocks).startswith(r"| \<script>alert(1)\</script> \| \[a\](b) # c |")


@pytest.mark.parametrize("curve", [[(1, 0.0)], [(3, 50.0), (6, 50.0)], [(1, 7.3), (9000, 0.01)]])
def test_a_curve_stays_inside_its_picture(curve):
    dots = re.findall(r'cx="(.*?)" cy="(.*?)"', to_html([Chart("Loss", {"row": curve})]))
    assert len(dots) == len(curve)
    assert all(0 < float(x) < 480 and 0 < float(y) < 230 for x, y in dots)
