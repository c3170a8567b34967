"""From a table file to cells of text, indexed by their line in the file."""

from pathlib import Path

import pandas as pd

from turnjudge.errors import TurnjudgeError
from turnjudge.limits import LARGEST_TABLE_BYTES
from turnjudge.tables.formulas import unguard


def is_table(path: Path) -> bool:
    """Whether the name is that of a table rather than of audio."""
    return not path.is_dir() and path.name.lower().endswith((".csv", ".csv.gz"))


def read_cells(path: Path) -> pd.DataFrame:
    """Every cell as text, blank cells as missing. The index holds line numbers."""
    if not path.is_file():
        raise TurnjudgeError(f"{path}: no such table. Check the path, or make it with `turnjudge extract AUDIO`.")
    if path.stat().st_size > LARGEST_TABLE_BYTES:
        raise TurnjudgeError(f"{path}: is larger than the limit of {LARGEST_TABLE_BYTES >> 30} GB. Split it by call.")
    try:
        cells = pd.read_csv(path, dtype=str, keep_default_na=False, na_values=[""], skip_blank_lines=False)
    except (ValueError, OSError) as error:
        raise TurnjudgeError(f"{path}: cannot be read as a table ({error}). Save it as CSV in UTF-8.") from None
    cells.index += 2
    return cells.dropna(how="all").apply(unguard)
