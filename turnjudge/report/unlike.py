"""Noticing that calls are unlike those that a model learnt from.

A source's average input is compared with what the model stores of its training turns, leaving out what mood can
explain. Callers are dealt into two halves, and the distance is the product of the halves' differences: what a few
callers or chance add to one half is not in the other, and cancels.
"""

from typing import Any, NamedTuple, Protocol

import numpy as np
import pandas as pd
from scipy import sparse

from turnjudge.evidence.features import Features
from turnjudge.evidence.lexicon import Lexicon
from turnjudge.evidence.observations import Observations
from turnjudge.evidence.source import Source
from turnjudge.evidence.terms import HEARD, SAID, Terms
from turnjudge.evidence.voice import KernelVoice, Voice
from turnjudge.model.model import Judgments, Model

FEWEST_CALLS, FEWEST_CALLERS = 20, 4
_SMALLEST_SHARE = 0.1  # of the training turns, such as the angriest, that the calls may resemble and still be alike
_STEPS = 60
_LINEAR_ALLOWANCE = 1.0  # standard deviations: no half of the training turns lies further from their centre


class Sample(NamedTuple):
    """What one source sees in some whole calls, summed for each caller."""

    source: str
    calls: int
    callers: list[str]  # in the order in which they appear
    turns: np.ndarray  # (callers,)
    totals: np.ndarray | sparse.csr_array  # (callers, the profile's measures)


class Unlike:
    """Takes `samples` of the calls a part at a time, and keeps two sums a source of those that are added."""

    def __init__(self, model: Model) -> None:
        weights, is_starter = model.fusion.weights.sources, model.quality is not None and not model.quality.figures
        self._sources: dict[str, Source] = model.sources
        self._tallies = {
            name: _Tally(profile)
            for name, source in model.sources.items()
            if not is_starter and weights[name] and (profile := _profile_of(source))
        }
        self._callers: dict[str, int] = {}

    def samples(self, turns: pd.DataFrame, observed: Observations, judged: Judgments) -> list[Sample]:
        if not self._tallies:
            return []
        customers, samples = turns.reindex(columns=["call", "speaker"]).iloc[observed.rows], []
        speakers = customers["speaker"].groupby(observed.call).transform("first")
        caller, names = pd.factorize(speakers.astype("str").fillna(customers["call"]))
        for name, tally in self._tallies.items():
            if self._sources[name].is_in(turns):
                counted = np.flatnonzero(tally.profile.counts_unknown | ~np.isnan(judged.sources[name]))
                whose = sparse.eye_array(len(names), format="csr")[caller[counted]].T
                totals = whose @ tally.profile.described(observed.inputs[name][counted])
                calls = len(np.unique(observed.call[counted]))
                samples.append(Sample(name, calls, names.tolist(), whose.sum(axis=1), totals))
        return samples

    def add(self, sample: Sample) -> None:
        numbers = [self._callers.setdefault(name, len(self._callers)) for name in sample.callers]
        self._tallies[sample.source].add(sample, np.array(numbers))

    def titles(self) -> list[str]:
        """Those of the sources in which the calls are unlike the training data."""
        return [self._sources[name].title for name, tally in self._tallies.items() if tally.excess() > 1]


class _Profile(Protocol):
    """What a source stores of its training turns."""

    limit: float  # of the distance
    counts_unknown: bool  # turns of which the source knows nothing

    def described(self, inputs: Any) -> np.ndarray | sparse.csr_array:
        """(turns, measures)"""

    def distance(self, one: np.ndarray, other: np.ndarray) -> float:
        """From the training turns, given the mean description of each half."""


class _Tally:
    def __init__(self, profile: _Profile) -> None:
        self.profile, self._calls, self._turns = profile, 0, [0, 0]
        self._totals: list[Any] = [0.0, 0.0]
        self._callers: set[int] = set()

    def add(self, sample: Sample, caller: np.ndarray) -> None:
        self._calls += sample.calls
        if len(self._callers) < FEWEST_CALLERS:
            self._callers.update(caller[sample.turns > 0].tolist())
        for half in (0, 1):
            own = 1.0 * (caller % 2 == half)
            self._totals[half] += own @ sample.totals
            self._turns[half] += own @ sample.turns

    def excess(self) -> float:
        """The distance as a multiple of the limit, which is doubled for the fewest calls."""
        if self._calls < FEWEST_CALLS or len(self._callers) < FEWEST_CALLERS or not all(self._turns):
            return 0.0
        means = (total / turns for total, turns in zip(self._totals, self._turns, strict=True))
        return self.profile.distance(*means) / (self.profile.limit * (1 + FEWEST_CALLS / self._calls))


class _VoiceProfile:
    """The distance is the mean square of the features' differences, in standard deviations."""

    limit, counts_unknown = 0.05, False

    def __init__(self, voice: Voice) -> None:
        self._voice = voice

    def described(self, inputs: Features) -> np.ndarray:
        scaling = self._voice.scaling
        return scaling.bounded(inputs.columns(scaling.features))

    def distance(self, one: np.ndarray, other: np.ndarray) -> float:
        return float(np.mean(self._unexplained(one) * self._unexplained(other)))

    def _unexplained(self, mean: np.ndarray) -> np.ndarray:
        if isinstance(self._voice, KernelVoice):
            return mean - _nearest_mixture(mean, self._voice.landmarks)
        return mean - mean.clip(-_LINEAR_ALLOWANCE, _LINEAR_ALLOWANCE)


class _LexiconProfile:
    """The distance is the triangular discrimination of the terms' frequencies: 0 if equal, 1 if none occurs.

    It reads what either party said. A worse mood changes terms so that the score rises, and a better one so that it
    falls. Another subject or language does both, so twice the smaller of those two parts counts. The distance is at
    least that of all terms taken as one, since no mood makes them all vanish.
    """

    limit, counts_unknown = 0.15, True

    def __init__(self, lexicon: Lexicon) -> None:
        terms, frequency = pd.Index(lexicon.terms, dtype=object), lexicon.frequency
        spoken = np.flatnonzero([term.partition(":")[0] in (SAID, HEARD) for term in terms] & (frequency > 0))
        self._terms, self._frequency, self._weights = terms[spoken], frequency[spoken], lexicon.weights[spoken]

    def described(self, inputs: Terms) -> sparse.csr_array:
        places = inputs.names.get_indexer(self._terms)  # -1, for an absent term, finds the empty column that is added
        present, shape = inputs.present, (inputs.present.shape[0], len(inputs.names) + 1)
        return sparse.csr_array((np.ones(present.nnz), present.indices, present.indptr), shape)[:, places]

    def distance(self, one: np.ndarray, other: np.ndarray) -> float:
        both = self._frequency + (one + other) / 2 + 1e-12
        one, other = one - self._frequency, other - self._frequency
        parts, rises = one * other / both, (one + other) * self._weights > 0
        mass = max(both.sum(), 1e-9)
        return float(max(2 * min(parts[rises].sum(), parts[~rises].sum()) / mass, one.sum() * other.sum() / mass**2))


def _profile_of(source: Source) -> _Profile | None:
    if isinstance(source, Voice):
        return _VoiceProfile(source)
    return _LexiconProfile(source) if isinstance(source, Lexicon) and not source.is_weak else None


def _nearest_mixture(mean: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    """The nearest mean that a share of the (landmarks, features) can have, by Frank and Wolfe's method."""
    size, nearest = max(int(_SMALLEST_SHARE * len(landmarks)), 1), landmarks.mean(axis=0)
    for _ in range(_STEPS):
        step = landmarks[np.argsort(landmarks @ (nearest - mean))[:size]].mean(axis=0) - nearest
        nearest = nearest + step * np.clip(step @ (mean - nearest) / (step @ step + 1e-12), 0, 1)
    return nearest
