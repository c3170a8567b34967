"""The acts source: the dialogue acts of an exchange or else its prompts and timing, and its place in the call."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from turnjudge.evidence.exchanges import NO_ACT, Exchanges
from turnjudge.evidence.lexicon import Lexicon
from turnjudge.evidence.prompts import is_prompt
from turnjudge.evidence.quotes import AGENT_SAID
from turnjudge.evidence.terms import AHEAD, HEARD, PLACE, SAID, Terms
from turnjudge.hmm.sequences import PARTIES, TurnActs
from turnjudge.turns.timing import EVENTS

_PLACES = (1, 2, 3, 5, 8, 12, 20, 40)
_OPENING = f"{PLACE}:"  # the only term of a turn that opens a call without acts
_TIMING = {
    "hold": "the customer had been on hold",
    "transfer": "the call had just been transferred",
    "long wait": "the {} spoke after a long silence",
    "interruption": "the {} interrupted",
    "short turn": "the {}'s turn was very short",
    "long turn": "the {}'s turn was long",
}


class Acts(Lexicon):
    title, needs = "the course of the dialogue", "`act` or `start` and `end`"
    marks_events, repeats = True, "words"
    wording: ClassVar = {SAID: "customer: {}", HEARD: "just before, agent: {}"}

    @classmethod
    def observe(cls, exchanges: Exchanges) -> Terms:
        return act_terms(*exchanges.pairs(exchanges.acts, [], None), exchanges.call, exchanges.causal)

    @cached_property
    def symbols(self) -> list[str]:
        """Those that it knows, as "party:act"."""
        fields = zip(PARTIES, (SAID, HEARD), strict=True)
        return [f"{party}:{act}" for party, field in fields for act in self.values_in(field)]

    @cached_property
    def _has_only_stand_ins(self) -> bool:
        """If timing and prompts stood in for acts in all its training calls."""
        acts = (symbol.partition(":")[2] for symbol in self.symbols)
        return all(act in (*EVENTS, NO_ACT) or is_prompt(act) for act in acts)

    @property
    def is_weak(self) -> bool:
        return self._has_only_stand_ins

    @cached_property
    def reads_prompts(self) -> bool:
        return any(map(is_prompt, self.values_in(HEARD)))

    def is_in(self, turns: pd.DataFrame) -> bool:
        return "act" in turns or {"start", "end"} <= set(turns.columns) or (self.reads_prompts and "text" in turns)

    def describe(self, field: str, weights: Mapping[str, float], inputs: Any, turn: int) -> str:
        if field not in (SAID, HEARD):
            return "this stage of the call"
        act = max(weights, key=weights.__getitem__)
        # A user's own acts may be called `hold` and `transfer` too, so among those the events stand in brackets.
        if act in (*EVENTS, NO_ACT, "(hold)", "(transfer)") and (self.is_weak or act not in ("hold", "transfer")):
            return _TIMING.get(act.strip("()"), "").format(PARTIES[field == HEARD])
        return (
            f"customer: {act}"
            if field == SAID
            else f"{AGENT_SAID} {act}"
            if is_prompt(act)
            else f"just before, agent: {act}"
        )

    def gaps(self, inputs: Terms, missing: np.ndarray) -> np.ndarray:
        """A call's first turn has no timing, and had none in training."""
        opens = (inputs.present @ (inputs.names == _OPENING)) & (np.diff(inputs.present.indptr) == 1)
        return super().gaps(inputs, missing & ~(opens & self.is_weak))


def act_terms(said: list[TurnActs], heard: list[TurnActs], call: np.ndarray, causal: bool) -> Terms:
    """The acts of the same turns, and their place among the other exchanges of their `call`."""
    number = np.arange(len(call)) - np.searchsorted(call, call)
    count = np.bincount(call)[call]
    prompts = [None if acts is None else "|".join(acts) for acts in heard]

    def terms(turn: int, place: int, tenth: int, is_first: bool, is_last: bool) -> list[str]:
        own, before = said[turn], heard[turn]
        symbols = [*(own or ()), *(before or ())]
        if not symbols or (None in (own, before) and symbols == [NO_ACT]):
            return [_OPENING] * (own == [])
        found = [f"{SAID}:{act}" for act in ([""] if own is None else own)]
        found += [f"{HEARD}:{act}" for act in ([""] if before is None else before)]
        now, earlier, later = prompts[turn], "" if is_first else prompts[turn - 1], "" if is_last else prompts[turn + 1]
        past = [f"turn {place}", f"after {earlier}", f"{earlier} then {now}"]
        ahead = [f"tenth {tenth}", f"{now} in tenth {tenth}", f"before {later}", f"{now} then {later}"]
        found += [f"{PLACE}:{term}" for term in ([""] if None in (earlier, now) else past)]
        return found + [f"{AHEAD}:{term}" for term in ([""] if causal or None in (now, later) else ahead)]

    columns = (np.digitize(number, _PLACES), 10 * number // count, number == 0, number == count - 1)
    return Terms.of(map(terms, range(len(call)), *(column.tolist() for column in columns)))
