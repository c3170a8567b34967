"""The figures that are worked out for the page: precursors, small curves and private evidence."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from turnjudge.report.page.precursors import Precursors
from turnjudge.report.page.turns import CURVE_POINTS, call_lines, page_turns
from turnjudge.report.privacy import without_words


def turns_of(rows):
    """From (call, act, rating): an agent's turn where there is no rating."""
    table = pd.DataFrame(rows, columns=["call", "act", "predicted_rating"]).astype({"predicted_rating": float})
    rating = table["predicted_rating"]
    return table.assign(
        role=np.where(rating.isna(), "agent", "customer"),
        p_dissatisfied=(5 - rating) / 4,
        judgment=np.where(rating < 3, "dissatisfied", "satisfied"),
        evidence=None,
        status=None,
    )


def events_of(rows):
    precursors = Precursors()
    precursors.add(turns_of(rows))
    return {event["name"]: event for event in precursors.summary()["events"]}


def test_an_act_gets_the_change_that_follows_it_with_students_interval():
    after, rows = np.array([1.0, 2.0, 1.5, 3.5, 2.5, 2.0]), []
    for call, rating in zip("abcdef", after, strict=True):
        turns = [("greet", None), (None, 4), ("hold | sorry", None), ("hold", None), (None, rating), ("bye", None)]
        rows += [(call, *turn) for turn in turns]
    events = events_of(rows)
    assert set(events) == {"hold", "sorry"}  # nothing comes before `greet` or after `bye`, within a call
    hold = events["hold"]
    assert (hold["n"], hold["calls"], hold["turned"], hold["content"]) == (6, 6, 5, 6)
    interval = stats.ttest_1samp(after - 4, 0).confidence_interval()
    assert [hold["change"], hold["low"], hold["high"]] == pytest.approx([after.mean() - 4, *interval], abs=1e-4)
    assert hold["examples"] == [{"call": call, "turn": 5} for call in "acb"]


def test_acts_that_do_nothing_are_not_blamed():
    rng, rows = np.random.default_rng(0), []
    for call in range(200):
        for _ in range(8):
            rows += [(str(call), f"act {rng.integers(50)}", None), (str(call), None, rng.uniform(1, 5))]
    events = events_of(rows)
    assert len(events) == 50
    assert not any(event["worse"] for event in events.values())


@settings(max_examples=15)
@given(st.lists(st.floats(1, 5), min_size=1, max_size=80))
def test_a_small_curve_keeps_the_worst_turn(ratings):
    turns = page_turns(turns_of([("a", None, rating) for rating in ratings]))
    curve = call_lines(turns, pd.Series(dtype=float))["curve"]["a"]
    assert len(curve) == min(len(ratings), CURVE_POINTS)
    assert int(max(curve), 36) == round((5 - min(ratings)) / 4 * 35)


def test_private_evidence_keeps_all_but_the_quotes():
    evidence = ["the customer said “no”; faster speech; the agent had just said “a; b”", "“no” again", "pauses", None]
    private = without_words(pd.DataFrame({"evidence": evidence, "text": "no"}))
    assert private.fillna("").to_dict("list") == {"evidence": ["the words; faster speech", "the words", "pauses", ""]}
