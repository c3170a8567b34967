"""Checked, typed turn tables, from a file or a DataFrame."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

import pandas as pd

from turnjudge.errors import examples, log
from turnjudge.formats.options import DEFAULTS, ReadOptions
from turnjudge.formats.tables.typed import Table, as_text, name_of, refuse, typed_table
from turnjudge.schema.columns import CHANNELS, PATH_COLUMNS
from turnjudge.schema.parties import ROLES, plain, role_of


def load_turns(table: Table, options: ReadOptions = DEFAULTS, *, numeric: Sequence[str] = ()) -> pd.DataFrame:
    """A turn table with absolute `file` paths, and numbers as floats (the `numeric` columns too).

    `call` and `role` are left as given: they may be absent. The index holds row numbers, for messages.
    """
    turns = typed_table(table, options, numeric, sheet=False)
    if "role" in turns:
        turns = _with_named_roles(turns, table)
    if "channel" in turns:
        turns = _with_named_channels(turns, table)
    if "label" in turns:
        turns = _with_named_labels(turns, options, table)
    resolve_paths(turns, table)
    if "call" in turns:
        refuse(turns["call"].isna(), turns["call"], table, "is empty. Give every row its call id")
    if "start" in turns:
        refuse(turns["start"] < 0, turns["start"], table, "is negative. Give seconds from the start of the file")
        if "end" not in turns and "duration" in turns:
            turns["end"] = (turns["start"] + turns["duration"]).round(9)
        if "end" in turns:
            refuse(turns["end"] < turns["start"], turns["end"], table, "lies before `start`. Give the end time")
    return turns


def _with_named_roles(turns: pd.DataFrame, table: Table) -> pd.DataFrame:
    """A row without a role is the customer's only in a table that names the agents' rows alone."""
    # A human is the customer of a bot, unless someone else is: then it may be the agent who took over.
    has_customer = "customer" in map(role_of, as_text(turns["role"]).dropna().unique())
    others = {} if has_customer else {"human": "customer"}
    turns["role"] = roles = _named(
        turns["role"], lambda name: role_of(name) or others.get(plain(name)), ", ".join(ROLES), table
    )
    if roles.isna().all():
        return turns.drop(columns="role")
    if roles.isna().any() and (roles == "customer").any():
        blank = turns.index[roles.isna()]
        log.warning("%s: %d rows have no `role`, and are left out: %s.", name_of(table), len(blank), examples(blank))
        return turns.drop(index=blank)
    turns["role"] = roles.fillna("customer")
    return turns


def mapped(values: pd.Series, change: Callable[[str], str | None]) -> pd.Series:
    return values.map({value: change(value) or None for value in values.dropna().unique().tolist()}).astype("str")


def _named(values: pd.Series, meaning: Callable[[str], str | None], choices: str, table: Table) -> pd.Series:
    given = as_text(values)
    named = mapped(given, meaning)
    refuse(named.isna() & given.notna(), given, table, f"is not known. Use one of {choices}")
    return named


def _with_named_labels(turns: pd.DataFrame, options: ReadOptions, table: Table) -> pd.DataFrame:
    """Labels other than ours make the column the user's own. One that stands just once among ours is a slip."""
    given = as_text(turns["label"])
    classes = mapped(given, DEFAULTS.class_of)
    if not (others := given.where(classes.isna())).count():
        return turns.assign(label=classes)
    if not options.names_classes:
        cure = "name the labels of each class with --dissatisfied and --satisfied"
        slips = others.notna() & ~others.duplicated(keep=False) & bool(classes.count())
        refuse(slips, given, table, f"is not known. Use satisfied or dissatisfied, or {cure}")
        message = "%s: `label` holds %s, so it is kept as `own_label`. To use it, %s."
        log.info(message, name_of(table), examples(others.dropna().unique()), cure)
    return _as_own(turns.assign(label=given), "label")


def _with_named_channels(turns: pd.DataFrame, table: Table) -> pd.DataFrame:
    """A column with none of our words, such as `phone` and `chat`, is the user's own."""
    words, values = _channel_names(turns["channel"]), as_text(turns["channel"]).dropna().unique()
    if len(values) and not any(plain(value) in words for value in values):
        message = "%s: `channel` holds %s and none of left, right, so it is only carried along, as `own_channel`."
        log.warning(message, name_of(table), examples(values))
        return _as_own(turns, "channel")
    turns["channel"] = _named(turns["channel"], lambda value: words.get(plain(value)), "left, right", table)
    return turns


def _as_own(turns: pd.DataFrame, column: str) -> pd.DataFrame:
    return turns.drop(columns=f"own_{column}", errors="ignore").rename(columns={column: f"own_{column}"})


def _channel_names(values: pd.Series) -> dict[str, str]:
    """Numbers count from 0 or from 1. A column of nothing but 1 does not show which."""
    names = {**CHANNELS, "ch_0": "left", "ch_1": "right"}
    seen = set(as_text(values).dropna().unique())
    if "0" in seen:
        return {**names, "0": "left", "1": "right"}
    return {**names, "1": "left", "2": "right"} if "2" in seen else names


def resolve_paths(rows: pd.DataFrame, table: Table) -> None:
    folder = str((Path() if isinstance(table, pd.DataFrame) else Path(table).parent).absolute()) + os.sep

    def absolute(name: str) -> str:
        name = name.replace("\\", "/")  # as typed on Windows
        return os.path.normpath(name if os.path.isabs(name) else folder + name)  # noqa: PTH117 - pathlib is ten times slower

    for column in rows.columns.intersection(PATH_COLUMNS):
        rows[column] = mapped(as_text(rows[column], compose=False), absolute)
