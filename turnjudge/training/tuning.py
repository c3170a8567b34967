"""Fitting the sources' weights and the rating HMM together, by one likelihood of all labels and ratings."""

from dataclasses import replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import logit

from turnjudge.choices import Topology
from turnjudge.evidence.registry import SOURCES
from turnjudge.hmm.sequences import ActSequences, parties_of
from turnjudge.hmm.speaker_hmm import UNKNOWN, SpeakerHMM
from turnjudge.model.fusion import Evidence, Fusion, Weights
from turnjudge.model.rating_hmm import RatingHMM, anchors, decoded
from turnjudge.training.hmm import act_counts, anchored, emissions, fit_topology
from turnjudge.training.supervision import Supervision

Setting = dict[str, float]  # a weight for each source, and a value for each of _PARAMETERS
# Each parameter's least and greatest value, and the spread of its normal prior.
_PARAMETERS = {
    # At most half of a caller's usual is ever taken away, so someone who is angry throughout still sounds angry.
    "relative": (0.0, 0.5, 0.15),
    "memory": (0.0, 0.98, 0.25),
    "purity": (0.2, 1.0, 0.25),
    "opening": (-4.0, 4.0, 1.0),
    "emitted": (0.02, 1.0, 0.2),
}
_SOURCE_WEIGHT = (0.0, 2.0, 0.3)
_USUAL = {"relative": 0.5, "purity": 0.85, "opening": -0.5, "emitted": 0.1}
_ALONE = {"purity": 1.0, "opening": 0.0}  # where each call has one turn
_MEMORY_BY_PERSISTENCE = (0.0, 0.1), (0.15, 0.6)
_REPEATED = 0.5  # the weight of a source that repeats another
_SEARCH = {"maxiter": 12, "eps": 1e-4, "ftol": 1e-4}


class FusionTuner:
    """Works on the calls in `acts`, whose customer turns the held-out `evidence` and `supervision` describe."""

    def __init__(
        self, evidence: Evidence, acts: ActSequences, supervision: Supervision, share: float, *, causal: bool = False
    ) -> None:
        self.evidence, self.acts, self.supervision, self.share, self.causal = evidence, acts, supervision, share, causal
        self.call = np.unique(supervision.call, return_inverse=True)[1]
        self._has_context = len(supervision.firsts) < len(self.call)
        # A turn's own evidence is linear in each source's weight and in `relative`, so its parts are found once.
        self._parts = np.array(
            [[Weights({name: 1.0}, end).own(evidence, self.call, causal) for name in evidence] for end in (0, 1)]
        )
        self._prior = self._prior_setting()
        self._vocabulary, half = acts.vocabulary(), supervision.folds(2)[supervision.firsts]
        self._party, self._judged, pinned = parties_of(self._vocabulary), acts.judged, self._pinned(self._prior)
        # Each half of the calls is decoded with the emissions that the other gives. Its acts are symbols of their own.
        self._counts = [
            act_counts(acts.take(other), self._vocabulary, pinned[other[self.call]], share)
            for other in (half != 0, half != 1)
        ]
        data = acts.encode(self._vocabulary)
        symbol = np.where(data.symbol == UNKNOWN, UNKNOWN, data.symbol + len(self._party) * data.spread(half))
        self._data = replace(data, symbol=symbol)

    def fit(self, topology: Topology) -> tuple[Fusion, np.ndarray]:
        """The fusion, and the turns' held-out calibrated log odds under it."""
        setting = self._likeliest()
        if topology == "anchored" or not len(self.supervision.rated_calls[1]):
            emission = emissions(np.add(*self._counts), self._party, self.share, setting["emitted"])
            hmm = replace(self._levels(setting), vocabulary=self._vocabulary, emission=emission)
            logits = self._decoded(setting)
        else:
            hmm, logits = self._of_the_paper(topology, setting)
        link = self.supervision.link(logits, self.share)
        return Fusion(self._weights(setting), hmm, link), link.logits(logits)

    def _prior_setting(self) -> Setting:
        """A mood lasts as far as the evidence does, but not where acts tie the trouble to single exchanges."""
        has_mood = any(SOURCES[name].carries_mood for name in self.evidence)
        weights = {name: _REPEATED if SOURCES[name].repeats in self.evidence else 1.0 for name in self.evidence}
        relative = _USUAL["relative"] * (has_mood and self._has_context)
        own = self._own(weights | {"relative": relative})
        is_event, variances = (
            np.array([SOURCES[name].marks_events for name in self.evidence]),
            self._parts[0].var(axis=1),
        )
        lasts = self._has_context * max(1 - variances[is_event].sum() / (variances[~is_event].sum() + 1e-9), 0.0)
        memory = lasts * float(np.interp(_persistence(own, self.call), *_MEMORY_BY_PERSISTENCE))
        slope = min(self.supervision.link(own, self.share).slope, 1)  # a sum of like sources is too sure of itself
        setting = _USUAL | {"relative": relative, "memory": memory}
        return (
            {name: slope * weight for name, weight in weights.items()} | setting | ({} if self._has_context else _ALONE)
        )

    def _likeliest(self) -> Setting:
        """The posterior's mode, found in units of each prior's spread."""
        names = list(self._prior if self._has_context else self.evidence)
        centre = np.array([self._prior[name] for name in names])
        low, high, spread = np.array([_PARAMETERS.get(name, _SOURCE_WEIGHT) for name in names]).T

        def setting(distances: np.ndarray) -> Setting:
            return self._prior | dict(zip(names, (centre + spread * distances).clip(low, high).tolist(), strict=True))

        def cost(distances: np.ndarray) -> float:
            return distances @ distances / 2 - self.supervision.log_probability(
                self._decoded(setting(distances)), self.share
            )

        bounds = np.column_stack([low - centre, high - centre]) / spread[:, None]
        return setting(minimize(cost, np.zeros(len(names)), method="L-BFGS-B", bounds=bounds, options=_SEARCH).x)

    def _weights(self, setting: Setting) -> Weights:
        return Weights({name: setting[name] for name in self.evidence}, setting["relative"])

    def _levels(self, setting: Setting) -> RatingHMM:
        return anchored(self.share, setting["memory"], setting["purity"], setting["opening"])

    def _own(self, setting: Setting) -> np.ndarray:
        whole, relative = np.array([setting[name] for name in self.evidence]) @ self._parts
        return logit(self.share) + whole + setting["relative"] * (relative - whole)

    def _pinned(self, setting: Setting) -> np.ndarray:
        """A label or a correction leaves no doubt about its turn."""
        label = self.supervision.label
        return np.where(np.isnan(label), self._own(setting), np.where(label > 0, np.inf, -np.inf))

    def _decoded(self, setting: Setting) -> np.ndarray:
        levels = self._levels(setting)
        emission = np.vstack([emissions(own, self._party, self.share, setting["emitted"]) for own in self._counts])
        hmm = SpeakerHMM(levels.initial, levels.transition, emission, np.tile(self._party, 2))
        return decoded(
            hmm, self._data, self._judged, anchors(self._own(setting), levels.shares, self.share), self.causal
        )[0]

    def _of_the_paper(self, topology: Topology, setting: Setting) -> tuple[RatingHMM, np.ndarray]:
        """That topology, and the log odds that it gives each half of the calls when it is trained on the other."""
        ratings, own, pinned = (
            self.supervision.call_rating[self.supervision.firsts],
            self._own(setting),
            self._pinned(setting),
        )
        half, logits = self.supervision.folds(2)[self.supervision.firsts] == 0, own.copy()

        def trained(calls: np.ndarray) -> RatingHMM:
            return fit_topology(topology, self.acts.take(calls), pinned[calls[self.call]], self.share, ratings[calls])

        for held in (half, ~half):
            if held.any() and not np.isnan(ratings[~held]).all():
                turns = held[self.call]
                logits[turns] = trained(~held).decode(self.acts.take(held), own[turns], causal=self.causal)[0]
        return trained(np.ones(len(half), bool)), logits


def _persistence(values: np.ndarray, call: np.ndarray) -> float:
    """How much more alike neighbouring turns are than any two turns of a call: 0 if no more, and 1 if equal."""
    count = np.bincount(call)[call]
    squares = (values - np.bincount(call, values)[call] / count) ** 2 * count / (count - 1).clip(min=1)
    neighbours = np.diff(call) == 0
    spread = (squares[1:] + squares[:-1])[neighbours].sum()
    return float(1 - np.square(np.diff(values))[neighbours].sum() / spread) if spread else 0.0
