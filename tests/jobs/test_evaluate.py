import json

import numpy as np
import pandas as pd
import pytest

import turnjudge
from tests.moods import moody_calls
from turnjudge import TurnjudgeError, loso_eval

LEARNT = ["paper", "voice", "words", "acts", "without_hmm", "combined"]


@pytest.fixture(scope="module")
def table():
    return moody_calls(50, 6, speakers=5, strength=1.2, talk=True)


@pytest.fixture(scope="module")
def evaluation(table):
    return loso_eval(table, jobs=1)


def test_every_part_learns_and_combined_beats_them(evaluation):
    uaf = evaluation.models["uaf"]
    assert uaf.index.tolist() == ["majority", "chance", *LEARNT]
    assert uaf[LEARNT].min() > 0.65 and uaf["combined"] > uaf.drop("combined").max()
    assert uaf["chance"] == pytest.approx(0.5, abs=0.03) and uaf["majority"] < 0.45
    assert evaluation.call_ratings["mae"] < 0.6 * evaluation.call_ratings["constant_mae"]


def test_the_figures_are_those_of_the_predictions(evaluation):
    predictions, figures = evaluation.predictions, json.loads(json.dumps(evaluation.to_dict(), allow_nan=False))
    assert (figures["turns"], figures["groups"], figures["grouped_by"]) == (300, 5, "speaker")
    assert {"uaf", "uaf_interval", "uar", "accuracy", "auc", "rho"} <= set(figures["models"]["combined"])
    assert figures["models"]["combined"]["accuracy"] == (predictions["label"] == predictions["judgment"]).mean()
    assert (predictions.groupby("group")["fold"].nunique() == 1).all()
    assert predictions["p_dissatisfied"].mean() == pytest.approx(
        (predictions["label"] == "dissatisfied").mean(), abs=0.05
    )


def test_a_speakers_labels_and_ratings_do_not_reach_their_own_predictions(table, evaluation):
    own = table["call"].isin(table.loc[table["speaker"] == "s0", "call"])
    changed = table.copy()
    changed.loc[own, "label"] = changed["label"].map({"satisfied": "dissatisfied", "dissatisfied": "satisfied"})
    changed.loc[own, "call_rating"] = 6 - changed["call_rating"]
    columns = ["p_paper", "p_voice", "p_words", "p_acts", "p_dissatisfied", "judgment", "predicted_call_rating"]
    before, after = (e.predictions.query("group == 's0'")[columns] for e in (evaluation, loso_eval(changed, jobs=1)))
    pd.testing.assert_frame_equal(before, after)


def test_combined_is_what_train_would_save(table, evaluation):
    own = table["call"].isin(table.loc[table["speaker"] == "s1", "call"])
    scored = turnjudge.score(table[own], turnjudge.train(table[~own], jobs=1)).turns["p_dissatisfied"].dropna()
    np.testing.assert_allclose(scored, evaluation.predictions.query("group == 's1'")["p_dissatisfied"], atol=1e-5)


def test_causal_evaluation_is_what_causal_scoring_gives(table, evaluation):
    own = table["call"].isin(table.loc[table["speaker"] == "s1", "call"])
    scored = turnjudge.score(table[own], turnjudge.train(table[~own], jobs=1), causal=True).turns
    causal, whole = (
        each.predictions.query("group == 's1'")["p_dissatisfied"]
        for each in (loso_eval(table, causal=True, jobs=1), evaluation)
    )
    np.testing.assert_allclose(scored["p_dissatisfied"].dropna(), causal, atol=1e-5)
    assert (causal - whole).abs().max() > 0.05


def test_the_hmm_adds_to_the_turns_own_evidence_where_moods_last():
    table = moody_calls(40, 10, strength=1).drop(columns=["call_rating", "start", "end"]).query("role == 'customer'")
    auc = loso_eval(table, folds=2, jobs=1).models["auc"]
    assert auc["without_hmm"] == pytest.approx(auc["voice"], abs=0.04) and auc["combined"] > auc["without_hmm"] + 0.03


def test_with_shuffled_labels_every_model_falls_to_chance():
    table, rng = moody_calls(100, 6, talk=True).drop(columns="call_rating"), np.random.default_rng(0)
    customer = table["role"] == "customer"
    table.loc[customer, "label"] = rng.permutation(table.loc[customer, "label"].to_numpy())
    evaluation = loso_eval(table, folds=4, jobs=1)
    assert evaluation.models.loc[LEARNT, "uaf"].max() < 0.55 and evaluation.models.loc[LEARNT, "auc"].max() < 0.56
    assert "no better than chance" in evaluation.quality().summary


def test_learning_from_calls_never_sees_turn_labels(table):
    rng = np.random.default_rng(0)
    other = table.assign(label=table["label"].sample(frac=1, random_state=0).to_numpy(), rating=rng.uniform(1, 5, 600))
    one, two = (loso_eval(each, learn_from="calls", folds=3, jobs=1) for each in (table, other))
    columns = ["p_voice", "p_words", "p_acts", "p_dissatisfied", "judgment", "predicted_rating", "fold"]
    pd.testing.assert_frame_equal(one.predictions[columns], two.predictions[columns])
    assert one.models.loc["combined", "uaf"] > 0.75 > two.models.loc["combined", "uaf"]


def test_without_turn_labels_the_calls_are_evaluated(table):
    evaluation = loso_eval(table.drop(columns=["label", "speaker"]), folds=3, jobs=1)
    assert (evaluation.unit, evaluation.count, evaluation.grouped_by) == ("calls", 50, "call")
    assert evaluation.models.loc["combined", "rho"] > 0.7 and "paper" not in evaluation.models.index


def test_predictions_never_replace_the_table(table, tmp_path):
    table.to_csv(path := tmp_path / "turns.csv")
    with pytest.raises(TurnjudgeError, match="is an input"):
        loso_eval(path, predictions=path)


def test_rank_finds_the_planted_features_and_their_directions():
    table = moody_calls(300, 3)
    for turns in (table, table.drop(columns="label")):
        ranking = turnjudge.rank(turns)
        assert ranking[["feature", "direction"]][:2].to_numpy().tolist() == [
            ["x_up", "dissatisfied"],
            ["x_down", "satisfied"],
        ]
        assert ranking["squared_weight"].is_monotonic_decreasing


@pytest.mark.slow
def test_on_emodb_the_papers_recipe_lands_near_plain_scikit_learn_and_ours_above(shared):
    table = turnjudge.extract(shared / "corpora/emodb", band="telephone", features="extended", jobs=1)
    uaf = loso_eval(table, jobs=1).models["uaf"]
    assert uaf["paper"] == pytest.approx(0.74, abs=0.05) and uaf["combined"] > 0.81


@pytest.mark.slow
def test_on_dialogues_call_ratings_alone_rank_the_turns(shared):
    models = loso_eval(shared / "corpora/uss-sgd.csv.gz", learn_from="calls", folds=3, jobs=1).models
    assert models.loc["combined", "rho"] > 0.33
