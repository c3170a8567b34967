"""Dividing calls by a column: by its values, by ranges of a number, or by periods."""

import math
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
import pandas as pd

from turnjudge.evaluation.comparisons.columns import FEW_VALUES, Column

_MOST_DAYS, _MOST_DAYS_IN_WEEKS = 14, 120
_RANGES = 6  # about so many


@dataclass(frozen=True)
class Grouping:
    """A column's values are in order, so each group is a run of them."""

    names: list[str]
    firsts: list[int]  # the place of each group's first value

    @classmethod
    def of(cls, names_of_values: list[str]) -> "Grouping":
        names = pd.Series(names_of_values, dtype="str").drop_duplicates()
        return cls(names.tolist(), names.index.tolist())

    def groups_of(self, codes: np.ndarray) -> np.ndarray:
        """The group of each of these values; -1 stays."""
        return np.searchsorted(self.firsts, codes, side="right") - 1


def ways_to_group(column: Column, selected: np.ndarray | slice = slice(None)) -> list[str]:
    """The most fitting for the `selected` calls first."""
    values = [column.values[code] for code in np.unique(column.codes[selected]) if code >= 0]
    if column.kind == "text":
        return ["value"]
    if column.kind == "number":
        return ["value", "range"] if len(values) <= FEW_VALUES else ["range", "value"]
    if len(values) <= _MOST_DAYS:
        return ["day", "week", "month"]
    days = (date.fromisoformat(values[-1]) - date.fromisoformat(values[0])).days
    return ["week", "day", "month"] if days <= _MOST_DAYS_IN_WEEKS else ["month", "week", "day"]


def grouping(column: Column, per: str) -> Grouping:
    if per == "month":
        return Grouping.of([day[:7] for day in column.values])
    if per == "week":
        days = map(date.fromisoformat, column.values)
        return Grouping.of([f"Week of {day - timedelta(day.weekday())}" for day in days])
    return Grouping.of(_ranges(np.array(column.values, float)) if per == "range" else column.values)


def split(column: Column, at: str) -> Grouping:
    """Two groups, of which the second starts `at` a value."""
    earlier, before = column.place_of(at, "left"), "Below" if column.kind == "number" else "Before"
    return Grouping([f"{before} {at}", f"From {at}"], [0, earlier])


def _ranges(numbers: np.ndarray) -> list[str]:
    rough = np.ptp(numbers) / _RANGES or 1.0
    power = 10.0 ** math.floor(math.log10(rough))
    step = min((power * factor for factor in (1, 2, 5, 10)), key=lambda own: abs(math.log(own / rough)))
    starts = np.floor(np.round(numbers / step, 9)) + 0.0
    return [f"{start * step:.12g} to under {(start + 1) * step:.12g}" for start in starts]
