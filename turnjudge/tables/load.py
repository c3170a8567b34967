"""Checked, typed turn tables and rating sheets, from a file or a DataFrame."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from turnjudge.errors import TurnjudgeError, examples
from turnjudge.tables.columns import CHANNELS, LABELS, NUMBER_COLUMNS, ROLES, TEXT_COLUMNS, is_feature
from turnjudge.tables.read import read_cells

Table = pd.DataFrame | str | os.PathLike[str]
ColumnMap = Mapping[str, str] | None  # our name -> the user's header


def name_of(table: Table) -> str:
    """How messages refer to a table."""
    return "the table" if isinstance(table, pd.DataFrame) else str(table)


def load_turns(table: Table, *, columns: ColumnMap = None, numeric: Sequence[str] = ()) -> pd.DataFrame:
    """A turn table with `role` filled, absolute `file` paths, and numbers as floats (the `numeric` columns too).

    `call` is left as given: it may be absent. The index holds line numbers, for messages.
    """
    turns = _typed(table, columns, numeric)
    turns["role"] = _named(turns, "role", ROLES, table).fillna("customer") if "role" in turns else "customer"
    for column, values in (("channel", CHANNELS), ("label", LABELS)):
        if column in turns:
            turns[column] = _named(turns, column, values, table)
    if "file" in turns:
        folder = Path() if isinstance(table, pd.DataFrame) else Path(table).parent
        turns["file"] = turns["file"].map({name: _absolute(folder, name) for name in turns["file"].dropna().unique()})
    if "call" in turns:
        _refuse(turns["call"].isna(), turns["call"], table, "is empty. Give every row its call id")
    if "start" in turns:
        _refuse(turns["start"] < 0, turns["start"], table, "is negative. Give seconds from the start of the file")
        if "end" in turns:
            _refuse(turns["end"] < turns["start"], turns["end"], table, "lies before `start`. Give the end time")
    return turns


def load_ratings(table: Table, *, columns: ColumnMap = None) -> pd.DataFrame:
    """A rating sheet: one row a call."""
    ratings = _typed(table, columns, ())
    if "call" not in ratings:
        raise TurnjudgeError(
            f"{name_of(table)}: has no `call` column, only {examples(ratings.columns, 8)}. Name the call ids `call`."
        )
    _refuse(ratings["call"].isna(), ratings["call"], table, "is empty. Give every row its call id")
    _refuse(ratings["call"].duplicated(), ratings["call"], table, "is rated twice. Keep one row a call")
    return ratings


def _absolute(folder: Path, name: str) -> str:
    return os.path.normpath((folder / name).absolute())


def _typed(table: Table, columns: ColumnMap, numeric: Sequence[str]) -> pd.DataFrame:
    cells = table.reset_index(drop=True) if isinstance(table, pd.DataFrame) else read_cells(Path(table))
    if cells.empty:
        raise TurnjudgeError(f"{name_of(table)}: has no rows. Give a header and one row or more.")
    cells = cells.rename(columns=str).rename(columns={theirs: ours for ours, theirs in (columns or {}).items()})
    typed = {}
    for column in cells.columns:
        values = cells[column]
        if column in NUMBER_COLUMNS or column in numeric or is_feature(column):
            numbers = pd.to_numeric(values, errors="coerce").astype(float)
            _refuse(~np.isfinite(numbers) & values.notna(), values, table, "is not a number. Correct it or empty it")
            values = numbers
        elif column in TEXT_COLUMNS:
            values = values.astype("str").str.strip().replace("", None)
        typed[column] = values
    return pd.concat(typed, axis=1).copy()


def _named(turns: pd.DataFrame, column: str, allowed: Mapping[str, str], table: Table) -> pd.Series:
    given = turns[column].astype("str").str.strip().str.lower().replace("", None)
    named = given.map(allowed).astype("str")
    _refuse(named.isna() & given.notna(), turns[column], table, f"is not known. Use one of {', '.join(allowed)}")
    return named


def _refuse(bad: pd.Series, values: pd.Series, table: Table, complaint: str) -> None:
    if bad.any():
        line = bad.idxmax()
        place = f"{'row' if isinstance(table, pd.DataFrame) else 'line'} {line}"
        shown = "" if pd.isna(values[line]) else f" '{values[line]}'"
        raise TurnjudgeError(f"{name_of(table)}, {place}: `{values.name}`{shown} {complaint}.")
