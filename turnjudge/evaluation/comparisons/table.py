"""The table of scored calls that a comparison reads, with its columns and values by the names that the user types."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from turnjudge.errors import TurnjudgeError, examples
from turnjudge.evaluation.comparisons.columns import Column, own_names
from turnjudge.formats.options import DEFAULTS
from turnjudge.formats.tables.typed import Table, as_text, name_of, typed_table
from turnjudge.schema.call_columns import NUMBERS
from turnjudge.schema.parties import plain
from turnjudge.schema.statuses import FAILED


class ScoredCalls:
    """It keeps `notes` on what is left out or could not be read."""

    def __init__(self, scores: Table) -> None:
        if not isinstance(scores, pd.DataFrame):
            scores = Path(scores) / "calls.csv" if Path(scores).is_dir() else Path(scores)
            if not scores.is_file():
                raise TurnjudgeError(f"{scores}: is not there. Give the folder that `turnjudge score` wrote.")
        self.source, self.notes = name_of(scores), list[str]()
        self.table = typed_table(scores, DEFAULTS, NUMBERS, sheet=False).reset_index(drop=True)
        if "role" in self.table or not {"predicted_call_rating", "p_dissatisfied"} & set(self.table):
            raise TurnjudgeError(f"{self.source}: is no table of scored calls. Give the folder that `score` wrote.")
        if "status" in self.table:
            self.count((failed := self.table["status"] == FAILED).sum(), "could not be scored")
            self.table = self.table[~failed].reset_index(drop=True)

    def count(self, left_out: int, why: str, whose: Iterable[str] = ()) -> None:
        if left_out:
            groups = ", ".join(whose)
            self.notes.append(f"{left_out:,} calls {why}, and are left out{groups and ': '}{groups}.")

    def column(self, typed: str) -> Column:
        """The user's own `duration` is meant before the one that `score` measured."""
        names = {plain(name): name for name in self.table}
        name = names.get(f"sheet_{plain(typed)}") or (typed if typed in self.table else names.get(plain(typed)))
        if name is None or not (column := Column.of(self.table[name])).values:
            raise TurnjudgeError(f"{self.source}: has no {'values in' if name else 'column'} `{typed}`. {self.cure()}")
        if column.doubt and column.doubt not in self.notes:
            self.notes.append(column.doubt)
        return column

    def cure(self) -> str:
        own = [name for name in own_names(self.table) if name != "call_rating"]
        again = "score again with a sheet that has it (--ratings FILE), and with --keep if the folder is private."
        return f"Choose among {examples(own, 12)}, or {again}" if own else again[0].upper() + again[1:]

    def where(self, conditions: Mapping[str, object]) -> np.ndarray:
        """The calls that have, in each column, one of its values."""
        selected = np.ones(len(self.table), bool)
        for name, values in conditions.items():
            column = self.column(name)
            several = values if isinstance(values, Iterable) and not isinstance(values, str) else [values]
            selected &= np.any([having(column, as_typed(value)) for value in several], axis=0)
        if conditions and not selected.any():
            raise TurnjudgeError(f"{self.source}: no call meets all the conditions of --where. Leave one out.")
        return selected


def as_typed(value: object) -> str:
    """A value from Python, as the command line would give it."""
    return as_text(pd.Series([value])).fillna("").iloc[0]


def having(column: Column, value: str) -> np.ndarray:
    """The calls with a value, or within FROM..TO. None is an error, so that a slip lets no release pass."""
    if value in column.values or not value:
        calls = column.codes == (column.values.index(value) if value else -1)
    else:
        first, dots, last = value.partition("..")
        calls = column.within(first, last if dots else first)
    if not calls.any():
        raise TurnjudgeError(f"No call has the `{column.name}` '{value}'. There are {examples(column.values, 12)}.")
    return calls
