"""Writing tables, in the format that the extension names."""

import gzip
import json
import os
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain
from pathlib import Path
from typing import BinaryIO, cast

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from turnjudge.arguments import typed
from turnjudge.errors import TurnjudgeError
from turnjudge.files import whole_file
from turnjudge.formats.tables.arff import arff_header, quoted
from turnjudge.formats.tables.formats import format_of
from turnjudge.formats.tables.formulas import guard
from turnjudge.schema.location import URL_PATTERN

_CELLS_AT_ONCE = 2_000_000
_TEXT = pa.large_string()


def check_format(path: str | os.PathLike[str]) -> None:
    """Refuse a name that `write_table` cannot honour. Call it before any long work."""
    if format_of(Path(path)) == "workbook":
        raise TurnjudgeError(f"{path}: workbooks are not written, as they round numbers. Use .csv, which Excel opens.")


@typed
def write_table(table: pd.DataFrame | Iterable[pd.DataFrame], path: str | os.PathLike[str]) -> None:
    """Write a table, or its parts one after another, with `file` relative to it. It appears whole or not at all.

    The extension chooses `.tsv`, `.jsonl`, `.arff` or `.parquet`; any other gives CSV. A final `.gz` compresses.
    """
    path = Path(path)
    check_format(path)
    kind, parts = format_of(path), _parts([table] if isinstance(table, pd.DataFrame) else table, path.parent)
    with whole_file(path) as scratch, _create(scratch) as file:
        if (first := next(parts, None)) is None:
            return
        if kind == "parquet":
            _write_parquet(first, parts, file)
            return
        separator = "\t" if kind == "tsv" else ","
        if kind == "arff":
            file.write(arff_header(first).encode())
        elif kind != "jsonl":
            file.write(csv_header(first.columns, separator))
        for part in chain([first], parts):
            if not part.empty:
                file.write(_json_lines(part) if kind == "jsonl" else _lines(part, separator, arff=kind == "arff"))


def csv_header(columns: Iterable[str], separator: str = ",") -> bytes:
    return (separator.join(_csv_cells(pd.Series(list(columns), dtype="str"))) + "\n").encode()


def csv_lines(table: pd.DataFrame, folder: Path) -> bytes:
    """What `write_table` puts below the header of a CSV file in `folder`."""
    return b"".join(_lines(part, ",", arff=False) for part in _parts([table], folder) if not part.empty)


def _create(path: Path) -> BinaryIO:
    return cast(BinaryIO, gzip.open(path, "wb", 3) if path.suffix.lower() == ".gz" else path.open("wb"))


def _parts(tables: Iterable[pd.DataFrame], folder: Path) -> Iterator[pd.DataFrame]:
    """Pieces of bounded size with the same columns, each of numbers or of text."""
    way_to = cache(lambda place: "" if (way := os.path.relpath(place or ".", folder)) == "." else way + os.sep)
    columns = None
    for table in tables:
        columns = table.columns if columns is None else columns
        if len(table.columns.difference(columns)):
            raise ValueError(
                f"A later part has columns that the first lacks: {list(table.columns.difference(columns))}"
            )
        table = table.reindex(columns=columns).rename(columns=str)
        table = table.assign(
            **{name: table[name].astype("str") for name, dtype in table.dtypes.items() if dtype.kind not in "fiu"}
        )
        if "file" in table and table["file"].dtype == "str":
            files = {file: os.path.split(file) for file in table["file"].dropna().unique().tolist() if file}
            relative = {file: (way_to(place) + name).replace(os.sep, "/") for file, (place, name) in files.items()}
            table["file"] = table["file"].map(relative).astype("str")
        step = max(_CELLS_AT_ONCE // max(len(columns), 1), 1)
        for first in range(0, max(len(table), 1), step):
            yield table.iloc[first : first + step]


def _write_parquet(first: pd.DataFrame, rest: Iterable[pd.DataFrame], file: BinaryIO) -> None:
    from pyarrow import parquet

    schema = pa.Schema.from_pandas(first, preserve_index=False).remove_metadata()
    texts = [field.name for field in schema if not pa.types.is_floating(field.type)]
    with parquet.ParquetWriter(file, schema, use_dictionary=texts) as writer:
        for part in chain([first], rest):
            writer.write_table(pa.Table.from_pandas(part, preserve_index=False, nthreads=1).cast(schema))


def _json_lines(part: pd.DataFrame) -> bytes:
    rows = pa.Table.from_pandas(part, preserve_index=False, nthreads=1).to_pylist()
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode()


def _csv_cells(text: pd.Series) -> pd.Series:
    # Other separators are quoted too: a spreadsheet that splits on them would find a new cell, and run its formula.
    text = guard(text)
    special = text.str.contains(r'[",;\t\r\n]|^ ')
    return text.mask(special, '"' + text.str.replace('"', '""') + '"') if special.any() else text


def _lines(part: pd.DataFrame, separator: str, *, arff: bool) -> pa.Buffer:
    """Arrow prints the shortest digits that read back as the same float, several times faster than Python."""
    cells = [
        pa.array((quoted if arff else _csv_cells)(values) if values.dtype == "str" else values).cast(_TEXT)
        for _, values in part.items()
    ]
    blank = "?" if arff else ""
    lines = pc.binary_join_element_wise(
        *cells, pa.scalar(separator, _TEXT), null_handling="replace", null_replacement=blank
    )
    lines = pa.chunked_array(lines).combine_chunks() if isinstance(lines, pa.ChunkedArray) else lines
    closed = pa.concat_arrays([lines, pa.array([""], _TEXT)])
    return pc.binary_join(pa.LargeListArray.from_arrays([0, len(closed)], closed), pa.scalar("\n", _TEXT))[
        0
    ].as_buffer()


def for_writing(rows: pd.DataFrame, folder: Path) -> pd.DataFrame:
    """A table's `file` is a path relative to it. Of a URL it keeps the path, and `url` has the whole."""
    if "file" not in rows or not rows["file"].astype("str").str.match(URL_PATTERN).any():
        return rows
    urls, below = rows["file"].astype("str"), str(folder.absolute()) + os.sep
    rows = rows.drop(columns="url", errors="ignore").assign(
        file=below + urls.str.replace(f"^{URL_PATTERN}/*", "", regex=True)
    )
    return pd.concat([rows, urls.rename("url")], axis=1)
