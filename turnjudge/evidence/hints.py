"""Letting the sources teach one another where, within a call, the trouble lies.

A call's rating says nothing of that. But if callers sound worse after some act, that act marks trouble; and what else
changes in their voices after it is then a sign of trouble too. A source that another cannot explain is left as it is.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from turnjudge.evidence.crossfit import Basis
from turnjudge.evidence.supervision import Equations

# How often an act occurs in bad calls can mislead: it may be the agent's remedy. So that lesson counts half.
_ACTS_FROM_RATINGS = 0.5
_HINT_GAIN = 2.0  # a hint is the mean over many turns, so it is weaker than the thing it points at, and surer


@dataclass(frozen=True)
class Fitted:
    """One source's weights, scaled so that its scores are log likelihood ratios."""

    basis: Basis
    weights: np.ndarray
    held_out: np.ndarray  # of the turns that settings are chosen on; NaN without evidence
    hint_penalty: float


def with_hints(fitted: dict[str, Fitted], turns: np.ndarray, some: np.ndarray, call: np.ndarray) -> dict[str, Fitted]:
    """The bases were made from `turns`. The held-out scores are those of `some` of them, whose calls are `call`."""
    content = {name: source for name, source in fitted.items() if name != "acts"}
    if "acts" not in fitted or not content:
        return fitted
    rows = sparse.eye_array(len(turns), format="csr")[np.searchsorted(turns, some)]
    number = np.unique(call, return_inverse=True)[1]

    def taught(source: Fitted, hint: np.ndarray, kept: float = 1.0) -> Fitted:
        lesson = source.basis.solve([Equations(rows, hint, of_calls=False)], [source.hint_penalty])
        gained = source.basis.scores(some, lesson)[:, 0]
        return replace(source, weights=kept * source.weights + lesson[:, 0], held_out=kept * source.held_out + gained)

    def within_calls() -> np.ndarray:
        total = np.nansum([source.held_out for source in content.values()], axis=0)
        return total - (np.bincount(number, total) / np.bincount(number))[number]

    expected = np.nan_to_num(taught(fitted["acts"], within_calls(), kept=0.0).held_out)
    content = {name: taught(source, _HINT_GAIN * expected / len(content)) for name, source in content.items()}
    return content | {"acts": taught(fitted["acts"], within_calls(), _ACTS_FROM_RATINGS)}
