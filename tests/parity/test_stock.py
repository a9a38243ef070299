"""Models that transformers saved, with random weights: our predictions against its own."""

import numpy as np
import pytest
import torch
import transformers

import numeracy_jax
from tests.parity.test_exports import their_tokenizer
from tests.pretrained import families

QUESTION, CONTEXT = "How many?", "They sold many seats and they said wow when they sold seats"
TAGS = ["B-SEAT", "I-SEAT", "O", "B-SALE", "I-SALE"]


def saved(folder, auto_class, family, **more):
    torch.manual_seed(0)
    sizes = {"vocab_size": 300, "max_position_embeddings": 128, "initializer_range": 0.5}
    config = transformers.AutoConfig.for_model(**families.CONFIGS[family] | sizes | more)
    model, tokenizer = auto_class.from_config(config).eval(), their_tokenizer(family)
    for part in (model, tokenizer):
        part.save_pretrained(folder)
    return model, tokenizer


@pytest.mark.parametrize("family", ["distilbert", "roberta", "modernbert"])
def test_a_reader_gives_the_same_probabilities(tmp_path, family):
    model, tokenizer = saved(tmp_path, transformers.AutoModelForQuestionAnswering, family)
    given = tokenizer(QUESTION, CONTEXT, return_tensors="pt")
    outputs = model(given["input_ids"])
    allowed = [0, *(at for at, side in enumerate(given.sequence_ids()) if side == 1)]
    theirs = torch.stack([outputs.start_logits[0], outputs.end_logits[0]])[:, allowed]

    ours = numeracy_jax.load(tmp_path, "float32")
    record = ours.task.corpus.record_type(QUESTION, CONTEXT)
    [examples] = ours.task.encode([record], training=False)
    [read] = ours.runner.read(ours.runner.replicate(ours.params), examples)
    expected = theirs.log_softmax(1).detach().numpy()
    np.testing.assert_allclose([read["start"], read["end"]], expected, atol=1e-4)


def test_a_token_classifier_gives_the_pipelines_entities(tmp_path):
    auto_class, tags = transformers.AutoModelForTokenClassification, dict(enumerate(TAGS))
    model, tokenizer = saved(tmp_path, auto_class, "bert", id2label=tags)
    pipeline = transformers.pipeline(
        "ner", model, tokenizer=tokenizer, aggregation_strategy="first"
    )
    text = f"{CONTEXT}: 41, in 1991."
    theirs, ours = pipeline(text), numeracy_jax.load(tmp_path, "float32")(text)["entities"]
    assert len(theirs) > 2
    assert [(each["start"], each["end"], each["type"], each["score"]) for each in ours] == [
        (each["start"], each["end"], each["entity_group"], pytest.approx(each["score"], abs=1e-3))
        for each in theirs
    ]
