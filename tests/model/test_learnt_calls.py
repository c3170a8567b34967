"""A model knows the calls that it learnt from, and holds none of their ids."""

from dataclasses import replace

import numpy as np
import pytest

import turnjudge
from tests.moods import moody_calls
from turnjudge.jobs.inputs import open_table
from turnjudge.model.learnt_calls import LearntCalls
from turnjudge.model.storage import model_json

HOME = moody_calls(30, 20, talk=True)
FEATURES = [name for name in HOME if name.startswith("x_")]


@pytest.fixture(scope="module")
def model():
    return turnjudge.train(HOME, jobs=1)


def known(table, model):
    return len(LearntCalls(model).among(open_table(table)))


def test_a_call_is_known_in_another_form(model, tmp_path):
    turnjudge.write_table(HOME, tmp_path / "turns.csv")
    turnjudge.save_model(model, tmp_path / "model.json")
    forms = [
        tmp_path / "turns.csv",
        HOME.assign(call="renamed " + HOME["call"], call_rating=1),
        HOME.drop(columns=["text", "start", "end"]),
        HOME.drop(columns=FEATURES).assign(call="march/" + HOME["call"]),
        HOME.drop(columns=[*FEATURES, "text"]),
        HOME.query("role == 'customer'"),
    ]
    assert [known(form, turnjudge.load_model(tmp_path / "model.json")) for form in forms] == [30] * len(forms)


def test_other_calls_with_the_same_ids_and_times_are_new(model):
    assert known(moody_calls(30, 20, seed=1, talk=True), model) == 0


def test_calls_without_labels_or_ratings_were_not_learnt_from():
    table = HOME.copy()
    table.loc[table["call"] >= "c010", "label"] = None
    table.loc[table["call"] >= "c020", "call_rating"] = np.nan
    assert known(HOME, turnjudge.train(table, jobs=1)) == 20
    assert known(HOME, turnjudge.train(table, learn_from="turns", jobs=1)) == 10


def test_a_recording_that_was_measured_otherwise_is_known_by_its_outline():
    table = moody_calls(30).rename(columns={"x_up": "pitch_mean"})
    model, again = turnjudge.train(table, jobs=1), table.assign(pitch_mean=table["pitch_mean"] + 1)
    assert known(again, model) == 30 and known(again.assign(end=again["end"] + 0.5), model) == 0


def test_the_digests_are_short_and_hold_no_id(model, monkeypatch):
    assert len(model.learnt_calls) == 30 * 48 + 1 and b'"c001' not in model_json(model)
    monkeypatch.setattr("turnjudge.model.learnt_calls.MOST_CALLS", 29)
    assert not LearntCalls(turnjudge.train(HOME, jobs=1))


@pytest.mark.parametrize("stored", ["", "abc", "not hex!"])
def test_missing_or_damaged_digests_count_as_none(model, stored):
    assert LearntCalls(model) and not LearntCalls(replace(model, learnt_calls=stored))
