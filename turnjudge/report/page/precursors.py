"""What precedes trouble: how the judgment moves from one customer turn to the next, by what happened in between."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from turnjudge.evidence.prompts import PROMPT
from turnjudge.evidence.quotes import quoted
from turnjudge.evidence.tokens import FILLERS, tokens_of
from turnjudge.turns.timing import LONG_TURN, LONG_WAIT, SHORT_TURN, timing_flags

LEAST_CALLS = 5  # for an interval
MOST_EVENTS = 60
EXAMPLES = 3
_RISK = 0.05
_LEAST_RISE = 0.02  # in the chance of dissatisfaction, beyond the usual; with enough calls, any less is "significant"
_LEAST_FALL = 0.005  # of the usual rating, so that the page never shows a clear fall as 0.00
_MOST_WORDINGS = 20_000  # that are followed at once; the rarest make way
_PARTS_AT_ONCE = 16  # merging costs much the same for one as for many
_ANY = ("any", "")
_WORDING = "wording"
_EVENT = ["kind", "name"]
_PHONE = {"hold": "The customer is put on hold", "transfer": "The call is transferred"}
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
_NODS = (FILLERS | {"thank", "thanks", "alright", "great", "good", "fine", "huh", "mhm", "no"}) - {"?"}
_LONGEST_NOD = 4  # tokens


class Steps(NamedTuple):
    """What is kept of some whole calls."""

    sums: pd.DataFrame  # by event
    examples: pd.DataFrame  # each event's steepest falls


def steps_of(scored: pd.DataFrame) -> Steps | None:
    steps = _steps(scored.reset_index(drop=True))
    if steps.empty:
        return None
    summed = {name: (name, "sum") for name in ("turned", "content", "rise", "value")}
    calls = steps.groupby([*_EVENT, "call"], sort=False).agg(n=("change", "size"), total=("change", "sum"), **summed)
    n, total = calls["n"], calls["total"]
    sums = calls.assign(calls=1, nn=n * n, nt=n * total, tt=total * total).groupby(level=_EVENT).sum()
    return Steps(sums, _steepest(steps[steps["change"] < 0]))


def _steepest(falls: pd.DataFrame) -> pd.DataFrame:
    falls = falls.sort_values(["change", "call"], kind="stable")
    return falls.drop_duplicates([*_EVENT, "call"]).groupby(_EVENT, sort=False).head(EXAMPLES)


class Precursors:
    """Keeps only sums and a few examples for each event, however many calls are added."""

    def __init__(self) -> None:
        self._parts: list[Steps] = []

    def add(self, scored: pd.DataFrame) -> None:
        """Take the scored turns of some whole calls."""
        self.add_steps(steps_of(scored))

    def add_steps(self, steps: Steps | None) -> None:
        self._parts += [steps] if steps else []
        if len(self._parts) > _PARTS_AT_ONCE:
            self._parts = [self._merged()]

    def _merged(self) -> Steps:
        sums = pd.concat(part.sums for part in self._parts).groupby(level=_EVENT).sum()
        wordings = sums["calls"][sums.index.get_level_values("kind") == _WORDING]
        sums = sums.drop(index=wordings.nsmallest(max(len(wordings) - _MOST_WORDINGS, 0)).index)
        falls = pd.concat(part.examples for part in self._parts)
        return Steps(sums, _steepest(falls[pd.MultiIndex.from_frame(falls[_EVENT]).isin(sums.index)]))

    def summary(self) -> dict[str, Any]:
        """`usual` is every step. `events` start with those that are clearly worse than it, the surest fall first."""
        if not self._parts:
            return {"usual": None, "events": [], "more": 0}
        sums, examples = self._merged()
        is_wording = sums.index.get_level_values("kind") == _WORDING
        sums = sums[~is_wording | (sums["calls"] >= LEAST_CALLS)]
        table, means = _with_intervals(sums, _RISK).round(4), sums[["rise", "value", "total"]].div(sums["n"], axis=0)
        usual, events, base = table.loc[[_ANY]], table.drop(index=[_ANY]), means.loc[[_ANY]].iloc[0]
        # Among many events one would fall by luck, so the risk is shared between them.
        surely_below = _with_intervals(sums, _RISK / max(events["low"].count(), 1))["high"]
        worse = (surely_below < min(base["total"], 0)) & (means["rise"] - max(base["rise"], 0) >= _LEAST_RISE)
        worse &= means["total"] <= -_LEAST_FALL * abs(base["value"])
        order = pd.DataFrame(
            {"other": ~worse, "rare": table["low"].isna(), "by": surely_below.where(worse, table["change"])}
        )
        events = events.assign(worse=worse, rare=order["rare"]).loc[
            order.drop(index=[_ANY]).sort_values(list(order)).index
        ]
        shown = _records(events.head(MOST_EVENTS))
        for event in shown:
            own = examples[(examples["kind"] == event["kind"]) & (examples["name"] == event["name"])]
            event["examples"] = own[["call", "turn"]].to_dict("records")
        return {"usual": _records(usual)[0], "events": shown, "more": len(events) - len(shown)}


def _steps(turns: pd.DataFrame) -> pd.DataFrame:
    """A row for each event between two judged turns of a call, with the change that the second turn brought."""
    calls, p = turns["call"], turns["p_dissatisfied"].astype(float)
    value = turns["predicted_rating"].astype(float).fillna(1 - p)
    judged = pd.DataFrame({"value": value, "p": p, "flagged": 1.0 * (turns["judgment"] == "dissatisfied")})[p.notna()]
    before = judged.groupby(calls[p.notna()], sort=False).shift()
    steps = pd.DataFrame(
        {
            "call": calls,
            "turn": turns.groupby("call", sort=False).cumcount() + 1,
            "value": judged["value"],
            "change": judged["value"] - before["value"],
            "rise": judged["p"] - before["p"],
            "content": before["flagged"] == 0,
            "turned": (before["flagged"] == 0) & (judged["flagged"] == 1),
        }
    ).dropna()
    answer = turns.index.to_series().where(p.notna()).groupby(calls, sort=False).bfill()
    found = [*_events(turns), (_ANY[0], pd.Series(_ANY[1], steps.index))]
    events = pd.concat([pd.DataFrame({"kind": kind, "name": names.astype("str")}) for kind, names in found])
    events = events.assign(answer=answer[events.index].to_numpy()).dropna().drop_duplicates()
    steps = steps.astype({"content": int, "turned": int})
    return events.astype({"answer": int}).merge(steps, left_on="answer", right_index=True).drop(columns="answer")


def _events(turns: pd.DataFrame) -> Iterator[tuple[str, pd.Series]]:
    """Each kind of event, with the names of those that the rows have."""
    is_agent, flags = turns["role"] == "agent", timing_flags(turns)
    for kind, names, rows in (
        ("phone", _PHONE, True),
        ("timing", _AGENT_TIMING, is_agent),
        ("timing", _CUSTOMER_TIMING, ~is_agent),
    ):
        for flag, name in names.items():
            yield kind, pd.Series(name, turns.index[flags[flag] & rows])
    agent = turns.reindex(columns=["call", "act", PROMPT, "text"])[is_agent].astype("str")
    for kind, column in (("act", "act"), ("prompt", PROMPT)):
        yield kind, agent[column].dropna().str.split("|").explode().astype("str").str.strip().replace("", None)
    said = agent.dropna(subset="text")
    # The starter knows no prompts, and no model knows those of a later release.
    yield _WORDING, said["text"][said["act"].isna() & said[PROMPT].isna()].map(quoted)
    words = said[["call"]].assign(words=said["text"].map(_spoken)).dropna()
    yield "words", pd.Series(_REPEAT, words.index[words.duplicated().to_numpy()])


@lru_cache(maxsize=4096)
def _spoken(text: str) -> str | None:
    """Without letter case and punctuation. None for a nod: anyone may say "okay" twice, but not "which date?"."""
    tokens = tokens_of(text)
    is_nod = len(tokens) <= _LONGEST_NOD and _NODS.issuperset(tokens)
    return None if is_nod else "".join(filter(str.isalnum, text.casefold())) or None


def _with_intervals(sums: pd.DataFrame, risk: float) -> pd.DataFrame:
    """Means with intervals. The steps of one call are not independent, so the variance is that between calls."""
    mean, calls = sums["total"] / sums["n"], sums["calls"].where(sums["calls"] >= LEAST_CALLS)
    scatter = (sums["tt"] - 2 * mean * sums["nt"] + mean**2 * sums["nn"]).clip(lower=0)
    reach = stdtrit(calls - 1, 1 - risk / 2) * np.sqrt(scatter * calls / (calls - 1)) / sums["n"]
    return sums[["n", "calls", "turned", "content"]].assign(change=mean, low=mean - reach, high=mean + reach)


def _records(table: pd.DataFrame) -> list[dict[Any, Any]]:
    return table.astype(object).where(table.notna(), None).reset_index().to_dict("records")
