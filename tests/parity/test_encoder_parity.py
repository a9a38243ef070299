"""Our encoder against transformers on PyTorch, live.

ENCODERS="name ..." checks other hub names or folders. `python -m tests.parity.test_encoder_parity`
writes the stored values that `make test` compares with.
"""

import json
import os

import numpy as np
import pytest
import torch
import transformers

from numeracy_jax.pretrained import hub
from numeracy_jax.pretrained.backbone import load_pretrained
from tests.pretrained import families

ENCODERS = os.environ.get("ENCODERS", "sentence-transformers/all-MiniLM-L6-v2").split()
PAIRS = [
    ("How many Seats were sold?", "On October 16, 2012, the Café sold 70,000 seats for €3.5m."),
    ("营收增长多少？", "第3季度营收增长12.5%。"),
    ("When?", "It began in 1817, and ended 4½ years later. " * 6 + "The end."),
]


def their_states(model, inputs):
    states = []
    for ids, sides in inputs:
        given = {"input_ids": torch.tensor([ids])}
        if getattr(model.config, "type_vocab_size", 0) > 1:
            given["token_type_ids"] = torch.tensor([sides])
        with torch.no_grad():
            states.append(model.eval()(**given).last_hidden_state[0].numpy())
    return np.concatenate(states)


def small_model(family):
    model = transformers.AutoModel.from_config(
        transformers.AutoConfig.for_model(**families.CONFIGS[family])
    )
    shapes = {name: list(tensor.shape) for name, tensor in model.state_dict().items()}
    tensors = families.made_up_tensors(shapes)
    model.load_state_dict({name: torch.from_numpy(value) for name, value in tensors.items()})
    return model, shapes


@pytest.mark.parametrize("family", families.CONFIGS)
def test_a_small_model_saved_by_transformers_matches(family, tmp_path):
    model, shapes = small_model(family)
    model.save_pretrained(tmp_path)
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "a"]
    tokenizer = transformers.BertTokenizer({token: n for n, token in enumerate(vocabulary)})
    tokenizer.save_pretrained(tmp_path)
    backbone, params = load_pretrained(str(tmp_path))
    theirs = their_states(model, families.INPUTS)
    for packed in (False, True):
        ours = families.our_states(backbone.config, params, families.INPUTS, packed)
        np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-4)
    assert families.stored()[family]["shapes"] == shapes
    np.testing.assert_allclose(families.stored()[family]["states"], theirs, rtol=0, atol=1e-5)


@pytest.mark.parametrize("encoder", ENCODERS)
def test_a_pretrained_model_matches_from_text_to_hidden_states(encoder):
    backbone, params = load_pretrained(encoder)
    folder = str(hub.locate(encoder))
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    inputs = []
    for pair in PAIRS:
        ids, begins = backbone.tokenizer.pair(*backbone.tokenizer.ids(pair))
        sides = [int(position >= begins) for position in range(len(ids))]
        expected = tokenizer(*pair)
        assert ids == expected["input_ids"]
        if backbone.config.sides > 1:
            assert sides == expected["token_type_ids"]
        inputs.append((ids, sides))
    theirs = their_states(transformers.AutoModel.from_pretrained(folder), inputs)
    # On ModernBERT-base, PyTorch's own float32 is 2e-4 off its float64.
    tolerance = 1e-3 if backbone.config.is_modern else 1e-4
    for packed in (False, True):
        ours = families.our_states(backbone.config, params, inputs, packed)
        print(f"{encoder}, packed={packed}: off by at most {np.abs(ours - theirs).max():.1e}")
        np.testing.assert_allclose(ours, theirs, rtol=0, atol=tolerance)


if __name__ == "__main__":
    lines = []
    for name in families.CONFIGS:
        small, its_shapes = small_model(name)
        its_states = their_states(small, families.INPUTS).astype(float).round(6).tolist()
        lines.append(f'"{name}": ' + json.dumps({"shapes": its_shapes, "states": its_states}))
    families.STORED.write_text("{\n" + ",\n".join(lines) + "\n}\n")
