"""A turn table as its sources see it: each customer turn, with the agent's turn that it answers."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from turnjudge.hmm.sequences import TurnActs
from turnjudge.turns.timing import lacks_agent, timing_events, waits

NO_ACT = "(none)"  # an empty act in a call that has others


@dataclass(frozen=True)
class Exchanges:
    turns: pd.DataFrame  # of both parties, each call's rows together
    rows: np.ndarray  # the customer's
    call: np.ndarray  # of those rows, numbered from 0
    acts: list[TurnActs]  # of all rows
    causal: bool  # nothing about a turn may depend on later ones

    def pairs(self, values: list, if_none: object, if_unknown: object) -> tuple[list, list]:
        """Of a value for each row: those of the customer's turns, and those of the agent's turns just before."""
        turns, rows = self.turns, self.rows.tolist()
        answers = (turns["role"].shift() == "agent") & (turns["call"].shift() == turns["call"])
        before = zip(rows, answers.iloc[rows].tolist(), lacks_agent(turns).iloc[rows].tolist(), strict=True)
        heard = [values[row - 1] if has else if_unknown if lacks else if_none for row, has, lacks in before]
        return [values[row] for row in rows], heard


def symbol_of(party: str, act: str) -> str:
    """What an act is matched by, whatever its letter case."""
    return f"{party}:{act}".casefold()


def split_acts(cell: str) -> list[str]:
    return [act for part in cell.split("|") if (act := part.strip())] or [NO_ACT]


def acts_of(turns: pd.DataFrame, vocabulary: Iterable[str] | None = None) -> list[TurnActs]:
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

    def symbols(cells: pd.Series) -> list[TurnActs]:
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
