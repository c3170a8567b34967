"""Reasons, topics and prompts in what `score` writes."""

import numpy as np
import pandas as pd
import pytest

import turnjudge
from turnjudge.report.reasons import with_reasons

CARD = "4111 1111 1111 1111"
MATTERS = [("My parcel is missing", "I will trace the parcel."), ("My invoice looks wrong", "I will open the invoice.")]
PARDON = "Pardon me, that went past me."


def reason(*rows, turning=None):
    turns = pd.DataFrame(rows).assign(call="a")
    turns = turns.assign(p_dissatisfied=np.arange(len(rows)) / 10 * (turns["role"] == "customer"))
    calls = pd.DataFrame({"call": ["a", "b"], "judgment": ["dissatisfied", "satisfied"], "turning_turn": [turning, 1]})
    first, second = with_reasons(calls, turns)["reason"]
    assert pd.isna(second)
    return first


def test_a_reason_says_what_was_said_how_and_after_what():
    opening = {"role": "customer", "start": 0, "end": 1, "hold_start": 2, "hold_end": 60}
    agent = {"role": "agent", "start": 64, "end": 66, "act": "refuse"}
    customer = {"role": "customer", "start": 65, "end": 68, "evidence": "the words; spoke louder than before"}
    assert reason(
        opening,
        agent | {"text": "We cannot."},
        customer | {"text": "Why not?"},
        opening | {"start": 70, "end": 71},
        turning=3,
    ) == (
        "The customer said “Why not?”, speaking louder than before, interrupting the agent, "
        "after a hold, 5 s of waiting and the agent's “We cannot.”"
    )
    untimed = [{"role": "agent", "act": "ask|refuse"}, {"role": "customer", "evidence": "spoke higher than before"}]
    assert reason(*untimed, turning=2) == "The customer spoke higher than before, after the agent's ask and refuse"
    assert reason(*untimed).startswith("No turn stands out.")


def test_a_long_turn_is_quoted_where_it_tells():
    turn = {
        "role": "customer",
        "text": "la " * 200 + "this is a joke",
        "evidence": "the customer said “this is a joke”",
    }
    assert "this is a joke”" in reason(turn)
    assert len(reason(turn)) < 240


@pytest.fixture(scope="module")
def log():
    rows = []
    for n in range(24):
        opening, answer = MATTERS[n % 2]
        end = [PARDON, f"Useless, I told you {CARD} twice!"] if n % 3 == 0 else ["It is done.", "Lovely, thank you."]
        closing = ["Sorry.", "This is ridiculous, I am furious!"] * 2 * (n % 3 == 0)
        rows += [
            (f"c{n}", ("customer", "agent")[at % 2], text)
            for at, text in enumerate([opening, answer, "Okay", *end, *closing])
        ]
    return pd.DataFrame(rows, columns=["call", "role", "text"])


@pytest.fixture(scope="module")
def unrated(log):
    return turnjudge.train(log)


def everything_in(folder):
    return " ".join(path.read_text(errors="ignore") for path in folder.rglob("*") if path.is_file()).casefold()


def test_a_log_without_ratings_gets_topics_prompts_and_reasons(log, unrated, tmp_path):
    turnjudge.save_model(unrated, tmp_path / "model.json")
    calls = turnjudge.score(log, tmp_path / "model.json", output=tmp_path / "scores").calls.set_index("call")
    assert calls["topic"][["c0", "c1"]].str.partition(",")[0].tolist() == ["parcel", "invoice"]
    assert (
        calls["reason"]["c0"]
        == f"The customer said “Useless, I told you [number] twice!”, after the agent's “{PARDON}”"
    )
    assert calls["reason"].notna().equals(calls["judgment"] == "dissatisfied")
    assert f"“{PARDON}”" in turnjudge.show_model(unrated).prompts
    assert "1111 1111" not in everything_in(tmp_path)
    assert turnjudge.score(log.assign(topic="mine"), unrated).calls["topic"].eq("mine").all()


def test_a_private_folder_quotes_nobody(log, unrated, tmp_path):
    scores = turnjudge.score(log, unrated, output=tmp_path, private=True)
    assert scores.calls["reason"].count()
    assert not [word for word in ("parcel", "invoice", "pardon me", "useless") if word in everything_in(tmp_path)]
    assert turnjudge.score(log, unrated, private=True, keep="topic").calls["topic"].nunique() == 2


def test_a_prompt_is_an_act_of_a_trained_model(log):
    model = turnjudge.train(log.assign(call_rating=np.where(log["call"].str[1:].astype(int) % 3, 5, 1)), jobs=1)
    assert f"agent:“{PARDON}”" in model.fusion.hmm.vocabulary
    assert set(turnjudge.show_model(model).telling("acts")["act"][:2]) == {f"“{PARDON}”", "“Sorry.”"}
    alone, among = turnjudge.score(log[:9], model), turnjudge.score(log, model)
    assert alone.turns["p_dissatisfied"].equals(among.turns["p_dissatisfied"][:9])
    assert not [note for note in among.notes if "without" in note]
