"""What `score` returns, and the folder that it writes."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from turnjudge.tables.load import load_turns
from turnjudge.tables.write import write_table

OUTPUTS = ("turns.csv", "calls.csv", "problems.csv", "report.html")


@dataclass(frozen=True)
class Scores:
    """`calls` worst first, the `problems` of those that failed, and the scored `turns`."""

    calls: pd.DataFrame
    problems: pd.DataFrame
    _load_turns: Callable[[], pd.DataFrame]

    @cached_property
    def turns(self) -> pd.DataFrame:
        """Read back on first use if the scores went to a folder, so that scoring an archive needs little memory."""
        return self._load_turns()


def keep_turns(parts: Iterable[pd.DataFrame], folder: Path | None) -> Callable[[], pd.DataFrame]:
    """Take the scored turns as they come, and return a way to get them all."""
    if folder is None:
        whole = pd.concat(parts, ignore_index=True)
        return lambda: whole
    path = folder.absolute() / "turns.csv"
    write_table(parts, path)
    return lambda: load_turns(path).reset_index(drop=True)
