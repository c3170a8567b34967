"""What the clock says about turns: waits, interruptions, holds and transfers, and a call's talk and silence."""

from functools import cached_property

import numpy as np
import pandas as pd

from turnjudge.schema.columns import PHASE_COLUMNS

LONG_WAIT = 2.0  # seconds
INTERRUPTION = 0.2  # seconds before the other's turn ends
SHORT_TURN = 0.6
LONG_TURN = 10.0
EVENTS = ("transfer", "hold", "long wait", "interruption", "short turn", "long turn", "ordinary turn")
_LONGEST_MONOLOGUE = 2  # turns of the customer, after which the agent's side counts as missing from the recording


class Timing:
    """A turn table's times, as arrays with an entry a row. A live call asks at each turn, which pandas is slow for."""

    def __init__(self, turns: pd.DataFrame) -> None:
        self._turns, self._call = turns, pd.factorize(turns["call"].array)[0]
        offset = np.nan_to_num(self._numbers("file_offset"))
        self.start, self.end = self._numbers("start") + offset, self._numbers("end") + offset

    @cached_property
    def one_clock(self) -> np.ndarray:
        """A call in several files has one clock only where `file_offset` says when each file starts."""
        if "file" not in self._turns:
            return np.ones(len(self._call), bool)
        one_file = self._turns["file"].groupby(self._call).transform("nunique").to_numpy() <= 1
        return self._throughout(~np.isnan(self._numbers("file_offset")) | one_file)

    @cached_property
    def aligned(self) -> np.ndarray:
        return self.one_clock & self._throughout(~np.isnan(self.start + self.end))

    @cached_property
    def lacks_agent(self) -> np.ndarray:
        """The customer's turns that do not open their call, and before which no agent has been heard lately.

        The agent's side may be dead or left out there, so neither the wait nor what the customer answers is known.
        """
        is_customer = np.asarray(self._turns["role"].array == "customer", bool)
        place = np.empty(len(order := np.argsort(self._call, kind="stable")))
        place[order] = np.arange(len(order)) - np.searchsorted(self._call[order], self._call[order])
        since = place - self._highest_before(np.where(is_customer, np.nan, place))
        return is_customer & (place > 0) & ~(since <= _LONGEST_MONOLOGUE)

    @cached_property
    def phone_events(self) -> dict[str, np.ndarray]:
        """Whether each turn lies in a `hold` or is the first after one, and whether a new agent opens with it."""
        transfers = self._numbers("transfers_so_far")
        held = self._last_before(self.start) < self._last_before(self._numbers("hold_end"))
        return {"hold": held, "transfer": transfers > self._last_before(transfers)}

    @cached_property
    def gaps(self) -> np.ndarray:
        """Seconds from the end of all earlier speech to each turn's start, less any queue or hold."""
        order = np.lexsort((self.start, self._call))
        end, hold_start, hold_end = (
            self._highest_before(own, order) for own in (self.end, *map(self._numbers, ("hold_start", "hold_end")))
        )
        held = np.minimum(self.start, hold_end) - np.maximum(end, hold_start)
        queued = np.minimum(self.start, self._numbers("queue_end")) - end
        return np.where(self.aligned, self.start - end - np.fmax(held, 0) - np.fmax(queued, 0), np.nan)

    @property
    def waits(self) -> np.ndarray:
        """The `gaps`: negative on overlap, and NaN if unknown."""
        return np.where(self.lacks_agent, np.nan, self.gaps)

    @property
    def flags(self) -> dict[str, np.ndarray]:
        """Which of the `EVENTS` hold. The last does wherever the wait is known."""
        wait, length, phone = self.waits, self.end - self.start, self.phone_events
        interrupts = (wait <= -INTERRUPTION) & (length >= SHORT_TURN)  # a short "yes" interrupts nobody
        tests = [wait >= LONG_WAIT, interrupts, length < SHORT_TURN, length > LONG_TURN, ~np.isnan(wait)]
        return dict(zip(EVENTS, [phone["transfer"], phone["hold"], *tests], strict=True))

    @property
    def events(self) -> np.ndarray:
        """One symbol a turn, which stands in for a dialogue act. Empty where the times do not show it."""
        return np.select(list(self.flags.values()), EVENTS, "")

    def _numbers(self, column: str) -> np.ndarray:
        return self._turns[column].to_numpy(float) if column in self._turns else np.full(len(self._call), np.nan)

    def _throughout(self, holds: np.ndarray) -> np.ndarray:
        return (np.bincount(self._call, ~holds) == 0)[self._call]

    def _highest_before(self, values: np.ndarray, order: np.ndarray | None = None) -> np.ndarray:
        """Among the earlier rows of the same call, in the table's order or in an `order` that sorts the calls."""
        order = np.argsort(self._call, kind="stable") if order is None else order
        pairs = self._call[order].astype(complex)  # these compare by the call first, and then by the value
        pairs.imag = np.fmax(values[order], -np.inf)
        before, highest = np.maximum.accumulate(pairs)[:-1], np.full(len(order), np.nan)
        highest[order[1:]] = np.where((before.real == pairs.real[1:]) & (before.imag > -np.inf), before.imag, np.nan)
        return highest

    def _last_before(self, values: np.ndarray) -> np.ndarray:
        """The last value that an earlier row of the same call has."""
        row = self._highest_before(np.where(np.isnan(values), np.nan, np.arange(len(values))))
        return np.append(values, np.nan)[np.fmax(row, -1).astype(int)]


def timeline(turns: pd.DataFrame) -> pd.DataFrame:
    """`start` and `end` on the call's own clock, whether it has `one_clock`, and whether all are `aligned` on it."""
    own = Timing(turns)
    return pd.DataFrame({name: getattr(own, name) for name in ("start", "end", "one_clock", "aligned")}, turns.index)


def phases(turns: pd.DataFrame) -> pd.DataFrame:
    """The `PHASE_COLUMNS`, missing where the table lacks them."""
    return turns.reindex(columns=list(PHASE_COLUMNS)).astype(float)


def waits(turns: pd.DataFrame) -> pd.Series:
    return pd.Series(Timing(turns).waits, turns.index)


def timing_flags(turns: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(Timing(turns).flags, turns.index)


def talk_figures(turns: pd.DataFrame) -> pd.DataFrame:
    """Per call: seconds in all, in the queue, on hold, of each party's talk, of silence and of overlap; and the counts
    of transfers and interruptions."""
    times, calls, own = Timing(turns), turns["call"], phases(turns)
    wait, length = pd.Series(times.gaps, turns.index), pd.Series(times.end - times.start, turns.index)
    has_both = turns["role"].groupby(calls, sort=False).transform("nunique") > 1
    known = pd.Series(np.where(times.aligned & has_both, 0.0, np.nan), index=turns.index)
    sums = {
        "hold_time": (own["hold_end"] - own["hold_start"]).fillna(0 * own["queue_end"]),
        "customer_talk": length.where(turns["role"] == "customer"),
        "agent_talk": length.where(turns["role"] == "agent"),
        "silence": known + wait.fillna(0).clip(lower=0),
        "overlap": known + np.minimum((-wait).fillna(0).clip(lower=0), length),
        "interruptions": known + (times.events == "interruption"),
    }
    figures = pd.DataFrame(sums).groupby(calls, sort=False).sum(min_count=1)
    last = own.groupby(calls, sort=False).max()
    figures.insert(0, "duration", last["recording_end"])
    figures.insert(1, "queue_time", last["queue_end"])
    figures.insert(3, "transfers", last["transfers_so_far"])
    return figures.round(2)
