"""Putting a turn table's rows into calls, and each call's rows into the order in which they were said."""

import os
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np
import pandas as pd

from turnjudge.errors import examples, log
from turnjudge.formats.ids import without_extension
from turnjudge.schema.columns import TURN_COLUMNS, is_feature
from turnjudge.turns.timing import timeline

_LEAST_KEPT, _REVISED_LETTERS = 0.7, 2  # of an interim result's letters; and how much longer they may become


def in_calls(turns: pd.DataFrame, folder: Path | None = None) -> pd.DataFrame:
    """The table with each call's rows together. Without ids, each file below `folder`, or else each row, is a call."""
    if "call" not in turns:
        if "file" in turns and turns["file"].notna().all():
            files = turns["file"].unique().tolist()
            top = Path(os.path.commonpath([*map(os.path.dirname, files)]))
            top = base if top.is_relative_to(base := (folder or Path()).absolute()) else top
            paths = (Path(file).relative_to(top).as_posix() for file in files)
            ids = turns["file"].map(dict(zip(files, map(without_extension, paths), strict=True)))
        else:
            ids = turns.index.astype("str")
        turns = turns.assign(call=ids)
    calls = pd.factorize(turns["call"])[0]
    if (np.diff(calls) < 0).any():  # only then is a large table copied
        turns = turns.iloc[np.argsort(calls, kind="stable")]
    return turns.reset_index(drop=True)


def without_repeats(turns: pd.DataFrame, source: str) -> pd.DataFrame:
    """A timed row that stands twice, as where two exports overlap, is one turn."""
    if "start" not in turns or not {"call", "file"} & set(turns.columns):
        return turns
    alike = turns.filter(["call", "file", "start", "end", "role"]).duplicated(keep=False) & turns["start"].notna()
    ours = [name for name in turns if name in TURN_COLUMNS or is_feature(name)]
    if alike.any() and len(rows := turns.index[alike][turns.loc[alike, ours].duplicated()]):
        log.warning("%s: %d rows repeat an earlier one, and are left out: %s.", source, len(rows), examples(rows))
        turns = turns.drop(index=rows)
    return _without_interim(turns, source) if "end" in turns else turns


def _without_interim(turns: pd.DataFrame, source: str) -> pd.DataFrame:
    """A streaming recogniser reports a turn again and again as it grows. Of such rows the longest is the turn."""
    keys = list(turns.columns.intersection(["call", "file", "start", "role", "speaker", "channel"]))
    alike = turns.filter([*keys, "end", "text"])[turns.duplicated(keys, keep=False) & turns["start"].notna()]
    text = alike["text"].fillna("").str.casefold() if "text" in alike else pd.Series("", alike.index)
    rows = alike.assign(text=text, length=text.map(len)).sort_values(["end", "length"], kind="stable")
    rows["final"] = rows.groupby(keys, dropna=False)["text"].transform("last")
    earlier = rows[rows.duplicated(keys, keep="last")].sort_index()
    is_interim = np.array(list(map(_grows_into, earlier["text"], earlier["final"])), bool)
    if len(interim := earlier.index[is_interim]):
        message = "%s: %d rows are interim results of a later one, and are left out: %s."
        log.warning(message, source, len(interim), examples(interim))
    if len(others := earlier.index[~is_interim]):
        message = "%s: %d rows start with another turn of their party, say something else, and count as turns: %s."
        log.warning(message, source, len(others), examples(others))
    return turns.drop(index=interim) if len(interim) else turns


def _grows_into(interim: str, final: str) -> bool:
    """A recogniser revises some of its words as it goes on, but not most."""
    blocks = SequenceMatcher(None, interim, final[: len(interim) + _REVISED_LETTERS]).get_matching_blocks()
    return bool(interim) and sum(block.size for block in blocks) >= _LEAST_KEPT * len(interim)


def in_time_order(turns: pd.DataFrame) -> pd.DataFrame:
    """Each call's rows by their start, where its files share a clock. A row without one stays before the next."""
    times = timeline(turns)
    calls = pd.factorize(turns["call"])[0]
    starts = times["start"].where(times["one_clock"])
    if starts.isna().all():
        return turns
    timed = times["end"].where(starts.notna()).fillna(-np.inf)
    is_customer = (turns["role"] == "customer") & np.isfinite(timed)
    order = pd.Index(np.lexsort((is_customer, timed, starts.groupby(calls).bfill().fillna(np.inf), calls)))
    return turns if order.is_monotonic_increasing else turns.iloc[order].reset_index(drop=True)
