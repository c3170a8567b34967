"""Dividing pieces between two speakers, and weighing that against there being only one.

The loudest difference in a call is often the customer's mood, not who speaks. So a division is judged as a whole, by
how well it explains both the voices and the taking of turns: speakers change at pauses, and moods last.

A piece's voice is its speaker's mean plus noise. The means (normal prior), the covariance of the noise (inverse
Wishart) and the chance of a change at each kind of pause (beta) are integrated out. What remains depends on the
division through a few sums, so every neighbouring division can be scored at once.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from turnjudge.turns.diarisation.pieces import Pieces
from turnjudge.turns.diarisation.stretches import Pause, pauses_between

# Variances, in the units of `Pieces.voices`:
_BETWEEN_SPEAKERS = 0.08  # of half the difference between two speakers
_PIECE = 0.1
_ONE_SECOND = 0.5  # from which sounds happen to be said; falls with the piece's length
_STRETCH = 0.15  # shared by the pieces of a stretch
_DRIFT = 0.4  # shared by pieces near in time
_DRIFT_SECONDS = 60.0

_PRIOR_PIECES = 30  # the expected covariance weighs as much as this many pieces...
_PRIOR_GROWTH = 2.0  # ...and this many for each piece, or a long call would explain its second voice away as noise
# Imagined counts of a change and of none, for each kind of pause.
_TURN_TAKING = np.array([(1.5, 24.0), (1.5, 6.0), (3.0, 1.0)])
_SMALLEST_SHARE = 0.05  # of the speech, for either speaker
_SHORTEST_NOTICE = 2.0  # seconds; a lively hello also sounds unlike the rest
_SPLIT_NOTICE = 6.0  # seconds; a third voice may have been divided between the two speakers...
_AGAINST_SPLIT_NOTICE = 4.5  # ...but these log odds speak against it, as two greetings sound unlike the rest too
_LONGEST_MOVE = 6  # pieces
_PRINCIPAL_STARTS = 5
_RULED_OUT = 1e6


@dataclass(frozen=True, slots=True)
class Division:
    sides: np.ndarray  # (pieces,) 1 or -1
    margins: np.ndarray  # (pieces,) log odds against the best division that gives the piece to the other speaker
    evidence: float  # log Bayes factor of two speakers against one
    stranger: float  # log Bayes factor of the call opening with a third voice, such as an announcement
    change_chances: np.ndarray  # for each kind of `Pause`

    @property
    def runs(self) -> int:
        return 1 + int(np.count_nonzero(np.diff(self.sides)))

    def take(self, some: np.ndarray) -> "Division":
        return replace(self, sides=self.sides[some], margins=self.margins[some])


def divide(pieces: Pieces) -> Division:
    """The best division found by climbing from several starts. Needs two pieces or more."""
    search = _Search(pieces)
    peaks = [search.climb(start) for start in search.starts()]
    score, sides = max(peaks, key=lambda peak: peak[0])
    numbers = np.arange(len(sides))
    moved = (numbers >= search.firsts[:, None]) & (numbers < search.lasts[:, None])
    differs = np.vstack([moved[1:], *(other != sides for _, other in peaks)])
    # A division and its mirror image are the same one.
    differs ^= (differs @ pieces.heard > pieces.heard.sum() / 2)[:, None]
    rivals = np.r_[search.scores(sides)[1:], [other for other, _ in peaks]]
    margins = score - np.where(differs, rivals[:, None], -np.inf).max(axis=0)
    evidence = score + np.logaddexp(0, -margins).sum()  # nearly as good divisions also speak for two voices
    changes = (sides[1:] != sides[:-1]) @ search.pauses
    chances = (changes + _TURN_TAKING[:, 0]) / (search.pauses.sum(axis=0) + _TURN_TAKING.sum(axis=1))
    return Division(sides, margins, float(evidence), search.stranger(sides), chances)


class _Search:
    """A move gives pieces [first, last) to the other speaker: a short run, or all the rest. Move 0 is empty."""

    def __init__(self, pieces: Pieces) -> None:
        count, self.dimensions = pieces.voices.shape
        self.heard = pieces.heard
        self.pauses = np.eye(len(Pause), dtype=int)[pauses_between(pieces.spans)]
        self.noise = _noise_covariance(pieces)
        precision = np.linalg.inv(self.noise)
        pull = precision.sum(axis=1)
        self.precision = precision - np.outer(pull, pull) / pull.sum()  # the call's own mean is left free
        weighted = self.precision @ pieces.voices
        self.prior_weight = _PRIOR_PIECES + _PRIOR_GROWTH * count
        scatter = self.prior_weight * np.eye(self.dimensions) + pieces.voices.T @ weighted
        self.loadings = np.linalg.solve(np.linalg.cholesky(scatter), weighted.T).T
        firsts, lasts = np.triu_indices(count + 1, 1)
        useful = ((lasts - firsts <= _LONGEST_MOVE) | (lasts == count)) & (lasts - firsts < count)
        self.firsts, self.lasts = np.r_[0, firsts[useful]], np.r_[0, lasts[useful]]
        changes = np.arange(count)[:, None]
        stays = np.maximum(self.pauses.sum(axis=0) - changes, 0)
        self.log_priors = _log_beta(_TURN_TAKING[:, 0] + changes, _TURN_TAKING[:, 1] + stays) - _log_beta(
            *_TURN_TAKING.T
        )

    def starts(self) -> list[np.ndarray]:
        """A change at every long pause, and a cut across each main direction in which the voices differ."""
        alternating = np.r_[0, self.pauses[:, Pause.LONG].cumsum()] % 2
        directions = np.linalg.svd(self.loadings, full_matrices=False)[0][:, :_PRINCIPAL_STARTS]
        return [np.where(start > 0, 1, -1) for start in (alternating, *(self.noise @ directions).T)]

    def climb(self, sides: np.ndarray) -> tuple[float, np.ndarray]:
        while True:
            scores = self.scores(sides)
            best = scores.argmax()
            if scores[best] <= scores[0] + 1e-6:
                return float(scores[0]), sides
            sides[self.firsts[best] : self.lasts[best]] *= -1

    def scores(self, sides: np.ndarray) -> np.ndarray:
        """After each move, the log probability of the division and the voices, less that of the voices as one."""
        lopsided = abs(self._after_moves(sides * self.heard)) > (1 - 2 * _SMALLEST_SHARE) * self.heard.sum()
        return self._voice_scores(sides) + self._turn_scores(sides) - _RULED_OUT * lopsided

    def stranger(self, sides: np.ndarray) -> float:
        """The most that is gained by giving the first pieces of the call a mean of their own."""
        pull = self.precision @ sides
        shares = pull / (1 / _BETWEEN_SPEAKERS + sides @ pull)
        first_turn = int(np.argmax(sides != sides[0]))
        opening = slice(max(first_turn, int(np.searchsorted(self.heard.cumsum(), _SPLIT_NOTICE))))
        precision = (self.precision - np.outer(shares, pull))[opening, opening]
        weights = precision.cumsum(axis=0).cumsum(axis=1).diagonal()
        contrasts = (self.loadings - np.outer(shares, sides @ self.loadings))[opening].cumsum(axis=0)
        gains = self._gain(contrasts, weights, 4 * _BETWEEN_SPEAKERS)
        gains[first_turn:] -= _AGAINST_SPLIT_NOTICE
        return float(gains[self.heard[opening].cumsum() >= _SHORTEST_NOTICE].max(initial=-np.inf))

    def _gain(self, contrasts: np.ndarray, weights: np.ndarray, variance: float) -> np.ndarray:
        """The log Bayes factor of each added offset, given its prior variance and its fit to the voices."""
        explained = (contrasts**2).sum(axis=1) / (1 / variance + weights)
        freedom = self.prior_weight + self.dimensions + len(self.heard)
        return -(freedom * np.log1p(-explained) + self.dimensions * np.log1p(variance * weights)) / 2

    def _after_moves(self, terms: np.ndarray) -> np.ndarray:
        """The sum of the pieces' terms, with the moved ones negated."""
        sums = np.cumulative_sum(terms, axis=0, include_initial=True)
        return sums[-1] - 2 * (sums[self.lasts] - sums[self.firsts])

    def _voice_scores(self, sides: np.ndarray) -> np.ndarray:
        a, b = self.firsts, self.lasts
        sums = np.pad((self.precision * np.outer(sides, sides)).cumsum(axis=0).cumsum(axis=1), (1, 0))
        weight = sums[-1, -1] - 4 * (sums[b, -1] - sums[a, -1] - sums[b, b] - sums[a, a] + 2 * sums[a, b])
        return self._gain(self._after_moves(self.loadings * sides[:, None]), weight, _BETWEEN_SPEAKERS)

    def _turn_scores(self, sides: np.ndarray) -> np.ndarray:
        changed = sides[1:] != sides[:-1]
        toggled = np.pad(self.pauses * np.where(changed, -1, 1)[:, None], ((1, 1), (0, 0)))
        changes = changed @ self.pauses + toggled[self.firsts] + toggled[self.lasts]
        return np.take_along_axis(self.log_priors, changes, axis=0).sum(axis=1)


def _noise_covariance(pieces: Pieces) -> np.ndarray:
    times = np.mean(pieces.spans, axis=1)
    own = np.diag(_PIECE + _ONE_SECOND / pieces.heard)
    drift = _DRIFT * np.exp(-abs(times[:, None] - times) / _DRIFT_SECONDS)
    return own + _STRETCH * (pieces.stretch[:, None] == pieces.stretch) + drift


def _log_beta(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Importing SciPy's would take a worker longer than a call does."""
    log_gamma = np.vectorize(math.lgamma)
    return log_gamma(a) + log_gamma(b) - log_gamma(a + b)
