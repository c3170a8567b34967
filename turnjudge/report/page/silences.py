"""Where the report's audio is silent: in every turn that has a masked number or address.

Words' own times are often unknown and never exact, so the whole turn goes, on both sides.
"""

import math

import pandas as pd

from turnjudge.schema.masking import is_masked
from turnjudge.turns.timing import timeline
from turnjudge.turns.words import REACH

Silences = dict[str, list[tuple[float, float]]]  # by recording, in its own seconds


def add_silences(silences: Silences, turns: pd.DataFrame) -> None:
    """Those of some whole calls, each call's rows together and in order. Calls may share a recording."""
    if "text" not in turns or "file" not in turns or not (masked := is_masked(turns["text"])).any():
        return
    turns = turns.assign(masked=masked)[masked.groupby(turns["call"]).transform("any")]
    for _, call in turns.join(timeline(turns).add_prefix("call_")).groupby("call", sort=False):
        hidden = _hidden(call)
        for file, own in call.groupby("file", sort=False):
            if call["call_one_clock"].all():
                offset = own["file_offset"].fillna(0).iloc[0] if "file_offset" in own else 0.0
                spans = _spans(call)[hidden] - offset
            else:  # each file has a clock of its own
                spans = _spans(own)[hidden[own.index]]
            silences.setdefault(str(file), []).extend(spans.round(2).itertuples(index=False, name=None))


def _hidden(call: pd.DataFrame) -> pd.Series:
    """With the wordless turns beside those, as they may hold digits that were not written down."""
    known, masked = call["masked"].astype(float).where(call["text"].notna()), call["masked"]
    by_party = known.groupby(call["role"])
    is_beside = masked.shift(1, fill_value=False) | masked.shift(-1, fill_value=False)
    return masked | (known.isna() & (is_beside | (by_party.ffill() == 1) | (by_party.bfill() == 1)))


def _spans(turns: pd.DataFrame) -> pd.DataFrame:
    """A turn without times may lie anywhere between its neighbours."""
    start, end = turns["call_start"], turns["call_end"]
    before, after = end.ffill().fillna(0), start.shift(-1).bfill().fillna(math.inf)
    return pd.DataFrame({"start": start.fillna(before) - REACH, "end": end.fillna(after) + REACH})
