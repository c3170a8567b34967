"""The page of `loso-eval --report`: one file, with nothing beside it."""

from pathlib import Path

import pandas as pd

from turnjudge.evaluation.turns.results import Evaluation, records
from turnjudge.files import whole_file
from turnjudge.report.page.render import write_page


def write_evaluation(evaluation: Evaluation, ranking: pd.DataFrame, path: Path, *, facts: list[str]) -> None:
    """`ranking` is what `ranking_over_folds` gives. `facts` are sentences about the table."""
    figures = evaluation.to_dict()
    ranking = ranking.set_index("feature")
    if len(evaluation.feature_stability):
        ranking["kept"] = evaluation.feature_stability.reindex(ranking.index, fill_value=0.0)
    data = {
        **figures,
        # As lists, because a browser would reorder an object's numeric keys.
        "per_group": _rows(evaluation.per_group),
        "ranking": _rows(ranking),
        "calibration": evaluation.calibration.to_dict("records"),
    }
    with whole_file(path) as scratch:
        quality, versus = evaluation.quality(), evaluation.versus
        write_page(scratch, "evaluation.html", data=data, quality=quality, versus=versus, facts=facts)


def _rows(table: pd.DataFrame) -> list[dict[str, object]]:
    return [{"name": str(name), **row} for name, row in records(table).items()]
