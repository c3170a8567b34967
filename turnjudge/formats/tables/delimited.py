"""Reading CSV and TSV, whatever their separator and whatever stands above the header."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import pandas as pd
import pyarrow as pa
from pyarrow import csv as arrow_csv

from turnjudge.errors import TurnjudgeError
from turnjudge.formats.tables.cells import from_batches, from_rows
from turnjudge.formats.tables.formulas import unguard
from turnjudge.formats.tables.headers import HEADER_ROWS, header_row
from turnjudge.formats.tables.size import check_shape
from turnjudge.formats.text import open_text
from turnjudge.limits import LONGEST_TABLE_LINE_BYTES
from turnjudge.schema.columns import is_feature

_SEPARATORS = ",;\t|"
_HEAD = 2**18  # characters from which the layout is told
_MANY_FEATURES = 10
csv.field_size_limit(max(csv.field_size_limit(), LONGEST_TABLE_LINE_BYTES))


@dataclass(frozen=True)
class _Layout:
    separator: str
    above: int  # rows above the header
    title: str  # their text
    header: list[str]
    sample: list[list[str]]  # the first rows below it


def read_delimited(path: Path, named: Collection[str], encoding: str) -> pd.DataFrame:
    with open_text(path, encoding) as text:
        head = text.read(_HEAD)
        layout = max((_layout(head, separator, named) for separator in _SEPARATORS), key=lambda pair: pair[0])[1]
        check_shape(path, 0, len(layout.header))
        cells = None
        if len(head) == _HEAD and sum(map(is_feature, layout.header)) >= _MANY_FEATURES:
            with suppress(
                pa.ArrowException, OSError
            ):  # an irregular table is read row by row, which can name the place
                cells = _read_regular(path, layout, text.encoding)
        if cells is None:
            cells = _read_rows(path, layout, text)
    for place, dtype in enumerate(cells.dtypes):
        if dtype == "str":
            cells.isetitem(place, unguard(cells.iloc[:, place]))
    cells.columns = unguard(pd.Series(cells.columns, dtype="str")).tolist()
    cells.attrs = {"separator": layout.separator, "title": layout.title}
    return cells


def _layout(head: str, separator: str, named: Collection[str]) -> tuple[tuple[int, ...], _Layout]:
    rows: list[list[str]] = []
    with suppress(csv.Error):
        lines = io.StringIO(head, newline="")
        rows.extend(islice(csv.reader(lines, delimiter=separator, skipinitialspace=True), HEADER_ROWS))
    above, likeness = header_row(rows, named)
    header = rows[above] if rows else []
    return (*likeness, len(header)), _Layout(
        separator, above, " ".join(map(" ".join, rows[:above])), header, rows[above + 1 :]
    )


def _read_regular(path: Path, layout: _Layout, encoding: str) -> pd.DataFrame:
    """A large feature table, whose numbers go from bytes straight to floats."""
    numbers = (
        cell for row in layout.sample for name, cell in zip(layout.header, row, strict=False) if is_feature(name)
    )
    comma = layout.separator != "," and any(re.fullmatch(r"-?0,\d+", cell) for cell in numbers)
    # Arrow opens the file itself: it reads ahead on a thread, which must not be left waiting for Python's lock.
    with pa.input_stream(path, compression="gzip" if path.suffix.lower() == ".gz" else None) as file:
        batches = arrow_csv.open_csv(
            file,
            arrow_csv.ReadOptions(
                use_threads=False,
                block_size=2**22,
                skip_rows=layout.above + 1,
                column_names=layout.header,
                encoding=encoding,
            ),
            arrow_csv.ParseOptions(delimiter=layout.separator, newlines_in_values=True, ignore_empty_lines=False),
            arrow_csv.ConvertOptions(
                column_types={name: pa.float64() if is_feature(name) else pa.string() for name in layout.header},
                decimal_point="," if comma else ".",
            ),
        )
        return from_batches(path, batches, layout.above + 2)


def _read_rows(path: Path, layout: _Layout, text: io.TextIOWrapper) -> pd.DataFrame:
    def read(quotes: bool) -> pd.DataFrame:
        text.seek(0)
        rows = islice(_rows(path, text, layout.separator, quotes), layout.above + 1, None)
        return from_rows(path, layout.header, rows, layout.above + 2)

    try:
        return read(quotes=True)
    except _BadQuote:
        if layout.separator != "\t":
            raise
        return read(quotes=False)  # in plain TSV a quote is a character like any other


class _BadQuote(TurnjudgeError):
    pass


def _rows(path: Path, lines: Iterable[str], separator: str, quotes: bool) -> Iterator[list[str]]:
    # Strict, because a quote that is never closed would swallow the rows after it.
    quote = '"' if quotes else None
    reader = csv.reader(lines, delimiter=separator, quotechar=quote, skipinitialspace=True, strict=True)
    done = 0
    try:
        for row in reader:
            done += 1
            yield row
    except csv.Error as error:
        raise _BadQuote(
            f"{path}, row {done + 1}: has a stray quote or an overlong cell ({error}). "
            "Close the quote, and double any quote inside a quoted cell."
        ) from None
