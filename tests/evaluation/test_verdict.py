"""What an evaluation concludes, on tables and predictions whose answer is known."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tests.moods import moody_calls
from turnjudge import loso_eval, train
from turnjudge.evaluation.metrics import worst_tenth
from turnjudge.evaluation.turns.curve import LearningCurve, learning_curve
from turnjudge.evaluation.turns.folds import OutOfFold, standard_scores
from turnjudge.evaluation.turns.units import Units


@pytest.fixture(scope="module")
def of_calls():
    return loso_eval(moody_calls(60, 3).drop(columns="label"), folds=2, jobs=1)


@pytest.fixture(scope="module")
def of_turns():
    return loso_eval(moody_calls(40, 3).drop(columns="call_rating"), folds=2, jobs=1)


def with_uaf(evaluation, model, uaf):
    models = evaluation.models.copy()
    models.loc[model, "uaf"] = uaf
    return replace(evaluation, models=models)


@pytest.mark.slow
def test_noise_is_not_ranked_backwards():
    tables = (moody_calls(16, 1, seed=seed, strength=0).drop(columns=["label", "speaker"]) for seed in range(6))
    figures = pd.DataFrame([loso_eval(table, jobs=1).models.loc["combined"] for table in tables])
    assert figures["rho"].mean() > -0.4 and figures["auc"].mean() > 0.25  # pooled probabilities: -0.8 and 0


def test_a_score_depends_on_neither_the_prior_nor_the_confidence_of_its_fold():
    assert standard_scores(np.array([2, 0]), np.array([-1, 1])) == pytest.approx([2, 0])
    assert standard_scores(np.array([-2.8, -3]), np.array([-3.1, -2.9])) == pytest.approx([2, 0])
    assert standard_scores(np.array([1]), np.array([1, 1])).tolist() == [0]


def test_the_baselines_are_constant_where_each_speaker_has_one_class():
    table = moody_calls(12, 2, speakers=6, strength=0).drop(columns="call_rating").query("role == 'customer'")
    models = loso_eval(
        table.assign(label=np.where(table["speaker"] < "s3", "satisfied", "dissatisfied")), jobs=1
    ).models
    assert models.loc[["majority", "chance"], "uaf"].tolist() == pytest.approx([1 / 3, 1 / 2])


def test_one_label_leaves_the_verdict_to_the_rated_calls():
    table = moody_calls(40, 3)
    evaluation = loso_eval(table.assign(label=table["label"].where(table.index == 1)), folds=2, jobs=1)
    quality = evaluation.quality()
    assert (evaluation.unit, evaluation.count) == ("calls", 40) and quality.beats_chance
    assert "the rated calls were evaluated instead" in quality.summary and "UAF" not in quality.summary


def test_too_few_of_everything_give_no_verdict():
    evaluation = loso_eval(moody_calls(4, 3, strength=9), jobs=1)
    assert not evaluation.quality().beats_chance and "cannot be measured" in evaluation.quality().summary
    assert evaluation.models[["uaf_interval", "rho_interval"]].isna().all(axis=None)


@pytest.mark.parametrize("baseline", ["majority", "chance"])
def test_both_baselines_must_be_beaten(of_turns, of_calls, baseline):
    for evaluation in (of_turns, of_calls):
        assert evaluation.quality().beats_chance and not with_uaf(evaluation, baseline, 0.99).quality().beats_chance


def test_the_worst_tenth_is_counted_among_the_rated_calls():
    labels = np.r_[np.nan, 1, 0, 1, 1, 1, 1, np.zeros(24)]
    assert worst_tenth(-np.arange(31.0), labels) == {"calls": 3, "rated_badly": 2, "share_of_all": 5 / 30}
    assert worst_tenth(np.zeros(200), np.arange(200.0) // 100)["rated_badly"] in range(5, 16)
    assert worst_tenth(np.arange(30.0), np.zeros(30)) is None


def test_the_worst_tenth_comes_before_rho(of_calls):
    share = (of_calls.predictions["call_rating"] <= 3).mean()
    first, rest = of_calls.quality().summary.split(". ", 1)
    assert "6 of the 6 rated calls" in first and f"against {share:.0%} of all" in first and "rho" in rest


def test_the_curve_compares_the_same_calls():
    ratings, rng = np.arange(200.0), np.random.default_rng(0)
    units = Units("calls", np.full(200, np.nan), ratings, np.arange(200))
    good, poor = (
        OutOfFold(pd.DataFrame(), pd.DataFrame({"score_combined": rng.normal(-ratings, noise)}), [])
        for noise in (9, 99)
    )
    assert learning_curve(units, poor, poor).gain_interval == [0, 0]
    curve = learning_curve(units, good, poor)
    assert curve.with_half == pytest.approx(0.5, abs=0.12) and curve.gain_interval[0] > 0.3


@pytest.mark.parametrize(
    ("gain", "words"), [([0.02, 0.2], "should help"), ([-0.02, 0.02], "unlikely"), ([-0.1, 0.2], "too early")]
)
def test_more_ratings_are_promised_only_beyond_the_noise(of_calls, gain, words):
    evaluation = replace(of_calls, learning_curve=LearningCurve(0.4, gain), count=200)
    assert "unlikely" not in replace(evaluation, count=50).quality().summary
    assert words in evaluation.quality().summary
    assert "too early" in with_uaf(evaluation, "chance", 0.99).quality().summary


def test_train_learns_from_half_and_loso_eval_does_not(of_calls):
    table = moody_calls(60, 1, speakers=60).drop(columns="label").query("role == 'customer'")
    # Each word belongs to a few callers, so half of them leave most words unlearnt.
    pair = table.groupby("call_rating").cumcount() // 4
    words = [
        f"{'abcde'[int(rating) - 1]}{'pqrstuvwxyz'[n]}" for rating, n in zip(table["call_rating"], pair, strict=True)
    ]
    model = train(table[["call", "role", "call_rating"]].assign(text=words), jobs=1)
    assert "More rated calls should help" in model.quality.summary and of_calls.learning_curve is None
