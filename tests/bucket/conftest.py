import pytest
from etils.epath import backend

from tests.bucket.server import Bucket


@pytest.fixture
def bucket_server(tmp_path, monkeypatch):
    """Serves gs://bucket on loopback, and points this process's real gcsfs at it."""
    (tmp_path / "bucket").mkdir()
    with Bucket(tmp_path / "bucket") as server:
        client = server.client()
        monkeypatch.setattr(backend.fsspec_backend, "fs", lambda path: client)
        yield server
    assert not server.strays
