"""Choosing the fusion's weights and its HMM from held-out evidence, one setting at a time."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import logit

from turnjudge.choices import Topology
from turnjudge.evidence.registry import SOURCES
from turnjudge.hmm.sequences import ActSequences
from turnjudge.model.fusion import Evidence, Fusion, Link, Weights
from turnjudge.training.hmm import fit_anchored, fit_topology
from turnjudge.training.supervision import Supervision

# Nats by which a setting must beat the one before. Call ratings are few and blind to the order of turns.
_MARGIN_OF_LABELS, _MARGIN_OF_CALLS = 2.0, 3.0
_SWEEPS = 2
_SOURCE_WEIGHTS = (0.0, 0.25, 0.5, 0.75, 1.0)
_OPTIONS: dict[str, tuple[Any, ...]] = {
    "with_acts": (False, True),
    "context": (0.0, 0.3, 0.8, 1.0),
    # At most half of a caller's usual is ever taken away, so someone who is angry throughout still sounds angry.
    "relative": (0.0, 0.25, 0.5),
    "strength": (0.5, 1.0, 1.6),
    "rounds": (1, 4, 10),
    "levels": (2, 4),
}
_REPEATED = 0.5  # the weight of a source that repeats another


@dataclass(frozen=True)
class _Setting:
    sources: dict[str, float]
    context: float = 0.0
    relative: float = 0.0
    strength: float = 1.0
    levels: int = 2
    rounds: int = 10
    with_acts: bool = True


class FusionTuner:
    """Works on the calls in `acts`, whose customer turns `evidence` and `supervision` describe."""

    def __init__(self, evidence: Evidence, acts: ActSequences, supervision: Supervision, share: float) -> None:
        self.evidence, self.acts, self.supervision, self.share = evidence, acts, supervision, share
        self.call = np.unique(supervision.call, return_inverse=True)[1]
        half = supervision.folds(2)[supervision.firsts] == 0
        sides = [(half, ~half), (~half, half)] if not half.all() else [(half, half)]
        self._splits = [(train, acts.take(train), held[self.call], acts.take(held)) for train, held in sides]
        self._has_context = len(half) < len(self.call)

    def fit(self, topology: Topology, *, search: bool = True) -> tuple[Fusion, np.ndarray]:
        """The fusion, and the turns' held-out calibrated log odds under it."""
        setting = self._search() if search else _Setting(dict.fromkeys(self.evidence, 1.0))
        if topology != "anchored":
            setting = replace(setting, context=1.0)
        logits = self._held_out(setting, topology)
        link = self.supervision.link(logits, self.share) if search else Link()
        fusion = self._train(setting, topology, np.ones(len(self.supervision.firsts), bool), self.acts)
        return replace(fusion, link=link), link.logits(logits)

    def _search(self) -> _Setting:
        margin = _MARGIN_OF_LABELS if self.supervision.by_labels else _MARGIN_OF_CALLS
        lead = max(self.evidence, key=lambda name: self.supervision.log_likelihood(np.nan_to_num(self.evidence[name])))
        if self.supervision.by_labels:
            best = _Setting({name: float(name == lead) for name in self.evidence})
        else:  # ratings are too few to pick among sources, and the acts have been co-trained on the others
            weights = {name: _REPEATED if SOURCES[name].repeats in self.evidence else 1.0 for name in self.evidence}
            best = _Setting(weights, with_acts=False)
        if SOURCES[lead].carries_mood and self._has_context:
            best = replace(best, context=0.8, relative=0.5 if not self.supervision.by_labels else 0.25)
        likelihood, tried = self.supervision.log_likelihood(self._held_out(best)), [best]
        for name in self._searchable() * _SWEEPS:
            rivals = [rival for rival in _variations(best, name) if rival not in tried]
            tried += rivals
            likelihoods = [self.supervision.log_likelihood(self._held_out(rival)) for rival in rivals]
            if likelihoods and max(likelihoods) > likelihood + margin:
                best, likelihood = rivals[int(np.argmax(likelihoods))], max(likelihoods)
        return best

    def _searchable(self) -> list[str]:
        if self.supervision.by_labels:
            return [*self.evidence, *(_OPTIONS if self._has_context else ())]
        # The other settings move turns within their calls, which a call's rating does not show.
        return [name for name in self.evidence if not SOURCES[name].marks_events] + ["context"] * self._has_context

    def _weights(self, setting: _Setting) -> Weights:
        weights = Weights(setting.sources, setting.relative, setting.strength, setting.context)
        if self.supervision.by_labels:
            return weights
        # The sources repeat one another, so their plain sum would be too sure of itself.
        slope = self.supervision.link(weights.own(self.evidence, self.call), self.share).slope
        return replace(weights, sources={name: min(slope, 1) * weight for name, weight in setting.sources.items()})

    def _held_out(self, setting: _Setting, topology: Topology = "anchored") -> np.ndarray:
        logits = logit(self.share) + self._weights(setting).own(self.evidence, self.call)
        for train, train_acts, held, held_acts in self._splits if setting.context else ():
            evidence = {name: ratios[held] for name, ratios in self.evidence.items()}
            fusion = self._train(setting, topology, train, train_acts)
            logits[held] = fusion.in_context(fusion.weights.own(evidence, self.call[held]), held_acts)[0]
        return logits

    def _train(self, setting: _Setting, topology: Topology, calls: np.ndarray, acts: ActSequences) -> Fusion:
        supervision, weights = self.supervision, self._weights(setting)
        logits = logit(self.share) + setting.strength * weights.own(self.evidence, self.call)
        pinned = np.where(supervision.label > 0, np.inf, -np.inf)
        logits = np.where(supervision.sampled, pinned, logits)[calls[self.call]]
        ratings = supervision.call_rating[supervision.firsts][calls]
        if topology == "anchored" or np.isnan(ratings).all():
            hmm = fit_anchored(
                acts, logits, self.share, levels=setting.levels, rounds=setting.rounds, with_acts=setting.with_acts
            )
        else:
            hmm = fit_topology(topology, acts, logits, self.share, ratings)
        return Fusion(weights, hmm, Link())


def _variations(setting: _Setting, name: str) -> Iterator[_Setting]:
    if name in _OPTIONS:
        yield from (replace(setting, **{name: value}) for value in _OPTIONS[name])
    elif any(weight for source, weight in setting.sources.items() if source != name):
        yield from (replace(setting, sources=setting.sources | {name: weight}) for weight in _SOURCE_WEIGHTS)
