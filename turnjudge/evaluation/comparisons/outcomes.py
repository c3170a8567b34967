"""What groups of calls can be compared by, and what the model and the survey each say of it."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from turnjudge.formats.tables.numbers import rounded
from turnjudge.schema.call_columns import CALLER_NUMBER, HELD_OUT, SURVEY_JUDGMENT
from turnjudge.schema.scale import USUAL, is_usual

FEWEST_RATINGS = 10  # in a group, for an estimate that the survey backs
_READ = (
    *("predicted_call_rating", "p_dissatisfied", "judgment"),
    *("call_rating", SURVEY_JUDGMENT, "speaker", CALLER_NUMBER),
)
_CLASSES = {"dissatisfied": 1, "satisfied": 0}
_MEASURED = {  # by column: the title and the decimals
    "interruptions": ("Number of interruptions", 2),
    "silence": ("Silence in seconds", 1),
    "queue_time": ("Time in the queue in seconds", 1),
    "hold_time": ("Time on hold in seconds", 1),
    "transfers": ("Number of transfers", 2),
}


@dataclass(frozen=True)
class Outcome:
    """The page gets these as they are. `opinion` and `answer` name columns of `figures_of`."""

    key: str
    title: str
    better: Literal[1, -1]  # the sign of a change for the better
    decimals: int  # as it is shown. A change that rounds to nothing gets no verdict.
    opinion: str | None = None  # what the model says of each call
    answer: str | None = None  # what the survey says of some, or what was measured
    is_share: bool = False
    line: tuple[float, float] = (0.0, 1.0)  # the intercept and slope that bring the opinion onto the answers' scale
    weights: tuple[float | None, float | None] = (0.0, 0.0)  # the range of the weight that predictions may get
    bounds: tuple[float | None, float | None] = (None, None)
    surprises: tuple[float, float] = (0.0, 0.0)  # of the opinions and of the answers: see `_surprise`

    @property
    def is_surveyed(self) -> bool:
        return self.answer not in (None, *_MEASURED)

    @property
    def lack(self) -> str:
        """What the calls have that count for nothing."""
        if not self.opinion:
            return f"no {self.title.lower()}"
        return "neither a prediction nor a rating" if self.answer else "no prediction"

    def shown(self, value: float, *, change: bool = False) -> str:
        """As the page shows it: a share in whole percent, and a change in it in points."""
        if np.isnan(value):
            return "-"
        if self.is_share and not change:
            return f"{rounded(100 * value, 0)}%"
        text = rounded(100 * value, 1) if self.is_share else rounded(value, self.decimals)
        return f"+{text}" if change and float(text) > 0 else text


def predictions(calls: pd.DataFrame) -> pd.Series:
    """The predicted ratings or, from a model that gives none, the chance of satisfaction."""
    ratings = calls["predicted_call_rating"]
    return ratings if ratings.notna().any() else 1 - calls["p_dissatisfied"]


def figures_of(calls: pd.DataFrame) -> pd.DataFrame:
    """From rows of `calls.csv`, all that the estimates read, as numbers."""
    given = calls.reindex(columns=_READ)
    prediction, survey = predictions(given), given["call_rating"].astype(float)
    if given[SURVEY_JUDGMENT].count():  # the survey is on the model's scale, so a rating off it is a code such as 99
        survey = survey.where(given[SURVEY_JUDGMENT].notna())
    figures = {
        "prediction": prediction,
        "held_out": calls.get(HELD_OUT, prediction).where(survey.notna(), prediction),
        "survey": survey,
        "bad": given["judgment"].map(_CLASSES),
        "survey_bad": given[SURVEY_JUDGMENT].map(_CLASSES),
        **calls.filter(_MEASURED).astype(float),
    }
    caller = pd.factorize(given["speaker" if "speaker" in calls else CALLER_NUMBER])[0]
    caller = np.where(caller < 0, caller.max(initial=-1) + (caller < 0).cumsum(), caller)  # each a caller of their own
    return pd.DataFrame(figures, dtype=float).assign(caller=caller)


def outcomes_of(calls: pd.DataFrame, figures: pd.DataFrame) -> dict[str, Outcome]:
    """Those that the calls have figures for, the usual one first."""
    survey, has_ratings = figures["survey"].dropna(), bool(calls.filter(["predicted_call_rating"]).count().sum())
    predicted = Outcome("predicted", "Chance of satisfaction", 1, 3, "prediction", is_share=True, bounds=(0, 1))
    if has_ratings:
        predicted = Outcome("predicted", "Predicted rating", 1, _decimals(figures["prediction"]), "prediction")
    bounds = USUAL if is_usual(survey.to_numpy()) else (None, None)
    alone = Outcome("survey", "Survey rating", 1, _decimals(survey), answer="survey", bounds=bounds)
    rating = replace(predicted, key="rating")
    if len(survey) >= FEWEST_RATINGS:
        rating = replace(alone, key="rating", title="Rating", opinion="prediction", weights=(0, 1))
        if not has_ratings or (SURVEY_JUDGMENT in calls and not figures["survey_bad"].count()):  # on another scale
            rating = replace(rating, line=_line(figures), weights=(0, None))
    answer = "survey_bad" if figures["survey_bad"].count() >= FEWEST_RATINGS else None
    share = Outcome(
        "dissatisfied", "Share of dissatisfied calls", -1, 3, "bad", answer, True, (0, 1), (None, 0), (0, 1)
    )
    measured = (
        Outcome(name, title, -1, decimals, answer=name, bounds=(0, None))
        for name, (title, decimals) in _MEASURED.items()
        if name in figures
    )
    return {
        outcome.key: replace(outcome, surprises=_surprises(outcome, figures))
        for outcome in (rating, share, predicted, alone, *measured)
        if figures[outcome.opinion or outcome.answer].count()
    }


def _decimals(ratings: pd.Series) -> int:
    return 1 if ratings.max() - ratings.min() > 20 else 2


def _line(figures: pd.DataFrame) -> tuple[float, float]:
    """The ratings' least-squares line in the predictions. It is flat if they run the wrong way."""
    pairs = pd.DataFrame({"x": figures["held_out"].fillna(figures["prediction"]), "y": figures["survey"]}).dropna()
    if not pairs["x"].std() > 0:
        return float(figures["survey"].mean()), 0.0
    slope = max(pairs["x"].cov(pairs["y"]) / pairs["x"].var(), 0.0)
    return float(pairs["y"].mean() - slope * pairs["x"].mean()), float(slope)


def _surprises(outcome: Outcome, figures: pd.DataFrame) -> tuple[float, float]:
    ends = np.array(() if None in outcome.bounds else outcome.bounds, float)  # possible, even if no call has them
    opinions, answers = figures.reindex(columns=[outcome.opinion, outcome.answer]).to_numpy(float).T
    opinions = np.r_[opinions, ends] if outcome.opinion == "bad" else outcome.line[1] * opinions
    return _surprise(opinions), _surprise(np.r_[answers, ends])


def _surprise(values: np.ndarray) -> float:
    """The squared distance from the mean at which the values' variance arises: their fourth moment over their second.

    A small group may by chance have no value so far out, and then seems much steadier than it is.
    """
    values = values[~np.isnan(values)]
    if len(np.unique(values)) < 2:
        return 0.0
    squares = (values - values.mean()) ** 2
    return float(squares @ squares / squares.sum())
