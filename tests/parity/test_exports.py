"""Exports in transformers on PyTorch: the same tokens, and the same logits."""

import json
import re
import shutil
from pathlib import Path

import jax
import numpy as np
import pytest
import tokenizers
import torch
import transformers

import numeracy_jax
from numeracy_jax.inference import saved_model
from numeracy_jax.inference.export.folder import export
from numeracy_jax.models.batch import Batch
from numeracy_jax.pretrained.backbone import load_pretrained
from numeracy_jax.pretrained.families import FAMILIES
from numeracy_jax.tasks.task import find_task
from tests.fixtures.saved import FORMAT_1
from tests.inference.untrained import random_params
from tests.pretrained import families

DOCS = Path(__file__).parents[2] / "docs" / "export.md"
QUESTION, CONTEXT = "How many in 1991?", "In 1991 they sold 41 seats."


def their_tokenizer(family):
    if family in ("bert", "distilbert", "modernbert"):
        return transformers.AutoTokenizer.from_pretrained(FORMAT_1 / "encoder")
    pieces = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    pieces += sorted(tokenizers.pre_tokenizers.ByteLevel.alphabet())
    return transformers.RobertaTokenizer({piece: n for n, piece in enumerate(pieces)}, [])


def exported(tmp_path, family, name, **settings):
    """An export with random weights, of a task on an encoder that transformers saved."""
    tokenizer = their_tokenizer(family)
    described = families.CONFIGS[family] | {"vocab_size": 300, "max_position_embeddings": 128}
    encoder = transformers.AutoModel.from_config(transformers.AutoConfig.for_model(**described))
    for part in (encoder, tokenizer):
        part.save_pretrained(tmp_path / "encoder")
    backbone, _ = load_pretrained(str(tmp_path / "encoder"))
    task = find_task(name)(find_task(name).settings_type(**settings), backbone, numeracy_jax.tag)
    results = {"config": {"tagger": "", "data": {"sample": False}}}
    saved_model.write_model(tmp_path / "model", task, random_params(task), results)
    export(str(tmp_path), str(tmp_path / "out"))
    return tmp_path / "out"


def our_logits(folder, record):
    """The inputs, and the logits at their reads."""
    model = numeracy_jax.load(folder, "float32")
    inputs = model.encode(record)
    outputs = jax.jit(model.runner.forward)(model.params, Batch.from_named_inputs(inputs))
    return inputs, np.asarray(outputs["logits"][0])


def loaded_whole(auto_class, folder):
    model, report = auto_class.from_pretrained(folder, output_loading_info=True)
    assert not any(report.values())
    return model


def span_logits(outputs, inputs):
    logits = torch.stack([outputs.start_logits, outputs.end_logits], -1)
    return logits.detach().numpy()[0, inputs["reads"][0]]


@pytest.mark.parametrize("family", families.CONFIGS)
def test_nuer_is_a_token_classifier(tmp_path, family):
    folder = exported(tmp_path, family, "nuer")
    inputs, ours = our_logits(folder, CONTEXT)
    given = transformers.AutoTokenizer.from_pretrained(folder)(CONTEXT, return_tensors="pt")
    np.testing.assert_array_equal(given["input_ids"], inputs["ids"])
    model = loaded_whole(transformers.AutoModelForTokenClassification, folder)
    theirs = model(**given).logits.detach().numpy()[0, inputs["reads"][0]]
    np.testing.assert_allclose(ours, theirs, atol=1e-4)
    numerals = numeracy_jax.load(folder, "float32")(CONTEXT)["numerals"]
    tags = [model.config.id2label[index] for index in theirs.argmax(-1)]
    assert [n["type"] for n in numerals] == ["OTHER" if tag == "O" else tag for tag in tags]


def test_the_pipeline_drops_the_outside_class(tmp_path):
    folder = exported(tmp_path, "bert", "nuer")
    pipeline = transformers.pipeline("token-classification", str(folder))
    assert pipeline(CONTEXT)
    pipeline.model.classifier.bias.data[0] = 1e3
    assert pipeline(CONTEXT) == []


@pytest.mark.parametrize("family", families.CONFIGS)
def test_plain_question_answering_is_a_stock_model(tmp_path, family):
    folder = exported(tmp_path, family, "jem", entities=False)
    inputs, ours = our_logits(folder, {"question": QUESTION, "context": CONTEXT})
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    given = tokenizer(QUESTION, CONTEXT, return_tensors="pt")
    np.testing.assert_array_equal(given["input_ids"], inputs["ids"])
    model = loaded_whole(transformers.AutoModelForQuestionAnswering, folder)
    np.testing.assert_allclose(ours, span_logits(model(**given), inputs), atol=1e-4)


@pytest.mark.parametrize("family", ["bert", "roberta", "distilbert", "modernbert"])
def test_jem_runs_as_the_docs_say_and_needs_its_table(tmp_path, family):
    folder = exported(tmp_path, family, "jem")
    shutil.copytree(FORMAT_1 / "nuer", folder / "tagger")  # the bundled one's types may change
    manifest = json.loads((folder / "numeracy.json").read_text())
    manifest["results"]["config"]["tagger"] = "nuer"
    (folder / "numeracy.json").write_text(json.dumps(manifest))
    with pytest.raises(ValueError, match="numeracy-jem"):
        transformers.AutoModelForQuestionAnswering.from_pretrained(folder)

    blocks = re.findall(r"```python\n(.*?)```", DOCS.read_text(), re.DOTALL)
    (code,) = (block for block in blocks if "inputs_embeds" in block)
    if family != "bert":
        prefix, class_name = FAMILIES[family].prefix, FAMILIES[family].class_name
        code = code.replace("Bert", class_name).replace('"bert.', f'"{prefix}.')
        code = re.sub("token_type_ids=.*", "", code)
    names = {"folder": folder, "question": QUESTION, "context": CONTEXT}
    exec(code, names)

    inputs, ours = our_logits(folder, {"question": QUESTION, "context": CONTEXT})
    np.testing.assert_allclose(ours, span_logits(names["outputs"], inputs), atol=1e-4)
    sides = {"token_type_ids": names["inputs"]["sides"]} if family == "bert" else {}
    without_table = span_logits(names["reader"](names["inputs"]["ids"], **sides), inputs)
    assert np.abs(ours - without_table).max() > 1e-3
