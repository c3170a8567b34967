"""What the first release stored opens whole, and scores as it did."""

from pathlib import Path

import pandas as pd
import pytest

import turnjudge

RELEASED = Path(__file__).parents[1] / "released"


@pytest.mark.parametrize("name", ["voice", "log", "combined", "paper", "concat1"])
def test_a_released_model_scores_a_released_table_as_it_did(name, tmp_path):
    model = turnjudge.load_model(RELEASED / f"{name}.json")
    turnjudge.save_model(model, tmp_path / "again.json")
    then = pd.read_csv(RELEASED / "scores.csv").query("model == @name").reset_index(drop=True)
    then = then.drop(columns=["model", "evidence"])  # the wording of evidence may improve
    for same in (model, tmp_path / "again.json"):
        scores = turnjudge.score(RELEASED / "features.csv.gz", same)
        now = scores.turns.dropna(subset="judgment").merge(scores.calls[["call", "predicted_call_rating"]])
        pd.testing.assert_frame_equal(now[then.columns], then, atol=2e-6, check_dtype=False)
