import gzip
import os
import signal
import subprocess
import sys

import pytest

from numeracy_jax.errors import NumeracyError
from numeracy_jax.formats import atomic
from numeracy_jax.formats.atomic import atomic_output


def test_the_file_appears_only_at_the_end(tmp_path):
    path = tmp_path / "out.jsonl.gz"
    with atomic_output(path) as stream:
        stream.write(b"new")
        stream.flush()
        assert not path.exists()
    assert gzip.decompress(path.read_bytes()) == b"new"
    assert list(tmp_path.iterdir()) == [path]


def test_an_interruption_leaves_the_old_file(tmp_path):
    path = tmp_path / "out"
    path.write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt), atomic_output(path) as stream:
        stream.write(b"new")
        raise KeyboardInterrupt
    assert path.read_bytes() == b"old"
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_leaves_no_draft(tmp_path, number):
    script = f"""
import os, signal
from numeracy_jax.formats.atomic import atomic_output, draft_in
signal.signal({number}, signal.SIG_DFL)  # nohup would have it ignored
with draft_in({str(tmp_path)!r}) as folder, atomic_output({str(tmp_path / "out")!r}):
    os.makedirs(folder + "/inner")
    signal.raise_signal({number})
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == -number
    assert list(tmp_path.iterdir()) == []


def test_signals_are_handled_as_before_afterwards(tmp_path):
    before = signal.getsignal(signal.SIGTERM)
    with atomic_output(tmp_path / "out"):
        pass
    assert signal.getsignal(signal.SIGTERM) == before


def test_links_and_permissions_survive(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    target.touch(0o600)
    link.symlink_to(target)
    with atomic_output(link) as stream:
        stream.write(b"new")
    assert link.is_symlink()
    assert (target.read_bytes(), target.stat().st_mode & 0o777) == (b"new", 0o600)


def test_a_pipe_is_written_to_and_its_closing_is_left_to_the_caller():
    reader, writer = os.pipe()
    with pytest.raises(BrokenPipeError), atomic_output(f"/dev/fd/{writer}") as stream:
        os.close(reader)
        stream.write(b"new")
    os.close(writer)


def test_a_bucket_gets_only_finished_output(tmp_path, monkeypatch):
    remote = tmp_path / "object"
    monkeypatch.setattr(atomic, "open_url", lambda url, mode: remote.open(mode))
    with atomic_output("mock://bucket/object") as stream:
        stream.write(b"new")
        assert not remote.exists()
    assert remote.read_bytes() == b"new"


def test_standard_output(capsysbinary):
    with atomic_output(None) as stream:
        stream.write(b"new")
    assert capsysbinary.readouterr().out == b"new"


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_short_last_write_to_standard_output_is_an_error(tmp_path, unbuffered):
    script = """
import resource
from numeracy_jax.formats.atomic import atomic_output
resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))
with atomic_output(None) as stream:
    stream.write(b"x" * 20)
"""
    with (tmp_path / "out").open("wb") as out:
        done = subprocess.run(
            [sys.executable, "-B", "-c", script],
            stdout=out,
            stderr=subprocess.PIPE,
            env=os.environ | {"PYTHONUNBUFFERED": unbuffered},
        )
    assert done.returncode == 1
    assert done.stderr.endswith(b"standard output: can't write it: File too large\n")


@pytest.mark.parametrize("name", ["absent/out", "."])
def test_an_unwritable_path_is_refused_before_the_work(tmp_path, name):
    with pytest.raises(NumeracyError, match="can't write it"), atomic_output(tmp_path / name):
        pytest.fail("the block ran")
