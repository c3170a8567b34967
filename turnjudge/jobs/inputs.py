"""Opening the turn table that a job is given."""

import os
from pathlib import Path

import pandas as pd

from turnjudge.errors import TurnjudgeError, examples
from turnjudge.tables.join import in_calls, match_ratings, with_ratings
from turnjudge.tables.load import ColumnMap, Table, load_ratings, load_turns, name_of
from turnjudge.tables.read import is_table

DEFAULT_TABLE = "features/turns.csv"
Place = str | os.PathLike[str]


def is_audio(source: Table) -> bool:
    return not isinstance(source, pd.DataFrame) and not is_table(Path(source))


def open_table(
    table: Table, ratings: Table | None = None, columns: ColumnMap = None, numeric: tuple[str, ...] = ()
) -> pd.DataFrame:
    """The checked table with each call's rows together, and the rating sheet joined to it."""
    if is_audio(table) and Path(str(table)).exists():
        raise TurnjudgeError(f"{table}: is not a table. Measure recordings first, with `turnjudge extract {table}`.")
    turns = in_calls(load_turns(table, columns=columns, numeric=numeric))
    if ratings is not None:
        turns = with_ratings(turns, match_ratings(load_ratings(ratings, columns=columns), turns["call"].unique()))
    for column in ("band", "encoder"):
        if column in turns and turns[column].nunique() > 1:
            raise TurnjudgeError(
                f"{name_of(table)}: mixes the {column}s {examples(turns[column].dropna().unique())}. "
                f"Extract all of it with one --{column}."
            )
    return turns
