"""A worker that dies or hangs is replaced, and one that is merely slow is left alone."""

import pickle
import sys
import threading

import pytest

from tests.batch import mishaps
from turnjudge import TurnjudgeError
from turnjudge.batch import supervisor
from turnjudge.batch.supervisor import supervised
from turnjudge.batch.workers import ATTEMPTS

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX signals")


@pytest.fixture(autouse=True)
def own_workers(monkeypatch):
    """The warm workers of other tests are spared."""
    monkeypatch.setattr(supervisor, "_idle", type(supervisor._idle)())
    yield
    supervisor.end_idle_workers()


def run(function, *arguments, patience=30, stop=None):
    outcome = supervised(pickle.dumps((function, arguments)), patience, ATTEMPTS, stop)
    return outcome.result and pickle.loads(outcome.result), outcome.losses


def test_a_worker_is_used_again_and_its_printing_does_no_harm():
    first = run(mishaps.process_id)
    assert first == run(mishaps.process_id) and first[1] == []


def test_a_kept_worker_follows_its_parent(tmp_path, monkeypatch):
    run(mishaps.process_id)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TURNJUDGE_TEST", "new")
    assert run(mishaps.surroundings)[0] == (tmp_path, "new")


@pytest.mark.parametrize(
    ("how", "said"),
    [("SIGKILL", "lack of memory"), ("exit", "status 7"), ("SIGSTOP", "no progress"), ("spin", "no progress")],
)
def test_a_lost_task_is_tried_again(tmp_path, how, said):
    run(mishaps.process_id)
    result, (loss,) = run(mishaps.fail, how, tmp_path / "mark", 1, patience=1)
    assert result == "done" and said in loss


def test_a_task_that_always_kills_its_worker_is_given_up(tmp_path):
    result, losses = run(mishaps.fail, "SIGKILL", tmp_path / "mark", 99)
    assert result is None and len(losses) == len((tmp_path / "mark").read_text()) == ATTEMPTS


@pytest.mark.parametrize(("steps", "seconds", "audio"), [(8, 0.2, 0), (1, 1.6, 3600)])
def test_steady_progress_or_long_audio_is_no_hang(steps, seconds, audio):
    run(mishaps.process_id)
    assert run(mishaps.plod, steps, seconds, audio, patience=1) == ("done", [])


def test_stopping_does_not_wait_for_the_task():
    stop = threading.Event()
    threading.Timer(0.3, stop.set).start()
    assert run(mishaps.plod, 1, 3600, 0, stop=stop) == (None, ["the run was stopped"])


def test_a_broken_installation_stops_the_run():
    with pytest.raises(TurnjudgeError, match=r"cannot start .*No module named 'absent'"):
        supervised(b"cabsent\nfunction\n.", 30, 1)
