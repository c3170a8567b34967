"""Whether two sets of pieces are one person's voice, and where in a run of pieces the voice changes.

A set is summed up in a row of moments: its weight, its weighted squares, and its weighted sum in each dimension. Rows
add up, so all the places for a cut are weighed at once.
"""

import numpy as np

from turnjudge.turns.diarisation.pieces import Pieces

# Variances, in the units of `Pieces.voices`:
_SAME = 0.2  # of the difference between two long samples of one voice
_OTHER = 1.5  # what two voices add to that
_PIECE = 1.0  # of a usual piece about its voice, before the pieces themselves show it
_PRIOR_PIECES = 4
_USUAL_PIECE = 1.2  # seconds
_FREE_DIMENSIONS = 10  # the 26 are far from independent


def moments(pieces: Pieces) -> np.ndarray:
    """A row for each piece."""
    ones, squares = np.ones(len(pieces.heard)), (pieces.voices**2).mean(axis=1)
    return np.column_stack([ones, squares, pieces.voices]) * (pieces.heard / _USUAL_PIECE)[:, None]


def seconds(sums: np.ndarray) -> np.ndarray:
    return sums[..., 0] * _USUAL_PIECE


def apart(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """The log odds of two voices against one, from the summed moments of each set. An empty set gives 0."""
    weights = [np.maximum(sums[..., 0], 1e-9) for sums in (one, other)]
    distance = ((one[..., 2:] / weights[0][..., None] - other[..., 2:] / weights[1][..., None]) ** 2).mean(axis=-1)
    freedom = np.maximum(weights[0] - 1, 0) + np.maximum(weights[1] - 1, 0)
    spread = (_scatter(one) + _scatter(other) + _PRIOR_PIECES * _PIECE) / (freedom + _PRIOR_PIECES)
    same = _SAME + spread * (1 / weights[0] + 1 / weights[1])
    return _FREE_DIMENSIONS / 2 * (distance * (1 / same - 1 / (same + _OTHER)) - np.log1p(_OTHER / same))


def stranger_at_start(rows: np.ndarray, sides: np.ndarray, cuts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each of the `cuts` (numbers of pieces): the log likelihood that an opening in a voice of its own ends there,
    and the log odds that this voice is none of the later `sides`."""
    opening = rows.cumsum(axis=0)[cuts - 1]
    later = np.array([(rows * (sides == side)[:, None])[::-1].cumsum(axis=0)[::-1][cuts] for side in np.unique(sides)])
    fits = -_FREE_DIMENSIONS / 2 * (_scatter(opening) + _scatter(later).sum(axis=0)) / _PIECE
    returns = later[..., 0] >= np.minimum(opening[:, 0] / 2, later[..., 0].max(axis=0))
    return fits, np.where(returns, apart(opening, later), np.inf).min(axis=0)


def change_of_voice(rows: np.ndarray, least: float) -> tuple[int, float]:
    """The likeliest first piece of a second voice, and the log odds of one. Each has at least `least` seconds."""
    before = rows.cumsum(axis=0)[:-1]
    after = rows.sum(axis=0) - before
    allowed = np.flatnonzero(np.minimum(seconds(before), seconds(after)) >= least)
    if not len(allowed):
        return 0, -np.inf
    best = allowed[(_scatter(before) + _scatter(after))[allowed].argmin()]
    return int(best) + 1, float(apart(before[best], after[best]))


def _scatter(sums: np.ndarray) -> np.ndarray:
    return sums[..., 1] - (sums[..., 2:] ** 2).mean(axis=-1) / np.maximum(sums[..., 0], 1e-9)
