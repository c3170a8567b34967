"""A comparison as a table on standard output."""

from typing import TYPE_CHECKING, Any

import pandas as pd

from turnjudge.cli.printing import figure, print_table
from turnjudge.evaluation.comparisons.changes import ALL_CALLS
from turnjudge.evaluation.comparisons.contrasts import BETTER, MODEL, WORSE

if TYPE_CHECKING:
    from turnjudge import Comparison

CHANGES_SHOWN = 10  # and any further ones that are clear


def print_comparison(comparison: "Comparison") -> None:
    outcome, rows = comparison.outcome, comparison.groups
    title = f"{outcome.title} by {comparison.by}, against {comparison.baseline or 'all the other calls'}"
    if comparison.by is None:
        title = f"{outcome.title} from {comparison.week}, against {comparison.baseline}"
        rows = rows.head(max(CHANGES_SHOWN, rows["verdict"].isin([WORSE, BETTER]).sum()))
        if len(rows) < len(comparison.groups):
            title += f": the {len(rows)} clearest changes of {len(comparison.groups):,} (--json has all)"

    def interval(low: float, high: float, *, change: bool) -> str | None:
        return None if pd.isna(low) else " to ".join(outcome.shown(end, change=change) for end in (low, high))

    def cells(row: Any) -> dict[str, object]:
        star = "*" if row.basis == MODEL and outcome.answer else ""
        survey = {"rated": f"{row.rated:,}", "survey": outcome.shown(row.survey), "model": outcome.shown(row.model)}
        survey["gap"] = figure(row.rated_gap, 2)
        return {
            "group": row.group if comparison.by else _change_name(row),
            "verdict": row.verdict + ("*" if row.verdict_basis == MODEL else ""),
            "calls": f"{row.calls:,}",
            **(survey if outcome.opinion and outcome.answer else {}),
            "mean": outcome.shown(row.mean) + star,
            "95% interval": interval(row.low, row.high, change=False),
            "difference" + " in points" * outcome.is_share: outcome.shown(row.difference, change=True),
            "its interval": interval(row.difference_low, row.difference_high, change=True),
        }

    table = list(map(cells, rows.itertuples()))
    print_table(figure(title), list(table[0]), (list(row.values()) for row in table), text_columns=2)
    if (rows[["basis", "verdict_basis"]] == MODEL).any(axis=None):
        print("* The model's opinion alone.")
    if "gap" in table[0]:
        print("survey, model: each alone. gap: the predictions for the rated calls, less those for the others.")
    print(figure(comparison.summary))


def _change_name(row: Any) -> str:
    if pd.isna(row.column):
        return ALL_CALLS
    return f"{row.column}={row.group}{' (new)' if row.against == ALL_CALLS else ''}"
