"""Weighing each kind of evidence, and putting each turn in the context of its call."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import logit

from turnjudge.arrays import Number
from turnjudge.evidence.calibration import Link
from turnjudge.hmm.acts import ActSequences
from turnjudge.hmm.anchored import RatingHMM
from turnjudge.model.observations import usual

Evidence = Mapping[str, np.ndarray]  # log likelihood ratios of dissatisfaction by source; NaN where missing


@dataclass(frozen=True)
class Weights:
    sources: dict[str, Number]
    relative: Number = 0.0  # the share of the caller's usual voice evidence that is taken away
    strength: Number = 1.0  # of all evidence as the HMM's emission, against the acts and transitions
    context: Number = 1.0  # the share of the result that comes from the HMM; the rest is the turn's own evidence

    def own(self, evidence: Evidence, call: np.ndarray, causal: bool = False) -> np.ndarray:
        """Each turn's evidence in all."""
        total = np.zeros(len(call))
        for name, weight in self.sources.items():
            ratios = evidence[name]
            if name == "voice" and self.relative:
                mean, trust = usual(ratios, call, causal)
                ratios = ratios - self.relative * trust * mean
            total += weight * np.nan_to_num(ratios)
        return total


@dataclass(frozen=True)
class Fusion:
    weights: Weights
    hmm: RatingHMM
    link: Link

    def logits(
        self, evidence: Evidence, call: np.ndarray, acts: ActSequences, causal: bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each customer turn's calibrated log odds of dissatisfaction, and its slot probabilities."""
        own, prior = self.weights.own(evidence, call, causal), logit(self.hmm.prior)
        in_context, slots = self.hmm.decode(acts, prior + self.weights.strength * own, causal=causal)
        context = self.weights.context
        return self.link.logits(context * in_context + (1 - context) * (prior + own)), slots
