import dataclasses
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from numeracy_jax.experiments.config import read_config
from numeracy_jax.experiments.config_file import load_config
from numeracy_jax.experiments.identity import identify
from numeracy_jax.main import main
from numeracy_jax.reproduce import published
from numeracy_jax.reproduce.findings import Findings
from numeracy_jax.reproduce.report.blocks import Chart, Plot
from numeracy_jax.reproduce.report.claims import ABLATION_CLAIMS, OUR_CLAIMS, PAPERS_CLAIMS
from numeracy_jax.reproduce.report.html import to_html, to_svg
from numeracy_jax.reproduce.report.markdown import to_markdown
from numeracy_jax.reproduce.report.pages import whole_report
from numeracy_jax.reproduce.report.sections import CURVE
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


def seeds(name, right):
    return [summary(name, right, seed) for seed in (0, 1)]


def report(**runs):
    findings = Findings("small")
    for name, own in runs.items():
        for run in own:
            findings.add(SMALL[name], run)
    return whole_report(findings, "")


def line_with(text, blocks):
    return next(line for line in to_markdown(blocks).splitlines() if text in line)


def test_the_committed_page_is_current_and_short(tmp_path):
    flags = [f"--results={ROOT / 'results'}", f"--page={tmp_path / 'results.md'}"]
    assert main(["numeracy", "reproduce", "--record", *flags]) == 0
    for written in tmp_path.iterdir():  # the page and its plot
        committed = ROOT / "docs" / written.name
        assert committed.read_text() == written.read_text(), "run `numeracy reproduce --record`"
    assert len((tmp_path / "results.md").read_text().splitlines()) < 200


def test_claims_curves_and_published_figures_name_rows_of_the_suite():
    rows, claims = {row.name for row in SUITE}, PAPERS_CLAIMS + OUR_CLAIMS + ABLATION_CLAIMS
    assert {name for claim in claims for name in (claim.model, claim.rival)} <= rows
    assert {name for arm in CURVE.values() for name in arm} <= rows
    assert published.RESULTS.keys() - rows == {"nuer_full"}


def test_every_row_has_a_valid_config():
    for row in SUITE:
        assert read_config(load_config(row.config, row.overrides)).task == row.name.split("_")[0]


def test_published_f1_follows_from_precision_and_recall():
    for name in ("nuer", "nuer_few_shot", "nuer_full"):
        figures = published.RESULTS[name].metrics
        for kind in (key.removesuffix("f1") for key in figures if key.endswith("f1")):
            precision, recall = figures[f"{kind}precision"], figures[f"{kind}recall"]
            expected = 2 * precision * recall / (precision + recall)
            assert figures[f"{kind}f1"] == pytest.approx(expected, abs=0.02)


def test_ours_stands_beside_the_published_figure_with_its_spread():
    runs = [summary("cloze_nemo", right, seed) for seed, right in enumerate((60, 62, 64))]
    line = line_with("| NEMo |", report(cloze_nemo=runs))
    assert re.fullmatch(
        r"\| NEMo \| small, 3 seeds \| .* \| 62.00 ± 2.00 \|  \| \*69.95\* \|", line
    )


@pytest.mark.parametrize(("right", "verdict"), [(80, "holds"), (40, "fails"), (62, "can't tell")])
def test_the_verdict_changes_with_the_runs(right, verdict):
    blocks = report(cloze_nemo=seeds("cloze_nemo", right), cloze_bert=seeds("cloze_bert", 60))
    line = line_with("| NEMo beats vanilla BERT |", blocks)
    assert f"| *+3.54* | {right - 60:+.2f} |" in line
    assert verdict in line


def test_one_seed_gives_no_verdict_unless_its_model_is_untrained():
    lone = {name: [summary(name, 10)] for name in ("cloze_bert", "cloze_similarity")}
    blocks = report(cloze_nemo=seeds("cloze_nemo", 90), **lone)
    assert line_with("| NEMo beats vanilla BERT |", blocks).endswith("| one seed |")
    assert line_with("| NEMo beats embedding similarity |", blocks).endswith("| **holds** |")


def test_the_sample_gets_no_verdicts_and_no_published_scores():
    findings = Findings("sample")
    for row in findings.rows():
        if row.name in ("cloze_nemo", "cloze_bert"):
            for run in seeds(row.name, 90 if row.name == "cloze_bert" else 10):
                findings.add(row, run)
    page = to_markdown(whole_report(findings, ""))
    assert "| 90.00 ± 0.00 |" in page
    assert not re.search(r"Verdict|fails|69\.95", page)


def test_a_shorter_distance_is_a_gain_and_no_one_number_rules_it():
    def filler(name, distance, outlier):
        outcomes = {
            "test.top_1": pack([(0.0, 1.0)] * 100),
            "test.dist_1": pack([(outlier, 1.0), *[(distance, 1.0)] * 99]),
            "test.dist_10": pack([(outlier, 1.0), *[(10 * distance, 1.0)] * 99]),
        }
        return [dataclasses.replace(run, outcomes=outcomes) for run in seeds(name, 0)]

    blocks = report(
        fitb_type_given=filler("fitb_type_given", 100, 8e65),
        fitb_baseline=filler("fitb_baseline", 900, 0),
    )
    assert line_with("| 199 ± 0 |", blocks).endswith("| 1,990 ± 0 |")
    assert re.search(r"\| \+692.00 \| .* \| \*\*holds", line_with("`dist_1`", blocks))


def test_the_learning_curve_plots_each_arm_by_its_training_questions():
    def trained_on(name, size, scores):
        runs = (summary(name, 0, seed) for seed in range(len(scores)))
        return [
            dataclasses.replace(
                run, metrics=run.metrics | {"train.examples": size, "test.exact_match": score}
            )
            for run, score in zip(runs, scores, strict=True)
        ]

    blocks = report(
        jem_250=trained_on("jem_250", 250, [40, 50, 60]), jem=trained_on("jem", 7500, [88])
    )
    [plot] = (block for block in blocks if isinstance(block, Plot))
    assert plot.curves == {"JEM": [(250, 50, 10, 3), (7500, 88, 0, 1)]}
    picture = ElementTree.fromstring(to_svg(plot))
    few, many = picture.findall(".//{*}circle")
    assert float(few.get("cx")) < float(many.get("cx"))
    assert float(few.get("cy")) > float(many.get("cy"))
    assert "50.0 ± 10.0 (3)" in picture.itertext()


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
    page = to_markdown(whole_report(findings, ""))

    def gains(claim):
        return re.findall(rf"\| {claim} \| \S+ \| (\w+).*?\|.*?\|.*?\| (\S+) ", page)

    assert gains("Our cloze model beats NEMo") == [("small", "+40.00"), ("paper", "+20.00")]
    assert gains("NEMo beats vanilla BERT") == [("paper", "+10.00")]


@pytest.mark.parametrize(("epochs", "is_shortened"), [(1, True), (77, False)])
def test_a_changed_setting_is_stated_with_the_table_the_claim_and_the_command(epochs, is_shortened):
    rival = summary("cloze_bert", 10, **{"train.epochs": epochs})
    blocks = report(cloze_nemo=[summary("cloze_nemo", 90)], cloze_bert=[rival])
    claim = line_with("| NEMo beats vanilla BERT", blocks)
    assert "unequally" in claim
    assert ("shortened" in claim) == is_shortened
    assert ("shortened" in line_with("| Vanilla BERT |", blocks)) == is_shortened
    assert f"train.epochs={epochs}" in line_with("| cloze_bert | small |", blocks)
    assert f"--config.train.epochs={epochs}" in line_with("| cloze_bert (small) |", blocks)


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
