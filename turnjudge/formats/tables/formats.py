"""Which format a table's name stands for."""

from pathlib import Path

TABLE_FORMATS = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".arff": "arff",
    ".parquet": "parquet",
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), "workbook"),
}


def format_of(path: Path) -> str:
    """The format that the extension names, before any `.gz`; empty if it names none."""
    return TABLE_FORMATS.get(Path(path.name.lower().removesuffix(".gz")).suffix, "")
