"""With many parts the workers score and render them, and nothing that the user gets may show that."""

import os
import shutil
import sqlite3
from contextlib import closing

import pandas as pd
import pytest

import turnjudge
from tests.batch import mishaps
from turnjudge.batch import run, workers
from turnjudge.errors import TurnjudgeError


@pytest.fixture
def score(example, model, undisturbed, tmp_path, monkeypatch):
    """From the store of the undisturbed run, in several parts. Gives the scores, and every file by its name."""
    monkeypatch.setattr(run, "PART_TURNS", 150)
    out = shutil.copytree(example / "undisturbed", tmp_path / "out")

    def score(few_parts, **options):
        monkeypatch.setattr(run, "FEW_PARTS", few_parts)
        (out / "report.html").unlink(missing_ok=True)
        options |= {"customer": "left", "ratings": example / "ratings.csv", "audio_mb": 0, "jobs": 2}
        scores = turnjudge.score(example / "calls", model, output=out, **options)
        files = (path for path in out.rglob("*") if path.is_file() and ".turnjudge" not in path.parts)
        return scores, {path.name: path.read_bytes() for path in files}

    return score


@pytest.mark.parametrize("options", [{"annotations": "audacity"}, {"private": True, "causal": True}])
def test_workers_give_what_the_main_process_gives(score, options, caplog):
    (here, files), (there, from_workers) = score(1000, **options), score(0, **options)
    assert from_workers == files and sum(name.endswith(".js") for name in files) > 2
    assert (there.notes, there.quality) == (here.notes, here.quality) and "main process" not in caplog.text
    pd.testing.assert_frame_equal(there.calls, here.calls, check_exact=True)


def test_a_damaged_store_is_named_though_a_worker_meets_it(score, tmp_path):
    with closing(sqlite3.connect(tmp_path / "out/.turnjudge/store.sqlite")) as database, database:
        database.execute("UPDATE features SET numbers = x'00'")
    with pytest.raises(TurnjudgeError, match=r"store\.sqlite: is damaged .* Delete it"):
        score(0)


def test_parts_keep_their_order_and_one_that_ends_its_worker_is_done_here(caplog):
    parts = [(0.3, None), (0, os.getpid()), (0, None)]
    with closing(workers.open_pool(2, None)) as pool:
        done = list(workers.in_order(mishaps.work_only_in, parts, pool))
    assert [part for part, _ in done] == parts
    assert [process == os.getpid() for _, process in done] == [False, True, False]
    assert "after a worker failed: its worker ended with status 9" in caplog.text
