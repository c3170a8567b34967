"""Co-training: the sources teach one another where, within a call, the trouble lies.

A call's rating says nothing of that. But if callers sound worse after some act, that act marks trouble; and what else
changes in their voices after it is then a sign of trouble too. A source that another cannot explain is left as it is.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from turnjudge.evidence.learning import Basis, Equations
from turnjudge.evidence.registry import SOURCES
from turnjudge.training.crossfit import trust
from turnjudge.training.supervision import Supervision

# How often an act occurs in bad calls can mislead: it may be the agent's remedy. So what ratings say of it counts half.
_ACTS_FROM_RATINGS = 0.5
_COTRAINING_GAIN = 2.0  # the acts give a mean over many turns, which is weaker than what it points at, and surer


@dataclass(frozen=True)
class Fitted:
    """One source's weights, scaled so that its scores are log likelihood ratios."""

    basis: Basis
    weights: np.ndarray
    held_out: np.ndarray  # of the turns that settings are chosen on; NaN without evidence
    cotraining_penalty: float


def cotrained(fitted: dict[str, Fitted], turns: np.ndarray, some: np.ndarray, known: Supervision) -> dict[str, Fitted]:
    """The bases were made from `turns`. The held-out scores are those of `some` of them, which `known` describes.

    It fades as labels come to say where the trouble lies.
    """
    content = {name: source for name, source in fitted.items() if not SOURCES[name].marks_events}
    events = [name for name in fitted if name not in content]
    if not events or not content or not (reliance := known.reliance_on_ratings):
        return fitted
    rows = sparse.eye_array(len(turns), format="csr")[np.searchsorted(turns, some)]
    number = np.unique(known.call, return_inverse=True)[1]

    def taught(source: Fitted, target: np.ndarray, kept: float = 1.0) -> Fitted:
        added = source.basis.solve([Equations(rows, target, of_calls=False)], [source.cotraining_penalty])
        gained = source.basis.scores(some, added)[:, 0]
        return replace(source, weights=kept * source.weights + added[:, 0], held_out=kept * source.held_out + gained)

    def within_calls() -> np.ndarray:
        # What is still the starter's score knows nothing of these calls, and would pin its own errors on an act.
        ratings = len(known.rated_calls[1])
        total = np.nansum([trust(source.basis, ratings) * source.held_out for source in content.values()], axis=0)
        return total - (np.bincount(number, total) / np.bincount(number))[number]

    expected = np.nansum([taught(fitted[name], within_calls(), kept=0.0).held_out for name in events], axis=0)
    content = {
        name: taught(source, reliance * _COTRAINING_GAIN * expected / len(content)) for name, source in content.items()
    }
    kept = 1 - reliance * (1 - _ACTS_FROM_RATINGS)
    return content | {name: taught(fitted[name], reliance * within_calls(), kept) for name in events}
