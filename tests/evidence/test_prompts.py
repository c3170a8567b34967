import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from turnjudge.evidence.exchanges import NO_ACT, acts_of
from turnjudge.evidence.observations import Observations
from turnjudge.evidence.prompts import Sentences, learn_prompts, prompts_of, sentences_of

NAMES = ["Abara", "Brandt", "Castell", "Dufour", "Eze", "Fyodorov", "Garrido", "Haas", "Ito", "Jovic"]
SORRY = ["Sorry, I did not catch that.", "I am sorry, I did not catch that!", "sorry i did not quite catch that"]


def calls_of(*said):
    """Ten calls, in each of which the agent says what each of `said` makes of the call's number."""
    rows = [(f"c{n}", *turn) for n in range(10) for say in said for turn in (("agent", say(n)), ("customer", "Fine."))]
    return pd.DataFrame(rows, columns=["call", "role", "text"])


def learnt(turns):
    return learn_prompts(Sentences.of(turns), pd.factorize(turns["call"])[0])


def test_a_prompt_is_a_sentence_in_any_wording_and_without_its_callers_details():
    turns = calls_of(
        lambda n: "Welcome to the help line. Press 1 for bills.",
        lambda n: f"Thank you Mr. {NAMES[n]}, your order {4400 + n} is on its way.",
        lambda n: f"{SORRY[n % 4 % 3]} " + ["", "Which day suits you?"][n % 4 % 3 < 2],
        lambda n: f"{NAMES[n]} {NAMES[n][::-1]}.",
    )
    found = prompts_of(turns, learnt(turns))[turns["role"] == "agent"].to_numpy().reshape(10, 4)
    assert set(found[:, 0]) == {"“Welcome to the help line. Press 1 for bills.”"}
    assert set(found[:, 1]) == {"“Thank you Mr. … your order … is on its way.”"}
    assert len({cell.partition("|")[0] for cell in found[:, 2]}) == 1
    assert pd.isna(found[:, 3]).all()
    assert not any(name.casefold() in repr(learnt(turns)).casefold() for name in NAMES if len(name) > 3)


def test_a_script_without_spaces():
    turns = calls_of(lambda n: "すみません、聞き取れませんでした。" + ["ご住所をどうぞ。", "お名前は？"][n % 2])  # noqa: RUF001
    assert prompts_of(turns, learnt(turns))[0] == "“すみません、聞き取れませんでした。”|“ご住所をどうぞ。”"


def test_a_fold_learns_its_prompts_from_its_own_calls_alone():
    turns = calls_of(lambda n: "Hello there." if n < 5 else "Good evening to you.", lambda n: SORRY[0])
    observed = Observations.of(turns)
    prompts = observed.with_prompts(np.flatnonzero(observed.call < 5)).prompts
    assert prompts == learnt(turns[:20])
    assert set(prompts.names) == {"“Hello there.”", f"“{SORRY[0]}”"}


def test_prompts_holds_and_transfers_join_the_acts_or_the_timing():
    turns = calls_of(lambda n: "Hello.", lambda n: "Sorry.")[:4]
    prompts = {0: [], 2: ["“Sorry.”"]}
    assert acts_of(turns, None, prompts) == [[], [NO_ACT], ["“Sorry.”"], [NO_ACT]]
    timed = turns.assign(start=[0, 2, 9, 11], end=[1, 3, 10, 12])
    assert acts_of(timed, None, prompts)[2] == ["long wait", "“Sorry.”"]
    held = timed.assign(hold_start=[None, 4, None, None], hold_end=[None, 8, None, None], transfers_so_far=[0, 0, 1, 1])
    held["act"] = ["greet", None, "inform", None]
    assert acts_of(held)[2] == ["inform", "(hold)", "(transfer)"]
    assert acts_of(held, ["agent:inform"])[2] == ["inform"]


@pytest.mark.parametrize("text", ["Dr. Haas is in at 4.30 p.m. today.", "See J. Ito"])
def test_an_abbreviation_ends_no_sentence(text):
    assert sentences_of(text) == [text]


@given(st.lists(st.text("ab .?|“1", max_size=8), min_size=1, max_size=3))
def test_any_words_give_prompts_that_are_one_act_each(texts):
    turns = calls_of(lambda n: texts[n % len(texts)])
    prompts = learnt(turns)
    assert prompts is None or all("|" not in name and name.count("“") == 1 for name in prompts.names)


def test_opposites_are_two_prompts_and_mere_rewordings_one():
    angry, glad = ["That is absurd", "Absurd, why?", "No, absurd"], ["Great, thanks", "Thanks a lot", "Oh thanks"]
    rows = []
    for n in range(60):
        name = NAMES[n % 10] * (n // 10 + 1)
        verdict = f"Your refund request has been {('approved', 'declined')[n % 2]} by our billing team, {name}."
        said = [
            verdict,
            (glad, angry)[n % 2][n % 3],
            f"We {('can', 'cannot')[n % 2]} change that for you today.",
            "I see",
        ]
        said += [f"Sorry, I did not {('catch', 'get')[n % 2]} that.", [*angry, *glad][n // 2 % 6]]
        rows += [(f"c{n}", ("agent", "customer")[at % 2], text) for at, text in enumerate(said)]
    turns = pd.DataFrame(rows, columns=["call", "role", "text"])
    found = prompts_of(turns, learnt(turns)).dropna().to_numpy().reshape(30, 6)
    (approved,), (can,), sorry, (declined,), (cannot,), also_sorry = map(set, found.T)
    assert ["approved" in approved, "declined" in declined, "can " in can, "cannot" in cannot] == [True] * 4
    assert sorry == also_sorry


def test_what_is_said_to_one_caller_is_no_prompt():
    turns = calls_of(lambda n: "Thank you, Mrs Abara." if n < 6 else "Hello.", lambda n: SORRY[0])
    observed = Observations.of(turns.assign(speaker=turns["call"].where(turns.index >= 24, "same")))
    assert "abara" not in repr(observed.with_prompts(np.arange(len(observed.call))).prompts).casefold()
