"""What the report says, section by section."""

from collections.abc import Iterator

from numeracy_jax.reproduce.findings import Findings
from numeracy_jax.reproduce.published import ANSWERS, DISTANCES, TOPS, TYPES, type_metrics
from numeracy_jax.reproduce.report import tables as tables
from numeracy_jax.reproduce.report.blocks import Block, Heading, Paragraph, Table
from numeracy_jax.reproduce.report.claims import claims
from numeracy_jax.reproduce.report.tables import Line
from numeracy_jax.tasks.fitb.metrics import TOP_KS

_MEASURES = {"Precision": "precision", "Recall": "recall", "F1": "f1"}

_DIFFERENCES = Table(
    ["Data", "The papers'", "Ours", "What compares"],
    [
        [
            "Number types",
            "Annotated by the authors, and not found published",
            "Model-labelled: every numeral in the answers' sentences and in the questions. The"
            " small NuER row also trains on sentences chosen for their ages and times",
            "Scores loosely, and counts not at all",
        ],
        [
            "SQuAD-Num",
            "About 10,000 questions, split 75/10/15; the length of a context isn't given",
            "10,037 questions, split 75/10/15 by article; contexts are paragraphs unless noted",
            "Gains; scores only loosely",
        ],
        [
            "Out of domain",
            "2,000 annotated titles of Numeracy-600K",
            "2,000 other titles, model-labelled",
            "Which types suffer, but not the scores",
        ],
        [
            "FITB's titles",
            "Numeracy-600K",
            "123,766 other titles, four in five from Reddit; near-duplicates share a split",
            "Only the direction of a gain",
        ],
        [
            "NQuAD",
            "71,998 questions in the official split",
            "4,000 of them, split by article, with 2,846 to train on",
            "The options' distances, and the order of the models but not their scores. The poster"
            " doesn't say which texts its similarities are of",
        ],
    ],
)


def compose(findings: Findings, origin: str) -> list[Block]:
    """`origin` tells the reader where the page comes from."""
    sections = {
        "The data, and which figures compare": _data(findings),
        "Which claims hold": claims(findings),
        "Number entity recognition": _nuer(findings),
        "Question answering with JEM": _jem(findings),
        "Filling in the blank": _fitb(findings),
        "NQuAD and NEMo": _cloze(findings),
        "Learning curves": _curves(findings),
        "Runs": _runs(findings),
    }
    blocks: list[Block] = [
        Heading(1, "Results"),
        Paragraph(
            "Our runs beside Sundararaman et al. (2022), whose tables and figures are cited by"
            " number, and the NQuAD poster of Chen, Huang and Chen (2021). Scores are in percent:"
            f" the mean over seeds, ± the standard deviation where there are several. {origin}"
        ),
    ]
    for title, section in sections.items():
        blocks += [Heading(2, title), *section]
    return blocks


def _data(findings: Findings) -> Iterator[Block]:
    if "sample" in findings.presets:
        yield Paragraph(
            "The `sample` preset trains on 400 fictional, model-written items, and its runs are"
            " cut short to keep the suite quick. Its scores and verdicts show that the code works."
            " They aren't results, and none of them compares with a published figure."
        )
    if findings.presets != ("sample",):
        yield Paragraph(
            "The `small` preset trains small encoders on real data, so its scores aren't those to"
            " expect of the papers' encoders, which the `paper` preset trains. The project's"
            " recorded runs use the data below. A run that was given the official Numeracy-600K"
            " or NQuAD compares more closely."
        )
        yield _DIFFERENCES


def _nuer(findings: Findings) -> Iterator[Block]:
    yield Heading(3, "Table 1: numerals of each type in SQuAD-Num")
    yield from tables.survey(findings, "nuer_types", digits=0)
    for split, title in {"test": "SQuAD-Num", "out_of_domain": "out of domain"}.items():
        yield Heading(3, f"Table 2: {title}")
        lines = [Line(label, "nuer", type_metrics(split, m)) for label, m in _MEASURES.items()]
        yield from tables.scores(findings, [*map(str.title, TYPES), "Total"], lines)
    if any(
        "out_of_domain.f1" not in runs[0].metrics for runs in findings.finished("nuer").values()
    ):
        yield Paragraph("The test out of domain needs a real preset and `--labelled_titles`.")

    yield Heading(3, "Table 3: few-shot training")
    metrics = [f"test.by_type.{kind}.{m}" for kind in TYPES[:2] for m in _MEASURES.values()]
    columns = [f"{kind.title()} {m}" for kind in TYPES[:2] for m in ("P", "R", "F1")]
    lines = [Line("Few-shot", "nuer_few_shot", metrics), Line("Full", "nuer", metrics, "nuer_full")]
    yield from tables.scores(findings, columns, lines)

    yield Heading(3, "Confusion matrices")
    yield Paragraph("A row for each label and a column for each prediction, summed over seeds.")
    for name, split in (("nuer", "test"), ("nuer", "out_of_domain"), ("nuer_few_shot", "test")):
        yield from tables.confusion(findings, name, split)
    yield from tables.examples(findings, "Figure 1: tagged sentences", "nuer")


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
    yield Heading(3, "Table 4: answers on SQuAD-Num")
    yield Paragraph(
        "The rule answers with the context's first number that isn't in the question. Its exact"
        " match shows how much the choice of context gives away."
    )
    metrics = [*ANSWERS, "test.first_number_rule"]
    lines = [Line(label, name, metrics) for name, label in models.items()]
    yield from tables.scores(findings, ["Exact match", "F1", "The rule"], lines)
    yield from tables.examples(findings, "Example answers", "jem_baseline", "jem", "jem_best")

    parts = {
        "jem_short": "JEM, one epoch",
        "jem_short_all_types": "with thirteen types",
        "jem_short_value_clues": "with value clues",
        "jem_short_word_clues": "with word clues",
        "jem_short_answer_type": "with the answer's type",
        "jem_short_reader": "on our QA model's encoder",
        "jem_best_no_first_pass": "Our QA model, without its first pass",
        "jem_best": "Our QA model",
    }
    yield Heading(3, "What helps our QA model")
    yield Paragraph(
        "Each of the five rows after the first makes one change to it. The two encoders are of one"
        " size and differ in what they were trained on, so a gain from the encoder, like one from"
        " the first pass over SQuAD's other questions, is a gain from data and not from the model."
    )
    lines = [
        Line(label, name, ["validation.exact_match", ANSWERS[0]]) for name, label in parts.items()
    ]
    yield from tables.scores(findings, ["Validation exact match", "Test exact match"], lines)


def _fitb(findings: Findings) -> Iterator[Block]:
    models = {
        "fitb_baseline": "Baseline",
        "fitb_type_given": "Type given",
        "fitb_type_added": "Type given, and added",
        "fitb_text_only": "Masked text only",
        "fitb_best": "Our FITB model",
    }
    yield Heading(3, "Table 5: how often the number is in the top k")
    yield Paragraph(
        "The paper's model is told the masked number's type, which is a hint. The baseline and the"
        " last two models see only the masked text."
    )
    lines = [Line(label, name, TOPS) for name, label in models.items()]
    yield from tables.scores(findings, [f"Top {k}" for k in TOP_KS], lines)

    yield Heading(3, "Table 5: how far off the top k are")
    yield Paragraph(
        "`dist` is the mean over examples of the sum of |prediction − truth|. One huge number can"
        " make up most of it, so we add the first guess's error in orders of magnitude."
    )
    lines = [line._replace(metrics=[*DISTANCES, "test.log_error"]) for line in lines]
    yield from tables.scores(findings, [*(f"dist {k}" for k in TOP_KS), "Log error"], lines)

    yield Heading(3, "The poster's magnitudes")
    yield Paragraph("The percentage of masked numbers with so many digits before the point.")
    yield from tables.survey(findings, "fitb_magnitudes")
    yield from tables.examples(
        findings, "Figure 2: ten guesses", "fitb_baseline", "fitb_type_given"
    )


def _cloze(findings: Findings) -> Iterator[Block]:
    models = {
        "cloze_similarity": "Embedding similarity",
        "cloze_bert": "Vanilla BERT",
        "cloze_bert_cnn": "BERT-CNN",
        "cloze_nemo": "NEMo",
        "cloze_bert_bigru": "NEMo without its numeral encoder (BERT-BiGRU)",
        "cloze_options_only": "NEMo without its context encoder",
        "cloze_best": "Our cloze model",
        "cloze_best_no_hints": "Our cloze model without hints",
    }
    yield Heading(3, "Results and ablations")
    yield Paragraph(
        "The options are the numerals nearest in value to the answer, so their ranks hint at it."
        " Our cloze model is shown with and without those ranks."
    )
    lines = [Line(label, name, ["test.accuracy"]) for name, label in models.items()]
    yield from tables.scores(findings, ["Accuracy"], lines)
    yield Heading(3, "How hard the questions are")
    yield Paragraph("The percentage of questions by d, the options' mean distance from the answer.")
    yield from tables.survey(findings, "cloze_differences")
    yield Paragraph(
        "The similarity of the answer's sentences to the other options'. The poster's figures for"
        " other data sets (CMRC, DRCD, MCTest, RACE, MCScript and ARC) aren't reproduced."
    )
    yield from tables.survey(findings, "cloze_sentences")
    yield from tables.examples(
        findings, "Example choices", "cloze_bert", "cloze_nemo", "cloze_best"
    )


def _curves(findings: Findings) -> Iterator[Block]:
    yield Paragraph("The first seed of each row, by step.")
    for task in ("nuer", "jem", "fitb", "cloze"):
        yield from tables.curves(findings, task)


def _runs(findings: Findings) -> Iterator[Block]:
    yield Paragraph("Minutes are one run's training by the clock, whatever else the machine did.")
    yield from tables.finished_runs(findings)
    yield from tables.unfinished_runs(findings)
