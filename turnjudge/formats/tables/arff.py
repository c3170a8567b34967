"""WEKA's ARFF: a list of attributes, then comma-separated rows with `?` for a missing value."""

import re
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from turnjudge.errors import TurnjudgeError
from turnjudge.formats.tables.cells import from_rows
from turnjudge.formats.text import open_text

# WEKA's classifiers need a nominal class, and its values must be declared before the first row is seen.
_NOMINAL = {
    "label": "{satisfied,dissatisfied}",
    "judgment": "{satisfied,dissatisfied}",
    "role": "{customer,agent}",
    "channel": "{left,right}",
}
_ESCAPES = {"\\": "\\", "'": "'", "\n": "n", "\r": "r", "\t": "t"}
_UNESCAPES = {letter: character for character, letter in _ESCAPES.items()}
_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|\S+)", re.IGNORECASE)
_VALUE = re.compile(rf"""\s*+({_QUOTED}|[^,'"]*+)\s*+,""")


def quoted(cells: pd.Series) -> pd.Series:
    for character, letter in _ESCAPES.items():
        cells = cells.str.replace(character, "\\" + letter, regex=False)
    return "'" + cells + "'"


def arff_header(table: pd.DataFrame) -> str:
    names = quoted(pd.Series(table.columns, dtype="str"))
    kinds = [_NOMINAL.get(name, "string" if dtype == "str" else "numeric") for name, dtype in table.dtypes.items()]
    attributes = "".join(f"@attribute {name} {kind}\n" for name, kind in zip(names, kinds, strict=True))
    return f"@relation turns\n\n{attributes}\n@data\n"


def read_arff(path: Path, encoding: str) -> pd.DataFrame:
    with open_text(path, encoding) as text:
        lines = enumerate(map(str.strip, text), 1)
        header: list[str] = []
        for number, line in lines:
            if line.lower() == "@data":
                return from_rows(path, header, _rows(path, lines), number + 1)
            if attribute := _ATTRIBUTE.match(line):
                header.append(_value(attribute[1]))
    raise TurnjudgeError(f"{path}: has no @data line, so it is not ARFF. Export it again.")


def _rows(path: Path, lines: Iterator[tuple[int, str]]) -> Iterator[list[str]]:
    for number, line in lines:
        row, place, line = [], 0, "" if line.startswith("%") else line + ","
        while place < len(line):
            value = _VALUE.match(line, place)
            if not value or line.startswith("{"):
                raise TurnjudgeError(f"{path}, row {number}: is sparse or has a stray quote. Save it as plain ARFF.")
            row.append(_value(value[1].strip()))
            place = value.end()
        yield row


def _value(cell: str) -> str:
    if len(cell) > 1 and cell[0] in "'\"":
        return re.sub(r"\\(.)", lambda escape: _UNESCAPES.get(escape[1], escape[1]), cell[1:-1])
    return "" if cell == "?" else cell
