"""A speaker HMM (each state emits one party's symbols), its decoding, and its training by EM."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from turnjudge.hmm import recursions

CUSTOMER, AGENT = 0, 1
UNKNOWN = -1  # a missing or unseen symbol: every state emits it alike
SMOOTHING = 0.01  # added to every count
TOLERANCE = 1e-5  # EM has converged when the objective gains less than this per position
MOST_ROUNDS = 500


@dataclass(frozen=True)
class Sequences:
    """Dialogues laid end to end, one position a symbol."""

    party: np.ndarray  # (T,)
    symbol: np.ndarray  # (T,)
    edges: np.ndarray  # (dialogues + 1,)
    extra: np.ndarray | None = None  # (T, B) further emissions, held fixed in training

    def spread(self, per_dialogue: np.ndarray) -> np.ndarray:
        """Repeat each dialogue's value at all its positions."""
        return np.repeat(per_dialogue, np.diff(self.edges))

    def take(self, dialogues: np.ndarray, slots: list[int] | None = None) -> "Sequences":
        """The dialogues where a mask is true; of `extra`, only the columns of `slots`."""
        kept = self.spread(dialogues)
        edges = np.r_[0, np.cumsum(np.diff(self.edges)[dialogues])]
        extra = None if self.extra is None else np.ascontiguousarray(self.extra[kept][:, slots or slice(None)])
        return Sequences(self.party[kept], self.symbol[kept], edges, extra)


class Counts(NamedTuple):
    """How often each start, transition and emission is expected, in the shapes of the model's arrays."""

    initial: np.ndarray
    transition: np.ndarray
    emission: np.ndarray


@dataclass(frozen=True)
class SpeakerHMM:
    """B slots for each of two parties."""

    initial: np.ndarray  # (2, B)
    transition: np.ndarray  # (2, 2, B, B): from party, to party, from slot, to slot
    emission: np.ndarray  # (symbols, B); each party's symbols sum to 1
    symbol_party: np.ndarray  # (symbols,)

    @property
    def slots(self) -> int:
        return self.initial.shape[1]

    @classmethod
    def from_counts(cls, counts: Counts, symbol_party: np.ndarray, smoothing: float = SMOOTHING) -> "SpeakerHMM":
        """The M-step."""
        initial, transition, emission = (np.ascontiguousarray(count + smoothing) for count in counts)
        totals = np.stack([emission[symbol_party == party].sum(axis=0) for party in (CUSTOMER, AGENT)])
        return cls(
            initial / initial.sum(),
            transition / transition.sum(axis=(1, 3), keepdims=True),
            emission / totals[symbol_party],
            symbol_party,
        )

    @classmethod
    def start(cls, slots: int, symbol_party: np.ndarray, rng: np.random.Generator | None = None) -> "SpeakerHMM":
        """A model with equal probabilities, or with random ones if `rng` is given."""
        shapes = ((2, slots), (2, 2, slots, slots), (len(symbol_party), slots))
        return cls.from_counts(Counts(*(rng.random(s) if rng else np.ones(s) for s in shapes)), symbol_party)

    def likelihood(self, data: Sequences) -> np.ndarray:
        """(T, B): the probability of each position's observations in each slot."""
        emitted = np.vstack([self.emission, np.ones(self.slots)]).take(data.symbol, axis=0)  # UNKNOWN is the last row
        return emitted if data.extra is None else emitted * data.extra

    def posteriors(self, data: Sequences, *, causal: bool = False) -> np.ndarray:
        """(T, B) slot probabilities given the whole dialogue, or with `causal` given the positions so far."""
        likelihood = self.likelihood(data)
        alpha, scale = recursions.forward(self.initial, self.transition, data.party, likelihood, data.edges)
        if not causal:
            recursions.backward(self.transition, data.party, likelihood, data.edges, alpha, scale)
        return alpha

    def viterbi(self, data: Sequences) -> np.ndarray:
        """(T,) the slots of the likeliest paths."""
        with np.errstate(divide="ignore"):
            initial, transition, likelihood = map(np.log, (self.initial, self.transition, self.likelihood(data)))
        return recursions.viterbi(initial, transition, data.party, likelihood, data.edges)

    def expect(self, data: Sequences) -> tuple[Counts, float]:
        """The E-step: expected counts, and the log-likelihood."""
        likelihood = self.likelihood(data)
        posteriors, scale = recursions.forward(self.initial, self.transition, data.party, likelihood, data.edges)
        transitions = recursions.backward(self.transition, data.party, likelihood, data.edges, posteriors, scale)
        firsts = data.edges[:-1]
        starts = recursions.sum_by_symbol(posteriors[firsts], data.party[firsts], 2)
        emissions = recursions.sum_by_symbol(posteriors, data.symbol, len(self.emission))
        return Counts(starts, transitions, emissions), float(np.log(scale).sum())

    def log_prior(self) -> float:
        """The log density of the Dirichlet prior that smoothing stands for, up to a constant."""
        return SMOOTHING * sum(float(np.log(part).sum()) for part in (self.initial, self.transition, self.emission))


class Fit(NamedTuple):
    model: SpeakerHMM
    objectives: list[float]  # log-likelihood plus log prior, before each round's update; it never falls


def fit_by_em(model: SpeakerHMM, data: Sequences, *, rounds: int = MOST_ROUNDS, tolerance: float = TOLERANCE) -> Fit:
    """Baum-Welch from `model`, until it converges or for `rounds`."""
    objectives: list[float] = []
    for _ in range(rounds):
        counts, log_likelihood = model.expect(data)
        objectives.append(log_likelihood + model.log_prior())
        model = SpeakerHMM.from_counts(counts, model.symbol_party)
        if len(objectives) > 1 and objectives[-1] - objectives[-2] < tolerance * len(data.party):
            break
    return Fit(model, objectives)
