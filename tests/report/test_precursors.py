import numpy as np
import pandas as pd
import pytest

import turnjudge
from turnjudge.report.page.precursors import Precursors

REPEAT = "The agent repeats an earlier turn word for word"


def scored(*exchanges, calls=6):
    """Calls of a content first turn and then `exchanges`: the agent's columns, and the next `p_dissatisfied`."""
    rows = []
    for call in range(calls):
        rows.append({"call": f"c{call}", "role": "customer", "p_dissatisfied": 0.1, "start": 0, "end": 1})
        for agent, p in exchanges:
            start = rows[-1]["end"] + agent.get("wait", 0.5)
            end = start + agent.get("length", 2)
            rows.append({"call": f"c{call}", "role": "agent", "start": start, "end": end} | agent)
            rows.append({"call": f"c{call}", "role": "customer", "p_dissatisfied": p, "start": end, "end": end + 1})
    table = pd.DataFrame(rows)
    p = table["p_dissatisfied"]
    return table.assign(predicted_rating=5 - 4 * p, judgment=np.where(p > 0.5, "dissatisfied", "satisfied"))


def events_of(*parts):
    precursors = Precursors()
    for part in parts:
        precursors.add(part)
    return {event["name"]: event for event in precursors.summary()["events"]}


def test_every_timing_event_of_a_turn_counts():
    events = events_of(
        scored(({"wait": 3, "length": 12}, 0.1), ({"wait": -0.5, "length": 12}, 0.1), ({"length": 12}, 0.1))
    )
    assert {name: event["n"] for name, event in events.items()} == {
        "The agent talks for over 10 s": 18,
        "The agent speaks after 2 s or more of silence": 6,
        "The agent interrupts": 6,
    }


def test_a_hold_and_a_transfer_both_count_and_are_no_silence():
    turns = scored(({"wait": 60}, 0.9), ({}, 0.9))
    first = ~turns["call"].duplicated()
    turns = turns.assign(hold_start=np.where(first, 1.5, np.nan), hold_end=np.where(first, 60.5, np.nan))
    events = events_of(turns.assign(transfers_so_far=1.0 * ~first))
    assert {name: (event["n"], event["worse"]) for name, event in events.items()} == {
        "The customer is put on hold": (6, True),
        "The call is transferred": (6, True),
    }


@pytest.mark.parametrize(
    ("first", "second", "is_repeat"),
    [
        ("Which date?", "which date", True),
        ("What?", "What?", True),
        ("Okay.", "Okay.", False),
        ("Seat 4?", "Seat 5?", False),
    ],
)
def test_a_short_repeat_counts_unless_it_is_a_nod(first, second, is_repeat):
    assert (REPEAT in events_of(scored(({"text": first}, 0.1), ({"text": second}, 0.1)))) == is_repeat


@pytest.mark.parametrize(("rise", "slope", "is_clear"), [(0.3, 4, True), (0.001, 4, False), (0.3, 0.001, False)])
def test_a_fall_that_is_sure_but_next_to_nothing_is_not_clear(rise, slope, is_clear):
    turns = scored(({"act": "sorry"}, 0.1 + rise), ({"act": "inform"}, 0.1), calls=50)
    assert events_of(turns.assign(predicted_rating=4 - slope * turns["p_dissatisfied"]))["sorry"]["worse"] == is_clear


def test_words_that_recur_count_where_no_prompt_is_known_across_parts():
    turns = scored(({"text": "No such account."}, 0.9), ({"text": "Anything else?", "learnt_prompt": "“Else?”"}, 0.1))
    turns.loc[1, "text"] = "No such account, Mr Abara."
    events = events_of(*(part for _, part in turns.groupby("call")))
    assert {name: event["calls"] for name, event in events.items()} == {"“No such account.”": 5, "“Else?”": 6}


@pytest.mark.parametrize("agent", [lambda n: f"Your order is number {n}.", lambda n: "<b>Computer says no</b>"])
def test_the_view_opens_for_a_table_with_text_and_no_acts(agent, visit, tmp_path):
    said = [("customer", "Hello, a question please."), ("agent", None), ("customer", "This is useless, I am so angry!")]
    rows = [
        (f"c{n}", role, text or agent(n))
        for n in range(6)
        for role, text in [*said, ("agent", "Oh."), said[2]][: 3 + 2 * (n < 5 and agent(0) == agent(1))]
    ]
    turnjudge.score(pd.DataFrame(rows, columns=["call", "role", "text"]), "starter", output=tmp_path)
    page = visit(tmp_path)
    page.get_by_role("link", name="Before trouble").click()
    expected = "after the agent's “<b>Computer says no</b>”" if agent(0) == agent(1) else "Nothing to go by"
    page.get_by_text(expected).wait_for(timeout=5000)
