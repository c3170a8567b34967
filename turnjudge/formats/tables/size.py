"""Refusing a table that is past a limit, before it costs time or memory."""

import zipfile
from contextlib import suppress
from pathlib import Path

from turnjudge.errors import TurnjudgeError
from turnjudge.formats.tables.formats import format_of
from turnjudge.formats.text import open_bytes
from turnjudge.limits import (
    LARGEST_TABLE_BYTES,
    LARGEST_WORKBOOK_BYTES,
    LONGEST_TABLE_LINE_BYTES,
    MOST_TABLE_CELLS,
    MOST_TABLE_COLUMNS,
    MOST_TABLE_ROWS,
)

_BLOCK = 2**20  # bytes


def check_shape(path: Path, rows: int, columns: int) -> None:
    if columns > MOST_TABLE_COLUMNS:
        raise TurnjudgeError(f"{path}: has more columns than the limit of {MOST_TABLE_COLUMNS:,}. Remove some.")
    for what, count, limit in (("rows", rows, MOST_TABLE_ROWS), ("cells", rows * columns, MOST_TABLE_CELLS)):
        if count > limit:
            raise TurnjudgeError(f"{path}: has more {what} than the limit of {limit:,}. Split it by call.")


def check_file(path: Path) -> None:
    """The limits hold for what a file unpacks to. It is unpacked a block at a time, and nothing is kept."""
    kind = format_of(path)
    limit = LARGEST_WORKBOOK_BYTES if kind == "workbook" else LARGEST_TABLE_BYTES
    _check_bytes(path, path.stat().st_size, limit)
    with open_bytes(path) as file:
        size = lines = unbroken = 0
        while block := file.read(_BLOCK):
            _check_bytes(path, size := size + len(block), limit)
            if kind not in ("workbook", "parquet"):
                end = b"\n" if b"\n" in block else b"\r"
                check_shape(path, lines := lines + block.count(end), 1)
                longest = unbroken + len(block.partition(end)[0])
                unbroken = len(block.rpartition(end)[2]) if end in block else longest
                if longest > LONGEST_TABLE_LINE_BYTES:
                    raise TurnjudgeError(
                        f"{path}: has a line longer than the limit of {LONGEST_TABLE_LINE_BYTES >> 20} MB. "
                        "Give each row a line of its own."
                    )
        if kind == "workbook":
            with suppress(zipfile.BadZipFile), zipfile.ZipFile(file) as book:  # the reader says what is wrong with it
                _check_bytes(path, sum(part.file_size for part in book.infolist()), LARGEST_TABLE_BYTES)


def _check_bytes(path: Path, size: int, limit: int) -> None:
    if size > limit:
        raise TurnjudgeError(f"{path}: holds more than the limit of {limit >> 20:,} MB. Split it by call.")
