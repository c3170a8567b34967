"""What the clock says about turns: waits, interruptions, and a call's talk, silence and overlap."""

import numpy as np
import pandas as pd

LONG_WAIT = 2.0  # seconds
INTERRUPTION = 0.2  # seconds before the other's turn ends
SHORT_TURN = 0.6
LONG_TURN = 10.0


def timeline(turns: pd.DataFrame) -> pd.DataFrame:
    """`start` and `end` on the call's own clock, and whether the call's turns are `aligned` on that clock.

    A call in several files is aligned only where `file_offset` says when each file starts.
    """
    times = turns.reindex(columns=["start", "end", "file_offset"]).astype(float)
    calls = turns["call"]
    one_file = turns["file"].groupby(calls, sort=False).transform("nunique") <= 1 if "file" in turns else True
    placed = times["start"].notna() & times["end"].notna() & (times["file_offset"].notna() | one_file)
    offset = times["file_offset"].fillna(0)
    aligned = placed.groupby(calls, sort=False).transform("all")
    return pd.DataFrame({"start": times["start"] + offset, "end": times["end"] + offset, "aligned": aligned})


def waits(turns: pd.DataFrame) -> pd.Series:
    """Seconds from the end of all earlier speech to each turn's start: negative on overlap, NaN if unknown."""
    return _waits(timeline(turns), turns["call"])


def _waits(times: pd.DataFrame, calls: pd.Series) -> pd.Series:
    times = times[times["aligned"]].sort_values("start", kind="stable")
    sorted_calls = calls[times.index]
    spoken_until = times["end"].groupby(sorted_calls, sort=False).cummax().groupby(sorted_calls, sort=False).shift()
    return (times["start"] - spoken_until).reindex(calls.index)


def timing_events(turns: pd.DataFrame) -> pd.Series:
    """One symbol a turn, which stands in for a dialogue act. Missing where the turn has no times."""
    times = timeline(turns)
    wait, length = _waits(times, turns["call"]), times["end"] - times["start"]
    events = {
        "long wait": wait >= LONG_WAIT,
        "interruption": (wait <= -INTERRUPTION) & (length >= SHORT_TURN),  # a short "yes" interrupts nobody
        "short turn": length < SHORT_TURN,
        "long turn": length > LONG_TURN,
        "ordinary turn": length.notna(),
    }
    symbols = np.select(list(events.values()), list(events), "")
    return pd.Series(symbols, index=turns.index, dtype="str").replace("", None)


def talk_figures(turns: pd.DataFrame) -> pd.DataFrame:
    """Per call: seconds of talk by each party, of silence and of overlap, and the count of interruptions."""
    times, calls = timeline(turns), turns["call"]
    wait, length = _waits(times, calls), times["end"] - times["start"]
    known = pd.Series(np.where(times["aligned"], 0.0, np.nan), index=turns.index)
    figures = {
        "customer_talk": length.where(turns["role"] == "customer"),
        "agent_talk": length.where(turns["role"] == "agent"),
        "silence": known + wait.fillna(0).clip(lower=0),
        "overlap": known + np.minimum((-wait).fillna(0).clip(lower=0), length),
        "interruptions": known + (timing_events(turns) == "interruption"),
    }
    return pd.DataFrame(figures).groupby(calls, sort=False).sum(min_count=1).round(2)
