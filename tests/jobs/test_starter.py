"""The starters, and training that begins from them. The sentences here are model-written."""

import numpy as np
import pandas as pd
import pytest

import turnjudge
from turnjudge import TurnjudgeError, load_model, score, train

UNHAPPY = [
    "I have already told you three times and it still does not work.",
    "That is really disappointing, I have been waiting for two weeks.",
    "No, that is not what I asked, this is useless.",
]
CONTENT = [
    "Thank you very much, that is all for today.",
    "Yes, Tuesday morning is fine.",
    "Hello, I'd like a table for two.",
]
PORTUGUESE = ["Isto é inaceitável, continua sem funcionar e ninguém me ajuda.", "Muito obrigada, tenha um bom dia."]


def chats(texts):
    return pd.DataFrame({"call": [f"c{number}" for number in range(len(texts))], "role": "customer", "text": texts})


def flagged(table, model):
    return (score(table, model).turns["judgment"] == "dissatisfied").to_numpy()


@pytest.fixture(scope="module")
def line(shared):
    clips = pd.read_csv(shared / "corpora/ravdess/turns.csv").query("emotion in ['anger', 'calm', 'neutral']")
    clips = clips[(clips["emotion"] != "anger") | (np.arange(len(clips)) % 3 == 0)][::2].drop(columns="label")
    return turnjudge.extract(shared / "corpora/ravdess", turns=clips, band="telephone", features="extended", jobs=1)


@pytest.mark.parametrize("model", ["starter", "starter-neural"])
def test_the_starters_read_unhappy_words(model):
    assert flagged(chats(UNHAPPY + CONTENT), model).tolist() == [True] * 3 + [False] * 3


def test_only_the_neural_starter_reads_another_language():
    assert flagged(chats(PORTUGUESE), "starter-neural").tolist() == [True, False]
    with pytest.raises(TurnjudgeError, match="starter-neural"):
        score(chats(PORTUGUESE), "starter")


def test_the_starter_ranks_the_turns_of_real_chats(shared):
    turns = score(shared / "corpora/maia.csv.gz", "starter").turns.dropna(subset="judgment")
    rank = turns["p_dissatisfied"].rank(pct=True).groupby(turns["label"]).mean()
    assert rank["dissatisfied"] - rank["satisfied"] > 0.25  # an AUC of 0.75


def test_a_dozen_ratings_do_not_erase_words_that_their_calls_lack():
    table = chats([f"I am calling about the {thing} please" for thing in ("bill", "order", "card")] * 4)
    model = train(table.assign(call_rating=[1, 5, 4, 2] * 3), jobs=1)
    p = score(chats(UNHAPPY + CONTENT), model).turns["p_dissatisfied"]
    assert p[:3].min() > p[3:].max()


def test_without_ratings_the_starter_is_fitted_to_the_line(line, tmp_path):
    train(line, output=tmp_path / "model.json")
    model, angry = load_model(tmp_path / "model.json"), (line["emotion"] == "anger").to_numpy()
    flags = flagged(line, model)
    assert "saw no ratings" in model.description and flags[angry].mean() > 0.6 and flags[~angry].mean() < 0.1


def test_marks_teach_a_fitted_starter(line):
    before = flagged(line, train(line))
    missed = ((line["emotion"] == "anger") & ~before).to_numpy()
    marks = line.loc[missed, ["call", "start", "end"]].assign(label="dissatisfied")
    after = flagged(line, train(line, corrections=marks))
    assert missed.sum() >= 3 and after[missed].mean() > 0.5 and after[line["emotion"] != "anger"].mean() < 0.15


def test_marks_teach_the_starter_a_phrase():
    table = chats(["Please put me through to the manager."] * 4 + CONTENT * 8 + UNHAPPY)
    marks = table[:3][["call"]].assign(turn=1, label="dissatisfied")
    assert not flagged(table, "starter")[3]
    assert flagged(table, train(table, corrections=marks)).tolist() == [True] * 4 + [False] * 24 + [True] * 3


@pytest.mark.parametrize(
    "given",
    [
        lambda line: (line.assign(call_rating=np.nan), {}),
        lambda line: (line, {"scale": (0, 10)}),
        lambda line: (line, {"ratings": pd.DataFrame({"call": line["call"], "queue": "sales"})}),
        lambda line: (line[:20], {}),
        lambda line: (chats(CONTENT), {}),
    ],
)
def test_ratings_that_cannot_be_used_and_too_little_sound_stay_errors(line, given):
    table, options = given(line)
    with pytest.raises(TurnjudgeError, match="nothing to learn from"):
        train(table, **options)


def test_blank_turns_and_foreign_chats_stay_unjudged_after_training(caplog):
    table = chats([*CONTENT * 4, *UNHAPPY, "Is goed, bedankt"])
    model = train(table, corrections=table.iloc[[0, -1]][["call"]].assign(turn=1, label="dissatisfied"))
    assert "1 marked turns have no voice or words" in caplog.text and "1 corrections" in model.learnt_from
    blank = pd.DataFrame({"call": "blank", "role": ["agent", "customer"], "text": ["Please try again.", ""]})
    for one in ("starter", model):
        turns = score(pd.concat([table, blank]), one).turns
        assert turns["judgment"].isna().tolist() == [False] * 15 + [True] * 3
