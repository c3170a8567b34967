"""Waits, events and a call's figures, around a queue, a hold and a transfer."""

import numpy as np
import pandas as pd

from turnjudge.turns.timing import Timing, talk_figures, waits

NAN = np.nan
CALL = pd.DataFrame(
    [
        ("customer", 5, 6, NAN, NAN, 0),  # to the menu
        ("agent", 30, 32, NAN, NAN, 0),
        ("customer", 33, 35, NAN, NAN, 0),
        ("agent", 35.5, 38, 39, 90, 0),
        ("customer", 60, 61, NAN, NAN, 0),  # on hold
        ("agent", 90.5, 93, NAN, NAN, 1),
        ("customer", 96, 98, 100, 120, 1),  # and hangs up on hold
    ],
    columns=["role", "start", "end", "hold_start", "hold_end", "transfers_so_far"],
).assign(call="a", recording_end=120.0, queue_end=30.0)


def test_queue_and_hold_are_neither_waits_nor_silence():
    np.testing.assert_allclose(waits(CALL), [NAN, 0, 1, 0.5, 1, 0.5, 3])
    figures = talk_figures(CALL).loc["a"]
    assert figures[["duration", "queue_time", "hold_time", "transfers", "silence"]].tolist() == [120, 30, 71, 1, 6]


def test_a_hold_and_a_transfer_are_events_of_their_own_call():
    both = pd.concat([CALL, CALL.assign(call="b")], ignore_index=True)
    events = pd.DataFrame(Timing(both).phone_events, both.index)
    assert np.flatnonzero(events["hold"]).tolist() == [4, 5, 11, 12]
    assert np.flatnonzero(events["transfer"]).tolist() == [5, 12]
    assert Timing(both).events[4:7].tolist() == ["hold", "transfer", "long wait"]


def test_a_table_that_was_not_divided_has_no_such_figures():
    plain = CALL[["call", "role", "start", "end"]]
    assert talk_figures(plain)[["duration", "queue_time", "hold_time", "transfers"]].isna().all(axis=None)
    assert not np.any(list(Timing(plain).phone_events.values()))
    assert talk_figures(plain.assign(queue_end=0.0))["hold_time"].tolist() == [0]
