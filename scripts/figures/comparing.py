"""The intervals of `compare`: how often they cover the truth, and how many ratings the model saves."""

import sys
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

import turnjudge
from figures.common import TEST_SPEAKERS, TRAINING_SPEAKERS, Data, print_markdown
from turnjudge.evaluation.comparisons.contrasts import SURVEY, Contrasts, side_by_side
from turnjudge.evaluation.comparisons.estimates import estimate
from turnjudge.evaluation.comparisons.outcomes import figures_of, outcomes_of

sys.path.append(str(Path(__file__).parents[2] / "tests"))
from surveys import USUAL, WORSE, mean_of, releases, surveyed

SIMULATIONS, DRAWS = 500, 4000


def _compared(calls: pd.DataFrame, of: str, groups: dict, baseline: str | None) -> pd.DataFrame:
    """What `compare` gives, without the reading of a table."""
    figures = figures_of(calls)
    return side_by_side(Contrasts(outcomes_of(calls, figures)[of], figures), groups, baseline)


def _share(hits: pd.Series) -> str:
    return f"{hits.mean():.1%}" if len(hits) else "-"


def _has_any(verdicts: pd.Series) -> bool:
    return bool(verdicts.isin(["worse", "better"]).any())


def coverage(_: Data) -> None:
    """Two groups. The model is 0.3 too low in the second, which in every other simulation is also truly worse."""
    rng, rows = np.random.default_rng(0), []
    for count, rated in product((20, 50, 200, 500, 2000), (0.05, 0.2)):
        found, groups = [], {"v1": np.arange(count), "v2": count + np.arange(count)}
        for shares in [USUAL, WORSE] * SIMULATIONS:
            table = _compared(releases(rng, count, rated, shares=shares, bias=-0.3), "rating", groups, "v1")
            found.append(table.assign(truth=[mean_of(USUAL), mean_of(shares)], is_worse=shares is WORSE))
        table = pd.concat(found)
        means, changes = table[table["basis"] == SURVEY], table[table["verdict_basis"] == SURVEY]
        covered = (changes["truth"] - mean_of(USUAL)).between(changes["difference_low"], changes["difference_high"])
        rows.append(
            {
                "Calls a group": f"{count:,}",
                "Rated": f"{rated:.0%}",
                "Means that the survey backs": _share(table["basis"] == SURVEY),
                "Of those, covered": _share(means["truth"].between(means["low"], means["high"])),
                "Differences covered: only the model's errors differ": _share(covered[~changes["is_worse"]]),
                "Differences covered: a true fall": _share(covered[changes["is_worse"]]),
                "That fall is found": _share(changes["verdict"][changes["is_worse"]] == "worse"),
            }
        )
    print_markdown(rows)


def alarms(data: Data) -> None:
    """How often any verdict is given where no group differs."""
    ratings = pd.read_csv(data.shared / "corpora/uss-sgd.csv.gz").groupby("call")["call_rating"].first()
    calls, rng, row = ratings.reset_index().assign(p_dissatisfied=0.5), np.random.default_rng(0), {}
    for count in (2, 10, 40):
        tries = (dict(enumerate(np.split(rng.permutation(len(calls)), count))) for _ in range(200))
        verdicts = (_compared(calls, "survey", groups, None)["verdict"] for groups in tries)
        row[f"SGD in {count} groups"] = _share(pd.Series(map(_has_any, verdicts)))
    groups = dict(enumerate(np.split(np.arange(6000), 40)))
    verdicts = (_compared(surveyed(rng, 6000, 1), "survey", groups, None)["verdict"] for _ in range(200))
    row["40 groups of 150 skewed ratings"] = _share(pd.Series(map(_has_any, verdicts)))
    own = {"queue": 5, "team": 12, "language": 3}
    weeks = (
        surveyed(rng, 3500, 0.2, **{name: rng.integers(size, size=3500) for name, size in own.items()}).assign(
            day=np.tile(pd.date_range("2026-03-02", periods=35), 100)
        )
        for _ in range(200)
    )
    verdicts = (turnjudge.compare(week).groups["verdict"] for week in weeks)
    row["A week without change, in 21 groups"] = _share(pd.Series(map(_has_any, verdicts)))
    print_markdown([row])


def _worth(calls: pd.DataFrame) -> dict[str, str]:
    """The ratings that a survey alone needs to be as exact as 100 with the model, in groups drawn from these calls."""
    figures, rng, row = figures_of(calls).dropna(subset=["survey", "held_out"]), np.random.default_rng(0), {}
    weights = outcomes_of(calls, figures)["rating"].weights
    ratings, predicted = figures["survey"].to_numpy(), figures["held_out"].to_numpy()
    for count in (2000, 500):
        errors = []
        for drawn in rng.integers(len(ratings), size=(DRAWS, count)):
            seen = np.where(np.arange(count) < 100, ratings[drawn], np.nan)
            backed = estimate(seen, predicted[drawn], np.arange(count), weights, 0)
            errors.append([np.nanmean(seen) - ratings.mean(), backed.mean - ratings.mean()])
        alone, with_model = np.square(errors).mean(axis=0)
        row[f"100 ratings of {count:,} calls are worth"] = f"{100 * alone / with_model:.0f}"
    return {"Correlation with the ratings": f"{np.corrcoef(ratings, predicted)[0, 1]:.2f}", **row}


def saved(data: Data) -> None:
    maia = pd.read_csv(data.shared / "corpora/maia.csv.gz").drop(columns="label")
    home, new = data.staged(TRAINING_SPEAKERS, 160, 0), data.staged(TEST_SPEAKERS, 120, 1)
    turns = {
        folder: turnjudge.extract(
            folder / "calls", customer="left", ratings=folder / "ratings.csv", features="extended", store=folder, jobs=1
        )
        for folder in (home, new)
    }
    runs = {
        "`maia`, `starter`": (maia, "starter"),
        "`maia`, trained on its ratings, out of fold": (maia, turnjudge.train(maia, jobs=1)),
        "Staged calls, `starter`": (turns[new], "starter"),
        "Staged calls, trained on 160 of other speakers": (turns[new], turnjudge.train(turns[home], jobs=1)),
    }
    print_markdown([{"Calls and model": name, **_worth(turnjudge.score(*run).calls)} for name, run in runs.items()])
