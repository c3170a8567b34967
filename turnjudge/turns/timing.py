"""What the clock says about turns: waits, interruptions, holds and transfers, and a call's talk and silence."""

import numpy as np
import pandas as pd

from turnjudge.schema.columns import PHASE_COLUMNS

LONG_WAIT = 2.0  # seconds
INTERRUPTION = 0.2  # seconds before the other's turn ends
SHORT_TURN = 0.6
LONG_TURN = 10.0
EVENTS = ("transfer", "hold", "long wait", "interruption", "short turn", "long turn", "ordinary turn")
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


def phases(turns: pd.DataFrame) -> pd.DataFrame:
    """The `PHASE_COLUMNS`, missing where the table lacks them."""
    return turns.reindex(columns=list(PHASE_COLUMNS)).astype(float)


def phone_events(turns: pd.DataFrame) -> pd.DataFrame:
    """Per turn: whether it lies in a `hold` or is the first after one, and whether a new agent opens with it."""
    own, calls = phases(turns), turns["call"]
    if own[["hold_end", "transfers_so_far"]].isna().all(axis=None):
        return pd.DataFrame(False, turns.index, ["hold", "transfer"])
    known = own.assign(start=timeline(turns)["start"]).groupby(calls, sort=False).ffill()
    before = known.groupby(calls, sort=False).shift()
    transfer = own["transfers_so_far"] > before["transfers_so_far"]
    return pd.DataFrame({"hold": before["start"] < before["hold_end"], "transfer": transfer})


def waits(turns: pd.DataFrame) -> pd.Series:
    """Seconds from the end of all earlier speech to each turn's start, less any queue or hold.

    Negative on overlap, and NaN if unknown.
    """
    return _waits(turns, timeline(turns)).mask(lacks_agent(turns))


def _waits(turns: pd.DataFrame, times: pd.DataFrame) -> pd.Series:
    times = times.join(phases(turns))[times["aligned"]].sort_values("start", kind="stable")
    calls = turns["call"][times.index]
    latest = times[["end", "hold_start", "hold_end"]].groupby(calls, sort=False).cummax()
    before = latest.groupby(calls, sort=False).ffill().groupby(calls, sort=False).shift()
    held = np.minimum(times["start"], before["hold_end"]) - np.maximum(before["end"], before["hold_start"])
    queued = np.minimum(times["start"], times["queue_end"]) - before["end"]
    return (times["start"] - before["end"] - np.fmax(held, 0) - np.fmax(queued, 0)).reindex(turns.index)


def timing_flags(turns: pd.DataFrame) -> pd.DataFrame:
    """Per turn, which of the `EVENTS` hold. The last does wherever the wait is known."""
    times, phone = timeline(turns), phone_events(turns)
    wait, length = waits(turns), times["end"] - times["start"]
    interrupts = (wait <= -INTERRUPTION) & (length >= SHORT_TURN)  # a short "yes" interrupts nobody
    tests = [wait >= LONG_WAIT, interrupts, length < SHORT_TURN, length > LONG_TURN, wait.notna()]
    return pd.DataFrame(dict(zip(EVENTS, [phone["transfer"], phone["hold"], *tests], strict=True)))


def timing_events(turns: pd.DataFrame) -> pd.Series:
    """One symbol a turn, which stands in for a dialogue act. Missing where the times do not show it."""
    symbols = np.select(list(timing_flags(turns).to_numpy(bool).T), EVENTS, "")
    return pd.Series(symbols, index=turns.index, dtype="str").replace("", None)


def talk_figures(turns: pd.DataFrame) -> pd.DataFrame:
    """Per call: seconds in all, in the queue, on hold, of each party's talk, of silence and of overlap; and the counts
    of transfers and interruptions."""
    times, calls, own = timeline(turns), turns["call"], phases(turns)
    wait, length = _waits(turns, times), times["end"] - times["start"]
    has_both = turns["role"].groupby(calls, sort=False).transform("nunique") > 1
    known = pd.Series(np.where(times["aligned"] & has_both, 0.0, np.nan), index=turns.index)
    sums = {
        "hold_time": (own["hold_end"] - own["hold_start"]).fillna(0 * own["queue_end"]),
        "customer_talk": length.where(turns["role"] == "customer"),
        "agent_talk": length.where(turns["role"] == "agent"),
        "silence": known + wait.fillna(0).clip(lower=0),
        "overlap": known + np.minimum((-wait).fillna(0).clip(lower=0), length),
        "interruptions": known + (timing_events(turns) == "interruption"),
    }
    figures = pd.DataFrame(sums).groupby(calls, sort=False).sum(min_count=1)
    last = own.groupby(calls, sort=False).max()
    figures.insert(0, "duration", last["recording_end"])
    figures.insert(1, "queue_time", last["queue_end"])
    figures.insert(3, "transfers", last["transfers_so_far"])
    return figures.round(2)
