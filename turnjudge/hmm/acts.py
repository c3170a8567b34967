"""Laying a turn table out as sequences of symbols: its dialogue acts, or timing events where a call has none."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from turnjudge.hmm.speaker_hmm import AGENT, CUSTOMER, UNKNOWN, Sequences
from turnjudge.turns.timing import timing_events

NO_ACT = "(none)"  # an empty act in a call that has others
PARTIES = ("customer", "agent")


def acts_of(turns: pd.DataFrame) -> list[list[str]]:
    """Each turn's symbols. The list is empty where nothing is known."""
    given = turns["act"].fillna("") if "act" in turns else pd.Series("", index=turns.index)
    has_acts = (given != "").groupby(turns["call"], sort=False).transform("any")
    events = given
    if not has_acts.all():  # a call's first turn follows nothing, and may be a lone utterance
        events = timing_events(turns).fillna("").where(turns["call"].duplicated(), "")
    split = {cell: [act for part in cell.split("|") if (act := part.strip())] or [NO_ACT] for cell in given.unique()}
    return [
        split[cell] if known else [event] * bool(event)
        for cell, known, event in zip(given.tolist(), has_acts.tolist(), events.tolist(), strict=True)
    ]


@dataclass(frozen=True)
class ActSequences:
    """One position an act, and one for a turn without any. A symbol's name is "party:act"."""

    names: pd.Index
    data: Sequences
    last: np.ndarray  # (T,) true at each turn's last position, where its evidence enters and its result is read

    @classmethod
    def of(cls, acts: list[list[str]], call: np.ndarray, is_customer: np.ndarray) -> "ActSequences":
        counts = np.array([len(turn) or 1 for turn in acts])
        party = np.where(is_customer, CUSTOMER, AGENT)
        named = [
            f"{PARTIES[side]}:{act}" if act else None
            for side, turn in zip(party.tolist(), acts, strict=True)
            for act in turn or [""]
        ]
        symbol, names = pd.factorize(np.array(named, object))
        last = np.zeros(len(symbol), bool)
        last[np.cumsum(counts) - 1] = True
        edges = np.r_[0, np.cumsum(np.bincount(call, counts))].astype(np.int64)
        return cls(pd.Index(names, dtype=object), Sequences(np.repeat(party, counts), symbol, edges), last)

    @property
    def judged(self) -> np.ndarray:
        """(T,) true at the last position of each customer turn."""
        return self.last & (self.data.party == CUSTOMER)

    def take(self, calls: np.ndarray) -> "ActSequences":
        return ActSequences(self.names, self.data.take(calls), self.last[self.data.spread(calls)])

    def vocabulary(self) -> tuple[str, ...]:
        """The symbols that occur."""
        return tuple(sorted(self.names[np.unique(self.data.symbol[self.data.symbol != UNKNOWN])]))

    def encode(self, vocabulary: tuple[str, ...]) -> Sequences:
        """The sequences, numbered as in `vocabulary`; what is not in it is UNKNOWN."""
        numbers = np.r_[pd.Index(vocabulary, dtype=object).get_indexer(self.names), UNKNOWN]
        return replace(self.data, symbol=numbers[self.data.symbol])


def parties_of(vocabulary: tuple[str, ...]) -> np.ndarray:
    return np.array([PARTIES.index(name.partition(":")[0]) for name in vocabulary], np.int64)
