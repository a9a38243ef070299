"""The heart of a report, which is all of docs/results.md: the claims and the papers' tables."""

from collections.abc import Iterator

from numeracy_jax.reproduce import published
from numeracy_jax.reproduce.findings import Findings
from numeracy_jax.reproduce.published import ANSWERS, TOPS, TYPES, type_metrics
from numeracy_jax.reproduce.report import claims, runs, tables
from numeracy_jax.reproduce.report.blocks import Block, Heading, Paragraph
from numeracy_jax.reproduce.report.tables import Line
from numeracy_jax.reproduce.summary import DISTANCE_CAP

TYPE_COLUMNS = (*map(str.title, TYPES), "Total")

# The rows of each arm of the learning curve, from the fewest training questions to all.
CURVE = {
    "Baseline": ("jem_baseline_250", "jem_baseline_1000", "jem_baseline"),
    "JEM": ("jem_250", "jem_1000", "jem"),
    "JEM with typed starts": ("jem_typed_250", "jem_typed_1000", "jem_typed"),
}


def compose(findings: Findings, origin: str) -> list[Block]:
    """`origin` tells the reader where the page comes from."""
    introduction = Paragraph(
        "Our runs beside Sundararaman et al. (2022), whose tables are cited by number, and the"
        " NQuAD poster of Chen, Huang and Chen (2021). Scores are in percent: the mean over seeds,"
        " ± the standard deviation. `paper` runs have the papers' encoders, and `small` ones"
        " smaller. A `shortened` run trained for less long than its preset asks: the table of"
        f" what the runs ran with says how. {origin}"
    )
    sections = {
        "Which claims hold": _claims(findings),
        "Number entity recognition": _nuer(findings),
        "Question answering with JEM": _jem(findings),
        "Filling in the blank": _fitb(findings),
        "NQuAD and NEMo": _nquad(findings),
        "Cloze without options": _numeval(findings),
        "What the runs ran with": runs.conditions(findings),
    }
    return [Heading(1, "Results"), introduction, *_sample(findings), *under_headings(sections)]


def under_headings(sections: dict[str, Iterator[Block]]) -> Iterator[Block]:
    """Leaves out the sections that have nothing to show."""
    for title, section in sections.items():
        if blocks := list(section):
            yield Heading(2, title)
            yield from blocks


def _sample(findings: Findings) -> Iterator[Block]:
    if "sample" in findings.presets:
        yield Paragraph(
            "The `sample` runs train on 400 fictional, model-written items. Their scores show that"
            " the code works. They aren't results: they get no verdicts, and none of them compares"
            " with a published figure."
        )


def _explained(findings: Findings, text: str, *shown: Iterator[Block]) -> Iterator[Block]:
    """Tables, if there are any, after what a reader must know of our real data to read them."""
    blocks = [block for each in shown for block in each]
    if blocks and not findings.is_only_sample:
        yield Paragraph(text)
    yield from blocks


def _claims(findings: Findings) -> Iterator[Block]:
    yield from _explained(
        findings,
        claims.METHOD,
        claims.judge(findings, "The papers' claims", claims.PAPERS_CLAIMS),
        claims.judge(findings, "Our own", claims.OUR_CLAIMS),
    )


def _nuer(findings: Findings) -> Iterator[Block]:
    full = [
        Line("SQuAD-Num", "nuer", type_metrics("test", "f1")),
        Line("Out of domain", "nuer", type_metrics("out_of_domain", "f1")),
    ]
    measures = {"P": "precision", "R": "recall", "F1": "f1"}
    columns = [f"{kind.title()} {measure}" for kind in TYPES[:2] for measure in measures]
    metrics = [f"test.by_type.{kind}.{name}" for kind in TYPES[:2] for name in measures.values()]
    few_shot = [Line("Few-shot", "nuer_few_shot", metrics), Line("Full", "", metrics, "nuer_full")]
    finnum = [
        Line("Seven types", "nuer_finnum", ["test.accuracy", "test.macro_f1"]),
        Line("17 subtypes", "nuer_finnum_subtypes", ["test.accuracy", "test.macro_f1"]),
    ]
    yield from _explained(
        findings,
        "The paper's annotations aren't public. Ours are model-labelled, as are the 2,000 other"
        " titles of our test out of domain, so scores compare only loosely. The small run also"
        " trains on sentences chosen for their ages and times. Each few-shot seed draws its own 40"
        " samples. FinNum (Chen et al., NTCIR-14) was labelled by people; its dev set is our test.",
        tables.scores(findings, "Table 2: F1", TYPE_COLUMNS, full),
        tables.scores(findings, "Table 3", columns, few_shot),
        tables.scores(findings, "FinNum", ["Accuracy", "Macro F1"], finnum),
    )


def _jem(findings: Findings) -> Iterator[Block]:
    models = {
        "jem_baseline": "Baseline",
        "jem": "JEM",
        "jem_roberta_baseline": "Baseline",
        "jem_roberta": "JEM",
        "jem_large_baseline": "Baseline",
        "jem_large": "JEM",
        "jem_best": "Our QA model",
    }
    metrics = [*ANSWERS, "test.first_number_rule"]
    lines = [Line(label, name, metrics) for name, label in models.items()]
    yield from _explained(
        findings,
        "Our SQuAD-Num is 10,037 questions, split 75/10/15 by article, so gains compare and scores"
        " only loosely. The context's first number that isn't in the question shows how much a"
        " context gives away: the paper doesn't say how long its own are.",
        tables.scores(findings, "Table 4", ["Exact match", "F1", "First number"], lines),
    )
    yield from tables.learning_curve(findings, CURVE, ANSWERS[0])

    models = {
        "jem_official_baseline": "Baseline",
        "jem_official": "JEM",
        "jem_official_best": "Our QA model",
        "jem_official_reader": "From a stock reader",
    }
    lines = [Line(label, name, ANSWERS) for name, label in models.items()]
    yield from _explained(
        findings,
        "On the 980 numeric questions of SQuAD's official dev set, systems' published predictions"
        f" have an exact match of {_listed(published.SQUAD_DEV)}. These runs train on none of that"
        " set, but the bundled tagger, which types their numerals, has seen some of its text.",
        tables.scores(findings, "Official split", ["Exact match", "F1"], lines),
    )


def _fitb(findings: Findings) -> Iterator[Block]:
    models = {
        "fitb_baseline": "Baseline",
        "fitb_type_given": "Type given",
        "fitb_type_added": "Type given, and added",
        "fitb_text_only": "Type guessed: no hint",
        "fitb_best": "Our FITB model: no hint",
    }
    columns = ["Top 1", "Top 2", "Top 5", "Top 10", "dist 1", "dist 10"]
    metrics = [*TOPS, "test.dist_1", "test.dist_10"]
    lines = [Line(label, name, metrics) for name, label in models.items()]
    yield from _explained(
        findings,
        "123,766 other titles stand in for Numeracy-600K, so only the direction of a gain compares."
        " The paper's model is told the masked number's type, which is a hint. `dist k` sums the"
        f" top k's distances from the truth. Ours counts at most {DISTANCE_CAP:,} k for a title, or"
        " one huge number would rule the mean.",
        tables.scores(findings, "Table 5", columns, lines),
    )


def _nquad(findings: Findings) -> Iterator[Block]:
    models = {
        "cloze_similarity": "Embedding similarity",
        "cloze_bert": "Vanilla BERT",
        "cloze_bert_cnn": "BERT-CNN",
        "cloze_nemo": "NEMo",
        "cloze_bert_bigru": "without its numeral encoder",
        "cloze_options_only": "without its context encoder",
        "cloze_rule": "An untrained rule",
        "cloze_best": "Our cloze model",
        "cloze_best_no_hints": "without the options' ranks",
    }
    yield from _explained(
        findings,
        "We hold 4,000 of NQuAD's 71,998 questions, and train on 2,846 of them, so the order of the"
        " models compares with the poster's and their scores don't. A question is partly read if an"
        " option's sentences were cut to fit the model.",
        tables.accuracies(findings, models),
    )


def _numeval(findings: Findings) -> Iterator[Block]:
    models = {
        "cloze_open": "NumEval",
        "cloze_open_best": "NumEval, with a larger encoder",
        "cloze_open_chinese": "NQuAD with its options hidden",
    }
    lines = [Line(label, name, ["test.accuracy"]) for name, label in models.items()]
    yield from _explained(
        findings,
        "In task 3 of NumEval a question has no options. We test on its official dev set, and train"
        " on about half of its training data. For that set, clulab/numeval-2024 on GitHub reports"
        f" {_listed(published.NUMEVAL_DEV)}.",
        tables.scores(findings, "Questions", ["Accuracy"], lines),
    )


def _listed(peers: dict[str, float]) -> str:
    *first, last = (f"{figure:.1f} ({name})" for name, figure in peers.items())
    return f"{', '.join(first)} and {last}"
