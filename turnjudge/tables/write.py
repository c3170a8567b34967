"""Writing tables."""

import os
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from turnjudge.files import whole_file
from turnjudge.tables.formulas import guard


def write_table(table: pd.DataFrame | Iterable[pd.DataFrame], path: str | os.PathLike[str]) -> None:
    """Write a table, or its parts one after another, with `file` relative to it. It appears whole or not at all."""
    path = Path(path)
    with whole_file(path) as scratch:
        for number, part in enumerate([table] if isinstance(table, pd.DataFrame) else table):
            _as_cells(part, path.parent).to_csv(scratch, index=False, mode="a", header=number == 0, lineterminator="\n")


def _as_cells(table: pd.DataFrame, folder: Path) -> pd.DataFrame:
    text = table.select_dtypes(["str", "object"]).astype("str")
    if "file" in text:
        files = text["file"].dropna().unique()
        text["file"] = text["file"].map({file: os.path.relpath(file, folder) for file in files}).astype("str")
    cells = table.assign(**{column: guard(text[column]) for column in text.columns})
    return cells.set_axis(guard(pd.Series(cells.columns, dtype="str")), axis=1)
