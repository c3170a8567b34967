"""Why a call was flagged: what the customer said at its turning point, and what came just before."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from turnjudge.evidence.phrases import SPOKE, listed
from turnjudge.evidence.quotes import CUSTOMER_SAID, quoted
from turnjudge.turns.timing import timing_flags, waits

_LONGEST_SAID, _LONGEST_HEARD = 160, 120  # characters
_LEAD = 40  # characters before the phrase that weighed most, where a long turn is quoted from the middle
_SOUND = re.compile(rf"(?:^|; ){SPOKE}([^;]*)")
_PHRASE = re.compile(rf"{CUSTOMER_SAID} “…?([^”…]*)")


def with_reasons(calls: pd.DataFrame, scored: pd.DataFrame) -> pd.DataFrame:
    """`calls` with a `reason` for each that is judged dissatisfied. It holds no words that `scored` lacks."""
    flagged = calls[calls.reindex(columns=["judgment"])["judgment"] == "dissatisfied"].set_index("call")
    turns = scored[scored["call"].isin(flagged.index)].reset_index(drop=True)
    given = turns.reindex(columns=["role", "text", "act", "evidence"]).astype("str").fillna("")
    rows = list(pd.concat([given, timing_flags(turns), waits(turns).rename("wait")], axis=1).to_dict("records"))
    p, reasons = turns["p_dissatisfied"].to_numpy(float), {}
    for call, own in turns.groupby("call", sort=False).indices.items():
        number = flagged.at[call, "turning_turn"]  # a call can be flagged though no turn is; then its worst one speaks
        place = int(np.nan_to_num(p[own], nan=-1).argmax() if pd.isna(number) else number - 1)
        opening = "No turn stands out. At the worst, the customer" if pd.isna(number) else "The customer"
        reasons[call] = f"{opening} {_reason(rows[own[0] : own[place] + 1])}"
    return calls.assign(reason=calls["call"].map(reasons).astype("str"))


def _reason(turns: list[dict]) -> str:
    """What the customer did in the last of a call's first turns."""
    turn, first = turns[-1], len(turns) - 1
    while first and turns[first - 1]["role"] == "agent":
        first -= 1
    sound = found[1] if (found := _SOUND.search(turn["evidence"])) else ""
    if turn["text"]:
        parts = [f"said {quoted(_telling_part(turn), _LONGEST_SAID)}", sound and f"speaking {sound}"]
    elif sound:
        parts = [f"spoke {sound}"]
    else:
        parts = [f"seemed dissatisfied at turn {len(turns)}" + (turn["act"] and f" ({turn['act']})")]
    parts.append("interrupting the agent" if turn["interruption"] else "")
    if before := listed(list(_before(turns[first:-1], turn))):
        parts.append(f"after {before}")
    elif len(turns) == 1:
        parts.append("as the call opened")
    return ", ".join(filter(None, parts))


def _telling_part(turn: dict) -> str:
    text = turn["text"]
    place = text.find(found[1]) if (found := _PHRASE.search(turn["evidence"])) else 0
    if len(text) <= _LONGEST_SAID or place + _LEAD < _LONGEST_SAID:
        return text
    return "…" + text[text.find(" ", place - _LEAD, place) + 1 or place :]


def _before(agents: list[dict], turn: dict) -> Iterator[str]:
    """What happened between the customer's last turn and this one."""
    for event in ("hold", "transfer"):
        if any(own[event] for own in (*agents, turn)):
            yield f"a {event}"
    if waited := [own["wait"] for own in agents if own["long wait"]]:
        yield f"{max(waited):.0f} s of waiting"
    if any(own["interruption"] for own in agents):
        yield "being interrupted"
    if text := " ".join(filter(None, (own["text"] for own in agents))):
        yield f"the agent's {quoted(text, _LONGEST_HEARD)}"
    elif acts := "|".join(filter(None, (own["act"] for own in agents))):
        yield f"the agent's {listed(list(dict.fromkeys(map(str.strip, acts.split('|')))))}"
    elif any(own["long turn"] for own in agents):
        yield "a long turn of the agent's"
