"""`score` notices calls that are unlike a model's training data, and no others."""

import logging
from dataclasses import replace

import pandas as pd
import pytest

import turnjudge
from tests.moods import moody_calls
from tests.report.calls import call_table
from turnjudge.model.model import Quality

HOME = moody_calls(60, talk=True, strength=2, share=0.2)
FRESH = moody_calls(60, seed=1, talk=True, strength=2, share=0.2)
OTHER_LINE = FRESH.assign(x_a=FRESH["x_a"] + 4, x_up=FRESH["x_up"] - 4, x_down=FRESH["x_down"] - 4)


@pytest.fixture(scope="module")
def model():
    model = turnjudge.train(HOME, jobs=1)
    weights = replace(model.fusion.weights, sources=dict.fromkeys(model.sources, 1.0))
    return replace(model, fusion=replace(model.fusion, weights=weights))


def notice(table, model, **options):
    return next((note for note in turnjudge.score(table, model, **options).notes if "unlike" in note), "")


@pytest.mark.parametrize("share", [0, 0.2, 0.8, 1])
@pytest.mark.parametrize("causal", [False, True])
def test_a_calmer_or_angrier_batch_is_alike(model, share, causal):
    assert not notice(moody_calls(100, seed=2, talk=True, strength=2, share=share), model, causal=causal)


@pytest.mark.parametrize(
    ("table", "title"),
    [
        (OTHER_LINE, "the customer's voice"),
        (FRESH.assign(text=FRESH["text"].mask(FRESH["role"] == "customer", "my order is late")), "the words"),
        (FRESH.assign(act=FRESH["act"] + "2"), "the course of the dialogue"),
    ],
)
def test_the_notice_names_what_differs_and_replaces_the_home_figure(model, table, title, caplog):
    with caplog.at_level(logging.INFO, "turnjudge"):
        assert f"learnt from, in {title}." in notice(table, model)
    assert "are unlike" in caplog.text and model.learnt_from in caplog.text and "On held-out" not in caplog.text


def test_alike_calls_get_the_home_figure(model, caplog):
    with caplog.at_level(logging.INFO, "turnjudge"):
        turnjudge.score(FRESH, model)
    assert model.description in caplog.text


def test_a_handful_of_calls_or_callers_is_no_evidence(model):
    assert notice(OTHER_LINE.query("call < 'c020'"), model)
    assert not notice(OTHER_LINE.query("call < 'c019'"), model)
    assert not notice(OTHER_LINE.replace({"speaker": {f"s{n}": f"s{n % 3}" for n in range(10)}}), model)
    assert notice(OTHER_LINE.drop(columns="speaker"), model)


def test_one_odd_caller_with_most_of_the_calls_is_no_evidence(model):
    odd = OTHER_LINE.assign(speaker="odd", call="odd " + OTHER_LINE["call"])
    assert not notice(pd.concat([odd, FRESH.query("call < 'c010'")]), model)


def test_evidence_that_is_absent_or_has_no_weight_is_not_compared(model):
    assert not notice(FRESH.drop(columns="text"), model)
    weights = replace(model.fusion.weights, sources=model.fusion.weights.sources | {"voice": 0.0})
    assert not notice(OTHER_LINE, replace(model, fusion=replace(model.fusion, weights=weights)))


def test_a_linear_model_notices_too():
    linear = turnjudge.train(HOME, recipe="paper", jobs=1)
    assert notice(OTHER_LINE, linear) and not notice(moody_calls(100, seed=2, strength=2, share=0.9), linear)


def test_a_starter_keeps_its_description_and_scores_are_the_same_either_way(model):
    starter = replace(model, quality=Quality("It was tested elsewhere.", beats_chance=True))
    quiet, noticed = turnjudge.score(OTHER_LINE, starter), turnjudge.score(OTHER_LINE, model)
    assert quiet.notes == [] != noticed.notes and quiet.quality[0] == starter.description
    pd.testing.assert_frame_equal(quiet.turns, noticed.turns)


def test_a_model_at_chance_is_still_called_so(model):
    poor = replace(model, quality=replace(model.quality, beats_chance=False))
    assert "no better than chance" in turnjudge.score(OTHER_LINE, poor).quality[0]


def test_parts_change_nothing(model, monkeypatch):
    whole = turnjudge.score(OTHER_LINE, model)
    monkeypatch.setattr("turnjudge.jobs.score.PART_TURNS", 50)
    parts = turnjudge.score(OTHER_LINE, model)
    assert (parts.notes, parts.quality) == (whole.notes, whole.quality) and len(whole.quality) == 3


@pytest.mark.slow
def test_a_run_with_nothing_to_do_says_the_same(tmp_path, caplog):
    calls = turnjudge.write_example(tmp_path) / "calls"
    for path in sorted(calls.iterdir())[22:]:
        path.unlink()
    starter = turnjudge.load_model("starter")
    voice = starter.sources["voice"]
    voice = replace(voice, scaling=replace(voice.scaling, centre=voice.scaling.centre + 3 * voice.scaling.spread))
    far = replace(starter, sources=starter.sources | {"voice": voice}, quality=Quality("Home.", True, {"uaf": 0.9}))
    first = turnjudge.score(calls, far, output=tmp_path / "scores", customer="left", jobs=1, audio_mb=0)
    caplog.clear()
    with caplog.at_level(logging.INFO, "turnjudge"):
        again = turnjudge.score(calls, far, output=tmp_path / "scores", customer="left", jobs=1, audio_mb=0)
    assert (again.notes, again.quality) == (first.notes, first.quality)
    assert "Nothing has changed" in caplog.text and "are unlike" in caplog.text and "Home." not in caplog.text


def test_the_report_shows_the_notice_and_the_measured_figures(model, visit, tmp_path):
    marked = replace(model, learnt_from="<i>some</i> calls")
    for name, table in (("alike", FRESH), ("unlike", OTHER_LINE)):
        scores = turnjudge.score(table, marked, output=tmp_path / name)
        page = visit(tmp_path / name)
        about = page.locator(".about").inner_text()
        assert page.locator(".warning").all_inner_texts() == scores.notes and len(scores.notes) == (name == "unlike")
        assert ("held-out" in about) == (name == "alike") and "<i>some</i>" in about
        assert scores.quality[1] in about and scores.quality[2] in about


def test_a_model_of_one_feature_is_not_alarmed_by_its_own_kind():
    assert not notice(call_table(60), turnjudge.train(call_table(40, seed=1), jobs=1))


def test_acted_speech_of_another_corpus_is_unlike_and_new_speakers_are_not(shared):
    def measured(name, step):
        turns = pd.read_csv(shared / "corpora" / name / "turns.csv")[::step]
        return turnjudge.extract(shared / "corpora" / name, turns=turns, features="extended", jobs=1)

    emodb = measured("emodb", 1)
    is_learnt = emodb["speaker"].isin(sorted(emodb["speaker"].unique())[::2])
    model, others = turnjudge.train(emodb[is_learnt], jobs=1), emodb[~is_learnt]
    assert not notice(others, model) and not notice(others.query("emotion == 'anger'"), model)
    assert "the customer's voice" in notice(measured("ravdess", 10), model)


@pytest.mark.slow
def test_chats_of_another_corpus_are_unlike_and_new_ones_are_not(shared):
    maia, sgd = (pd.read_csv(shared / f"corpora/{name}.csv.gz") for name in ("maia", "uss-sgd"))
    is_learnt = maia["call"].isin(maia["call"].unique()[::2])
    model = turnjudge.train(maia[is_learnt], jobs=1)
    assert not notice(maia[~is_learnt], model) and "the words" in notice(sgd.query("call < 'sgd-0100'"), model)
