"""Setting some calls against others, on the best footing that both have: the survey's, or else the model's."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from turnjudge.evaluation.comparisons.estimates import FEWEST_CALLERS, RISK, Estimate, Interval, difference, estimate
from turnjudge.evaluation.comparisons.outcomes import FEWEST_RATINGS, Outcome

SURVEY, MODEL, MEASURED = "survey", "model", "measured"  # what a figure rests on
WORSE, BETTER, UNCLEAR, TOO_FEW, BASELINE = "worse", "better", "no clear difference", "too few callers", "baseline"
_ANY_ANSWERS = "answers, however few"
Rows = np.ndarray  # places in the table of calls


class Contrasts:
    """One outcome of a table of calls. `figures` is from `figures_of`."""

    def __init__(self, outcome: Outcome, figures: pd.DataFrame) -> None:
        self.outcome, self._callers = outcome, figures["caller"].to_numpy()
        columns = [outcome.opinion, outcome.answer, "held_out"]
        opinions, self._answers, self._held_out = figures.reindex(columns=columns).to_numpy(float).T
        self._opinions = outcome.line[0] + outcome.line[1] * opinions
        self.has_value = ~np.isnan(self._opinions) | ~np.isnan(self._answers)

    def has_enough(self, rows: Rows) -> bool:
        return len(np.unique(self._callers[rows])) >= FEWEST_CALLERS

    def table(self, pairs: Iterable[tuple[Rows, Rows | None]], tests: int) -> pd.DataFrame:
        """A row for each group and its reference, which is None for the baseline.

        Among many groups one would stand out by luck, so the risk is shared between the `tests`, by Bonferroni's rule.
        """
        return pd.DataFrame([self._row(these, those, RISK / max(tests, 1)) for these, those in pairs])

    def _estimates(self, rows: Rows) -> dict[str, Estimate]:
        """By what they rest on, the best first. Too few ratings for the survey to back a figure come last."""
        outcome, callers, held_out, found = self.outcome, self._callers[rows], self._held_out[rows], {}
        answered = estimate(self._answers[rows], held_out, callers, outcome.weights, outcome.surprises[1])
        if not outcome.opinion or (answered.count >= FEWEST_RATINGS and answered.callers >= FEWEST_CALLERS):
            found[SURVEY if outcome.is_surveyed else MEASURED] = answered
        if outcome.opinion:
            found[MODEL] = estimate(self._opinions[rows], held_out, callers, (0, 0), outcome.surprises[0])
        return found | {_ANY_ANSWERS: answered}

    def _row(self, these: Rows, those: Rows | None, risk: float) -> dict[str, Any]:
        own, change, shared, reference = self._estimates(these), Interval(), None, np.nan
        verdict = by_answers = BASELINE
        if those is not None:
            others = self._estimates(those)
            shared = next(basis for basis in own if basis in others)
            change, reference = difference(own[shared], others[shared], risk), others[shared].mean
            verdict = self._verdict(change)
            by_answers = self._verdict(difference(own[_ANY_ANSWERS], others[_ANY_ANSWERS], risk))
        basis, is_rated = next(iter(own)), ~np.isnan(self._answers[these]) & self.outcome.is_surveyed
        held_out, mean = pd.Series(self._held_out[these]), own[basis].interval(self.outcome.bounds)
        if basis == MODEL and self.outcome.answer:  # its narrow interval would pass for one of the survey's mean
            mean = Interval(mean.value)
        return {
            "calls": len(these),
            "rated": int(is_rated.sum()),
            "rated_gap": held_out[is_rated].mean() - held_out[~is_rated].mean(),
            "survey": pd.Series(self._answers[these][is_rated]).mean(),
            "model": own[MODEL].mean if MODEL in own else np.nan,
            **dict(zip(("mean", "low", "high"), mean, strict=True)),
            "basis": basis,
            "reference": reference,
            **dict(zip(("difference", "difference_low", "difference_high"), change, strict=True)),
            "verdict": verdict,
            "verdict_basis": shared,
            "survey_verdict": by_answers if self.outcome.is_surveyed else None,
        }

    def _verdict(self, change: Interval) -> str:
        if np.isnan(change.low):
            return TOO_FEW
        if change.low <= 0 <= change.high or abs(change.value) < 0.5 / 10**self.outcome.decimals:
            return UNCLEAR
        return BETTER if change.value * self.outcome.better > 0 else WORSE


def members(groups: np.ndarray, selected: np.ndarray) -> dict[int, Rows]:
    """The `selected` calls (a mask, or rows) of each group that has any, in the groups' order. -1 is no group."""
    rows = np.arange(len(groups))[selected]
    places = pd.Series(rows).groupby(groups[rows]).indices
    return {group: rows[own] for group, own in places.items() if group >= 0}


def side_by_side(contrasts: Contrasts, groups: dict[str, Rows], baseline: str | None) -> pd.DataFrame:
    """Each group against the baseline, or without one against all the other groups' calls."""
    everyone, sizes = np.concatenate(list(groups.values())), [len(rows) for rows in groups.values()]
    names = np.repeat(np.arange(len(groups)), sizes)
    pairs = (
        (rows, None if name == baseline else everyone[names != place] if baseline is None else groups[baseline])
        for place, (name, rows) in enumerate(groups.items())
    )
    tests = sum(contrasts.has_enough(rows) for name, rows in groups.items() if name != baseline)
    table = contrasts.table(pairs, 1 if len(groups) == 2 else tests)
    return pd.concat([pd.Series(list(groups), name="group", dtype="str"), table], axis=1)
