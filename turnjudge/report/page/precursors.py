"""What precedes trouble: how the judgment moves from one customer turn to the next, by what happened in between."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from turnjudge.turns.timing import LONG_TURN, LONG_WAIT, SHORT_TURN

LEAST_CALLS = 5  # for an interval
MOST_EVENTS = 60
EXAMPLES = 3
_RISK = 0.05
_ANY = ("any", "")
_EVENT = ["kind", "name"]
_AGENT_TIMING = {
    "long wait": f"The agent speaks after {LONG_WAIT:g} s or more of silence",
    "interruption": "The agent interrupts",
    "long turn": f"The agent talks for over {LONG_TURN:g} s",
    "short turn": f"The agent's turn is under {SHORT_TURN:g} s",
}
_CUSTOMER_TIMING = {
    "long wait": f"The customer speaks after {LONG_WAIT:g} s or more of silence",
    "interruption": "The customer interrupts",
}
_REPEAT = "The agent repeats an earlier turn word for word"
_SHORTEST_REPEAT = 20  # characters; anyone may say "okay" twice


class Precursors:
    """Keeps only sums and a few examples for each event, however many calls are added."""

    def __init__(self) -> None:
        self._sums = pd.DataFrame()
        self._examples = pd.DataFrame()

    def add(self, turns: pd.DataFrame) -> None:
        """`turns` are whole calls, as `page_turns` gives them."""
        steps = _steps(turns.reset_index(drop=True))
        if steps.empty:
            return
        calls = steps.groupby([*_EVENT, "call"], sort=False).agg(
            n=("change", "size"), total=("change", "sum"), turned=("turned", "sum"), content=("content", "sum")
        )
        n, total = calls["n"], calls["total"]
        sums = calls.assign(calls=1, nn=n * n, nt=n * total, tt=total * total)
        self._sums = pd.concat([self._sums, sums.droplevel("call")] if len(self._sums) else [sums.droplevel("call")])
        self._sums = self._sums.groupby(level=_EVENT).sum()
        falls = pd.concat([self._examples, steps[steps["change"] < 0]]).sort_values(["change", "call"], kind="stable")
        self._examples = falls.drop_duplicates([*_EVENT, "call"]).groupby(_EVENT, sort=False).head(EXAMPLES)

    def summary(self) -> dict[str, Any]:
        """`usual` is every step. `events` start with those that are clearly worse than it, steepest fall first."""
        if self._sums.empty:
            return {"usual": None, "events": [], "more": 0}
        table = _with_intervals(self._sums, _RISK).round(4)
        usual, events = table.loc[[_ANY]], table.drop(index=[_ANY])
        # Among many events one would fall by luck, so the risk is shared between them.
        surely_below = _with_intervals(self._sums, _RISK / max(events["low"].count(), 1))["high"]
        events = events.assign(worse=surely_below < min(usual["change"].iloc[0], 0), rare=events["low"].isna())
        events = events.sort_values(["worse", "rare", "change"], ascending=[False, True, True], kind="stable")
        shown = _records(events.head(MOST_EVENTS))
        for event in shown:
            own = self._examples[(self._examples["kind"] == event["kind"]) & (self._examples["name"] == event["name"])]
            event["examples"] = own[["call", "turn"]].to_dict("records")
        return {"usual": _records(usual)[0], "events": shown, "more": len(events) - len(shown)}


def _steps(turns: pd.DataFrame) -> pd.DataFrame:
    """A row for each event between two judged turns of a call, with the change that the second turn brought."""
    calls, is_judged = turns["call"], turns["p"].notna()
    value = turns["rating"].fillna(1 - turns["p"]).astype(float)
    judged = pd.DataFrame({"value": value, "flagged": turns["flagged"]})[is_judged]
    before = judged.groupby(calls[is_judged], sort=False).shift()
    steps = pd.DataFrame(
        {
            "call": calls,
            "turn": turns.groupby("call", sort=False).cumcount() + 1,
            "change": judged["value"] - before["value"],
            "content": before["flagged"] == 0,
            "turned": (before["flagged"] == 0) & (judged["flagged"] == 1),
        }
    ).dropna()
    answer = turns.index.to_series().where(is_judged).groupby(calls, sort=False).bfill()
    agent = turns[turns["customer"] == 0]
    said = agent[agent["text"].str.len() >= _SHORTEST_REPEAT]
    found = [
        ("act", agent["act"].dropna().str.split("|").explode().astype("str").str.strip().replace("", None)),
        ("timing", agent["event"].map(_AGENT_TIMING)),
        ("timing", turns["event"][is_judged].map(_CUSTOMER_TIMING)),
        ("words", pd.Series(_REPEAT, said.index[said.duplicated(["call", "text"]).to_numpy()])),
        (_ANY[0], pd.Series(_ANY[1], steps.index)),
    ]
    events = pd.concat([pd.DataFrame({"kind": kind, "name": names.astype("str")}) for kind, names in found])
    events = events.assign(answer=answer[events.index].to_numpy()).dropna().drop_duplicates()
    steps = steps.astype({"content": int, "turned": int})
    return events.astype({"answer": int}).merge(steps, left_on="answer", right_index=True).drop(columns="answer")


def _with_intervals(sums: pd.DataFrame, risk: float) -> pd.DataFrame:
    """Means with intervals. The steps of one call are not independent, so the variance is that between calls."""
    mean, calls = sums["total"] / sums["n"], sums["calls"].where(sums["calls"] >= LEAST_CALLS)
    scatter = (sums["tt"] - 2 * mean * sums["nt"] + mean**2 * sums["nn"]).clip(lower=0)
    reach = stdtrit(calls - 1, 1 - risk / 2) * np.sqrt(scatter * calls / (calls - 1)) / sums["n"]
    return sums[["n", "calls", "turned", "content"]].assign(change=mean, low=mean - reach, high=mean + reach)


def _records(table: pd.DataFrame) -> list[dict[Any, Any]]:
    return table.astype(object).where(table.notna(), None).reset_index().to_dict("records")
