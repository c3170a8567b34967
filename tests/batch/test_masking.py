"""A card number is in no file that a job writes, and cannot be heard in the report."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
import soundfile

import turnjudge
from tests.batch.test_keeping import holding
from turnjudge.report.page.silences import add_silences

SAID = "I told you twice, it is 4929 1735 6648 2207, pat.lee@example.com, this is useless"
SPOKEN = "four nine two nine one seven three five"
SECRETS = (" 1735", "pat.lee", "two nine one")


def leaks(folder):
    return {name for secret in SECRETS for name in holding(folder, secret) if not name.endswith(".flac")}


def loudness(folder, start, end):
    (copy,) = folder.rglob("*.flac")
    samples, rate = soundfile.read(copy)
    return np.abs(samples[round(start * rate) : round(end * rate)]).max()


@pytest.mark.parametrize("source", ["transcript", pytest.param("table", marks=pytest.mark.slow)])
def test_numbers_are_kept_only_while_that_is_asked(few, example, tmp_path, source):
    log = pd.read_csv(example / "bot-log.csv").query("call == 'call-01'")
    log.loc[3, "text"], log.loc[8, "text"] = SAID, SPOKEN
    asked = {"turns": log} if source == "table" else {}
    if source == "transcript":
        (few / "call-01.txt").write_text("".join(f"{r.start}\t{r.end}\t{r.role}: {r.text}\n" for r in log.itertuples()))
    sheet = pd.DataFrame({"call": ["call-01"], "call_rating": 1, "comment": "I gave you 4929 1735 6648 2207 twice"})
    out = tmp_path / "scores"
    asked |= {"customer": "left", "ratings": sheet, "jobs": 1, "output": out, "annotations": "textgrid"}
    score = partial(turnjudge.score, few / "call-01.wav", "starter", **asked)
    kept = score(keep_numbers=True).turns
    assert SAID in kept["text"].tolist() and {"turns.csv", "calls.csv", "call-01.TextGrid"} <= leaks(out)
    assert loudness(out, 8.42, 9.96) > 0.01
    masked, notes = (scores := score()).turns, scores.notes
    assert any("masked in comment" in note for note in notes)
    assert not leaks(out) and "I told you twice, it is [number], [email], this is useless" in masked["text"].tolist()
    assert loudness(out, 8.42, 9.96) == loudness(out, 18.89, 22.55) == 0 < loudness(out, 3.64, 5.37)
    pd.testing.assert_frame_equal(kept.drop(columns=["text", "comment"]), masked.drop(columns=["text", "comment"]))


@pytest.mark.slow
def test_no_table_or_model_holds_a_number_that_many_callers_said(few, example, tmp_path):
    log = pd.read_csv(example / "bot-log.csv").merge(pd.read_csv(example / "ratings.csv")[["call", "call_rating"]])
    log["text"] = log["text"].mask(log["call_rating"] < 3, f"{SAID} {SPOKEN}")
    turnjudge.train(log[log["call"] < "call-25"], output=tmp_path / "out/model.json", keep_numbers=True, jobs=1)
    turnjudge.extract(few, turns=log[log["call"] < "call-04"], customer="left", output=tmp_path / "out/t.csv", jobs=1)
    assert set(holding(tmp_path / "out", "useless")) == {"model.json", "t.csv"}
    assert not leaks(tmp_path / "out") and not holding(tmp_path / "out", "nine two")


def test_a_problem_does_not_quote_one(few, tmp_path):
    cues = "".join(
        f"\n00:0{n}.000 --> 00:0{n}.900\n<v {name}>Hi\n" for n, name in enumerate(["4929 1735 6648", "B", "C"])
    )
    (few / "call-01.vtt").write_text(f"WEBVTT\n{cues}")
    (few / "call-02.vtt").write_text("WEBVTT\n\n00:03.600 --> 00:05.000\n<v Pat>Hi\n")
    scores = turnjudge.score(few, "starter", customer="Pat", jobs=1, output=tmp_path / "out")
    assert "[number]" in scores.problems["problem"][0] and not leaks(tmp_path / "out")


@pytest.mark.parametrize(
    "columns, expected",
    [
        ({"file": "a"}, {"a": [(3.5, 6.5)]}),
        ({"file": "a", "text": ["Hi", "It is [PII]", "[laughs]"]}, {"a": [(3.5, 6.5)]}),
        ({"file": ["a", None, "a"], "start": [0, None, 8], "end": [2, None, 9]}, {"a": [(1.5, 8.5)]}),
        ({"file": ["a", "b", "a"], "file_offset": [0, 2, 0]}, {"a": [(5.5, 8.5)], "b": [(3.5, 6.5)]}),
        ({"file": ["a", "b", "c"], "start": np.nan, "end": np.nan}, {"a": [], "b": [(-0.5, np.inf)], "c": []}),
        ({"file": "a", "role": "customer", "text": ["Hi", "[number]", None]}, {"a": [(3.5, 6.5), (7.5, 9.5)]}),
    ],
)
def test_where_the_audio_is_silent(columns, expected):
    turns = {"call": "c", "role": ["customer", "agent", "customer"], "text": ["Hi", "It is [number]", "Thanks"]}
    add_silences(silences := {}, pd.DataFrame(turns | {"start": [0, 4, 8], "end": [2, 6, 9]} | columns))
    assert silences == expected
