"""Transcription as a stored stage, with the real whisper-base on synthetic and on real calls."""

import logging
from functools import partial

import numpy as np
import pandas as pd
import pytest
import soundfile

import turnjudge
from tests.batch.test_keeping import holding
from turnjudge import TurnjudgeError
from turnjudge.choices import DEFAULT_RECOGNISER
from turnjudge.pretrained import hub
from turnjudge.pretrained.recogniser import prepared
from turnjudge.transcription.recognise import recognise

pytest.importorskip("ctranslate2", reason="needs the neural extra")


@pytest.fixture
def short(few):
    """The first four turns of one call."""
    samples, rate = soundfile.read(few / "call-01.wav")
    soundfile.write(few / "call-01.wav", samples[: round(10.4 * rate)], rate)
    return few / "call-01.wav"


def test_both_parties_get_their_words_once(short, tmp_path, measured, caplog):
    caplog.set_level(logging.INFO, "turnjudge")
    asked = {"customer": "left", "jobs": 1, "transcribe": True}
    table = turnjudge.extract(short, output=tmp_path / "turns.csv", band="telephone", **asked)
    for text, word in zip(table["text"], ("how can I", "question", "account number", "4"), strict=True):
        assert word in text.replace("four", "4")
    assert set(table["heard_language"]) == {"en"} and set(table["recogniser"]) == {DEFAULT_RECOGNISER}
    assert measured() == ["call-01"]
    turnjudge.extract(short, output=tmp_path / "turns.csv", band="telephone", **asked)
    assert not measured()
    turnjudge.save_model(turnjudge.load_model("starter"), tmp_path / "model.json")
    scores = turnjudge.score(short, tmp_path / "model.json", **asked)
    assert "The words of 1 calls are taken from" in caplog.text and scores.turns["text"].equals(table["text"])


@pytest.mark.slow
def test_a_party_whose_words_are_given_keeps_them(short, example):
    log = pd.read_csv(example / "bot-log.csv")[:4]
    log["text"] = log["text"].str.upper().where(log["role"] == "agent")
    table = turnjudge.extract(short, turns=log, customer="left", transcribe=True, language="en-GB", jobs=1)
    assert table["text"][::2].equals(log["text"][::2]) and "question" in table["text"][1]


@pytest.mark.slow
def test_a_window_with_more_tokens_than_are_allowed_loses_no_turn(shared, monkeypatch):
    files = sorted((shared / "corpora/emodb").glob("03*N?.flac"))[:7]
    clips = [(number, soundfile.read(file, dtype="float32")[0]) for number, file in enumerate(files)]
    monkeypatch.setattr("turnjudge.pretrained.recogniser._MOST_TOKENS", 75)  # of about 100
    heard = recognise([clips], 16_000, DEFAULT_RECOGNISER)
    assert heard.language == "de" and all(len(heard.texts[number].split()) > 4 for number in range(7))


def test_noise_gets_no_words():
    noise = np.random.default_rng(0).normal(size=24_000).astype(np.float32)
    heard = recognise([[(0, noise)], [(1, np.zeros(8000, np.float32))]], 8000, DEFAULT_RECOGNISER, "en")
    assert not heard.texts and heard.dropped == [0]


@pytest.mark.parametrize(
    "asked, message",
    [
        ({"transcribe": True, "language": "english"}, "--language english: is no code .* en, "),
        ({"language": "de"}, "Add --transcribe"),
        ({"transcribe": True, "recogniser": "."}, "cannot be used as a recogniser"),
    ],
)
def test_a_wrong_option_stops_the_run_before_any_call(few, measured, asked, message, monkeypatch):
    monkeypatch.chdir(few)
    with pytest.raises(TurnjudgeError, match=message):
        turnjudge.score(few, "starter", customer="left", **asked)
    assert not measured()


def test_so_does_a_missing_extra_or_model(few, measured, monkeypatch, tmp_path):
    score = partial(turnjudge.score, few, "starter", customer="left", transcribe=True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(TurnjudgeError, match=r"could not be fetched .* give --recogniser a folder"):
        score()
    monkeypatch.setattr(hub, "find_spec", lambda name: name != "ctranslate2")
    with pytest.raises(TurnjudgeError, match=r'pip install ".\[neural\]"'):
        score()
    assert not measured()


@pytest.mark.slow
def test_a_model_that_was_trained_so_transcribes_unasked(few, example, tmp_path):
    log = pd.read_csv(example / "bot-log.csv").merge(pd.read_csv(example / "ratings.csv")[["call", "call_rating"]])
    folder = str(prepared(DEFAULT_RECOGNISER))
    model = turnjudge.train(log.assign(recogniser=folder), jobs=1)
    score = partial(turnjudge.score, few / "call-02.wav", model, customer="left", jobs=1)
    assert model.recogniser == folder and score().turns["text"].str.contains("not arrived").any()
    with pytest.raises(TurnjudgeError, match="without the words of 7"):  # it knows nothing else
        score(transcribe=False)


@pytest.mark.slow
def test_real_calls_and_their_roles(shared, tmp_path):
    score = partial(turnjudge.score, shared / "calls/spokenwoz", "starter", transcribe=True, jobs=1)
    scores = score(customer="left", output=tmp_path / "left")
    said = scores.turns.dropna(subset="text").groupby(["call", "role"])["text"].agg(" ".join).str.lower()
    words = pd.read_csv(shared / "calls/spokenwoz-words.csv").dropna().query("word.str.len() > 3")
    assert np.mean([row.word in said[row.call, row.role] for row in words.itertuples()]) > 0.85
    assert scores.problems.empty and "[number]" in said["SNG0072", "agent"] and not holding(tmp_path, "7942")
    with pytest.raises(TurnjudgeError, match="Use --customer left"):
        score(customer="right", output=tmp_path / "right")
    assert pd.read_csv(tmp_path / "right/problems.csv")["problem"].str.count("talks like").tolist() == [1, 1, 1]
