"""Attaching an analyst's marks, as downloaded from the report, to the turns they were made on."""

import numpy as np
import pandas as pd

from turnjudge.errors import TurnjudgeError, examples, log
from turnjudge.formats.ids import CallIndex
from turnjudge.formats.tables.load import load_turns
from turnjudge.formats.tables.typed import Table, name_of
from turnjudge.training.dataset import CORRECTION
from turnjudge.turns.timing import timeline

_OF_SHORTER, _OF_LONGER = 1 / 2, 1 / 4  # the least overlap of a mark and its turn


def with_corrections(turns: pd.DataFrame, corrections: Table) -> pd.DataFrame:
    """A mark has `call`, `label`, and `start` and `end` or else `turn`, the row's number from 1 within its call.

    Of several marks on one turn, the last counts.
    """
    marks, source = load_turns(corrections, numeric=["turn"]), name_of(corrections)
    if "call" not in marks or "label" not in marks:
        raise TurnjudgeError(f"{source}: needs `call` and `label` columns. Use the table that the report downloads.")
    marks = marks.dropna(subset="label").reindex(columns=["call", "label", "start", "end", "turn"])
    rows_of, times = turns.groupby("call", sort=False).indices, timeline(turns)[["start", "end"]].to_numpy()
    calls = CallIndex(rows_of).match(marks["call"].unique().tolist())
    is_customer = (turns["role"] == "customer").to_numpy()
    labels, lost, contrary = pd.Series(None, turns.index, dtype="str"), [], []
    for line, call, label, start, end, number in marks.itertuples():
        rows = rows_of[calls[call][0]] if len(calls[call]) == 1 else np.empty(0, int)
        place, where = marked_turn(start, end, number, times[rows], is_customer[rows]), f"row {line} (call {call})"
        if place is None:
            lost.append(where)
            continue
        if pd.notna(earlier := labels.iloc[rows[place]]) and earlier != label:
            contrary.append(where)
        labels.iloc[rows[place]] = label
    if len(lost) == len(marks):
        raise TurnjudgeError(f"{source}: no mark matches a customer's turn. Train on the calls that were marked, too.")
    if lost:
        log.warning("%s: %d marks match no customer's turn: %s.", source, len(lost), examples(lost))
    if contrary:
        log.warning(
            "%s: %d marks overrule an earlier one on their turn: %s.", source, len(contrary), examples(contrary)
        )
    return pd.concat([turns.drop(columns=CORRECTION, errors="ignore"), labels.rename(CORRECTION)], axis=1)


def marked_turn(start: float, end: float, number: float, times: np.ndarray, is_customer: np.ndarray) -> int | None:
    """The place of the customer's turn that a mark means, among a call's `times` (turns, 2), which may be cut anew.

    The page's `markedTurn` has the same rule.
    """
    starts, ends = times.T
    overlap = np.minimum(ends, end) - np.maximum(starts, start)
    shorter, longer = np.minimum(ends - starts, end - start), np.maximum(ends - starts, end - start)
    fits = is_customer & (overlap >= np.maximum(_OF_SHORTER * shorter, _OF_LONGER * longer))
    numbered = is_customer & (np.arange(1, len(times) + 1) == number) & (fits | np.isnan(overlap))
    if numbered.any():  # times alone cannot tell apart turns that each have a file of their own
        return int(numbered.argmax())
    return int(np.where(fits, overlap, -np.inf).argmax()) if fits.any() else None
