"""Rating scales, and the cut between dissatisfied and satisfied. A scale is never inferred from the values."""

from dataclasses import dataclass

import numpy as np

from turnjudge.arrays import Number, require
from turnjudge.errors import TurnjudgeError

USUAL = (1.0, 5.0)


@dataclass(frozen=True)
class Scale:
    """Ratings from `low` to `high`; `cut` or less is dissatisfied."""

    low: Number
    high: Number
    cut: Number

    def __post_init__(self) -> None:
        require(self.low <= self.cut < self.high, "the cut must lie within the scale")

    def __str__(self) -> str:
        return f"{self.low:g} to {self.high:g}; {self.cut:g} or less is dissatisfied"

    def labels(self, ratings: np.ndarray) -> np.ndarray:
        """1 for dissatisfied, 0 for satisfied, NaN where unrated."""
        return np.where(np.isnan(ratings), np.nan, ratings <= self.cut)

    def shares(self, ratings: np.ndarray) -> np.ndarray:
        """The share of dissatisfied turns that a call's rating suggests: all at the low end, half at the cut."""
        return np.where(ratings <= self.low, 1.0, np.interp(ratings, (self.low, self.cut, self.high), (1, 0.5, 0)))


def is_usual(ratings: np.ndarray) -> bool:
    return not ((ratings < USUAL[0]) | (ratings > USUAL[1])).any()


def scale_of(ratings: np.ndarray, column: str, ends: tuple[float, float] | None, cut: float | None) -> Scale | None:
    """The scale that was given, else 1 to 5 if the ratings lie within that, else None. By default, cut in half."""
    if np.isnan(ratings).all() or (ends is None and not is_usual(ratings)):
        return None
    low, high = ends or USUAL
    if low >= high:
        raise TurnjudgeError(f"The scale {low:g} to {high:g} is empty. Give its low end first; higher is better.")
    if np.nanmin(ratings) < low or np.nanmax(ratings) > high:
        raise TurnjudgeError(f"{_span(ratings, column)}, outside the scale {low:g} to {high:g}. Correct one of them.")
    cut = (low + high) / 2 if cut is None else cut
    if not low <= cut < high:
        raise TurnjudgeError(f"The cut {cut:g} does not split `{column}`'s scale of {low:g} to {high:g}. Move --cut.")
    return Scale(low, high, cut)


def unknown_scale(ratings: np.ndarray, column: str) -> TurnjudgeError:
    said = f"{_span(ratings, column)}, so it is not on the 1 to 5 scale. Give yours: --scale LOW HIGH."
    if len(np.unique(ratings[~np.isnan(ratings)])) == 2:
        said += " Higher must be better. If they are labels, use --column label=HEADER, --dissatisfied and --satisfied."
    return TurnjudgeError(said)


def _span(ratings: np.ndarray, column: str) -> str:
    return f"`{column}` runs from {np.nanmin(ratings):g} to {np.nanmax(ratings):g}"
