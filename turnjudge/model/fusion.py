"""Weighing each kind of evidence, and putting each turn in the context of its call."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import logit

from turnjudge.arrays import Number
from turnjudge.evidence.features import usual
from turnjudge.evidence.registry import SOURCES
from turnjudge.hmm.sequences import ActSequences
from turnjudge.model.rating_hmm import RatingHMM

Evidence = Mapping[str, np.ndarray]  # log likelihood ratios of dissatisfaction by source; NaN where missing
_RESERVE = 1e-9


_RECENCY = 1.0  # a call's last turn weighs this much more in its rating than its first


def call_means(call: np.ndarray, counted: np.ndarray | bool = True) -> sparse.csr_array:
    """(calls, turns): averages the turns of each call, later turns weighing more. A call's turns are adjacent.

    Turns that are not `counted` are left out, unless their call has no others.
    """
    _, first, index = np.unique(call, return_index=True, return_inverse=True)
    turn = np.arange(len(call))
    counts = counted | (np.bincount(index, np.broadcast_to(counted, len(call))) == 0)[index]
    before = np.cumsum(counts) - counts
    weight = counts * (1 + _RECENCY * (before - before[first][index]) / np.bincount(index, counts)[index])
    cells = np.array([index, turn], np.int32)  # wider indices would spread to every product, and double its size
    return sparse.csr_array((weight / np.bincount(index, weight)[index], tuple(cells)), (len(first), len(call)))


@dataclass(frozen=True)
class Link:
    """A logistic model of one score."""

    slope: Number = 1.0
    intercept: Number = 0.0

    def logits(self, scores: np.ndarray) -> np.ndarray:
        return self.slope * scores + self.intercept


@dataclass(frozen=True)
class Weights:
    sources: dict[str, Number]
    relative: Number = 0.0  # the share of the caller's usual voice evidence that is taken away
    strength: Number = 1.0  # of all evidence as the HMM's emission, against the acts and transitions
    context: Number = 1.0  # the share of the result that comes from the HMM; the rest is the turn's own evidence
    usual: Number = 0.0  # the voice evidence of callers at large, which a caller's usual is measured from

    def own(self, evidence: Evidence, call: np.ndarray, causal: bool = False) -> np.ndarray:
        """Each turn's evidence in all."""
        return self._weighed(self.sources, evidence, call, causal)

    def of_the_rest(self, evidence: Evidence, call: np.ndarray, causal: bool) -> np.ndarray:
        """The same for turns that lack a source. Each source is calibrated alone, so the rest are averaged.

        Sources without weight only repeated the others, and step in when those are gone.
        """
        present = {name: ~np.isnan(evidence[name]) * (weight or _RESERVE) for name, weight in self.sources.items()}
        total = np.sum(list(present.values()), axis=0).clip(min=_RESERVE)
        return self._weighed({name: weight / total for name, weight in present.items()}, evidence, call, causal)

    def _weighed(self, weights: Mapping[str, Any], evidence: Evidence, call: np.ndarray, causal: bool) -> np.ndarray:
        total = np.zeros(len(call))
        for name, weight in weights.items():
            ratios = evidence[name]
            if SOURCES[name].carries_mood and self.relative:
                mean, trust = usual(ratios, call, causal)
                ratios = ratios - self.relative * trust * (mean - self.usual)
            total += weight * np.nan_to_num(ratios)
        return total


@dataclass(frozen=True)
class Fusion:
    weights: Weights
    hmm: RatingHMM
    link: Link

    def in_context(self, own: np.ndarray, acts: ActSequences, causal: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """From each customer turn's own evidence: its log odds of dissatisfaction before `link`, and its slots'."""
        prior, context = logit(self.hmm.prior), self.weights.context
        decoded, slots = self.hmm.decode(acts, prior + self.weights.strength * own, causal=causal)
        return context * decoded + (1 - context) * (prior + own), slots
