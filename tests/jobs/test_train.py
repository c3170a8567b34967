import numpy as np
import pandas as pd
import pytest

from tests.fuzzing import accepted_share
from tests.moods import moody_calls, rated_by_people, uaf_of
from turnjudge import TurnjudgeError, load_model, loso_eval, score, train

FRESH = moody_calls(80, seed=9)


def fit(table, **options):
    return train(table, jobs=1, **options)


def test_call_ratings_alone_teach_turn_judgments_with_most_calls_unrated():
    table = moody_calls(200, 6).drop(columns="label")
    model = fit(table.assign(call_rating=table["call_rating"].where(table["call"] < "c080")))
    assert uaf_of(score(FRESH, model).turns) > 0.8
    assert model.learnt_from == "80 rated calls" and model.quality.beats_chance


def test_ratings_that_are_no_mean_of_the_moods_teach_once_the_share_is_given():
    assert uaf_of(score(FRESH, fit(rated_by_people(moody_calls(200, 6)), dissatisfied_share=0.4)).turns) > 0.8


def test_a_rare_mood_is_rarely_flagged_unless_the_share_is_given():
    table, fresh = (rated_by_people(moody_calls(100, 5, share=0.05, seed=seed, strength=2.5)) for seed in (0, 1))
    estimated, given = (score(fresh, fit(table, dissatisfied_share=s)).calls["dissatisfied_share"] for s in (None, 0.4))
    assert 0.02 < estimated.mean() < 0.15 and given.mean() == pytest.approx(0.4, abs=0.1)


def test_a_few_wrong_labels_do_not_displace_the_call_ratings():
    table = moody_calls()
    wrong = table["label"].map({"satisfied": "dissatisfied", "dissatisfied": "satisfied"})
    assert uaf_of(score(FRESH, fit(table.assign(label=wrong.where(table.index % 122 == 1)))).turns) > 0.8


@pytest.mark.slow
def test_twenty_right_marks_do_no_harm_and_stay_out_of_calibration():
    gains = []
    for seed in range(3):  # one table's gain varies by 0.015
        table = moody_calls(seed=seed)
        unlabelled = table.drop(columns="label")
        plain = fit(unlabelled)
        scored = score(table, plain).turns.dropna(subset="label")
        # Marks are picked as an analyst would: the turns that were judged wrong, most of them of one class.
        marks = scored.sort_values("label").query("label != judgment")[:20][["call", "label", "start", "end"]]
        corrected = fit(unlabelled, corrections=marks)
        assert corrected.learnt_from == "60 rated calls and 20 corrections"
        assert corrected.dissatisfied_share == pytest.approx(plain.dissatisfied_share, abs=0.01)
        assert "uaf" not in corrected.quality.figures
        before, after = (score(FRESH, model).turns for model in (plain, corrected))
        assert not after["p_voice"].equals(before["p_voice"])
        gains.append(uaf_of(after) - uaf_of(before))
    assert np.mean(gains) > -0.01


def test_marks_of_other_calls_are_refused():
    marks = pd.DataFrame({"call": ["elsewhere"], "label": ["satisfied"], "turn": [2]})
    with pytest.raises(TurnjudgeError, match="no mark matches"):
        fit(moody_calls(10), corrections=marks)


def test_acts_learn_from_the_voice_where_in_a_call_the_trouble_is():
    table = moody_calls(60, talk=True).drop(columns=["text", "label"])
    rows = table.index[table["role"] == "agent"]
    # Each call has the act exactly once, so ratings alone can say nothing of it.
    worst = table["x_up"].shift(-1)[rows].groupby(table["call"]).idxmax()
    table.loc[rows, "act"] = np.where(rows.isin(worst), "transfer", "ask")
    acts = fit(table).sources["acts"]
    weights = dict(zip(acts.terms, acts.weights, strict=True))
    assert weights["heard:transfer"] > weights["heard:ask"] + 0.5


def test_the_papers_recipe_saves_a_linear_model(tmp_path):
    fit(moody_calls(30), recipe="paper", output=tmp_path / "model.json")
    model = load_model(tmp_path / "model.json")
    scored = score(FRESH, model).turns
    assert model.sources["voice"].kind == "linear" and uaf_of(scored) > 0.75
    np.testing.assert_allclose(scored["p_voice"], scored["p_dissatisfied"], atol=1e-5)


def test_ratings_are_predicted_on_the_users_scale():
    table = moody_calls(40).drop(columns="label")
    model = fit(table.assign(call_rating=(table["call_rating"] - 1) * 25), scale=(0, 100), cut=50)
    scores = score(FRESH, model)
    for predicted in (scores.calls["predicted_call_rating"], scores.turns["predicted_rating"]):
        assert 0 <= predicted.min() < 30 and 70 < predicted.max() <= 100


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"label": "satisfied"}, {}, "one class only"),
        ({"label": None, "call_rating": 5}, {}, "one class only"),
        ({"speaker": "s"}, {}, "one speaker only"),
        ({"label": None, "call_rating": None}, {}, "nothing to learn from"),
        ({"call_rating": lambda t: 6 - t["call_rating"]}, {}, "contradict each other"),
        ({"label": None, "call_rating": lambda t: t["call_rating"] // 4}, {}, "--column label=HEADER"),
        ({"role": "agent"}, {}, "no customer turns"),
        ({"label": None, "call_rating": lambda t: t["call_rating"] * 2}, {}, "--scale LOW HIGH"),
        ({"call_rating": lambda t: t.index % 2 + 1}, {}, "more than one `call_rating`"),
        ({}, {"scale": (1, 3)}, "outside the scale"),
        ({}, {"cut": 5}, "Move --cut"),
        ({}, {"dissatisfied_share": 20}, "between 0 and 1"),
        ({"label": None}, {"recipe": "paper"}, "needs features and turn labels"),
        ({}, {"learn_from": "call"}, "learn_from is 'call'"),
    ],
)
def test_bad_input_is_named(change, options, message):
    with pytest.raises(TurnjudgeError, match=message):
        fit(moody_calls(12).assign(**change), **options)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.slow
def test_any_small_ragged_table_gives_finite_scores_or_a_clear_error():
    def attempt(rng):
        sizes = rng.integers(1, 8), rng.integers(1, 4)
        table = moody_calls(*sizes, seed=rng.integers(999), speakers=rng.integers(1, 5), talk=True)
        table = table.assign(rating=rng.integers(1, 6, len(table)), x_a=1.0)[rng.random(len(table)) < 0.9]
        for column in table.columns.drop(["call", "role"]):
            table[column] = table[column].mask(rng.random(len(table)) < rng.choice([0, 0, 0.5, 1]))
        options = {"learn_from": str(rng.choice(["both", "calls", "turns"])), "jobs": 1}
        evaluation, turns = loso_eval(table, **options), score(table, train(table, **options)).turns
        assert evaluation.predictions["p_dissatisfied"].between(0, 1).all() and evaluation.quality().summary
        assert turns.loc[turns["status"] == "ok", "p_dissatisfied"].between(0, 1).all()

    assert 0.2 < accepted_share(attempt, 30) < 1


def test_harsh_ratings_that_say_little_of_the_turns_do_not_flag_half_of_them():
    table = moody_calls(200, 6, share=0.05).drop(columns="label")
    ratings = np.random.default_rng(0).choice([2, 3, 4], 200, p=[0.1, 0.8, 0.1])
    assert fit(table.assign(call_rating=ratings[pd.factorize(table["call"])[0]])).dissatisfied_share < 0.15


@pytest.mark.slow
def test_a_given_share_holds_however_many_labels_there_are():
    table = moody_calls(60)
    for labelled in (20, 200, len(table)):
        model = fit(table.assign(label=table["label"][:labelled]), dissatisfied_share=0.1)
        assert score(FRESH, model).calls["dissatisfied_share"].mean() == pytest.approx(0.1, abs=0.06)


def test_answers_turn_a_tables_own_ratings_round():
    table = moody_calls(30).drop(columns="label")
    turned = fit(table.assign(call_rating=6 - table["call_rating"]), answers="5,4,3,2,1")
    pd.testing.assert_frame_equal(score(FRESH, turned).calls, score(FRESH, fit(table)).calls)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"features": "neural"}, "has no neural features"),
        ({"band": "wide"}, "measured in the telephone band"),
        ({"customer": "right"}, "has the agent on the right"),
        ({"recipe": None}, "must be one of"),
        ({"scale": (1, np.inf)}, "two finite numbers"),
        ({"cut": "2"}, "must be a number"),
    ],
)
def test_an_option_that_cannot_hold_is_refused(options, message):
    table = moody_calls(10).assign(band="telephone", pitch_mean=100.0)
    with pytest.raises(TurnjudgeError, match=message):
        fit(table.assign(channel=table["role"].map({"customer": "left", "agent": "right"})), **options)
