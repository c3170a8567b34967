"""A second run measures only what is new or changed, and gives what a fresh run would."""

import os
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest

import turnjudge
from tests.audio.synthetic import buzz, save
from tests.batch import mishaps
from tests.batch.runs import stored, tables
from turnjudge import TurnjudgeError
from turnjudge.batch import run, store, workers

ALL = ["call-01", "call-02", "call-03"]


@pytest.fixture
def out(tmp_path):
    return tmp_path / "scores"


@pytest.fixture
def score(few, model, out):
    return partial(turnjudge.score, few, model=model, customer="left", jobs=1, output=out, audio_mb=0)


@pytest.fixture
def extract(few, tmp_path):
    return partial(turnjudge.extract, few, customer="left", band="telephone", jobs=1, output=tmp_path / "out/a.csv")


def test_nothing_changed_so_nothing_is_measured_or_written(score, out, measured):
    first, written = score(), (out / "turns.csv").stat().st_mtime_ns
    assert measured() == ALL
    second = score()
    assert measured() == [] and (out / "turns.csv").stat().st_mtime_ns == written
    for table in ("calls", "problems", "turns"):
        pd.testing.assert_frame_equal(getattr(first, table), getattr(second, table))


def test_new_changed_and_deleted_recordings(score, few, example, out, measured, tmp_path):
    score()
    measured()
    shutil.copy(example / "calls/call-04.wav", few)
    (few / "call-01.wav").unlink()
    state, content = (few / "call-02.wav").stat(), (few / "call-02.wav").read_bytes()
    (few / "call-02.wav").write_bytes(content[:-64_000] + b"\xff" * 64_000)  # redacted, with its size and time kept
    os.utime(few / "call-02.wav", ns=(state.st_atime_ns, state.st_mtime_ns))
    score(forget_missing=True)
    assert measured() == ["call-02", "call-04"] and stored(out) == 3
    score(output=tmp_path / "fresh")
    assert tables(out) == tables(tmp_path / "fresh")


def test_scoring_one_call_does_not_forget_the_others(score, few, model, out, measured):
    score()
    turnjudge.score(few / "call-01.wav", model, customer="left", output=out)
    assert len(score().calls) == 3 and measured() == ALL


def test_new_ratings_model_or_options_rescore_without_measuring(score, model, out, measured):
    score()
    measured()
    stricter = replace(turnjudge.load_model(model), threshold=0.0, feature_set="paper")
    sheet = pd.DataFrame({"call": ALL, "call_rating": [1, 2, 3], "queue": list("abc")})
    changes = {"ratings": sheet}, {"ratings": sheet.assign(queue="d")}, {"model": stricter}, {"causal": True}
    seen = [tables(out)["turns.csv"]]
    for change in changes:
        score(**change)
        seen.append(tables(out)["turns.csv"])
    assert len(set(seen)) == 5 and measured() == []


@pytest.mark.parametrize("name", ["calls.csv", "report.html"])
def test_an_output_that_was_touched_is_written_again(score, out, name):
    score()
    content = (out / name).read_bytes()
    (out / name).write_bytes(content[:2000][:-9])
    score()
    assert (out / name).read_bytes() == content


def test_what_a_call_depends_on(extract, few, measured, monkeypatch):
    turns = pd.DataFrame({"call": ALL, "start": 3.0, "end": 5.0})
    extract(turns=turns)
    assert measured() == ALL
    extract(turns=turns.assign(note="new", end=[5.0, 5.5, 5.0]))
    assert measured() == ["call-02"]
    extract(turns=turns, ratings=pd.DataFrame({"call": ["call-03"], "customer": ["right"]}))
    assert measured() == ["call-03"]
    for version in ("FEATURE_VERSION", "TURNS_VERSION"):
        monkeypatch.setattr(store, version, getattr(store, version) + 1)
        extract(turns=turns)
        assert measured() == ALL and stored(few.parent / "out") == 3


def test_a_transcript_counts_as_part_of_its_call(extract, few, measured):
    extract()
    measured()
    for words in ("Hello", "Bye"):
        (few / "call-01.txt").write_text(f"3.6\t5.4\t{words}\n")
        assert extract()["text"].dropna().tolist() == [words] and measured() == ["call-01"]


def test_one_transcript_of_all_calls_may_grow(extract, tmp_path, measured):
    line = "SPEAKER {} 1 3.6 1.8 <NA> <NA> customer <NA> <NA>\n".format
    for calls, new in ((ALL[:2], ALL[:2]), (ALL, ALL[2:])):
        (tmp_path / "all.rttm").write_text("".join(map(line, calls)))
        extract(turns=tmp_path / "all.rttm")
        assert measured() == new


def test_a_larger_feature_set_serves_a_smaller_one(extract, measured):
    fresh = extract(output=None)
    extract(features="extended")
    measured()
    pd.testing.assert_frame_equal(extract(), fresh, check_exact=True)
    assert measured() == []


def test_training_again_measures_nothing(example, model, measured):
    again = model.with_name("again.json")
    turnjudge.train(example / "calls", customer="left", ratings=example / "ratings.csv", jobs=1, output=again)
    assert measured() == [] and again.read_bytes() == model.read_bytes()


def test_unreadable_files_are_tried_again_and_refusals_are_not(score, few, out, measured):
    (few / "broken.wav").write_text("no audio")
    save(few / "mono.wav", buzz([(0, 1)], 2))
    first = score().problems
    assert first["call"].tolist() == ["broken", "mono"] and len(measured()) == 5
    assert score().problems.equals(first) and measured() == ["broken"]


def test_a_call_that_kills_its_workers_fails_alone_until_the_next_run(score, few, example, monkeypatch, caplog):
    for number in range(4, 10):
        shutil.copy(example / f"calls/call-0{number}.wav", few)
    with monkeypatch.context() as patch:
        patch.setattr(run, "measure_calls", partial(workers.measure_calls, work=mishaps.die_on_one))
        patch.setattr(workers, "ATTEMPTS", 1)
        scores = score()
    assert scores.calls["status"].tolist() == ["ok"] * 8 + ["failed"] and scores.calls["call"][8] == "call-07"
    assert "ended with status 9" in scores.problems["problem"][0]
    assert "is done again" in caplog.text  # it was first handed out with others
    assert score().problems.empty


@pytest.mark.parametrize("job", ["score", "extract"])
def test_when_everything_fails_the_problems_are_listed_and_old_results_stay(request, job, few, tmp_path):
    do = request.getfixturevalue(job)
    do()
    (table,) = [*tmp_path.glob("scores/turns.csv"), *tmp_path.glob("out/a.csv")]
    before = table.read_bytes()
    with pytest.raises(TurnjudgeError, match=r"No recording could be measured.*two different channels"):
        do(customer="only")
    assert pd.read_csv(table.with_name("problems.csv"))["call"].tolist() == ALL and table.read_bytes() == before


def test_auto_band_wastes_nothing_on_a_low_rate_and_remembers(tmp_path, measured):
    hiss = np.random.default_rng(0).normal(0, 0.1, 16000) * (np.arange(16000) < 8000)
    for name in "abcd":
        save(tmp_path / f"in/{name}.wav", hiss, rate=16000)
    extract = partial(turnjudge.extract, tmp_path / "in", jobs=1, output=tmp_path / "out/a.csv")
    save(tmp_path / "in/z.wav", buzz([(0, 1)], 1))
    assert set(extract()["band"]) == {"telephone"}
    assert [call for call, band in measured(bands=True) if band == "wide"] == ["z"]
    assert set(extract()["band"]) == {"telephone"} and measured() == []
    save(tmp_path / "in/z.wav", buzz([(0, 0.5)], 1, rate=16000), rate=16000)  # narrow, though its rate is not
    assert set(extract()["band"]) == {"telephone"}
    (tmp_path / "in/z.wav").unlink()
    assert set(extract()["band"]) == {"wide"}


def test_a_private_folder_holds_no_words_even_in_its_store(score, few, out, measured):
    (few / "call-01.txt").write_text("3.6\t5.4\tRumpelstiltskin\n")

    def has_words():
        return any(b"Rumpelstiltskin" in path.read_bytes() for path in out.rglob("*") if path.is_file())

    score()
    assert has_words() and measured() == ALL
    score(private=True)
    assert not has_words() and measured() == []


def test_a_damaged_store_is_named(score, out):
    score()
    path = out / ".turnjudge/store.sqlite"
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("UPDATE features SET numbers = x'00'")
    with pytest.raises(TurnjudgeError, match=r"store\.sqlite: is damaged .* Delete it"):
        score(causal=True)
    path.write_bytes(b"not a database" * 100)
    with pytest.raises(TurnjudgeError, match=r"store\.sqlite: is damaged .* Delete it"):
        score()


def test_the_users_files_are_not_overwritten(score, extract, few, out, tmp_path, model):
    (tmp_path / "problems.csv").write_text("my own list\n")
    with pytest.raises(TurnjudgeError, match="was not written by turnjudge"):
        extract(output=tmp_path / "a.csv")
    with pytest.raises(TurnjudgeError, match="this machine only"):
        score(output="s3://bucket/scores")
    score(annotations="audacity")
    with pytest.raises(TurnjudgeError, match="is an input"):
        score(turns=out / "annotations/call-01.txt", annotations="audacity")


def test_a_calls_scores_do_not_depend_on_its_company(example, model, undisturbed, tmp_path, monkeypatch):
    monkeypatch.setattr(run, "PART_TURNS", 1)
    out = shutil.copytree(example / "undisturbed", example / "one-by-one")
    turnjudge.score(example / "calls", model, customer="left", output=out, audio_mb=0)
    assert tables(out) == undisturbed


def test_other_features_do_not_find_the_turns_again(extract, few, monkeypatch):
    (few / "call-01.txt").write_text("3.6\t5.4\tHello\n100\t101\tlate\n")
    fresh = extract(output=None, features="extended")
    extract()
    with monkeypatch.context() as patch:
        patch.setattr(run, "measure_calls", partial(workers.measure_calls, work=mishaps.measure_without_locating))
        pd.testing.assert_frame_equal(extract(features="extended"), fresh, check_exact=True)


def test_a_store_of_the_first_release_is_emptied(score, out):
    (out / ".turnjudge").mkdir(parents=True)
    with closing(sqlite3.connect(out / ".turnjudge/store.sqlite")) as database:
        database.executescript(
            "CREATE TABLE calls (turns); CREATE TABLE methods (id); INSERT INTO calls VALUES ('Quillon')"
        )
    assert len(score().calls) == 3 and b"Quillon" not in (out / ".turnjudge/store.sqlite").read_bytes()
