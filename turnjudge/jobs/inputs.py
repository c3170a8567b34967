"""Opening the turn table that a job is given."""

import os
from pathlib import Path

import pandas as pd

from turnjudge.errors import TurnjudgeError, examples
from turnjudge.tables.load import load_turns
from turnjudge.tables.options import DEFAULTS, ReadOptions
from turnjudge.tables.ratings import Sheets, load_ratings, match_ratings, sheets_in, with_ratings
from turnjudge.tables.read import is_table
from turnjudge.tables.typed import Table, name_of
from turnjudge.turns.call import keyword
from turnjudge.turns.order import in_calls, in_time_order, without_repeats
from turnjudge.turns.speakers import with_roles

DEFAULT_TABLE = "features/turns.csv"
Place = str | os.PathLike[str]


def is_audio(source: Table) -> bool:
    return not isinstance(source, pd.DataFrame) and not is_table(Path(source))


def open_table(
    table: Table,
    ratings: Sheets | None = None,
    options: ReadOptions = DEFAULTS,
    *,
    numeric: tuple[str, ...] = (),
    turns: Table | None = None,
    customer: str | None = None,
) -> pd.DataFrame:
    """The checked table with each call's rows together and in order, with roles, and joined to the ratings."""
    source = name_of(table)
    if is_audio(table) and Path(source).exists():
        raise TurnjudgeError(f"{table}: is not a table. Measure recordings first, with `turnjudge extract {table}`.")
    if turns is not None:
        raise TurnjudgeError(
            f"{source}: is a turn table itself, so --turns has no use. Give recordings, or leave it out."
        )
    folder = None if isinstance(table, pd.DataFrame) else Path(table).parent
    rows = in_calls(without_repeats(load_turns(table, options, numeric=numeric), source), folder)
    rows, doubts = with_roles(rows, lambda _: (keyword(customer or ""), ""))
    for call, doubt in doubts.items():
        raise TurnjudgeError(f"{source}: call {call} {doubt}")
    rows = in_time_order(rows)
    if sheets := sheets_in(ratings):
        files = (
            rows.reindex(columns=["call", "file"]).groupby("call", sort=False)["file"].first().astype("str").fillna("")
        )
        rows = with_ratings(rows, match_ratings(load_ratings(sheets, options), files.to_dict()))
    for column in ("band", "encoder"):
        if column in rows and rows[column].nunique() > 1:
            raise TurnjudgeError(
                f"{name_of(table)}: mixes the {column}s {examples(rows[column].dropna().unique())}. "
                f"Extract all of it with one --{column}."
            )
    return rows
