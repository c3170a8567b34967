"""Attaching an analyst's marks, as downloaded from the report, to the turns they were made on."""

import numpy as np
import pandas as pd

from turnjudge.errors import TurnjudgeError, examples, log
from turnjudge.formats.ids import CallIndex
from turnjudge.formats.tables.load import load_turns
from turnjudge.formats.tables.typed import Table, name_of
from turnjudge.training.dataset import CORRECTION
from turnjudge.turns.timing import timeline

_LEAST_OVERLAP = 0.5  # of the longer of a mark and its turn


def with_corrections(turns: pd.DataFrame, corrections: Table) -> pd.DataFrame:
    """A mark has `call`, `label`, and `start` and `end` or else `turn`, the row's number from 1 within its call."""
    marks, source = load_turns(corrections, numeric=["turn"]), name_of(corrections)
    if "call" not in marks or "label" not in marks:
        raise TurnjudgeError(f"{source}: needs `call` and `label` columns. Use the table that the report downloads.")
    marks = marks.dropna(subset="label").reindex(columns=["call", "label", "start", "end", "turn"])
    rows_of, times = turns.groupby("call", sort=False).indices, timeline(turns)[["start", "end"]].to_numpy()
    calls = CallIndex(rows_of).match(marks["call"].unique().tolist())
    is_customer = (turns["role"] == "customer").to_numpy()
    labels, lost = pd.Series(None, turns.index, dtype="str"), []
    for line, call, label, start, end, number in marks.itertuples():
        rows = rows_of[calls[call][0]] if len(calls[call]) == 1 else np.empty(0, int)
        starts, ends = times[rows].T
        overlap = np.minimum(ends, end) - np.maximum(starts, start)
        fits = overlap > _LEAST_OVERLAP * np.maximum(ends - starts, end - start)
        numbered = np.arange(1, len(rows) + 1) == number
        found = rows[(numbered if np.isnan(overlap).all() or (fits & numbered).any() else fits) & is_customer[rows]]
        if len(found):
            labels.iloc[found[0]] = label
        else:
            lost.append(f"row {line} (call {call})")
    if len(lost) == len(marks):
        raise TurnjudgeError(f"{source}: no mark matches a customer's turn. Train on the calls that were marked, too.")
    if lost:
        log.warning("%s: %d marks match no customer's turn: %s.", source, len(lost), examples(lost))
    return pd.concat([turns.drop(columns=CORRECTION, errors="ignore"), labels.rename(CORRECTION)], axis=1)
