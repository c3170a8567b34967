"""A running call's recent turns and words, as the turn table that a model judges."""

import math
from bisect import bisect_right
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from turnjudge.corpus.logged import shared_out
from turnjudge.live.side import REMEMBERED
from turnjudge.schema.call import Turn
from turnjudge.schema.columns import PHASE_COLUMNS
from turnjudge.schema.cue import joined
from turnjudge.schema.masked_text import masked, masked_by_party
from turnjudge.turns.course import conversations, course_of, extent, within
from turnjudge.turns.spans import Span, outside

HISTORY = 48  # of the customer's turns; the acts source tells places in a call apart up to the 40th
LONGEST_TEXT = 4000  # characters of one turn

# In seconds:
EARLY_WORDS = 1.0  # by which words may come before their speech
_LATE_WORDS = 5.0  # and after it
_SLACK = 0.3


@dataclass
class CustomersTurn:
    number: int
    start: float
    end: float
    features: np.ndarray | None = None  # None if it is known by its words alone
    text: str = ""
    act: str = ""

    def add(self, text: str, act: str) -> None:
        self.text = joined([self.text, text])[:LONGEST_TEXT]
        self.act = "|".join(dict.fromkeys(filter(None, [*self.act.split("|"), act])))[:LONGEST_TEXT]

    @property
    def has_words(self) -> bool:
        return bool(self.text or self.act)


class _Prompt(NamedTuple):
    time: float
    after: int  # the number of the customer's latest turn at that time
    text: str
    act: str


class Dialogue:
    def __init__(self, feature_names: Sequence[str]) -> None:
        self.turns: deque[CustomersTurn] = deque(maxlen=HISTORY)
        self._prompts: deque[_Prompt] = deque(maxlen=REMEMBERED)
        self._names = pd.Index(feature_names, dtype=object)
        self._forgotten = CustomersTurn(0, -math.inf, -math.inf)  # the turn before the first of `turns`

    @property
    def latest(self) -> CustomersTurn:
        return self.turns[-1] if self.turns else self._forgotten

    @property
    def is_answered(self) -> bool:
        """Whether the agent's words have come since the customer's latest turn."""
        last = self._prompts[-1] if self._prompts else None
        return last is not None and (last.after == self.latest.number or last.time >= self.latest.end - _SLACK)

    def heard(self, span: Span, features: np.ndarray) -> None:
        """A new turn, or more of the latest."""
        own = self.latest
        is_announced = own.features is None and span[0] <= own.end + EARLY_WORDS and not self.is_answered
        if not is_announced and (own.features is None or span[0] != own.start):
            own = self._opened(span)
        own.start, own.end, own.features = *span, features

    def agent_said(self, time: float, text: str, act: str) -> None:
        self._prompts.append(_Prompt(time, self.latest.number, text, act))

    def customer_said(self, time: float, text: str, act: str) -> None:
        """The words go to the speech just before them, or else make a turn of their own."""
        own = self.latest
        if own.features is None or time > own.end + _LATE_WORDS or (own.has_words and self.is_answered):
            own = self._opened((time, time))
        own.add(text, act)

    def table(self, agents_turns: Sequence[Span], waits: Sequence[Span], now: float) -> pd.DataFrame:
        """Up to the customer's latest turn, with its words masked."""
        course = None
        if waits:
            parties = [[(turn.start, turn.end) for turn in self.turns], agents_turns]
            course = course_of(
                [extent(within(parties, place)) for place in conversations(parties, waits, now)], waits, now
            )
            agents_turns = outside(agents_turns, course.waits)
        rows, acts = self._rows(agents_turns, has_clock=now > 0)
        rows = course.marked(rows) if course else rows
        times = ["start", "end", *(PHASE_COLUMNS if course else ())]
        values = np.full((len(rows), len(times) + len(self._names)), np.nan)
        values[:, : len(times)] = [[getattr(row, name) for name in times] for row in rows]
        places = (at for at, row in enumerate(rows) if row.role == "customer")
        for at, turn in zip(places, self.turns, strict=True):
            if turn.features is not None:
                values[at, len(times) :] = turn.features
        roles, texts = [row.role for row in rows], [row.text for row in rows]
        words = {"call": [""] * len(rows), "role": roles}
        if any(texts):
            words["text"] = masked_by_party(texts, roles)
        if any(acts):
            words["act"] = [act and masked(act) for act in acts]
        cells = np.array([[cell or None for cell in own] for own in words.values()], object).T
        cells[:, 0] = "live"
        parts = pd.DataFrame(cells, columns=list(words), dtype=object), pd.DataFrame(values, copy=False)
        table = pd.concat(parts, axis=1)
        table.columns = pd.Index([*words, *times], dtype=object).append(self._names)
        return table

    def _opened(self, span: Span) -> CustomersTurn:
        turn = CustomersTurn(self.latest.number + 1, *span)
        if len(self.turns) == HISTORY:
            self._forgotten = self.turns[0]
        self.turns.append(turn)
        return turn

    def _rows(self, agents_turns: Sequence[Span], *, has_clock: bool) -> tuple[list[Turn], list[str]]:
        """Each of the customer's turns after the agent's that led up to it, and their acts."""
        turns = [self._forgotten, *self.turns]
        starts, agents_starts = [turn.start for turn in turns], [start for start, _ in agents_turns]
        heard: list[list[Turn]] = [[] for _ in range(len(turns) + 1)]
        said: list[list[_Prompt]] = [[] for _ in heard]
        for start, end in agents_turns[bisect_right(agents_starts, starts[0]) :]:
            heard[bisect_right(starts, start)].append(Turn(None, start, end, "agent"))
        for prompt in self._prompts:
            at = bisect_right(agents_starts, prompt.time) - 1
            is_under_way = at >= 0 and prompt.time <= agents_turns[at][1] + _SLACK
            began = agents_starts[at] if is_under_way else prompt.time
            place = max(prompt.after - self._forgotten.number + 1, 0)
            while 0 < place < len(turns) and turns[place].features is not None and began > starts[place] + _SLACK:
                place += 1  # the customer was speaking already, though that was not known yet
            said[place].append(prompt)
        rows, acts = [], []
        for turn, found, prompts in zip(self.turns, heard[1:], said[1:], strict=False):
            if prompts and found:
                found = shared_out(len(prompts), found)
            elif prompts:  # without the agent's audio nothing is known of the waits
                times = [own.time if agents_turns else math.nan for own in prompts]
                found = [Turn(None, time, time, "agent") for time in times]
            rows += [replace(row, text=own.text) for row, own in zip(found, prompts, strict=False)] or found
            span = (turn.start, turn.end) if has_clock else (math.nan, math.nan)
            rows.append(Turn(None, *span, text=turn.text))
            acts += [*([own.act for own in prompts] or [""] * len(found)), turn.act]
        return rows, acts
