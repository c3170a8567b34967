"""What changed in the latest week, among the groups of all columns."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
import pandas as pd

from turnjudge.evaluation.comparisons.columns import Column
from turnjudge.evaluation.comparisons.contrasts import BETTER, WORSE, Contrasts, Rows, members
from turnjudge.evaluation.comparisons.groups import grouping, ways_to_group

WEEK, WEEKS_BEFORE = 7, 4
ALL_CALLS = "all calls"
SAME_GROUP = "the same group"


@dataclass(frozen=True)
class Period:
    first: date
    last: date
    rows: Rows

    def __str__(self) -> str:
        return f"{self.first} to {self.last}"


def latest_week(dates: Column, selected: np.ndarray) -> tuple[Period, Period]:
    """The seven days that end with the latest call's, so that they are whole on any morning; and the weeks before."""
    last = date.fromisoformat(dates.values[dates.codes[selected].max()])

    def period(from_days_ago: int, to_days_ago: int) -> Period:
        ends = last - timedelta(from_days_ago), last - timedelta(to_days_ago)
        return Period(*ends, np.flatnonzero(selected & dates.within(*map(str, ends))))

    return period(WEEK - 1, 0), period(WEEK * (1 + WEEKS_BEFORE) - 1, WEEK)


def changes(contrasts: Contrasts, columns: Iterable[Column], latest: Rows, before: Rows) -> pd.DataFrame:
    """All calls, and each group that has enough of them, against itself before. The clearest falls come first.

    A group that is new, such as a release, is set against all the earlier calls.
    """
    tested: list[tuple[str | None, str, str, Rows, Rows]] = [(None, ALL_CALLS, ALL_CALLS, latest, before)]
    for column in columns:
        groups = grouping(column, ways_to_group(column)[0])
        codes = groups.groups_of(column.codes)
        earlier = members(codes, before)
        for group, rows in members(codes, latest).items():
            against, those = (SAME_GROUP, earlier[group]) if group in earlier else (ALL_CALLS, before)
            is_all = against == SAME_GROUP and len(rows) + len(those) == len(latest) + len(before)
            if contrasts.has_enough(rows) and contrasts.has_enough(those) and not is_all:
                tested.append((column.name, groups.names[group], against, rows, those))
    names = pd.DataFrame([test[:3] for test in tested], columns=["column", "group", "against"], dtype="str")
    table = pd.concat([names, contrasts.table((test[3:] for test in tested), len(tested))], axis=1)
    clarity = table["difference"].abs() / (table["difference_high"] - table["difference_low"])
    order = np.lexsort((-clarity.fillna(0), table["verdict"] != BETTER, table["verdict"] != WORSE))
    return table.iloc[order].reset_index(drop=True)
