"""Rating sheets: reading one or several, and giving each call its row."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from turnjudge.errors import TurnjudgeError, examples, log
from turnjudge.formats.ids import CallIndex
from turnjudge.formats.options import DEFAULTS, ReadOptions
from turnjudge.formats.tables.answers import USUAL_TOP
from turnjudge.formats.tables.load import mapped, resolve_paths
from turnjudge.formats.tables.read import is_table
from turnjudge.formats.tables.typed import Table, as_text, name_of, typed_table
from turnjudge.schema.columns import RATING_TOP
from turnjudge.schema.parties import names_nobody

Sheets: TypeAlias = Table | Sequence[Table]  # a table, a folder of tables, or several of either
_READING_COLUMNS = ["customer", "customer_file", "agent_file", "agent_offset"]  # they only say how to read the audio


def sheets_in(ratings: Sheets | None) -> list[Table]:
    """Each sheet once, with the tables below a folder in place of that."""
    given = [ratings] if isinstance(ratings, pd.DataFrame | str | os.PathLike) else ratings or []
    sheets: dict[object, Table] = {}
    for one in given:
        if isinstance(one, pd.DataFrame):
            sheets[id(one)] = one
        else:
            sheets |= {path.resolve(): path for path in (_tables_in(Path(one)) if Path(one).is_dir() else [Path(one)])}
    return list(sheets.values())


def _tables_in(folder: Path) -> list[Path]:
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    # Names that begin so are a system's files, and those with which Excel marks a workbook as open.
    tables = [
        path
        for path in files
        if is_table(path) and not any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
    ]
    if not tables:
        raise TurnjudgeError(f"{folder}: holds no tables. Give --ratings a sheet, or a folder of sheets.")
    if others := [path.name for path in sorted(set(files) - set(tables))]:
        log.info("%s: %d files are no tables, and are passed over: %s.", folder, len(others), examples(others))
    return tables


def load_ratings(ratings: Sheets, options: ReadOptions = DEFAULTS) -> pd.DataFrame:
    """The rows of all the sheets, one below the other. `match_ratings` makes one of those that share a call."""
    sheets = [(name_of(sheet), _sheet(sheet, options)) for sheet in sheets_in(ratings)]
    scales = {_scale(rows): name for name, rows in sheets if "call_rating" in rows and rows["call_rating"].count()}
    if len(scales) > 1 and (USUAL_TOP in scales or len(scales.keys() - {None}) > 1):
        raise TurnjudgeError(
            f"{examples(scales.values())}: seem to hold ratings on different scales. Choose one question with "
            "--column call_rating=HEADER, or put all the ratings into one sheet."
        )
    directions = {rows.attrs["direction"]: name for name, rows in sheets if "call_rating" in rows}
    if {-1, 0} <= directions.keys():
        raise TurnjudgeError(
            f"{directions[-1]}: counts from best to worst, and {directions[0]} does not show how it counts. "
            "If both do, list their numbers, worst first: --answers 5,4,3,2,1."
        )
    return pd.concat([rows for _, rows in sheets], ignore_index=True)


def _sheet(table: Table, options: ReadOptions) -> pd.DataFrame:
    rows = typed_table(table, options, (), sheet=True)
    if "call" not in rows and "customer_file" in rows:
        rows["call"] = mapped(as_text(rows["customer_file"]), lambda file: os.path.splitext(file)[0])  # noqa: PTH122
        if (nameless := rows.index[rows["call"].isna()]).size:
            log.warning("%s: %d rows name no file, and are passed over.", name_of(table), len(nameless))
    if "call" not in rows:
        raise TurnjudgeError(
            f"{name_of(table)}: has no `call` column, only {examples(rows.columns, 8)}. "
            "Point to the call ids with --column call=HEADER."
        )
    if "call_rating" not in rows and "sheet_label" not in rows:
        message = "%s: gives no ratings. If one of %s holds them, add --column call_rating=HEADER or label=HEADER."
        log.warning(message, name_of(table), examples(rows.columns.drop("call"), 8) or "its columns")
    resolve_paths(rows, table)
    if "speaker" in rows:
        rows["speaker"] = mapped(rows["speaker"], lambda name: None if names_nobody(name) else name)
    return rows.dropna(subset="call")


def _scale(rows: pd.DataFrame) -> float | None:
    """The top of a sheet's scale; None if it only shows that it is not the usual one."""
    if RATING_TOP in rows:
        return rows[RATING_TOP].max()
    return USUAL_TOP if rows["call_rating"].dropna().between(1, USUAL_TOP).all() else None


def match_ratings(ratings: pd.DataFrame, calls: Mapping[str, object]) -> pd.DataFrame:
    """A row for each of `calls` that the sheets name, indexed by id. Those map to their recordings, if known."""
    matches = CallIndex(calls, calls).match(ratings["call"].unique().tolist())
    found = [(name, matches[name]) for name in ratings["call"].tolist()]
    if ambiguous := [f"{name} ({examples(ids)})" for name, ids in found if len(ids) > 1]:
        message = "%d ratings fit several calls, and are left out. Write their ids in full, as text: %s."
        log.warning(message, len(ambiguous), examples(ambiguous))
    if strays := [name for name, ids in found if not ids]:
        log.warning("%d ratings match no call: %s. The calls are %s.", len(strays), examples(strays), examples(calls))
    if not any(known := [len(ids) == 1 for _, ids in found]):
        raise TurnjudgeError(
            f"No row of the ratings matches a call. They name {examples(matches) or 'none'}; "
            f"the calls are {examples(calls)}. Use the same ids in both, or point to them with --column call=HEADER."
        )
    return _one_row_a_call(ratings[known].assign(call=[ids[0] for _, ids in found if len(ids) == 1]))


def _one_row_a_call(ratings: pd.DataFrame) -> pd.DataFrame:
    """A call's rows fill one another's gaps. If it is rated twice, it gets the mean."""
    if not ratings["call"].duplicated().any():
        return ratings.set_index("call")
    by_call = ratings.groupby("call", sort=False)
    merged, differs = by_call.first(), by_call.nunique() > 1
    for column in differs.columns[differs.any()].drop("call_rating", errors="ignore"):
        calls = differs.index[differs[column]]
        if column in _READING_COLUMNS:
            raise TurnjudgeError(
                f"The ratings: calls have two rows that differ in `{column}`: {examples(calls)}. Keep one row a call."
            )
        log.warning("%d calls have two values of `%s`, and keep the first: %s.", len(calls), column, examples(calls))
    if "call_rating" in merged and len(twice := merged.index[by_call["call_rating"].count() > 1]):
        merged["call_rating"] = by_call["call_rating"].mean()
        log.warning("%d calls are rated twice and get their mean rating: %s.", len(twice), examples(twice))
    return merged


def with_ratings(turns: pd.DataFrame, ratings: pd.DataFrame) -> pd.DataFrame:
    """Copy matched ratings onto the turns. The sheet's `speaker` is the customer's, so agents' rows keep theirs."""
    sheet = ratings.drop(columns=_READING_COLUMNS, errors="ignore").reindex(turns["call"]).set_axis(turns.index)
    if "speaker" in sheet:
        sheet["speaker"] = sheet["speaker"].where(turns["role"] == "customer")
    for column in sheet.columns.intersection(turns.columns):
        sheet[column] = sheet[column].where(sheet[column].notna(), turns[column])
    return pd.concat([turns.drop(columns=sheet.columns, errors="ignore"), sheet], axis=1)
