"""A rerun loses nothing that cannot be made again, and keeps nothing that should be gone."""

import shutil
from functools import partial

import pandas as pd
import pytest

import turnjudge
from tests.batch.runs import tables
from turnjudge import TurnjudgeError
from turnjudge.batch import store

SECRET = "Rumpelstiltskin"
LABEL = f"3.6\t5.4\t{SECRET}\n"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "scores"


@pytest.fixture
def score(few, model, out):
    return partial(turnjudge.score, few, model=model, customer="left", jobs=1, output=out)


def holding(folder, text):
    return [path.name for path in folder.rglob("*") if path.is_file() and text.encode() in path.read_bytes()]


@pytest.mark.parametrize("name", ["calls.csv", "turns.csv", "problems.csv"])
def test_a_table_of_the_users_is_not_replaced(score, out, name):
    score()
    mine = pd.read_csv(out / name).assign(notes="mine").to_csv(index=False)
    for text in ("call,rating\na,1\n", mine):
        (out / name).write_text(text)
        with pytest.raises(TurnjudgeError, match=f"{name}: was not written by turnjudge"):
            score()
        assert (out / name).read_text() == text


def test_corrected_annotations_stay_and_the_others_follow(score, few, out, caplog):
    score(annotations="audacity")
    corrected, other = out / "annotations/call-01.txt", out / "annotations/call-02.txt"
    corrected.write_text("1\t2\tcustomer: by ear\n")
    (few / "call-02.txt").write_text(LABEL)
    score()
    assert "by ear" in corrected.read_text() and SECRET in other.read_text() and "changed by hand" in caplog.text
    with pytest.raises(TurnjudgeError, match=r"may hold words: call-01\.txt"):
        score(private=True)


@pytest.mark.parametrize("with_log", [False, True])
def test_a_call_whose_recording_is_gone_keeps_its_figures(score, few, out, example, with_log):
    (few / "old").mkdir()
    (few / "call-01.wav").rename(few / "old/call-01.wav")
    (few / "old/call-01.txt").write_text(LABEL)
    log = pd.read_csv(example / "bot-log.csv").query("call <= 'call-03'").replace({"call": {"call-01": "old/call-01"}})
    log["text"] = log["text"].mask(log["call"] == "old/call-01", SECRET)
    sheet = pd.DataFrame({"call": ["old/call-01", "call-02"], "queue": ["=1+1", "b"], "call_rating": 2})
    score = partial(score, turns=log if with_log else None, ratings=sheet, annotations="textgrid")
    before = score()
    first, turns = tables(out), before.turns
    assert holding(out, SECRET)
    shutil.move(few / "old", few.parent / "away")
    for causal in (False, True, False):
        after = score(causal=causal)
        assert after.problems.empty and not holding(out, SECRET) and len(list(out.rglob("*.flac"))) == 2
    expected = before.calls.assign(
        status=before.calls["status"].mask(before.calls["call"] == "old/call-01", "recording gone")
    )
    quoting = expected["reason"].str.contains(SECRET, na=False)  # such a reason goes with the words
    pd.testing.assert_frame_equal(*(own.assign(reason=own["reason"].mask(quoting)) for own in (after.calls, expected)))
    own = [
        table.query("call == 'old/call-01'").drop(columns="text", errors="ignore").reset_index(drop=True)
        for table in (turns, after.turns)
    ]
    pd.testing.assert_frame_equal(*own, check_dtype=False)
    shutil.copytree(few.parent / "away", few / "old")
    score()
    assert tables(out) == first
    shutil.rmtree(few / "old")
    assert len(score(turns=None, forget_missing=True).calls) == 2 and not holding(out / "annotations", "call-01")


@pytest.mark.parametrize("fate", ["redacted", "deleted", "broken"])
def test_words_leave_the_store_with_their_transcript(score, few, out, fate):
    (transcript := few / "call-01.txt").write_text(LABEL)
    score()
    assert "store.sqlite" in holding(out, SECRET)
    if fate == "deleted":
        transcript.unlink()
    else:
        transcript.write_text(LABEL.replace(SECRET, "[PII]"))
    if fate == "broken":
        (few / "call-01.wav").write_text("no audio")
    score()
    assert not holding(out, SECRET)


def test_a_private_folder_holds_nothing_of_the_callers(score, few, out, tmp_path, caplog):
    (few / "call-01.txt").write_text(LABEL)
    (few / "call-02.stm").write_text(f"a 1 Pat {SECRET} 2 words\n")
    own = {
        "speaker": "pat@example.org",
        "Name": "Pat Lee",
        "Phone": "5550100123",
        "Comment": "対応が悪い",
        "queue": "billing",
    }
    sheet = pd.DataFrame({"call": ["call-01", "call-03"], **own})
    score(ratings=sheet, annotations="audacity")
    assert not {"report.html"} & set(holding(out, str(tmp_path)))
    scores = score(ratings=sheet, private=True, keep="Queue")
    for secret in (SECRET, *list(own.values())[:4], ascii(own["Comment"])[1:-1], str(tmp_path)):
        assert not holding(out, secret), secret
    assert set(holding(out, "billing")) == {"report.html", "turns.csv", "calls.csv"}
    assert SECRET in scores.problems["problem"][0]
    assert "Left out as private: audio, words, speaker, Name, Phone, Comment." in caplog.text
    with pytest.raises(TurnjudgeError, match="--keep text"):
        score(private=True, keep="text")


def test_no_page_holds_the_path_of_a_tables_files(model, few, out, tmp_path):
    table = turnjudge.extract(few, customer="left", features="extended", jobs=1).drop(columns="call")
    assert set(turnjudge.score(table, model, output=out).calls["call"]) == {"call-01", "call-02", "call-03"}
    assert not holding(out, str(tmp_path))


def test_another_voice_detector_finds_the_turns_again(score, measured, monkeypatch):
    score()
    measured()
    monkeypatch.setattr(store, "version", lambda package: "99")
    score()
    assert len(measured()) == 3


def test_an_archive_that_moves(model, few, out, tmp_path):
    (few / "call-01.txt").write_text(LABEL)
    turnjudge.score(few, model, customer="left", jobs=1, output=out)
    moved = few.rename(tmp_path / "moved")
    (moved / "call-01.wav").write_bytes(b"")
    (moved / "2026").mkdir()
    (moved / "call-02.wav").rename(moved / "2026/call-02.wav")
    calls = turnjudge.score(moved, model, customer="left", jobs=1, output=out).calls.set_index("call")["status"]
    assert calls.to_dict() == {"call-01": "recording gone", "2026/call-02": "ok", "call-03": "ok"}
    assert not holding(out, SECRET)


def test_other_files_in_a_private_folder_and_rows_that_go_are_named(score, few, out, caplog):
    score()
    (out / "calls.csv").rename(out / "mine.csv")
    (few / "call-01.wav").unlink()
    score(private=True)
    assert "also holds mine.csv" in caplog.text and "have no scores in this one: call-01" in caplog.text
