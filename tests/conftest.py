"""Keeps tests on this machine, and gives them a tiny encoder to train."""

import atexit
import collections
import json
import logging
import os
import re
import shutil
import socket
import tempfile

import pytest

if "NUMERACY_TEST_SCRATCH" not in os.environ:  # workers and subprocesses share the first one
    os.environ["NUMERACY_TEST_SCRATCH"] = tempfile.mkdtemp(prefix="numeracy-tests-")
    atexit.register(shutil.rmtree, os.environ["NUMERACY_TEST_SCRATCH"], ignore_errors=True)
SCRATCH = os.environ["NUMERACY_TEST_SCRATCH"]
os.environ.update(
    NO_GCE_CHECK="true",
    TPU_SKIP_MDS_QUERY="1",
    JAX_PLATFORMS="cpu",
    EPATH_USE_TF="false",
    TFDS_DATA_DIR=f"{SCRATCH}/tfds",
    JAX_COMPILATION_CACHE_DIR=f"{SCRATCH}/xla",
    JAX_DISABLE_MOST_OPTIMIZATIONS="1",  # tiny models take far longer to compile than to run
    JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS="0",
)


@pytest.fixture(autouse=True)
def _logs_reach_pytest():
    """The program takes over our logger, which would blind `caplog` in later tests."""
    logger = logging.getLogger("numeracy_jax")
    logger.handlers, logger.propagate = [], True
    logger.setLevel(logging.NOTSET)


@pytest.fixture
def numeracy(capsys):
    """Runs the program in this process, and gives its status, output and errors."""
    from numeracy_jax.main import main

    def run(*arguments):
        capsys.readouterr()
        return main(["numeracy", *map(str, arguments)]), *capsys.readouterr()

    return run


@pytest.fixture
def bucket_server(tmp_path, monkeypatch):
    """Serves gs://bucket on loopback, and points this process's real gcsfs at it."""
    from etils.epath import backend

    from tests.bucket.server import Bucket

    (tmp_path / "buckets/bucket").mkdir(parents=True)
    with Bucket(tmp_path / "buckets/bucket") as server:
        client = server.client()
        monkeypatch.setattr(backend.fsspec_backend, "fs", lambda path: client)
        yield server
    assert not server.strays


@pytest.fixture
def bucket(bucket_server, monkeypatch):
    """The folder that gs://bucket serves."""
    import orbax.checkpoint as ocp

    root = bucket_server.folder.parent
    # Orbax has clients of its own, which only a new process can send to loopback.
    manager = ocp.CheckpointManager

    def local_manager(folder, **options):
        folder = str(folder).replace("gs://", f"{root}/")
        os.makedirs(folder, exist_ok=True)
        return manager(folder, **options)

    monkeypatch.setattr(ocp, "CheckpointManager", local_manager)
    return bucket_server.folder


@pytest.fixture
def closed_port():
    """HOST:PORT on loopback that is ours, and refuses connections."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{reserved.getsockname()[1]}"


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """The folder of a one-layer BERT with random weights and a vocabulary from the sample."""
    import jax
    import numpy as np
    from etils import epath

    from numeracy_jax.data.corpus import SAMPLE
    from numeracy_jax.models.batch import Tokens
    from numeracy_jax.models.encoder import Encoder
    from numeracy_jax.pretrained import weights
    from numeracy_jax.pretrained.families import read_architecture

    folder = epath.Path(tmp_path_factory.mktemp("tiny_encoder"))
    words = collections.Counter(re.findall("[a-z]{2,}", epath.Path(SAMPLE).read_text().lower()))
    characters = [chr(code) for code in range(33, 127) if not chr(code).isupper()]
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *characters]
    vocabulary += [f"##{c}" for c in characters if c.isalnum()]
    vocabulary += [word for word, _ in words.most_common(1500)]
    (folder / "vocab.txt").write_text("\n".join(vocabulary))
    described = {
        "model_type": "bert",
        "vocab_size": len(vocabulary),
        "hidden_size": 16,
        "num_hidden_layers": 1,
        "num_attention_heads": 2,
        "intermediate_size": 32,
        "max_position_embeddings": 256,
    }
    (folder / "config.json").write_text(json.dumps(described))
    encoder = Encoder(read_architecture(described, "tiny"))
    params = jax.jit(encoder.init)(jax.random.key(0), Tokens(*np.zeros((5, 1, 1), np.int32)))
    weights.write_tensors(weights.to_tensors({"encoder": params["params"]}, "bert"), folder)
    return str(folder)


@pytest.fixture(scope="session")
def tiny_run(tiny_encoder, tmp_path_factory):
    """Trains a config for a few steps on the tiny encoder, once, and gives its workdir."""
    from numeracy_jax.experiments.config_file import load_config
    from numeracy_jax.experiments.run import run

    workdirs = {}

    def train(config, overrides=None):
        key = json.dumps([config, overrides], sort_keys=True)
        if key not in workdirs:
            workdir = tmp_path_factory.mktemp("run")
            defaults = {"encoder": tiny_encoder, "train.max_steps": 3, "precision": "float32"}
            run(load_config(config, defaults | (overrides or {})), str(workdir))
            workdirs[key] = workdir
        return workdirs[key]

    return train
