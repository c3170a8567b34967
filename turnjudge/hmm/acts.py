"""Laying a turn table out as sequences of symbols: its dialogue acts, or timing events where a call has none."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from turnjudge.hmm.speaker_hmm import AGENT, CUSTOMER, UNKNOWN, Sequences
from turnjudge.turns.timing import timing_events, waits

NO_ACT = "(none)"  # an empty act in a call that has others
PARTIES = ("customer", "agent")


Acts = list[str] | None  # one turn's symbols: none where it simply opens its call, and None where they are unknown


def symbol_of(party: str, act: str) -> str:
    """What an act is matched by, whatever its letter case."""
    return f"{party}:{act}".casefold()


def split_acts(cell: str) -> list[str]:
    return [act for part in cell.split("|") if (act := part.strip())] or [NO_ACT]


def acts_of(turns: pd.DataFrame, vocabulary: Iterable[str] | None = None) -> list[Acts]:
    """Each turn's acts or, in a call without any, its timing event.

    A model's `vocabulary` of "party:act" gives them their spelling, and what is not in it is unknown.
    """
    given = turns["act"].fillna("") if "act" in turns else pd.Series("", index=turns.index)
    spellings = {name.casefold(): name.partition(":")[2] for name in vocabulary or ()}
    exact = set(vocabulary or ())

    def spelt(party: str, act: str) -> str | None:
        if vocabulary is None:
            return spellings.setdefault(symbol_of(party, act), act)
        return act if f"{party}:{act}" in exact else spellings.get(symbol_of(party, act))

    def symbols(cells: pd.Series) -> list[Acts]:
        pairs = list(zip(turns["role"].tolist(), cells.tolist(), strict=True))
        known = {
            (party, cell): [name for act in split_acts(cell) if (name := spelt(party, act))] or None
            for party, cell in dict.fromkeys(pairs)
        }
        return [known[pair] for pair in pairs]

    acts = symbols(given)
    is_real = pd.Series([own not in (None, [NO_ACT]) for own in acts], turns.index)
    has_acts = is_real.groupby(turns["call"], sort=False).transform("any")
    if has_acts.all():
        return acts
    events = timing_events(turns).where(waits(turns).notna())
    timed = [own if known else None for own, known in zip(symbols(events.fillna("")), events.notna(), strict=True)]
    opens = ~turns["call"].duplicated()  # a call's first turn follows nothing, and may be a lone utterance
    return [
        own if has else [] if is_first else event
        for own, has, is_first, event in zip(acts, has_acts.tolist(), opens.tolist(), timed, strict=True)
    ]


@dataclass(frozen=True)
class ActSequences:
    """One position an act, and one for a turn without any. A symbol's name is "party:act"."""

    names: pd.Index
    data: Sequences
    last: np.ndarray  # (T,) true at each turn's last position, where its evidence enters and its result is read

    @classmethod
    def of(cls, acts: list[Acts], call: np.ndarray, is_customer: np.ndarray) -> "ActSequences":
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
