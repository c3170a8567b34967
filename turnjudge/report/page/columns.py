"""What the page filters and compares by: the user's own columns, such as a call's queue or date, and the outcomes."""

from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from turnjudge.errors import log
from turnjudge.evaluation.comparisons.cautions import on_ratings
from turnjudge.evaluation.comparisons.columns import Column, own_names
from turnjudge.evaluation.comparisons.estimates import FEWEST_CALLERS, RISK
from turnjudge.evaluation.comparisons.groups import grouping, ways_to_group
from turnjudge.evaluation.comparisons.outcomes import FEWEST_RATINGS, outcomes_of


def page_columns(calls: pd.DataFrame) -> list[dict[str, Any]]:
    """Each column's distinct values in order, for each call a place among them, and the ways to group them."""
    columns = [Column.of(calls[name]) for name in own_names(calls)]
    for doubt in filter(None, (column.doubt for column in columns)):
        log.warning("%s", doubt)
    return [
        {
            **vars(column),
            "codes": column.codes.tolist(),
            "isSequence": column.is_sequence(column.values),
            "ways": {
                way: None if way in ("value", "day") else vars(grouping(column, way)) for way in ways_to_group(column)
            },
        }
        for column in columns
        if column.values
    ]


def page_comparing(calls: pd.DataFrame, figures: pd.DataFrame) -> dict[str, Any]:
    """All that the page's estimates need besides each call's `figures`."""
    outcomes = outcomes_of(calls, figures)
    return {
        "outcomes": [asdict(own) | {"is_surveyed": own.is_surveyed, "lack": own.lack} for own in outcomes.values()],
        "risk": RISK,
        "fewestCallers": FEWEST_CALLERS,
        "fewestRatings": FEWEST_RATINGS,
        "cautions": list(on_ratings(calls, figures, outcomes.get("predicted"), {"all calls": np.arange(len(calls))})),
    }
