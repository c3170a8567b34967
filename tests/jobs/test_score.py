from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import turnjudge
from tests.moods import moody_calls
from turnjudge import TurnjudgeError, score, train, write_example

FRESH = moody_calls(12, seed=3, talk=True)
JUDGED = ["p_voice", "p_dissatisfied", "judgment", "predicted_rating", "evidence"]


@pytest.fixture(scope="module")
def model():
    model = train(moody_calls(60, talk=True, strength=2), jobs=1)
    weights = replace(model.fusion.weights, relative=0.5, context=0.8)  # so that every way between turns is open
    return replace(model, fusion=replace(model.fusion, weights=weights))


def test_the_tables_agree_and_the_worst_call_is_first(model):
    scores = score(FRESH.assign(queue="north"), model)
    turns, calls = scores.turns, scores.calls.set_index("call")
    assert turns.loc[turns["role"] == "agent", JUDGED].isna().all(axis=None) and (turns["queue"] == "north").all()
    customer = turns[turns["role"] == "customer"]
    shares = (customer["judgment"] == "dissatisfied").groupby(customer["call"]).mean()
    np.testing.assert_allclose(calls["dissatisfied_share"], shares[calls.index], atol=1e-6)
    assert calls["predicted_call_rating"].is_monotonic_increasing
    assert (calls["turning_point"].isna() == (calls["dissatisfied_share"] == 0)).all()
    assert calls.iloc[0][["customer_talk", "agent_talk", "silence", "overlap"]].tolist() == [16, 16, 15, 0]


def test_the_turning_point_starts_the_weightiest_run(model):
    call = moody_calls(1, 12, talk=True).assign(act="ask", text="the order", x_up=-1.0, x_down=1.0)
    unhappy = call.index.isin([3, 13, 15, 17, 19])
    call.loc[unhappy, ["x_up", "x_down", "text"]] = [3.0, -2.0, "wrong again"]
    scores = score(call, model)
    assert scores.calls.loc[0, ["turning_point", "turning_turn"]].tolist() == [39, 14]
    evidence = scores.turns["evidence"]
    assert "x_up well above this caller's usual" in evidence[15] and "said “" in evidence[15]
    assert (evidence.notna() == (scores.turns["judgment"] == "dissatisfied")).all()


def test_a_calls_scores_depend_on_that_call_alone_and_not_on_its_labels(model):
    together = score(FRESH, model).turns.query("call == 'c005'")[JUDGED].reset_index(drop=True)
    alone = score(FRESH.query("call == 'c005'").drop(columns=["label", "call_rating", "speaker"]), model).turns
    pd.testing.assert_frame_equal(alone[JUDGED], together)


@pytest.mark.parametrize("rows", [2, 6, 10])
def test_causal_scores_do_not_change_with_what_comes_later(model, rows):
    early = FRESH.groupby("call").cumcount() < rows
    whole, start = (score(table, model, causal=True).turns[JUDGED] for table in (FRESH, FRESH[early]))
    pd.testing.assert_frame_equal(whole[early].reset_index(drop=True), start)
    assert not score(FRESH, model).turns[JUDGED][early].equals(whole[early])


def test_the_order_of_speakers_is_no_evidence():
    model = train(moody_calls(60, share=0.15).drop(columns=["start", "end"]), jobs=1)
    happy = moody_calls(20, share=0, seed=1).query("role == 'customer'")
    assert model.fusion.weights.context and score(happy, model).calls["dissatisfied_share"].mean() < 0.05


def test_a_hundred_thousand_turns_in_one_call_stay_finite(model):
    call = pd.concat([FRESH.drop(columns=["start", "end", "call_rating"])] * 521).assign(call="long")
    assert len(call) > 100_000
    p = score(call, replace(model, threshold=1.0)).turns["p_dissatisfied"].dropna().to_numpy()
    np.testing.assert_allclose(p[-96 * 3 : -96 * 2], p[-96 * 2 : -96], atol=1e-3)
    assert len(p) == len(call) / 2 and p.std() > 0.2


def test_a_turn_without_evidence_gets_no_judgment():
    model = train(moody_calls(30).drop(columns=["start", "end"]), jobs=1)
    table = FRESH.copy()
    table.loc[1, table.columns.str.startswith("x_")] = np.nan
    turn = score(table, model).turns.loc[1]
    assert turn["status"] == "no evidence" and turn[JUDGED].isna().all()


def test_a_missing_kind_of_evidence_is_named_and_done_without(model, caplog):
    scores = score(FRESH.drop(columns="text"), model)
    assert "has no `text`" in caplog.text and scores.calls["predicted_call_rating"].notna().all()
    with pytest.raises(TurnjudgeError, match="lacks features that the model reads: x_up"):
        score(FRESH.drop(columns="x_up"), model)


def test_features_of_another_band_or_set_are_refused(tmp_path):
    call = turnjudge.write_example(tmp_path) / "calls/call-01.opus"
    table = turnjudge.extract(call, customer="left", features="extended", jobs=1)
    assert score(table, "starter").turns["predicted_rating"].isna().all()
    with pytest.raises(TurnjudgeError, match="wide band, and the model in the telephone band"):
        score(table.assign(band="wide"), "starter")
    with pytest.raises(TurnjudgeError, match="--features extended"):
        score(turnjudge.extract(call, customer="left", jobs=1), "starter")


def test_the_starter_model_hears_acted_anger_and_leaves_polite_calls_alone(shared):
    polite = score(shared / "calls/spokenwoz", "starter", customer="left", jobs=1).turns["judgment"].dropna()
    assert len(polite) > 30 and (polite == "dissatisfied").mean() <= 0.1
    turns = pd.read_csv(shared / "corpora/ravdess/turns.csv").query("emotion in ['anger', 'calm']")[::3]
    scored = score(shared / "corpora/ravdess", "starter", turns=turns, jobs=1).turns
    flagged = (scored["judgment"] == "dissatisfied").groupby(scored["emotion"]).mean()
    assert flagged["anger"] > 0.5 and flagged["calm"] < 0.05


def test_extract_does_not_replace_the_scored_turns(tmp_path):
    call = turnjudge.write_example(tmp_path) / "calls/call-01.opus"
    score(call, "starter", customer="left", output=tmp_path / "scores", jobs=1)
    with pytest.raises(TurnjudgeError, match="holds the results of `score`"):
        turnjudge.extract(call, customer="left", output=tmp_path / "scores/turns.csv", jobs=1)


def test_a_model_with_topics_and_prompts_scores_into_its_own_folder_again(tmp_path):
    log = write_example(tmp_path / "demo") / "bot-log.csv"
    table = pd.read_csv(log).drop(columns=["act", "file"], errors="ignore")
    model = train(table, jobs=1)
    assert model.topics and model.prompts
    first, again = (score(table, model, output=tmp_path / "scores").turns for _ in range(2))
    assert {"topic", "learnt_prompt"} <= set(first) and first.equals(again)
