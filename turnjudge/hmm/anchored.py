"""Rating HMMs whose states are anchored by the turn classifier's posteriors.

Level k holds a share q(k) of dissatisfied turns. With r the share of all turns, a customer turn with posterior p
emits q p / r + (1 - q)(1 - p) / (1 - r), times the probability of its acts. A common state has q = r, and so emits 1.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import expit, logit

from turnjudge.arrays import Array, Number, require
from turnjudge.choices import Topology
from turnjudge.errors import TurnjudgeError
from turnjudge.evidence.calibration import link_for_share
from turnjudge.hmm.acts import ActSequences, parties_of
from turnjudge.hmm.speaker_hmm import Counts, Sequences, SpeakerHMM, fit_by_em
from turnjudge.hmm.topologies import COMMON_SLOTS, train_topology
from turnjudge.limits import MOST_RATING_LEVELS

_STAY = 0.9  # at the start of training, the chance that a level lasts one more position
_SUREST = 12.0  # log odds; nothing is certain, so no path is ever impossible
_LEVEL_CORRELATION = 0.65  # between a state's level and the labels of its turns, where there are more than two levels


@dataclass(frozen=True)
class RatingHMM:
    """A speaker HMM whose slots are rating levels, worst first, followed by any common slots."""

    topology: Topology
    vocabulary: tuple[str, ...]
    initial: Array
    transition: Array
    emission: Array
    shares: Array  # q of each slot
    prior: Number  # r
    ratings: Array  # of the levels, where they stand for overall ratings; else empty

    def __post_init__(self) -> None:
        require(self.shares.ndim == self.ratings.ndim == 1, "needs lists of shares and ratings")
        slots = len(self.shares)
        require(
            self.initial.shape == (2, slots) and self.transition.shape == (2, 2, slots, slots), "has misshapen arcs"
        )
        require(self.emission.size == len(self.vocabulary) * slots, "needs an emission for each act and state")
        parts = (self.initial, self.transition, self.emission, self.shares)
        require(all(((part >= 0) & (part <= 1)).all() for part in parts), "has probabilities outside 0 to 1")
        require(0 < self.prior < 1 and len(self.ratings) <= slots > 0, "has an impossible prior or number of levels")
        require(len(set(self.vocabulary)) == len(self.hmm.symbol_party), "has a repeated act")

    @cached_property
    def hmm(self) -> SpeakerHMM:
        emission = self.emission.reshape(len(self.vocabulary), len(self.shares))
        return SpeakerHMM(self.initial, self.transition, emission, parties_of(self.vocabulary))

    def decode(self, acts: ActSequences, logits: np.ndarray, *, causal: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """Given each customer turn's own log odds of dissatisfaction: those in context, and its slot probabilities."""
        # Moods change at a rate that was learnt either with the agent's turns between the customer's, or without.
        saw_agent = self.topology != "anchored" or not np.allclose(
            self.transition[0, 1], self.transition[1, 0], 0, 1e-12
        )
        acts = acts.with_agent() if saw_agent else acts.without_agent()
        unhappy, happy = _anchors(logits, self.shares, self.prior)
        data = _with_evidence(acts.encode(self.vocabulary), acts.judged, unhappy + happy)
        slots = self.hmm.posteriors(data, causal=causal)[acts.judged]
        weights = slots / (unhappy + happy)
        odds = [np.einsum("ij,ij->i", weights, side) + 1e-12 for side in (unhappy, happy)]
        return np.log(odds[0] / odds[1]), slots


def fit_anchored(
    acts: ActSequences, logits: np.ndarray, prior: float, *, levels: int, rounds: int, with_acts: bool
) -> RatingHMM:
    """EM for a few `rounds` only: left to run on, it would bend the states to suit the acts.

    Infinite `logits` pin a turn to its label.
    """
    shares = np.array([1.0, 0.0]) if levels == 2 else _shares(np.arange(levels, dtype=float), np.ones(levels), prior)
    occupancy = np.array([prior, 1 - prior]) if levels == 2 else np.full(levels, 1 / levels)
    vocabulary = acts.vocabulary() if with_acts else ()
    arcs = _STAY * np.eye(levels) + (1 - _STAY) * occupancy
    start = Counts(np.tile(occupancy, (2, 1)), np.tile(arcs, (2, 2, 1, 1)), np.ones((len(vocabulary), levels)))
    data = _with_evidence(acts.encode(vocabulary), acts.judged, np.add(*_anchors(logits, shares, prior)))
    hmm = SpeakerHMM.from_counts(start, parties_of(vocabulary), smoothing=0)
    counts, _ = fit_by_em(hmm, data, rounds=rounds - 1, tolerance=-np.inf).model.expect(data)
    # Who speaks next depends on how calls are recorded, so it is no evidence: each order of speakers has arcs of equal
    # weight, and one that training never showed keeps those it began with.
    initial, transition = (
        part / part.sum(axis=-1, keepdims=True) / 2
        for part in (counts.initial + start.initial, counts.transition + start.transition)
    )
    emission = SpeakerHMM.from_counts(counts, hmm.symbol_party).emission
    return RatingHMM("anchored", vocabulary, initial, transition, emission, shares, prior, np.empty(0))


def fit_topology(
    name: Topology, acts: ActSequences, logits: np.ndarray, prior: float, call_ratings: np.ndarray, seed: int = 0
) -> RatingHMM:
    """One of the paper's topologies, trained on the rated calls with the posteriors as extra emissions."""
    rated = ~np.isnan(call_ratings)
    ratings, level, counts = np.unique(whole_levels(call_ratings[rated]), return_inverse=True, return_counts=True)
    require_few_levels(ratings, "The call ratings")
    shares = np.r_[_shares(ratings, counts, prior), [prior] * COMMON_SLOTS[name]]
    vocabulary = acts.take(rated).vocabulary()
    data = _with_evidence(acts.encode(vocabulary), acts.judged, np.add(*_anchors(logits, shares, prior))).take(rated)
    hmm = train_topology(name, data, level, parties_of(vocabulary), np.random.default_rng(seed))
    return RatingHMM(name, vocabulary, hmm.initial, hmm.transition, hmm.emission, shares, prior, ratings)


def whole_levels(ratings: np.ndarray) -> np.ndarray:
    """Ratings rounded to the nearest whole level, halves upwards."""
    return np.floor(ratings + 0.5)


def require_few_levels(levels: np.ndarray, what: str) -> None:
    if len(levels) > MOST_RATING_LEVELS:
        raise TurnjudgeError(
            f"{what} take {len(levels)} whole values, and the paper's HMMs have states for each. "
            f"Divide them down to {MOST_RATING_LEVELS} levels or fewer."
        )


def _shares(ratings: np.ndarray, counts: np.ndarray, prior: float) -> np.ndarray:
    """A share for each rating that falls as the rating rises, and is `prior` on average."""
    ratings = ratings - ratings.mean()
    return expit(link_for_share(-np.repeat(ratings, counts.astype(int)), prior, _LEVEL_CORRELATION).logits(-ratings))


def _anchors(logits: np.ndarray, shares: np.ndarray, prior: float) -> tuple[np.ndarray, np.ndarray]:
    """The two terms of the emission, each (turns, slots). A missing posterior is the prior."""
    p = expit(np.where(np.isnan(logits), logit(prior), logits).clip(-_SUREST, _SUREST))
    return np.outer(p / prior, shares), np.outer((1 - p) / (1 - prior), 1 - shares)


def _with_evidence(data: Sequences, judged: np.ndarray, evidence: np.ndarray) -> Sequences:
    extra = np.ones((len(data.party), evidence.shape[1]))
    extra[judged] = evidence
    return replace(data, extra=extra)
