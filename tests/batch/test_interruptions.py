"""The command under Ctrl-C, kill -9, a dying worker, a full disk and a rival run."""

import os
import random
import signal
import sys

import psutil
import pytest

import turnjudge
from tests.batch.runs import TABLES, finish, start, stored, tables, wait_until
from turnjudge.batch.workspace import claim

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX signals and limits")]


@pytest.fixture
def out(example, request):
    return example / request.node.name


@pytest.fixture
def begin(example, model, out):
    words = ["score", example / "calls", "--customer", "left", "--model", model, "-o", out]
    return lambda jobs=1, **options: start(*words, "--jobs", jobs, **options)


def resume(example, model, out):
    turnjudge.score(example / "calls", model, customer="left", jobs=1, output=out)
    assert not list(out.rglob(".part-*"))
    return tables(out)


def test_killed_and_interrupted_runs_lose_nothing(begin, example, model, out, undisturbed, measured):
    draw = random.Random(0)
    for how, status in ((signal.SIGKILL, -9), (signal.SIGINT, 130)):
        goal, run = stored(out) + draw.randint(2, 6), begin(start_new_session=True)
        wait_until(lambda goal=goal: stored(out) >= goal)
        os.killpg(run.pid, how)
        ended, messages = finish(run)
        assert ended == status and stored(out) >= goal
        assert not any((out / name).exists() for name in TABLES)
    assert "Run the same command" in messages
    kept = stored(out)
    assert resume(example, model, out) == undisturbed and len(measured()) == 40 - kept


def test_a_run_killed_while_it_writes_leaves_no_half_table(begin, example, model, out, undisturbed):
    run = begin()
    wait_until(lambda: any(out.glob(".part-*")))
    run.kill()
    finish(run)
    assert all((out / name).read_bytes() == undisturbed[name] for name in TABLES if (out / name).exists())
    assert resume(example, model, out) == undisturbed


def test_two_workers_of_which_one_is_killed(begin, out, undisturbed):
    run = begin(jobs=2)
    wait_until(lambda: stored(out) >= 2)
    psutil.Process(run.pid).children()[0].kill()
    assert finish(run)[0] == 0 and tables(out) == undisturbed


def test_a_full_disk_ends_clearly_and_keeps_what_was_done(begin, example, model, out, undisturbed):
    import resource

    status, messages = finish(begin(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200_000,) * 2)))
    assert status == 2 and "store.sqlite: cannot be written" in messages and "Make room" in messages
    assert 0 < stored(out) < 40 and not (out / "turns.csv").exists()
    assert resume(example, model, out) == undisturbed


def test_no_table_is_replaced_unless_the_report_can_be_too(few, model, tmp_path):
    out = tmp_path / "scores"
    turnjudge.score(few, model, customer="left", jobs=1, output=out)
    before = tables(out)
    (out / "report.html").unlink()
    (out / "report.html/in the way").mkdir(parents=True)
    with pytest.raises(turnjudge.TurnjudgeError, match=r"report\.html: cannot be written"):
        turnjudge.score(few, model, customer="left", jobs=1, output=out, causal=True)
    assert tables(out) == before and not list(out.rglob(".part-*"))


def test_a_second_run_on_one_output_is_refused(begin, few, out):
    with claim(out / "turns.csv"):
        status, messages = finish(begin())
        assert status == 2 and "another run is writing it" in messages
        with pytest.raises(turnjudge.TurnjudgeError, match="another run"):
            turnjudge.extract(few, customer="left", output=out / "turns.csv")
        assert len(turnjudge.extract(few, customer="left", jobs=1, output=out / "other.csv"))


def test_scoring_loads_no_library_of_learning_or_praat(few, model, tmp_path):
    words = ["score", few, "--customer", "left", "--model", model, "--jobs", 1, "-o", tmp_path / "scores"]
    run = start(*words, env={**os.environ, "PYTHONPROFILEIMPORTTIME": "1"})  # workers list their imports too
    status, messages = finish(run)
    loaded = {line.rpartition("|")[2].strip() for line in messages.splitlines()}
    assert status == 0 and "turnjudge.acoustics.fast.pitch" in loaded
    assert not loaded & {"sklearn", "librosa", "parselmouth", "distributed", "fsspec"}
