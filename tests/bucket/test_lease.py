import concurrent.futures
import signal
import threading
import time

import pytest

from numeracy_jax.errors import NumeracyError
from numeracy_jax.formats import lease as leases
from numeracy_jax.formats.lease import lease
from numeracy_jax.formats.places import find_place

RUN = "gs://bucket/run"


@pytest.fixture
def lock(bucket_server, monkeypatch):
    """The lock's file, in a bucket whose time runs fast."""
    monkeypatch.setattr(leases, "RENEWAL_SECONDS", 0.1)
    monkeypatch.setattr(leases, "LAPSE_SECONDS", 0.5)
    bucket_server.write_seconds = 0.02
    (bucket_server.folder / "run").mkdir()
    return bucket_server.folder / "run" / ".lock"


def test_a_folder_shows_what_another_host_has_written_since(bucket_server):
    other_host = bucket_server.client()
    other_host.pipe("bucket/run/1/state", b"")
    run = find_place(RUN)
    assert [step.name for step in run.iterdir()] == ["1"]
    other_host.pipe("bucket/run/2/state", b"")
    other_host.rm("bucket/run/1/state")
    assert [step.name for step in run.iterdir()] == ["2"]


def test_a_second_run_is_refused_until_the_first_ends(lock, monkeypatch):
    monkeypatch.setattr(leases, "LAPSE_SECONDS", 60)
    with lease(RUN), pytest.raises(NumeracyError, match="in use by a run"), lease(RUN):
        pass
    with pytest.raises(KeyboardInterrupt), lease(RUN):
        raise KeyboardInterrupt
    assert not lock.exists()


def test_one_of_many_takes_over_from_a_run_that_died(lock):
    lock.write_text("a run that was killed")
    all_have_tried = threading.Barrier(4, timeout=30)

    def contend():
        try:
            with lease(RUN):
                all_have_tried.wait()
                return True
        except NumeracyError:
            all_have_tried.wait()
            return False

    with concurrent.futures.ThreadPoolExecutor(4) as threads:
        attempts = [threads.submit(contend) for _ in range(4)]
    assert sum(attempt.result() for attempt in attempts) == 1


@pytest.fixture(params=[signal.default_int_handler, signal.SIG_IGN], ids=["terminal", "background"])
def sigint(request):
    previous = signal.signal(signal.SIGINT, request.param)
    yield
    assert signal.signal(signal.SIGINT, previous) is request.param


def test_a_run_whose_lock_was_taken_over_stops_and_leaves_it(lock, bucket_server, sigint):
    with pytest.raises(NumeracyError, match="taken over"), lease(RUN):
        with bucket_server.lock:
            lock.write_text("a later run")
        for _ in range(1000):
            time.sleep(0.01)
        pytest.fail("the run went on")
    assert lock.read_text() == "a later run"


def test_a_bucket_that_does_not_exist_is_named(lock):
    with pytest.raises(NumeracyError, match="absent/run: can't write"), lease("gs://absent/run"):
        pass
