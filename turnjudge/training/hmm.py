"""Fitting a rating HMM to the held-out posteriors of the turns."""

from dataclasses import replace

import numpy as np
from scipy.special import expit, logit

from turnjudge.choices import Topology
from turnjudge.errors import TurnjudgeError
from turnjudge.hmm.recursions import sum_by_symbol
from turnjudge.hmm.sequences import ActSequences, parties_of
from turnjudge.hmm.speaker_hmm import AGENT, CUSTOMER, SMOOTHING
from turnjudge.hmm.topologies import COMMON_SLOTS, train_topology
from turnjudge.limits import MOST_RATING_LEVELS
from turnjudge.model.rating_hmm import RatingHMM, anchors, with_evidence
from turnjudge.training.calibration import link_for_share

_LEVEL_CORRELATION = 0.65  # between a state's level and the labels of its turns
_ACT_SMOOTHING = 10  # occurrences at the usual share of dissatisfied turns that every act is given


def anchored(prior: float, memory: float, purity: float = 1.0, opening: float = 0.0) -> RatingHMM:
    """Two levels, of which the worse holds `prior` of the turns. It emits no acts yet.

    A level lasts from an agent's turn into the customer's reply. After that it is kept with a chance of `memory`, and
    is otherwise drawn afresh, so moods change at one rate with or without the agent's rows. `purity` is how far the
    level settles a turn's label, and `opening` the log odds that the first level has over later ones.
    """
    occupancy, first = np.array([prior, 1 - prior]), expit(logit(prior) + opening)
    transition = np.empty((2, 2, 2, 2))
    transition[CUSTOMER], transition[AGENT] = memory * np.eye(2) + (1 - memory) * occupancy, np.eye(2)
    initial, shares = np.tile([first, 1 - first], (2, 1)), prior + purity * (np.array([1.0, 0.0]) - prior)
    # Who speaks next depends on how calls are recorded, so it is no evidence, and either party has half.
    return RatingHMM(
        "anchored", (), initial / 2, transition / 2, np.empty((0, 2)), shares.clip(0, 1), prior, np.empty(0)
    )


def act_counts(acts: ActSequences, vocabulary: tuple[str, ...], logits: np.ndarray, prior: float) -> np.ndarray:
    """(symbols, 2): how often each act is expected at each level, by the E-step. Infinite `logits` pin a turn."""
    flat = replace(anchored(prior, 0.0), vocabulary=vocabulary, emission=np.ones((len(vocabulary), 2)))
    data = with_evidence(acts.encode(vocabulary), acts.judged, np.add(*anchors(logits, flat.shares, prior)))
    # All acts of a customer's turn belong to one level, and not just the last, at which its evidence enters.
    level = flat.hmm.posteriors(data)[np.flatnonzero(acts.last)][np.cumsum(acts.last) - acts.last]
    return sum_by_symbol(level, data.symbol, len(vocabulary))


def emissions(counts: np.ndarray, party: np.ndarray, prior: float, weight: float) -> np.ndarray:
    """The M-step. Acts repeat the evidence in the posteriors, so their likelihood ratios are raised to a `weight`."""
    occupancy, total = np.array([prior, 1 - prior]), counts.sum(axis=1, keepdims=True)
    ratios = (counts / occupancy + _ACT_SMOOTHING) / (total + _ACT_SMOOTHING)
    weighted = (total + SMOOTHING) * ratios**weight
    return weighted / sum_by_symbol(weighted, party, 2)[party]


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
