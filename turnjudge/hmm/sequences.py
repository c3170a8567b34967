"""Calls laid out as sequences of named symbols."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from turnjudge.hmm.speaker_hmm import AGENT, CUSTOMER, UNKNOWN, Sequences

PARTIES = ("customer", "agent")


TurnActs = list[str] | None  # one turn's symbols: none where it simply opens its call, and None where they are unknown


@dataclass(frozen=True)
class ActSequences:
    """One position an act, and one for a turn without any. A symbol's name is "party:act"."""

    names: pd.Index
    data: Sequences
    last: np.ndarray  # (T,) true at each turn's last position, where its evidence enters and its result is read

    @classmethod
    def of(cls, acts: list[TurnActs], call: np.ndarray, is_customer: np.ndarray) -> "ActSequences":
        counts = np.array([len(turn) if turn else 1 for turn in acts])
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

    def without_agent(self) -> "ActSequences":
        """The customer's positions alone."""
        own = self.data.party == CUSTOMER
        edges = np.unique(np.cumulative_sum(own, include_initial=True)[self.data.edges])
        return ActSequences(self.names, Sequences(self.data.party[own], self.data.symbol[own], edges), self.last[own])

    def with_agent(self) -> "ActSequences":
        """With an unknown turn of the agent's between the customer's turns, for as long as a call has shown none."""
        data, agents = self.data, np.cumulative_sum(self.data.party == AGENT, include_initial=True)
        unheard = agents[1:] == data.spread(agents[data.edges[:-1]])
        places = np.setdiff1d(np.flatnonzero(self.last[:-1] & unheard[1:]) + 1, data.edges)
        party, symbol = np.insert(data.party, places, AGENT), np.insert(data.symbol, places, UNKNOWN)
        edges = data.edges + np.searchsorted(places, data.edges)
        return ActSequences(self.names, Sequences(party, symbol, edges), np.insert(self.last, places, True))

    def vocabulary(self) -> tuple[str, ...]:
        """The symbols that occur."""
        return tuple(sorted(self.names[np.unique(self.data.symbol[self.data.symbol != UNKNOWN])]))

    def encode(self, vocabulary: tuple[str, ...]) -> Sequences:
        """The sequences, numbered as in `vocabulary`; what is not in it is UNKNOWN."""
        numbers = np.r_[pd.Index(vocabulary, dtype=object).get_indexer(self.names), UNKNOWN]
        return replace(self.data, symbol=numbers[self.data.symbol])


def parties_of(vocabulary: tuple[str, ...]) -> np.ndarray:
    return np.array([PARTIES.index(name.partition(":")[0]) for name in vocabulary], np.int64)
