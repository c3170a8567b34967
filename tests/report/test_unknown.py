"""Missing or unknown evidence counts for nothing, and the form of a table changes no judgment."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

import turnjudge
from tests.audio.synthetic import save
from tests.moods import moody_calls

RELEASED = Path(__file__).parents[1] / "released"
JUDGED = ["call", "start", "p_dissatisfied", "judgment"]
SEEDS = st.integers(0, 2**16)
FRESH = moody_calls(12, seed=3, talk=True)


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    return turnjudge.write_example(tmp_path_factory.mktemp("example"))


@pytest.fixture(scope="module")
def logged(example):
    return turnjudge.extract(example / "calls", turns=example / "bot-log.csv", features="extended", jobs=1)


@pytest.fixture(scope="module")
def model():
    return turnjudge.train(moody_calls(60, talk=True, strength=2), jobs=1)


def judged(table, model):
    turns = turnjudge.score(table, RELEASED / f"{model}.json" if isinstance(model, str) else model).turns
    return turns.query("role == 'customer'").sort_values(["call", "start"], ignore_index=True)[JUDGED]


def flagged(table, model):
    return (judged(table, model)["judgment"] == "dissatisfied").sum()


CHANGES = {
    "none": lambda log: log,
    "capitals": lambda log: log.assign(act=log["act"].str.upper()),
    "no acts": lambda log: log.drop(columns="act"),
    "renamed": lambda log: log.replace({"act": {"ask account": "request id", "ask detail": "request month"}}),
    "no words": lambda log: log.drop(columns="text"),
    "other words": lambda log: log.assign(text=log["text"].str[::-1]),
}


@pytest.mark.parametrize("name", ["voice", "log", "combined"])
@pytest.mark.parametrize("change", CHANGES)
def test_about_73_of_the_demos_turns_are_flagged_whatever_a_released_model_lacks(logged, name, change):
    assert 63 <= flagged(CHANGES[change](logged), name) <= 83


@pytest.mark.parametrize("name", ["voice", "combined"])
def test_the_customers_rows_alone(logged, name):
    assert 63 <= flagged(logged.query("role == 'customer'"), name) <= 83


def test_a_missing_agent_channel_leaves_the_rating(example, tmp_path):
    samples, _ = soundfile.read(example / "calls/call-04.opus", dtype="float32")
    sides = {"both": samples.T, "dead": [samples[:, 0], 0 * samples[:, 1]], "alone": samples.T[:1]}
    rows = {}
    for name, channels in sides.items():
        path, who = save(tmp_path / f"{name}.wav", *channels), "only" if name == "alone" else "left"
        rows[name] = turnjudge.score(path, RELEASED / "voice.json", customer=who, jobs=1).calls.iloc[0]
    for name in ("dead", "alone"):
        assert rows[name]["predicted_call_rating"] == pytest.approx(rows["both"]["predicted_call_rating"], abs=0.5)
        assert rows[name][["silence", "overlap", "interruptions"]].isna().all()


def test_score_says_what_it_did_not_know(logged):
    notes = " ".join(turnjudge.score(CHANGES["renamed"](logged), RELEASED / "combined.json").notes)
    assert "does not know 2 acts, which count for nothing: request id, request month" in notes
    assert "Of 227 customer turns, the model had to do without the acts of 80," in notes
    assert turnjudge.score(logged, RELEASED / "combined.json").notes == []


def test_timing_alone_judges_nothing(logged):
    unheard = logged.copy()
    unheard.loc[unheard["call"] == "call-01", "pitch_max":] = np.nan
    calls = turnjudge.score(unheard, RELEASED / "voice.json").calls.set_index("call")
    assert calls.loc["call-01", "status"] == "no evidence" and np.isnan(calls.loc["call-01", "predicted_call_rating"])
    with pytest.raises(turnjudge.TurnjudgeError, match="no customer turn that the model can judge"):
        judged(unheard.query("call == 'call-01'"), "voice")


def test_turns_without_evidence_do_not_move_their_calls_rating(logged):
    call = logged.query("call == 'call-04'").drop(columns=["act", "text"])
    silent = pd.DataFrame({"call": "call-04", "role": "customer", "start": 100.0 + np.arange(20), "end": 130.0})
    ratings = [turnjudge.score(table, RELEASED / "paper.json").calls for table in (call, pd.concat([call, silent]))]
    assert ratings[1]["predicted_call_rating"][0] == pytest.approx(ratings[0]["predicted_call_rating"][0])


@settings(max_examples=8)
@given(SEEDS)
def test_order_letter_case_unknown_columns_and_other_calls_change_nothing(model, seed):
    rng = np.random.default_rng(seed)
    table = FRESH.assign(mood=rng.random(len(FRESH)), x_other=rng.random(len(FRESH)), Notes="wrong again")
    for column in ("act", "role"):
        table[column] = table[column].where(rng.random(len(table)) < 0.5, table[column].str.upper())
    copies = table[table["call"] <= f"c{rng.integers(12):03}"]
    table = pd.concat([table, copies, copies.assign(call="copy of " + copies["call"])]).sample(
        frac=1, random_state=seed
    )
    found = judged(table, model)
    pd.testing.assert_frame_equal(found[~found["call"].str.startswith("copy")], judged(FRESH, model))


def test_training_is_blind_to_order_and_letter_case(model):
    table = moody_calls(60, talk=True, strength=2).sample(frac=1, random_state=1)
    table["act"] = table["act"].where(table.index % 3 > 0, table["act"].str.upper())
    pd.testing.assert_frame_equal(judged(FRESH, turnjudge.train(table, jobs=1)), judged(FRESH, model), atol=1e-5)


def test_copies_of_other_recordings_change_nothing(example, tmp_path):
    score = lambda: turnjudge.score(tmp_path, RELEASED / "voice.json", customer="left", jobs=1).turns  # noqa: E731
    shutil.copy(example / "calls/call-01.opus", tmp_path)
    alone = score()
    for name in "abc":
        shutil.copy(example / "calls/call-20.opus", tmp_path / f"{name}.opus")
    pd.testing.assert_frame_equal(score().query("call == 'call-01'").reset_index(drop=True), alone)


@settings(max_examples=4)
@given(SEEDS, st.sampled_from([["act"], ["text"], ["act", "text"], ["x_up", "x_down", "x_a", "x_b", "x_c", "x_d"]]))
def test_without_one_kind_of_evidence_the_others_give_their_verdict(model, seed, columns):
    """That is, nearly the verdict of a model that never had it."""
    fresh = moody_calls(40, seed=seed + 1, talk=True, strength=2).drop(columns=columns)
    without = turnjudge.train(moody_calls(60, talk=True, strength=2).drop(columns=columns), jobs=1)
    assert (judged(fresh, model)["judgment"] == judged(fresh, without)["judgment"]).mean() > 0.9


def test_the_agents_rows_alone_are_no_evidence():
    """Whether a model learnt with them or without, they may come and go."""
    table, fresh = (moody_calls(60, seed=seed).drop(columns=["start", "end"]) for seed in (0, 1))
    for training in (table, table.query("role == 'customer'")):
        model = turnjudge.train(training, jobs=1)
        both, alone = (turnjudge.score(rows, model).turns["p_dissatisfied"].dropna() for rows in (fresh, fresh[1::2]))
        assert model.fusion.weights.context
        np.testing.assert_allclose(both, alone, atol=0.1)
        assert np.abs(both.to_numpy() - alone.to_numpy()).mean() < 0.01


def test_a_side_without_words_is_counted(logged):
    table = logged.assign(text=logged["text"].where(logged["role"] == "agent"))
    assert "without the words of 227" in turnjudge.score(table, RELEASED / "combined.json").notes[0]
