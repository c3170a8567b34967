"""Fitting a rating HMM to the held-out posteriors of the turns."""

import numpy as np
from scipy.special import expit

from turnjudge.choices import Topology
from turnjudge.errors import TurnjudgeError
from turnjudge.hmm.sequences import ActSequences, parties_of
from turnjudge.hmm.speaker_hmm import Counts, SpeakerHMM, fit_by_em
from turnjudge.hmm.topologies import COMMON_SLOTS, train_topology
from turnjudge.limits import MOST_RATING_LEVELS
from turnjudge.model.rating_hmm import RatingHMM, anchors, with_evidence
from turnjudge.training.calibration import link_for_share

_STAY = 0.9  # at the start of training, the chance that a level lasts one more position
_LEVEL_CORRELATION = 0.65  # between a state's level and the labels of its turns, where there are more than two levels


def fit_anchored(
    acts: ActSequences,
    logits: np.ndarray,
    prior: float,
    *,
    levels: int,
    rounds: int,
    with_acts: bool,
    memory: float = 1.0,
) -> RatingHMM:
    """EM for a few `rounds` only: left to run on, it would bend the states to suit the acts.

    Infinite `logits` pin a turn to its label. With a `memory` of 0, no state depends on the one before.
    """
    shares = np.array([1.0, 0.0]) if levels == 2 else _shares(np.arange(levels, dtype=float), np.ones(levels), prior)
    occupancy = np.array([prior, 1 - prior]) if levels == 2 else np.full(levels, 1 / levels)
    vocabulary = acts.vocabulary() if with_acts else ()
    arcs = _STAY * np.eye(levels) + (1 - _STAY) * occupancy
    start = Counts(np.tile(occupancy, (2, 1)), np.tile(arcs, (2, 2, 1, 1)), np.ones((len(vocabulary), levels)))
    data = with_evidence(acts.encode(vocabulary), acts.judged, np.add(*anchors(logits, shares, prior)))
    hmm = SpeakerHMM.from_counts(start, parties_of(vocabulary), smoothing=0)
    counts, _ = fit_by_em(hmm, data, rounds=rounds - 1, tolerance=-np.inf).model.expect(data)
    # Who speaks next depends on how calls are recorded, so it is no evidence: each order of speakers has arcs of equal
    # weight, and one that training never showed keeps those it began with.
    initial, transition = (
        part / part.sum(axis=-1, keepdims=True) / 2
        for part in (counts.initial + start.initial, counts.transition + start.transition)
    )
    initial, transition = (memory * part + (1 - memory) * occupancy / 2 for part in (initial, transition))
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
    data = with_evidence(acts.encode(vocabulary), acts.judged, np.add(*anchors(logits, shares, prior))).take(rated)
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
