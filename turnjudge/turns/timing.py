"""What the clock says about turns: waits, interruptions, and a call's talk, silence and overlap."""

import numpy as np
import pandas as pd

LONG_WAIT = 2.0  # seconds
INTERRUPTION = 0.2  # seconds before the other's turn ends
SHORT_TURN = 0.6
LONG_TURN = 10.0
EVENTS = ("long wait", "interruption", "short turn", "long turn", "ordinary turn")
_LONGEST_MONOLOGUE = 2  # turns of the customer, after which the agent's side counts as missing from the recording


def timeline(turns: pd.DataFrame) -> pd.DataFrame:
    """`start` and `end` on the call's own clock, whether it has `one_clock`, and whether all are `aligned` on it.

    A call in several files has one clock only where `file_offset` says when each file starts.
    """
    times = turns.reindex(columns=["start", "end", "file_offset"]).astype(float)
    calls = turns["call"]
    one_file = turns["file"].groupby(calls, sort=False).transform("nunique") <= 1 if "file" in turns else True
    one_clock = (times["file_offset"].notna() | one_file).groupby(calls, sort=False).transform("all")
    aligned = one_clock & (times["start"].notna() & times["end"].notna()).groupby(calls, sort=False).transform("all")
    start, end = (times[edge] + times["file_offset"].fillna(0) for edge in ("start", "end"))
    return pd.DataFrame({"start": start, "end": end, "one_clock": one_clock, "aligned": aligned})


def lacks_agent(turns: pd.DataFrame) -> pd.Series:
    """The customer's turns that do not open their call, and before which no agent has been heard lately.

    The agent's side may be dead or left out there, so neither the wait nor what the customer answers is known.
    """
    is_customer, calls = turns["role"] == "customer", turns["call"]
    place = calls.groupby(calls, sort=False).cumcount()
    since = place - place.mask(is_customer).groupby(calls, sort=False).ffill()
    return is_customer & (place > 0) & ~(since <= _LONGEST_MONOLOGUE)


def waits(turns: pd.DataFrame) -> pd.Series:
    """Seconds from the end of all earlier speech to each turn's start: negative on overlap, NaN if unknown."""
    return _waits(timeline(turns), turns["call"]).mask(lacks_agent(turns))


def _waits(times: pd.DataFrame, calls: pd.Series) -> pd.Series:
    times = times[times["aligned"]].sort_values("start", kind="stable")
    sorted_calls = calls[times.index]
    spoken_until = times["end"].groupby(sorted_calls, sort=False).cummax().groupby(sorted_calls, sort=False).shift()
    return (times["start"] - spoken_until).reindex(calls.index)


def timing_events(turns: pd.DataFrame) -> pd.Series:
    """One symbol a turn, which stands in for a dialogue act. Missing where the times do not show it."""
    times = timeline(turns)
    wait, length = waits(turns), times["end"] - times["start"]
    interrupts = (wait <= -INTERRUPTION) & (length >= SHORT_TURN)  # a short "yes" interrupts nobody
    tests = [wait >= LONG_WAIT, interrupts, length < SHORT_TURN, length > LONG_TURN, wait.notna()]
    symbols = np.select(tests, EVENTS, "")
    return pd.Series(symbols, index=turns.index, dtype="str").replace("", None)


def talk_figures(turns: pd.DataFrame) -> pd.DataFrame:
    """Per call: seconds of talk by each party, of silence and of overlap, and the count of interruptions."""
    times, calls = timeline(turns), turns["call"]
    wait, length = _waits(times, calls), times["end"] - times["start"]
    has_both = turns["role"].groupby(calls, sort=False).transform("nunique") > 1
    known = pd.Series(np.where(times["aligned"] & has_both, 0.0, np.nan), index=turns.index)
    figures = {
        "customer_talk": length.where(turns["role"] == "customer"),
        "agent_talk": length.where(turns["role"] == "agent"),
        "silence": known + wait.fillna(0).clip(lower=0),
        "overlap": known + np.minimum((-wait).fillna(0).clip(lower=0), length),
        "interruptions": known + (timing_events(turns) == "interruption"),
    }
    return pd.DataFrame(figures).groupby(calls, sort=False).sum(min_count=1).round(2)
