"""From each frame's own evidence to who speaks in it, given the whole call."""

import numpy as np

from turnjudge.compiled import kernel


@kernel
def smooth(evidence: np.ndarray, change_chances: np.ndarray) -> np.ndarray:
    """Posterior log odds of a symmetric two-state Markov chain, by the forward-backward algorithm.

    `evidence[i]` is frame i's log likelihood ratio, and `change_chances[i]` the chance of a change just before it.
    """
    odds = evidence.copy()
    for frame in range(1, len(odds)):
        odds[frame] += _carried(odds[frame - 1], change_chances[frame])
    behind = 0.0
    for frame in range(len(odds) - 1, 0, -1):
        behind = _carried(behind + evidence[frame], change_chances[frame])
        odds[frame - 1] += behind
    return odds


@kernel
def _carried(odds: float, change_chance: float) -> float:
    """What log odds for one frame say of its neighbour."""
    return 2 * np.arctanh((1 - 2 * change_chance) * np.tanh(odds / 2))
