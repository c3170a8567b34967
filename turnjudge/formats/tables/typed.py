"""Giving a table's cells our column names and their types."""

import os
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd
from pandas.api.types import is_float_dtype, is_numeric_dtype, is_timedelta64_dtype

from turnjudge.errors import TurnjudgeError, examples, log
from turnjudge.formats.options import ReadOptions
from turnjudge.formats.tables.answers import USUAL_TOP, numbered
from turnjudge.formats.tables.headers import in_milliseconds, our_names
from turnjudge.formats.tables.numbers import Notation, parse_numbers, tidy_numbers
from turnjudge.formats.tables.read import read_cells
from turnjudge.schema.columns import (
    NUMBER_COLUMNS,
    PATH_COLUMNS,
    RATING_COLUMNS,
    RATING_TOP,
    TEXT_COLUMNS,
    TIME_COLUMNS,
    is_feature,
)

Table: TypeAlias = pd.DataFrame | str | os.PathLike[str]

_CELLS_TRIED = 100
_IDS = ("call", "speaker")
_MAY_BE_NA = ("speaker", "label", "sheet_label", "channel", "act", "customer", *PATH_COLUMNS)
_NA = ("NA", "N/A", "n/a", "#N/A", "NULL")  # how R, spreadsheets and databases write an empty cell
_ROUNDED_ID = r"[0-9](?:[.,][0-9]+)?[eE]\+[0-9]+"
_FOOTER = r"(?i)(grand )?totals?:?|sum:?|average:?|```"
_OF_A_TURN = ["role", "act", "text", "label"]  # a row with any of these is no total
_BLANKS = " \t\r\n\0\N{NO-BREAK SPACE}\N{ZERO WIDTH SPACE}\N{ZERO WIDTH NO-BREAK SPACE}\N{IDEOGRAPHIC SPACE}"


def name_of(table: Table) -> str:
    """How messages refer to a table."""
    return "the table" if isinstance(table, pd.DataFrame) else str(table)


def refuse(bad: pd.Series, values: pd.Series, table: Table, complaint: str) -> None:
    """Raise for the first bad row, if there is one."""
    if bad.any():
        row = bad.idxmax()
        shown = "" if pd.isna(values[row]) else f" '{str(values[row])[:80]}'"
        raise TurnjudgeError(f"{name_of(table)}, row {row}: `{values.name}`{shown} {complaint}.")


def typed_table(table: Table, options: ReadOptions, numeric: Sequence[str], *, sheet: bool) -> pd.DataFrame:
    """Numbers as floats, times in seconds, ids as text and blanks as missing. The index holds row numbers."""
    cells = _given(table) if isinstance(table, pd.DataFrame) else read_cells(Path(table), options)
    separator, title, cells.attrs = cells.attrs.get("separator", ""), cells.attrs.get("title", ""), {}
    headers = [str(header).strip(_BLANKS) for header in cells.columns]
    cells.columns = our_names(headers, options, name_of(table), sheet=sheet) if headers else []
    theirs = dict(zip(cells.columns, headers, strict=True))
    numbers = [name for name in theirs if name in NUMBER_COLUMNS or name in numeric or is_feature(name)]
    for name, dtype in cells.dtypes.items():
        if name in numbers and is_timedelta64_dtype(dtype):
            cells[name] = cells[name] / pd.Timedelta(seconds=1)
        elif name in numbers and is_numeric_dtype(dtype):
            if dtype != np.float64:
                cells[name] = cells[name].astype(float)
        elif name in numbers or name in TEXT_COLUMNS or dtype == "str":
            cells[name] = as_text(cells[name], compose=name not in PATH_COLUMNS)
    for name in cells.columns.intersection(_MAY_BE_NA):
        if cells[name].dtype == "str":
            cells[name] = cells[name].mask(cells[name].isin(_NA))
    head, cells = cells[:1], _data_rows(cells, theirs, table, sheet)
    if cells.empty:
        raise TurnjudgeError(f"{name_of(table)}: has no rows. Give a header and one row or more.")
    directions = {}
    for name in cells.columns.intersection(RATING_COLUMNS):
        answers = options.answers if sheet or (name == "call_rating" and not options.has_sheets) else ()
        if sheet or answers or cells[name].dtype == "str" or theirs[name] != name:
            question = as_text(head[name]).drop(cells.index, errors="ignore").dropna()  # in a second header row
            legend = " ".join([title, *question]) if sheet else ""
            cells[name], top, directions[name] = numbered(
                as_text(cells[name]), theirs[name], legend, answers, name_of(table)
            )
            if name == "call_rating" and 0 < top != USUAL_TOP:
                cells[RATING_TOP] = top
    _parse(cells, numbers, separator, table)
    for name in cells.columns.intersection(TIME_COLUMNS):
        if in_milliseconds(theirs[name]):
            cells[name] = cells[name] / 1000
    for name in cells.columns.intersection(_IDS):
        complaint = "is an id that a spreadsheet has rounded. Export it again with that column as text"
        refuse(cells[name].str.fullmatch(_ROUNDED_ID), cells[name], table, complaint)
    cells = cells.drop(columns=[name for name, header in theirs.items() if not header and cells[name].isna().all()])
    cells.attrs = {"direction": directions.get("call_rating", 0)} if sheet else {}
    # Columns that were parsed one by one lie scattered, which pandas warns of at every later change.
    return cells.copy() if cells.size < 10**7 else cells


def as_text(values: pd.Series, *, compose: bool = True) -> pd.Series:
    """Text without surrounding blanks, and missing if nothing is left. `compose` gives accents one Unicode form."""
    if is_float_dtype(values.dtype):  # ids that pandas has made floats, because one was missing
        whole = (values % 1 == 0) & (values.abs() < 2**53)
        values = values.astype("str").mask(whole, values.where(whole).astype("Int64").astype("str"))
    text = values.astype("str").str.strip(_BLANKS)
    if compose and (accented := text.notna() & ~text.str.isascii()).any():
        text[accented] = [unicodedata.normalize("NFC", cell) for cell in text[accented]]
    return text.mask(text == "")


def with_numbers(columns: pd.DataFrame) -> list[str]:
    """Those of the user's own columns that hold numbers and nothing else, as far as their first cells show."""
    firsts = {name: own.dropna()[:_CELLS_TRIED].astype("str") for name, own in columns.items()}
    if not firsts:
        return []
    cells = tidy_numbers(as_text(pd.concat(firsts)), time=False).dropna()  # at once, as there may be thousands
    fits = parse_numbers(cells, Notation(False, False, False), time=False)[0].notna().groupby(level=0, sort=False).all()
    return fits.index[fits].tolist()


def as_numbers(columns: pd.DataFrame, source: str) -> pd.DataFrame:
    """Columns of the user's own, read as those of features are."""
    cells = pd.DataFrame({name: _plain_numbers(own) for name, own in columns.items()}, columns.index)
    _parse(
        cells, [name for name, own in cells.items() if own.dtype != float or np.isinf(own.to_numpy()).any()], "", source
    )
    return cells


def _plain_numbers(values: pd.Series) -> pd.Series:
    """Floats if no cell needs more care, which is quick enough for thousands of columns. Otherwise text."""
    try:
        return values.astype(float)
    except ValueError:
        return as_text(values)


def _given(table: pd.DataFrame) -> pd.DataFrame:
    """Named index levels are columns too: audformat keeps `file`, `start` and `end` there."""
    levels = [name for name in table.index.names if name is not None and name not in table.columns]
    return (table.reset_index(levels) if levels else table).reset_index(drop=True)


def _data_rows(cells: pd.DataFrame, headers: dict[str, str], table: Table, sheet: bool) -> pd.DataFrame:
    """Without empty rows, further header rows, a closing total, and a sheet's rows that name no call."""
    empty = pd.Series(True, cells.index)
    for name in cells.columns:
        if not (empty := empty & cells[name].isna()).any():
            break
    rows, first = cells.index[~empty], cells.iloc[:, :1].astype("str").squeeze(axis=1)
    if len(rows) > 1 and not isinstance(table, pd.DataFrame):
        if str(first[rows[1]]).startswith('{"ImportId"'):  # Qualtrics: the questions, then their ids
            rows = rows[2:]
        elif re.fullmatch(_FOOTER, str(first[rows[-1]])) and cells.filter(_OF_A_TURN).loc[rows[-1]].isna().all():
            log.info("%s, row %d: '%s' is not data, and is passed over.", table, rows[-1], first[rows[-1]])
            rows = rows[:-1]
    if "call" in cells:
        calls = cells["call"][rows]
        for why, out in (("repeat the header", calls == headers["call"]), ("have no call id", calls.isna() & sheet)):
            if out.any():
                message = "%s: %d rows %s, and are passed over: %s."
                log.warning(message, name_of(table), out.sum(), why, examples(calls.index[out]))
                rows = rows.difference(calls.index[out])
    return cells if len(rows) == len(cells) else cells.loc[rows]


def _parse(cells: pd.DataFrame, numbers: Sequence[str], separator: str, table: Table) -> None:
    written = {
        name: tidy_numbers(cells[name], time=name in TIME_COLUMNS) for name in numbers if cells[name].dtype == "str"
    }
    notation = Notation.of(written.values(), separator)
    for name in numbers:
        given = cells[name]
        if name in written:
            tidy = written.pop(name)
            values, ambiguous = parse_numbers(tidy, notation, time=name in TIME_COLUMNS)
            refuse(
                ambiguous, given, table, "could hold a decimal mark or a thousands mark. Write it without the latter"
            )
            wanted = "a time in seconds or as h:mm:ss" if name in TIME_COLUMNS else "a number"
            refuse(values.isna() & tidy.notna(), given, table, f"is not {wanted}. Correct it or empty it")
            cells[name] = values
        refuse(np.isinf(cells[name]), given, table, "is not a finite number. Correct it or empty it")
