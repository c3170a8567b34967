"""Copies of a call stay on one side of every fold, and one caller's words stay out of a model."""

import shutil

import pandas as pd
import soundfile

import turnjudge
from tests.audio.synthetic import encode
from tests.moods import moody_calls
from turnjudge.training.dataset import Recipe, dataset_of


def groups_of(table):
    dataset = dataset_of(table, Recipe(), "the table")
    return pd.Series(dataset.supervision.group, dataset.turn_keys["call"]).groupby("call").first()


def test_copies_of_recordings_share_a_group_in_any_codec(tmp_path):
    calls = turnjudge.write_example(tmp_path) / "calls"
    shutil.copy(calls / "call-01.opus", calls / "copy.opus")
    encode(calls / "recoded.mp3", *0.5 * soundfile.read(calls / "call-02.opus", dtype="float32")[0].T)
    ratings = pd.read_csv(tmp_path / "ratings.csv").drop(columns="speaker")
    groups = groups_of(turnjudge.extract(calls, customer="left", ratings=ratings, jobs=1))
    assert groups["copy"] == groups["call-01"] and groups["recoded"] == groups["call-02"] and groups.nunique() == 40


def test_random_ratings_of_copied_calls_do_not_look_learnable():
    table = moody_calls(40, strength=0).drop(columns=["speaker", "label"])
    copies = pd.concat([table.assign(call=table["call"] + suffix) for suffix in "abc"])
    assert not turnjudge.train(copies, jobs=1).quality.beats_chance


def test_copied_chats_share_a_group():
    chats = moody_calls(10, 12, talk=True)[["call", "role", "text", "call_rating"]]
    assert groups_of(pd.concat([chats, chats.assign(call=chats["call"] + "b")], ignore_index=True)).nunique() == 10


def test_a_repeat_callers_name_is_not_kept(tmp_path):
    table = moody_calls(60, talk=True)
    table["text"] = table["text"].mask(table["speaker"] == "s3", table["text"] + " Quillon")
    turnjudge.train(table, jobs=1, output=tmp_path / "model.json")
    assert b"wrong" in (saved := (tmp_path / "model.json").read_bytes()) and b"quillon" not in saved
