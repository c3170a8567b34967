import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from tests.hmm.dialogues import sample_dialogues
from turnjudge import TurnjudgeError, hmm_eval
from turnjudge.choices import RATING_MODELS
from turnjudge.cli.commands import app
from turnjudge.evaluation.higashinaka import folds as rating_folds

CRITERIA = ["mr", "mae", "kl", "mr_per_rating", "mae_per_rating"]
QUICK = {"models": ["ergodic0", "supervised"], "folds": 2, "jobs": 1}


@pytest.fixture(scope="module")
def turns():
    return sample_dialogues(18, 6)


@pytest.mark.parametrize("seed", [0, 1])
def test_concat2_recovers_the_ratings_of_a_known_model(seed):
    models = ["random", "ergodic0", "concat2", "supervised"]
    result = hmm_eval(sample_dialogues(90, seed=seed), models=models, folds=3, seed=seed, jobs=1).dimensions[0]
    figures = result.models
    assert result.kept_share > 0.9
    assert figures.loc["concat2", "mr"] > 0.9
    assert figures.loc["random", "mr"] == pytest.approx(1 / 3, abs=0.05)
    for rival in ("ergodic0", "random"):
        assert figures.loc["concat2", "mr"] > figures.loc[rival, "mr"] + 0.25
        assert rival in result.better_than["mr"]["concat2"]
        assert rival in result.better_than["mae"]["concat2"]


def test_only_the_upper_bounds_see_turn_ratings(turns):
    first, second = (
        hmm_eval(table, folds=2, jobs=1).dimensions[0].predictions
        for table in (turns, turns.assign(rating=6 - turns["rating"]))
    )
    blind = [name for name in RATING_MODELS if name not in ("supervised", "constant")]
    pd.testing.assert_frame_equal(first[blind], second[blind])
    assert not first["supervised"].equals(second["supervised"])


def test_a_held_out_dialogue_teaches_nothing():
    """Each dialogue has acts of its own, so only a leak could rate it."""
    turns = sample_dialogues(30, 4, strays=0)
    figures = hmm_eval(turns.assign(act=turns["call"]), **QUICK).dimensions[0].uncropped
    assert figures.loc["ergodic0", "coverage"] == 0
    assert figures["mr"].max() < 0.4


def test_speakers_stay_in_one_fold(turns):
    speaker = (pd.factorize(turns["call"])[0] // 3).astype(str)
    result = hmm_eval(turns.assign(speaker=np.where(turns["role"] == "customer", speaker, "bot")), models="random")
    predictions = result.dimensions[0].predictions
    assert result.to_dict()["grouped_by"] == "speaker"
    assert predictions["fold"].nunique() == 6
    assert (predictions.groupby(pd.factorize(predictions["call"])[0] // 3)["fold"].nunique() == 1).all()


def test_dialogues_with_only_an_overall_rating_are_learnt_from():
    turns = sample_dialogues(30, 6, strays=0)
    few = turns["call"] < "call-003"  # one of each rating, which only the others can teach
    result = hmm_eval(turns.assign(rating=turns["rating"].where(few)), models="concat1").to_dict()
    assert (result["dialogues"], result["training_dialogues"], result["folds"]) == (3, 30, 3)
    assert result["models"]["concat1"]["mr"] > 0.9


@pytest.mark.parametrize("role", ["agent", "customer"])
def test_a_turn_of_either_party_is_rated_after_its_last_act(role):
    rows = [
        (f"{rating}-{number}", who, f"hello|act {rating}", rating if who == role else None, rating)
        for rating in (0, 1, 2)  # 0 is a rating like any other
        for number in range(4)
        for who in ("agent", "customer") * 2
    ]
    result = hmm_eval(pd.DataFrame(rows, columns=["call", "role", "act", "rating", "call_rating"]), **QUICK)
    assert result.dimensions[0].predictions["role"].tolist() == [role] * 24
    assert result.models["mr"].tolist() == [1, 1]


def test_several_dimensions(turns, tmp_path):
    table = turns.rename(columns={"rating": "smooth"}).assign(x_close=6 - turns["rating"]).drop(columns="call_rating")
    sheet = turns.groupby("call", as_index=False)["call_rating"].first().rename(columns={"call_rating": "all_smooth"})
    sheet.assign(all_close=6 - sheet["all_smooth"]).to_csv(tmp_path / "sheet.csv", index=False)
    options = {"ratings": tmp_path / "sheet.csv", "rating": ["smooth", "x_close"], **QUICK}
    paired = hmm_eval(table, call_rating=["all_smooth", "all_close"], predictions=tmp_path / "out.csv", **options)
    shared = hmm_eval(table, call_rating="all_smooth", **options)
    assert [part.models.loc["ergodic0", "rho"] > 0 for part in paired.dimensions] == [True, True]
    assert [part.models.loc["ergodic0", "rho"] > 0 for part in shared.dimensions] == [True, False]
    assert pd.read_csv(tmp_path / "out.csv")["dimension"].value_counts().tolist() == [108, 108]


def test_the_seed_and_not_the_jobs_decides(turns, monkeypatch):
    monkeypatch.setattr(rating_folds, "_WORTH_WORKERS", 0)
    one, two, other = (
        hmm_eval(turns, folds=2, seed=seed, jobs=jobs).to_dict() for seed, jobs in ((3, 1), (3, 2), (4, 1))
    )
    assert one == two
    assert one["models"]["random"] != other["models"]["random"]


@settings(max_examples=12)
@given(st.integers(0, 10**6))
def test_odd_dialogues_give_finite_figures(seed):
    """Ratings with one dialogue, unseen and empty acts, one-turn dialogues and missing ratings."""
    rng = np.random.default_rng(seed)
    rows = [("a", "customer", "x", 1, 1), ("b", "customer", None, 2, 7), ("c", "agent", "y", 2, 2)]
    for call in range(rng.integers(6)):
        overall = rng.choice([1, 2.4, 5, np.nan])
        for _ in range(rng.integers(1, 5)):
            act, rating = rng.choice(["x", "x|y", "", " | ", f"only in {call}"]), rng.choice([1, 4.5, np.nan])
            rows.append((f"call {call}", rng.choice(["agent", "customer"]), act, rating, overall))
    result = hmm_eval(pd.DataFrame(rows, columns=["call", "role", "act", "rating", "call_rating"]), folds=2, jobs=1)
    assert np.isfinite(result.models[CRITERIA]).all(axis=None)
    assert np.isfinite(result.dimensions[0].uncropped[CRITERIA]).all(axis=None)
    json.dumps(result.to_dict(), allow_nan=False)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda t: t.drop(columns="rating"), {}, "no `rating` values"),
        (lambda t: t, {"call_rating": "nps"}, "no `nps` values"),
        (lambda t: t.drop(columns="act"), {}, "no dialogue acts"),
        (lambda t: t.assign(call_rating=3), {}, "one class only"),
        (lambda t: t.assign(call_rating=t.index % 2 + 1), {}, "more than one `call_rating`"),
        (lambda t: t.assign(rating=t.index), {}, "21 levels or fewer"),
        (lambda t: t.assign(rating=t["rating"].where(t["call"] == "call-000")), {}, "one call only"),
        (lambda t: t.assign(role="agent"), {}, "no customer turns"),
        (lambda t: t, {"models": "concat3"}, "no model 'concat3'"),
        (lambda t: t, {"rating": ["a", "b"], "call_rating": ["c", "d", "e"]}, "do not pair up"),
        (lambda t: t, {"folds": 1}, "2 or more"),
        (lambda t: t, {"seed": -1}, "negative"),
    ],
)
def test_refusals(turns, change, options, message):
    with pytest.raises(TurnjudgeError, match=message):
        hmm_eval(change(turns), **options)


def test_the_command_prints_tables_or_json(turns, tmp_path):
    turns.to_csv(tmp_path / "turns.csv", index=False)
    command = ["hmm-eval", str(tmp_path / "turns.csv"), "--folds", "2", "--jobs", "1"]
    models = json.loads(CliRunner().invoke(app, [*command, "--json"]).stdout)["models"]
    assert list(models) == list(RATING_MODELS)
    assert all(set(CRITERIA) < set(figures) for figures in models.values())
    lines = [line.replace("*", "").split() for line in CliRunner().invoke(app, command).stdout.splitlines()]
    assert list(models) in lines
    assert ["MAE/r", *(f"{figures['mae_per_rating']:.3f}" for figures in models.values())] in lines


def test_real_dialogues(shared):
    table = pd.read_csv(shared / "corpora/uss-sgd.csv.gz", nrows=4000).drop(columns="text")
    figures = hmm_eval(table, folds=2, jobs=1).models
    assert np.isfinite(figures[CRITERIA]).all(axis=None)
    assert figures.loc["supervised", "mr"] > figures.loc[["random", "ergodic0"], "mr"].max() + 0.2
