import functools

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from etils import epath

from numeracy_jax.errors import NumeracyError
from numeracy_jax.models.batch import Tokens
from numeracy_jax.models.encoder import Encoder
from numeracy_jax.pretrained import weights
from numeracy_jax.pretrained.families import FAMILIES, read_architecture
from tests.pretrained import families

QUERY = "encoder.layer.1.attention.self.query.weight"


def tensors_of(family):
    return families.made_up_tensors(families.stored()[family]["shapes"])


@functools.cache
def shapes_of(config):
    tokens = Tokens(*np.zeros((5, 1, 1), np.int32))
    return {"encoder": jax.eval_shape(Encoder(config).init, jax.random.key(0), tokens)["params"]}


def load(tensors, family="bert"):
    config = read_architecture(families.CONFIGS[family], "small")
    return config, weights.from_tensors(tensors, shapes_of(config), family, "small")


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize("family", FAMILIES)
def test_hidden_states_match_those_stored_from_transformers(family, packed):
    config, params = load(tensors_of(family), family)
    ours = families.our_states(config, params["encoder"], families.INPUTS, packed)
    np.testing.assert_allclose(ours, families.stored()[family]["states"], rtol=0, atol=1e-4)


@pytest.mark.parametrize("family", FAMILIES)
def test_written_weights_are_those_that_were_read(family, tmp_path):
    tensors, folder = tensors_of(family), epath.Path(tmp_path)
    weights.write_tensors(weights.to_tensors(load(tensors, family)[1], family), folder)
    expected = {
        f"{FAMILIES[family].prefix}.{n}": x for n, x in tensors.items() if "pooler" not in n
    }
    np.testing.assert_equal(weights.read_tensors(folder), expected)


def test_prefixes_and_tensorflows_names_are_understood():
    def old(name):
        return "bert." + name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta")

    tensors = tensors_of("bert")
    np.testing.assert_equal(load({old(n): x for n, x in tensors.items()})[1], load(tensors)[1])


def test_a_missing_weight_is_named():
    with pytest.raises(NumeracyError, match=f"small: the weight bert.{QUERY} is missing"):
        load({name: x for name, x in tensors_of("bert").items() if name != QUERY})


def test_a_misshapen_weight_is_named():
    with pytest.raises(NumeracyError, match=rf"{QUERY} has shape \(8, 9\), not \(8, 8\)"):
        load(tensors_of("bert") | {QUERY: np.zeros((8, 9))})


def test_shards_are_joined_and_variants_left_alone(tmp_path):
    def write(name, **tensors):
        weights.write_tensors(tensors, tmp_path)
        (tmp_path / "model.safetensors").rename(tmp_path / name)

    write("model-00001-of-00002.safetensors", a=np.ones(2, np.float16))
    write("model-00002-of-00002.safetensors", b=np.ones(3, jnp.bfloat16))
    write("model_old.safetensors", a=np.zeros(2, np.float32))
    found = weights.read_tensors(epath.Path(tmp_path))
    assert {name: x.tolist() for name, x in found.items()} == {"a": [1, 1], "b": [1, 1, 1]}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"model_type": "gpt2"}, "unsupported architecture 'gpt2'"),
        ({"hidden_act": "relu"}, "unsupported hidden_act"),
        ({"position_embedding_type": "relative_key"}, "unsupported position_embedding_type"),
        ({"model_type": "distilbert"}, "config.json has no 'dim'"),
        ({"model_type": "modernbert", "mlp_bias": True}, "unsupported mlp_bias"),
        (
            {
                "model_type": "modernbert",
                "rope_parameters": {"full_attention": {"rope_type": "yarn"}},
            },
            "small: unsupported rope_type 'yarn'",
        ),
    ],
)
def test_other_architectures_are_refused(change, message):
    with pytest.raises(NumeracyError, match=message):
        read_architecture(families.CONFIGS["bert"] | change, "small")
