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
from turnjudge.hmm.sequences import ActSequences, parties_of
from turnjudge.hmm.speaker_hmm import Sequences, SpeakerHMM

_SUREST = 12.0  # log odds; nothing is certain, so no path is ever impossible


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
        return decoded(
            self.hmm, acts.encode(self.vocabulary), acts.judged, anchors(logits, self.shares, self.prior), causal
        )


def decoded(
    hmm: SpeakerHMM, data: Sequences, judged: np.ndarray, anchored: tuple[np.ndarray, np.ndarray], causal: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The log odds of dissatisfaction and the slot probabilities at the `judged` positions, given their `anchors`."""
    evidence = np.add(*anchored)
    slots = hmm.posteriors(with_evidence(data, judged, evidence), causal=causal)[judged]
    odds = [np.einsum("ij,ij->i", slots / evidence, side) + 1e-12 for side in anchored]
    return np.log(odds[0] / odds[1]), slots


def anchors(logits: np.ndarray, shares: np.ndarray, prior: float) -> tuple[np.ndarray, np.ndarray]:
    """The two terms of the emission, each (turns, slots). A missing posterior is the prior."""
    p = expit(np.where(np.isnan(logits), logit(prior), logits).clip(-_SUREST, _SUREST))
    return np.outer(p / prior, shares), np.outer((1 - p) / (1 - prior), 1 - shares)


def with_evidence(data: Sequences, judged: np.ndarray, evidence: np.ndarray) -> Sequences:
    extra = np.ones((len(data.party), evidence.shape[1]))
    extra[judged] = evidence
    return replace(data, extra=extra)
