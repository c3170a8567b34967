"""With many parts the workers score and render them, and nothing that the user gets may show that."""

import csv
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


@pytest.mark.parametrize("case", ["plain", pytest.param("private, with a log", marks=pytest.mark.slow)])
def test_workers_give_what_the_main_process_gives(score, case, example, caplog):
    private = {"private": True, "causal": True, "turns": example / "bot-log.csv"}
    options = {"annotations": "audacity"} if case == "plain" else private
    (here, files), (there, from_workers) = score(1000, **options), score(0, **options)
    assert from_workers == files and sum(name.endswith(".js") for name in files) > 2
    assert (there.notes, there.quality) == (here.notes, here.quality) and "main process" not in caplog.text
    pd.testing.assert_frame_equal(there.calls, here.calls, check_exact=True)


@pytest.mark.parametrize("first", ["far", "near"])
def test_parts_with_and_without_urls_share_one_header(first, tmp_path, monkeypatch):
    monkeypatch.setattr("turnjudge.jobs.score.PART_TURNS", 1)
    files = {"far": "s3://bucket/far.wav", "near": str(tmp_path / "near.wav")}
    calls = sorted(files, key=first.__ne__)
    table = pd.DataFrame({"call": calls, "file": [files[call] for call in calls], "text": "this is useless"})
    # As an archive gives them: a table that is read has only local files.
    monkeypatch.setattr("turnjudge.jobs.score.open_table", lambda *_, **__: table.assign(role="customer"))
    turnjudge.score(table, "starter", output=tmp_path, audio_mb=0)
    with (tmp_path / "turns.csv").open() as file:
        header, *rows = csv.reader(file)
    assert [len(row) for row in rows] == [len(header)] * 2
    assert {row[header.index("file")] for row in rows} == {"bucket/far.wav", "near.wav"}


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
