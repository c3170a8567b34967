"""Choosing the fusion's weights and its HMM from held-out evidence, one setting at a time."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from scipy.special import logit

from turnjudge.choices import Topology
from turnjudge.evidence.registry import SOURCES
from turnjudge.hmm.sequences import ActSequences
from turnjudge.model.fusion import Evidence, Fusion, Link, Weights
from turnjudge.training.hmm import fit_anchored, fit_topology
from turnjudge.training.supervision import Supervision

_MARGIN = 2.0  # nats by which a setting must beat the one before
_USUAL_MEMORY = 0.9
_MEMORY_BY_PERSISTENCE = (0.08, 0.15), (0.6, _USUAL_MEMORY)  # without labels to choose it by
_SWEEPS = 2
_SOURCE_WEIGHTS = (0.0, 0.25, 0.5, 0.75, 1.0)
_OPTIONS: dict[str, tuple[Any, ...]] = {
    "with_acts": (False, True),
    "memory": (0.0, 0.5, _USUAL_MEMORY, 1.0),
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
    memory: float = 0.0
    relative: float = 0.0
    strength: float = 1.0
    levels: int = 2
    rounds: int = 10
    with_acts: bool = False


class FusionTuner:
    """Works on the calls in `acts`, whose customer turns `evidence` and `supervision` describe."""

    def __init__(
        self, evidence: Evidence, acts: ActSequences, supervision: Supervision, share: float, expected: float | None
    ) -> None:
        self.evidence, self.acts, self.supervision, self.share = evidence, acts, supervision, share
        self._link = partial(supervision.link, share=share, expected=expected)
        self.call = np.unique(supervision.call, return_inverse=True)[1]
        half = supervision.folds(2)[supervision.firsts] == 0
        sides = [(half, ~half), (~half, half)] if not half.all() else [(half, half)]
        self._splits = [(train, acts.take(train), held[self.call], acts.take(held)) for train, held in sides]
        self._has_context = len(half) < len(self.call)

    def fit(self, topology: Topology, *, search: bool = True) -> tuple[Fusion, np.ndarray]:
        """The fusion, and the turns' held-out calibrated log odds under it."""
        setting = _Setting(dict.fromkeys(self.evidence, 1.0))
        if search:
            setting = self._search() if self.supervision.by_labels else self._assumed()
        if topology != "anchored":
            setting = replace(setting, memory=1.0)
        logits = self._held_out(setting, topology)
        link = self._link(logits) if search else Link()
        fusion = self._train(setting, topology, np.ones(len(self.supervision.firsts), bool), self.acts)
        return replace(fusion, link=link), link.logits(logits)

    def _assumed(self) -> _Setting:
        """Call ratings are blind to what happens within a call, so they choose nothing.

        A mood lasts over turns. Where acts are known and the voice is not, trouble belongs to single exchanges.
        """
        sources = [SOURCES[name] for name in self.evidence]
        has_mood = any(source.carries_mood for source in sources)
        lasts = self._has_context and (has_mood or not any(source.marks_events for source in sources))
        weights = {name: _REPEATED if SOURCES[name].repeats in self.evidence else 1.0 for name in self.evidence}
        setting = _Setting(weights, rounds=1, relative=0.5 * (has_mood and self._has_context))
        if not lasts:
            return setting
        persistence = _persistence(self._weights(setting).own(self.evidence, self.call), self.call)
        return replace(setting, memory=float(np.interp(persistence, *_MEMORY_BY_PERSISTENCE)))

    def _search(self) -> _Setting:
        lead = max(self.evidence, key=lambda name: self.supervision.log_likelihood(np.nan_to_num(self.evidence[name])))
        best = _Setting({name: float(name == lead) for name in self.evidence})
        if SOURCES[lead].carries_mood and self._has_context:
            best = replace(best, memory=_USUAL_MEMORY, relative=0.25, with_acts=True)
        likelihood, tried = self.supervision.log_likelihood(self._held_out(best)), [best]
        for name in [*self.evidence, *(_OPTIONS if self._has_context else ())] * _SWEEPS:
            rivals = [rival for rival in _variations(best, name) if rival not in tried]
            tried += rivals
            likelihoods = [self.supervision.log_likelihood(self._held_out(rival)) for rival in rivals]
            if likelihoods and max(likelihoods) > likelihood + _MARGIN:
                best, likelihood = rivals[int(np.argmax(likelihoods))], max(likelihoods)
        return best

    def _weights(self, setting: _Setting) -> Weights:
        weights = Weights(setting.sources, setting.relative, setting.strength)
        if self.supervision.by_labels:
            return weights
        # The sources repeat one another, so their plain sum would be too sure of itself.
        slope = self._link(weights.own(self.evidence, self.call)).slope
        return replace(weights, sources={name: min(slope, 1) * weight for name, weight in setting.sources.items()})

    def _held_out(self, setting: _Setting, topology: Topology = "anchored") -> np.ndarray:
        logits = logit(self.share) + self._weights(setting).own(self.evidence, self.call)
        for train, train_acts, held, held_acts in self._splits if setting.memory or setting.with_acts else ():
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
                acts,
                logits,
                self.share,
                levels=setting.levels,
                rounds=setting.rounds,
                with_acts=setting.with_acts,
                memory=setting.memory,
            )
        else:
            hmm = fit_topology(topology, acts, logits, self.share, ratings)
        return Fusion(weights, hmm, Link())


def _persistence(values: np.ndarray, call: np.ndarray) -> float:
    """How much more alike neighbouring turns are than any two turns of a call: 0 if no more, and 1 if equal."""
    count = np.bincount(call)[call]
    squares = (values - np.bincount(call, values)[call] / count) ** 2 * count / (count - 1).clip(min=1)
    neighbours = np.diff(call) == 0
    spread = (squares[1:] + squares[:-1])[neighbours].sum()
    return float(1 - np.square(np.diff(values))[neighbours].sum() / spread) if spread else 0.0


def _variations(setting: _Setting, name: str) -> Iterator[_Setting]:
    if name in _OPTIONS:
        yield from (replace(setting, **{name: value}) for value in _OPTIONS[name])
    elif any(weight for source, weight in setting.sources.items() if source != name):
        yield from (replace(setting, sources=setting.sources | {name: weight}) for weight in _SOURCE_WEIGHTS)
