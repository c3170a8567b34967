"""A turn table as its sources see it: each customer turn, with the agent's turn that it answers."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from turnjudge.hmm.sequences import TurnActs
from turnjudge.turns.timing import Timing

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
        call = pd.factorize(turns["call"].array)[0]
        answers = np.r_[False, np.asarray(turns["role"].array == "agent", bool)[:-1] & (call[1:] == call[:-1])]
        before = zip(rows, answers[rows].tolist(), Timing(turns).lacks_agent[rows].tolist(), strict=True)
        heard = [values[row - 1] if has else if_unknown if lacks else if_none for row, has, lacks in before]
        return [values[row] for row in rows], heard


def symbol_of(party: str, act: str) -> str:
    """What an act is matched by, whatever its letter case."""
    return f"{party}:{act}".casefold()


def split_acts(cell: str) -> list[str]:
    return [act for part in cell.split("|") if (act := part.strip())] or [NO_ACT]


def acts_of(
    turns: pd.DataFrame, vocabulary: Iterable[str] | None = None, prompts: Mapping[int, list[str]] = {}
) -> list[TurnActs]:
    """Each turn's acts or, in a call without any, its timing event. Holds, transfers and `prompts` are added to either.

    A model's `vocabulary` of "party:act" gives them their spelling, and what is not in it is unknown.
    `prompts` has, by row, those of each agent's turn with words and no act.
    """
    given = turns["act"].fillna("").tolist() if "act" in turns else [""] * len(turns)
    call, timing = pd.factorize(turns["call"].array)[0], Timing(turns)
    spellings = {name.casefold(): name.partition(":")[2] for name in vocabulary or ()}
    exact, parties = set(vocabulary or ()), turns["role"].tolist()

    def spelt(party: str, act: str) -> str | None:
        if vocabulary is None:
            return spellings.setdefault(symbol_of(party, act), act)
        return act if f"{party}:{act}" in exact else spellings.get(symbol_of(party, act))

    @cache
    def known(party: str, cell: str) -> TurnActs:
        return [name for act in split_acts(cell) if (name := spelt(party, act))] or None

    acts = list(map(known, parties, given))
    has_acts = np.isin(call, call[[own not in (None, [NO_ACT]) for own in acts]])
    added = {row: list(own) for row, own in prompts.items() if own}
    for event, holds in timing.phone_events.items():
        for row in np.flatnonzero(holds & has_acts).tolist():
            added.setdefault(row, []).append(f"({event})")  # the user's own `transfer` may be one of money
    if not has_acts.all():
        events = np.where(np.isnan(timing.waits), "", timing.events).tolist()
        opens = (np.diff(call, prepend=-1) > 0).tolist()  # a call's first turn follows nothing, and may be a lone one
        # To have said none of the prompts is known of a turn, just as it is to have none of the acts.
        is_prompted = np.isin(call, call[list(prompts)]).tolist()
        for row in np.flatnonzero(~has_acts).tolist():
            is_known = events[row] or is_prompted[row]
            acts[row] = [] if opens[row] else known(parties[row], events[row]) if is_known else None
    for row, own in added.items():
        if more := known(parties[row], "|".join(own)):
            acts[row] = [act for act in acts[row] or () if act != NO_ACT] + more
    return acts
