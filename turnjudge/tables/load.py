"""Checked, typed turn tables and rating sheets, from a file or a DataFrame."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

import pandas as pd

from turnjudge.errors import TurnjudgeError, examples, log
from turnjudge.tables.columns import CHANNELS, LABELS, PATH_COLUMNS
from turnjudge.tables.typed import ColumnMap, Table, as_text, name_of, refuse, typed_table
from turnjudge.tables.vocabulary import ROLES, plain, role_of

__all__ = ["ColumnMap", "Table", "load_given_turns", "load_ratings", "load_turns", "name_of"]


def load_turns(table: Table, *, columns: ColumnMap = None, numeric: Sequence[str] = ()) -> pd.DataFrame:
    """A turn table with `role` filled, absolute `file` paths, and numbers as floats (the `numeric` columns too).

    `call` is left as given: it may be absent. The index holds row numbers, for messages.
    """
    turns = load_given_turns(table, columns=columns, numeric=numeric)
    return turns if "role" in turns else turns.assign(role="customer")


def load_given_turns(table: Table, *, columns: ColumnMap = None, numeric: Sequence[str] = ()) -> pd.DataFrame:
    """As `load_turns`, but without `role` if the table says nothing of roles."""
    turns = typed_table(table, columns, numeric, sheet=False)
    if "role" not in turns and "speaker" in turns:
        speakers = turns["speaker"].dropna().unique()
        if len(speakers) and all(plain(name) in ROLES for name in speakers):
            turns = turns.rename(columns={"speaker": "role"})
        elif any(role_of(name) == "agent" for name in speakers):  # agents must never pass for customers
            turns["role"] = _mapped(turns["speaker"], lambda name: role_of(name) or "customer")
    if "role" in turns:
        turns["role"] = _named(turns["role"], role_of, ", ".join(ROLES), table).fillna("customer")
    if "channel" in turns:
        turns = _keyword_column(turns, "channel", _channel_names(turns["channel"]), "left, right", table)
    if "label" in turns:
        turns = _keyword_column(turns, "label", LABELS, "satisfied, dissatisfied", table)
    _resolve_paths(turns, table)
    if "call" in turns:
        refuse(turns["call"].isna(), turns["call"], table, "is empty. Give every row its call id")
    if "start" in turns:
        refuse(turns["start"] < 0, turns["start"], table, "is negative. Give seconds from the start of the file")
        if "end" not in turns and "duration" in turns:
            turns["end"] = (turns["start"] + turns["duration"]).round(9)
        if "end" in turns:
            refuse(turns["end"] < turns["start"], turns["end"], table, "lies before `start`. Give the end time")
    return turns


def load_ratings(table: Table, *, columns: ColumnMap = None) -> pd.DataFrame:
    """A rating sheet: one row a call."""
    ratings = typed_table(table, columns, (), sheet=True)
    if "call" not in ratings and "customer_file" in ratings:
        ratings["call"] = _mapped(as_text(ratings["customer_file"]), lambda file: os.path.splitext(file)[0])  # noqa: PTH122
    if "call" not in ratings:
        raise TurnjudgeError(
            f"{name_of(table)}: has no `call` column, only {examples(ratings.columns, 8)}. "
            "Point to the call ids with --column call=HEADER."
        )
    _resolve_paths(ratings, table)
    if (nameless := ratings["call"].isna()).any():
        log.warning(
            "%s: rows without a call id are passed over: %s.", name_of(table), examples(ratings.index[nameless])
        )
    return one_row_a_call(ratings[~nameless], name_of(table))


def one_row_a_call(ratings: pd.DataFrame, source: str) -> pd.DataFrame:
    """Report calls that are rated twice, and give them their mean rating."""
    repeated = ratings["call"].duplicated(keep=False)
    if not repeated.any():
        return ratings
    twice = ratings[repeated].groupby("call", sort=False)
    for column in ratings.columns.intersection(["customer", "customer_file", "agent_file", "agent_offset"]):
        if (differs := twice[column].nunique() > 1).any():
            raise TurnjudgeError(
                f"{source}: calls have two rows that differ in `{column}`: {examples(differs.index[differs])}. "
                "Keep one row a call."
            )
    merged = twice.first()
    if "call_rating" in merged:
        merged["call_rating"] = twice["call_rating"].mean()
    log.warning(
        "%s: %d calls are rated twice and get their mean rating: %s.", source, len(merged), examples(merged.index)
    )
    rows = ratings.index[repeated & ~ratings["call"].duplicated()]
    return pd.concat([ratings[~repeated], merged.reset_index().set_axis(rows)]).sort_index()


def _mapped(values: pd.Series, change: Callable[[str], str | None]) -> pd.Series:
    return values.map({value: change(value) or None for value in values.dropna().unique().tolist()}).astype("str")


def _named(values: pd.Series, meaning: Callable[[str], str | None], choices: str, table: Table) -> pd.Series:
    given = as_text(values)
    named = _mapped(given, meaning)
    refuse(named.isna() & given.notna(), given, table, f"is not known. Use one of {choices}")
    return named


def _keyword_column(
    turns: pd.DataFrame, column: str, words: dict[str, str], choices: str, table: Table
) -> pd.DataFrame:
    """A column with none of our words, such as a `label` of emotions, is the user's own."""
    values = as_text(turns[column]).dropna().unique()
    if len(values) and not any(plain(value) in words for value in values):
        message = "%s: `%s` holds %s and none of %s, so it is only carried along, as `own_%s`."
        log.warning(message, name_of(table), column, examples(values), choices, column)
        return turns.drop(columns=f"own_{column}", errors="ignore").rename(columns={column: f"own_{column}"})
    turns[column] = _named(turns[column], lambda value: words.get(plain(value)), choices, table)
    return turns


def _channel_names(values: pd.Series) -> dict[str, str]:
    """Numbers count from 0 or from 1. A column of nothing but 1 does not show which."""
    names = {**CHANNELS, "ch_0": "left", "ch_1": "right"}
    seen = set(as_text(values).dropna().unique())
    if "0" in seen:
        return {**names, "0": "left", "1": "right"}
    return {**names, "1": "left", "2": "right"} if "2" in seen else names


def _resolve_paths(rows: pd.DataFrame, table: Table) -> None:
    folder = str((Path() if isinstance(table, pd.DataFrame) else Path(table).parent).absolute()) + os.sep

    def absolute(name: str) -> str:
        name = name.replace("\\", "/")  # as typed on Windows
        return os.path.normpath(name if os.path.isabs(name) else folder + name)  # noqa: PTH117 - pathlib is ten times slower

    for column in rows.columns.intersection(PATH_COLUMNS):
        rows[column] = _mapped(as_text(rows[column], compose=False), absolute)
