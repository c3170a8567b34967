"""From a table file of any format to its cells, indexed by their row in the file."""

import datetime
import json
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

import pandas as pd
import pyarrow as pa

from turnjudge.errors import TurnjudgeError, examples, log
from turnjudge.formats.options import DEFAULTS, ReadOptions
from turnjudge.formats.tables.arff import read_arff
from turnjudge.formats.tables.cells import from_batches, from_rows
from turnjudge.formats.tables.delimited import read_delimited
from turnjudge.formats.tables.formats import format_of
from turnjudge.formats.tables.headers import HEADER_ROWS, header_row
from turnjudge.formats.tables.size import check_file, check_shape
from turnjudge.formats.text import open_bytes, open_text

_EXACT_DIGITS = 1e15  # a spreadsheet keeps 15 digits of a number


def is_table(path: Path) -> bool:
    """Whether the name is that of a table rather than of audio."""
    return bool(format_of(path)) and not path.is_dir()


def read_cells(path: Path, options: ReadOptions = DEFAULTS) -> pd.DataFrame:
    """The cells below the header: text, or numbers where the format has them."""
    if not path.is_file():
        raise TurnjudgeError(f"{path}: no such table. Check the path, or make it with `turnjudge extract AUDIO`.")
    check_file(path)
    named, encoding = list(options.columns.values()), options.encoding
    match format_of(path):
        case "workbook":
            return _read_workbook(path, named)
        case "parquet":
            return _read_parquet(path)
        case "jsonl":
            return _read_json_lines(path, encoding)
        case "arff":
            return read_arff(path, encoding)
    return read_delimited(path, named, encoding)


def _read_parquet(path: Path) -> pd.DataFrame:
    from pyarrow import parquet

    with open_bytes(path) as file:
        try:
            table = parquet.ParquetFile(file, pre_buffer=False)
            check_shape(path, table.metadata.num_rows, table.metadata.num_columns)
            names = [name for name in table.schema_arrow.names if not name.startswith("__index_level_")]
            return from_batches(path, table.iter_batches(8192, columns=names, use_threads=False), 1)
        except (pa.ArrowException, UnicodeError) as error:
            raise TurnjudgeError(f"{path}: cannot be read as Parquet ({error}). Export it again.") from None


def _read_workbook(path: Path, named: Collection[str]) -> pd.DataFrame:
    """The visible tab whose header looks most like ours, and below it any others with the same header."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    with open_bytes(path) as file:
        try:
            book = CalamineWorkbook.from_filelike(file)
            names = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
            sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in names]
        except CalamineError as error:
            raise TurnjudgeError(f"{path}: cannot be read as a workbook ({error}). Save it again, or as CSV.") from None
    if not sheets:
        return pd.DataFrame()
    heads = [[list(map(_shown, row)) for row in sheet.to_python(False, HEADER_ROWS)] for sheet in sheets]
    found = [header_row(head, named) for head in heads]
    headers = [head[above] if head else [] for head, (above, _) in zip(heads, found, strict=True)]
    best = max(range(len(sheets)), key=lambda tab: found[tab][1])
    tabs = [tab for tab, header in enumerate(headers) if header == headers[best]]
    if len(tabs) > 1:
        log.info("%s: the tabs %s are read as one table.", path, examples((names[tab] for tab in tabs), 12))
    if others := [name for tab, name in enumerate(names) if heads[tab] and tab not in tabs]:
        log.warning("%s: tabs with other headers than %s are not read: %s.", path, names[best], examples(others))
    rows = (list(map(_shown, row)) for tab in tabs for row in sheets[tab].to_python(False)[found[tab][0] + 1 :])
    cells = from_rows(path, headers[best], rows, found[best][0] + 2)
    cells.attrs["title"] = " ".join(map(" ".join, heads[best][: found[best][0]]))
    return cells


def _shown(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return f"{cell:.0f}" if abs(cell) < _EXACT_DIGITS else f"{cell:.16E}"
    return str(pd.Timedelta(cell) if isinstance(cell, datetime.timedelta) else cell)


def _read_json_lines(path: Path, encoding: str) -> pd.DataFrame:
    keys: dict[str, None] = {}
    with open_text(path, encoding) as text:
        for record in _records(path, text):
            keys |= dict.fromkeys(record)
        text.seek(0)
        rows = ([_json_cell(record.get(key)) for key in keys] for record in _records(path, text))
        return from_rows(path, [_json_cell(key) for key in keys], rows, 1)


def _records(path: Path, lines: Iterable[str]) -> Iterator[dict]:
    decoder = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str)  # digits stay as they are written
    for number, line in enumerate(lines, 1):
        try:
            record = decoder.decode(line.strip() or "{}")
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            raise TurnjudgeError(f"{path}, row {number}: is not a JSON object. Write one whole object on each line.")
        yield record


def _json_cell(value: object) -> str:
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        value = "|".join(value)  # such as a turn's acts
    text = value if isinstance(value, str) else "" if value is None else json.dumps(value)
    return text if text.isascii() else text.encode(errors="replace").decode()  # JSON allows half a character
