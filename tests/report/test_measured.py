"""`score` measures a model on the labels and ratings that it did not learn from."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import turnjudge
from tests.moods import moody_calls, uaf_of

HOME, FRESH = moody_calls(60, talk=True), moody_calls(80, seed=1, talk=True, strength=1)  # their ids are the same
RATED = FRESH.drop(columns=["label", "call_rating"]).assign(
    rating=FRESH["label"].map({"satisfied": 5, "dissatisfied": 2})
)


@pytest.fixture(scope="module")
def model():
    return turnjudge.train(HOME, jobs=1)


def measured(table, model):
    return turnjudge.score(table, model).quality[1:]


def test_the_figures_are_those_of_the_tables(model):
    scores = turnjudge.score(FRESH, model)
    ratings = FRESH.groupby("call")["call_rating"].first()[scores.calls["call"]].to_numpy()
    rho, bad = stats.spearmanr(-scores.calls["p_dissatisfied"], ratings).statistic, ratings <= 3
    assert scores.quality[1:] == [
        f"On the 640 labelled turns here that it did not learn from, it judges at UAF {uaf_of(scores.turns):.2f}.",
        f"It ranks the 80 rated calls here that it did not learn from at rho {rho:.2f}. Of the 8 that it ranks worst, "
        f"{bad[:8].sum()} ({bad[:8].mean():.0%}) were rated 3 or less, against {bad.mean():.0%} of all.",
    ]


def test_calls_that_it_learnt_from_are_left_out(model):
    assert measured(HOME, model) == []
    assert measured(pd.concat([FRESH, HOME.assign(call="old/" + HOME["call"])]), model) == measured(FRESH, model)


def test_an_old_model_says_nothing(model):
    assert measured(FRESH, replace(model, learnt_calls="")) == []


def test_too_few_say_nothing(model):
    assert [len(measured(FRESH.query(f"call < 'c{calls:03}'"), model)) for calls in (12, 13, 49, 50)] == [0, 1, 1, 2]
    assert measured(FRESH.assign(label="satisfied", call_rating=4), model) == []
    assert measured(FRESH.drop(columns=["label", "call_rating"]), model) == []


def test_turn_ratings_are_cut_as_in_training_also_on_the_agents_rows(model):
    (by_label, _), (by_rating,) = measured(FRESH, model), measured(RATED, model)
    expected = by_label.replace("labelled", "rated")[:-1] + ", taking a rating of 3 or less as dissatisfied."
    assert [by_rating] == [expected] == measured(RATED.assign(rating=RATED["rating"].shift(-1)), model)


def test_ratings_on_another_scale_are_not_cut(model, monkeypatch):
    monkeypatch.setattr("turnjudge.jobs.score.PART_TURNS", 400)
    assert measured(RATED.assign(rating=RATED["rating"].mask(RATED.index == len(RATED) - 1, 9)), model) == []
    for table in (FRESH.assign(call_rating=2 * FRESH["call_rating"]), FRESH.assign(call_rating_top=10)):
        assert measured(table, model)[1] == measured(FRESH, model)[1].partition(" Of the")[0]


def test_turns_and_calls_without_a_judgment_are_not_counted():
    model = turnjudge.train(moody_calls(40), jobs=1)
    table = moody_calls(60, seed=1)
    table.loc[table["call"] < "c005", table.columns.str.startswith("x_")] = np.nan
    turns, calls = measured(table, model)
    assert "the 440 labelled" in turns and "the 55 rated" in calls


def test_real_chats_are_measured_without_the_training_half(shared):
    chats = pd.read_csv(shared / "corpora/uss-sgd.csv.gz").query("call < 'sgd-0200'")
    model, new = turnjudge.train(chats.query("call < 'sgd-0100'"), jobs=1), chats.query("call >= 'sgd-0100'")
    turns, calls = measured(chats, model)
    assert f"UAF {uaf_of(turnjudge.score(new, model).turns):.2f}" in turns and "the 100 rated calls" in calls
