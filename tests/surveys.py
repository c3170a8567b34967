"""Simulated rows of `calls.csv` whose truth is known: skewed ratings, a share of them seen, and a fallible model."""

import numpy as np
import pandas as pd

USUAL = (0.04, 0.03, 0.06, 0.15, 0.72)  # the shares of the ratings 1 to 5
WORSE = (0.14, 0.08, 0.10, 0.16, 0.52)


def mean_of(shares):
    return float(np.dot(shares, range(1, 6)))


def surveyed(rng, count, rated, *, shares=USUAL, bias=0.0, rho=0.6, **columns):
    """Predictions correlate with the ratings by `rho`, and are off by `bias`. Each call is `rated` with that chance."""
    ratings, usual = rng.choice(5, count, p=shares) + 1.0, mean_of(USUAL)
    spread = np.sqrt(np.dot(USUAL, (np.arange(1, 6) - usual) ** 2))
    predicted = usual + bias + rho**2 * (ratings - usual) + rho * np.sqrt(1 - rho**2) * rng.normal(0, spread, count)
    is_rated = rng.random(count) < rated
    return pd.DataFrame(
        {
            "predicted_call_rating": predicted,
            "call_rating": np.where(is_rated, ratings, np.nan),
            "survey_judgment": np.where(is_rated, np.where(ratings <= 3, "dissatisfied", "satisfied"), None),
            "judgment": np.where(predicted < 3.8, "dissatisfied", "satisfied"),
            **columns,
        }
    )


def releases(rng, count, rated, *, rho=0.6, **of_the_second):
    """As many calls of the bots v1 and v2."""
    first = surveyed(rng, count, rated, rho=rho, bot="v1")
    return pd.concat([first, surveyed(rng, count, rated, rho=rho, bot="v2", **of_the_second)], ignore_index=True)
