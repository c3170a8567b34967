"""What the report puts into its folder, keeps there and takes out."""

import json
import os
import re

import numpy as np
import pandas as pd
import pytest
import soundfile

import turnjudge
from tests.report.calls import ANGRY_WORD, call_table, heard_pitch, pitch_of, with_audio, write_tones
from turnjudge.audio.discover import list_files
from turnjudge.audio.suffixes import REPORT_FOLDER
from turnjudge.report.page.writer import ReportWriter
from turnjudge.report.tables import score_calls
from turnjudge.report.unknown import Unknown


@pytest.fixture
def few(tmp_path):
    return with_audio(call_table(6), tmp_path / "audio")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "scores"


def page_data(folder):
    return json.loads(re.search(r'id="data">(.*?)</script>', (folder / "report.html").read_text("utf-8"))[1])


def audio_of(folder):
    calls = page_data(folder)["calls"]
    return {call: folder / REPORT_FOLDER / names[0] for call, names in zip(calls["id"], calls["audio"]) if names}  # noqa: B905


def copies(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*.flac")}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_audio_is_kept_replaced_and_removed_with_its_recording(model, few, out):
    turnjudge.score(few, model, output=out)
    before, old = copies(out), audio_of(out)
    changed = few["file"].iloc[0]
    state = os.stat(changed)  # noqa: PTH116
    write_tones(changed, list(range(10)), first_turn=11)
    os.utime(changed, ns=(state.st_atime_ns, state.st_mtime_ns))  # as a redaction tool may
    turnjudge.score(few[few["call"] != "call-005"], model, output=out)
    new = audio_of(out)
    assert set(copies(out)) == set(new.values())
    assert set(before.items()) - set(copies(out).items()) == {
        (old[c], before[old[c]]) for c in ("call-000", "call-005")
    }
    assert heard_pitch(new["call-000"], 0) == pytest.approx(pitch_of(11), abs=10)


def test_the_limit_keeps_the_worst_calls_audio(model, few, out):
    worst = turnjudge.score(few, model, output=out).calls["call"][:2].tolist()
    limit = sum(audio_of(out)[call].stat().st_size for call in worst) + 100
    turnjudge.score(few, model, output=out, audio_mb=limit / 1e6)
    assert list(audio_of(out)) == worst
    assert set(copies(out)) == set(audio_of(out).values())
    assert page_data(out)["folder"]["audioLimited"]


def test_both_channels_are_heard_on_the_same_clock_at_any_rate(model, out, tmp_path):
    clock = np.arange(44_100) / 44_100
    sides = np.zeros((10 * 44_100, 2))
    sides[:44_100, 0], sides[-44_100:, 1] = np.sin(2 * np.pi * 400 * clock), np.sin(2 * np.pi * 900 * clock)
    soundfile.write(tmp_path / "wide.wav", sides / 2, 44_100)
    turnjudge.score(call_table(1).assign(file=str(tmp_path / "wide.wav")), model, output=out)
    copy = audio_of(out)["call-000"]
    assert [heard_pitch(copy, 0), heard_pitch(copy, 9), soundfile.info(copy).duration] == [400, 900, 10]


def test_a_recording_behind_a_url_is_copied(model, out, tmp_path):
    pytest.importorskip("fsspec", reason="needs fsspec")
    write_tones(tmp_path / "far.wav", [0])
    turns, calls = score_calls(
        call_table(1).assign(file=(tmp_path / "far.wav").as_uri()), model, Unknown(model), causal=False
    )
    with ReportWriter(out, model) as report:
        report.add(turns)
        report.finish(calls, pd.DataFrame(columns=["call", "file", "problem"]))
    assert heard_pitch(audio_of(out)["call-000"], 0) == pytest.approx(pitch_of(1), abs=10)


def test_recordings_that_cannot_be_read_cost_only_their_own_audio(model, few, out, tmp_path, caplog):
    (tmp_path / "audio/call-001.wav").unlink()
    (tmp_path / "audio/call-002.wav").write_text("not audio")
    turnjudge.score(few, model, output=out)
    assert set(audio_of(out)) == {"call-000", "call-003", "call-004", "call-005"}
    assert len(list((out / REPORT_FOLDER).glob("*flac"))) == 4
    assert "cannot play 2 recordings" in caplog.text


def test_private_takes_out_audio_and_words_that_an_earlier_run_left(model, few, out):
    words = [ANGRY_WORD.encode(), b"lovely", b"agentword"]
    turnjudge.score(few, model, output=out)
    assert all(word in b"".join(contents(out / REPORT_FOLDER).values()) for word in words)
    assert b"remark number" in (out / "report.html").read_bytes()
    turnjudge.score(few, model, output=out, private=True, keep="Bot,day")
    assert not copies(out)
    assert not [word for word in words if word in b"".join(contents(out).values())]
    assert [column["name"] for column in page_data(out)["columns"]] == ["call_rating", "bot", "day"]


def test_files_of_others_stay_and_those_of_killed_runs_go(model, few, out):
    (inner := out / REPORT_FOLDER).mkdir(parents=True)
    theirs = [inner / name for name in ("notes.txt", "audio-mine.flac", "turns-1.js")]
    orphans = [inner / f"audio-{'0' * 24}.flac", inner / f".part-7-turns-{'a' * 24}.js"]
    for path in theirs + orphans:
        path.write_text("kept")
    turnjudge.score(few, model, output=out, private=True)
    assert [path for path in theirs + orphans if path.exists()] == theirs


def test_a_page_that_we_did_not_write_is_not_replaced(model, few, out):
    out.mkdir()
    (out / "report.html").write_text("<h1>Quarterly report</h1>")
    with pytest.raises(turnjudge.TurnjudgeError, match="not written by turnjudge"):
        turnjudge.score(few, model, output=out)
    assert (out / "report.html").read_text() == "<h1>Quarterly report</h1>"


def test_the_earlier_report_stays_whole_until_the_new_one_is(model, few, out, tmp_path):
    turnjudge.score(few, model, output=out)
    before = contents(out)
    turns, calls = score_calls(
        with_audio(call_table(2, seed=5), tmp_path / "other"), model, Unknown(model), causal=False
    )
    with pytest.raises(KeyboardInterrupt), ReportWriter(out, model) as report:
        report.add(turns)
        report.finish(calls, pd.DataFrame(columns=["call", "file", "problem"]))
        assert before.items() < contents(out).items()  # what a kill at this moment would leave
        raise KeyboardInterrupt
    assert contents(out) == before


def test_the_copies_are_never_taken_for_recordings(model, few, out, tmp_path):
    turnjudge.score(few, model, output=out)
    assert len(copies(out)) == len(list_files(tmp_path).recordings) == 6


def test_the_size_of_parts_does_not_change_what_is_shown(model, table, tmp_path):
    turns, calls = score_calls(table, model, Unknown(model), causal=False)
    for size in (600, 170):
        with ReportWriter(tmp_path / str(size), model, audio_mb=0) as report:
            for first in range(0, 600, size):
                report.add(turns.iloc[first : first + size])
            report.finish(calls, pd.DataFrame(columns=["call", "file", "problem"]))
    whole, pieces = page_data(tmp_path / "600"), page_data(tmp_path / "170")
    assert len(pieces["folder"]["parts"]) == 4
    for data in (whole, pieces):
        del data["folder"], data["calls"]["part"], data["calls"]["first"]
    assert whole == pieces
