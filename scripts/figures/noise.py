"""What the evaluation says of tables in which there is nothing to learn."""

from collections.abc import Callable

import numpy as np
import pandas as pd

import turnjudge
from figures.common import Data, print_markdown

TABLES = 100
CALLS, TURNS, FEATURES, SPEAKERS = 30, 4, 6, 10


def _features(rng: np.random.Generator) -> pd.DataFrame:
    values = pd.DataFrame(rng.normal(size=(CALLS * TURNS, FEATURES))).add_prefix("x_")
    return values.assign(call=[f"c{turn // TURNS:02}" for turn in values.index], role="customer")


def rated_calls(rng: np.random.Generator) -> pd.DataFrame:
    return _features(rng).assign(call_rating=rng.permutation(np.arange(CALLS) % 5 + 1).repeat(TURNS))


def rated_turns(rng: np.random.Generator) -> pd.DataFrame:
    """Speakers differ in how they rate, so that each one's absence moves the prior."""
    speaker = np.arange(CALLS * TURNS) * SPEAKERS // (CALLS * TURNS)
    ratings = rng.normal(np.linspace(2.5, 4.5, SPEAKERS)[speaker]).round().clip(1, 5)
    return _features(rng).assign(speaker=[f"s{number}" for number in speaker], rating=ratings)


def _row(name: str, table: Callable[[np.random.Generator], pd.DataFrame], folds: int | None) -> dict[str, str]:
    results = [turnjudge.loso_eval(table(np.random.default_rng(seed)), folds=folds, jobs=1) for seed in range(TABLES)]
    combined = pd.DataFrame([result.models.loc["combined"] for result in results])
    return {
        "Noise": name,
        "Mean rho": f"{combined['rho'].mean():+.3f}",
        "Mean AUC": f"{combined['auc'].mean():.3f}",
        "Rho's interval is below zero": f"{sum(high < 0 for _, high in combined['rho_interval'])} of {TABLES}",
        "Said to beat chance": f"{sum(result.quality().beats_chance for result in results)} of {TABLES}",
    }


DESIGNS = (
    (f"{CALLS} rated calls, each left out in turn", rated_calls, None),
    (f"{CALLS} rated calls in five folds, as in `train`", rated_calls, 5),
    (f"{CALLS * TURNS} rated turns of {SPEAKERS} speakers, each left out in turn", rated_turns, None),
)


def noise(data: Data) -> None:
    print_markdown([_row(*design) for design in DESIGNS])
