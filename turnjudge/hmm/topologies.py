"""The topologies of Higashinaka et al. (2010): a speaker HMM for each overall rating, joined in five ways.

The joined model has one slot for each rating, lowest first, and then its common slots.
"""

from dataclasses import replace

import numpy as np

from turnjudge.hmm.speaker_hmm import Counts, Sequences, SpeakerHMM, fit_by_em

COMMON_SLOTS = {"ergodic0": 0, "ergodic1": 1, "ergodic2": 2, "concat1": 1, "concat2": 2}
RESTARTS = 5
MOST_MERGES = 100
MERGE_TOLERANCE = 1e-4  # change of the objective per position, from one merge to the next


def train_topology(
    name: str, data: Sequences, level: np.ndarray, symbol_party: np.ndarray, rng: np.random.Generator
) -> SpeakerHMM:
    """`level` gives each dialogue's overall rating as 0 .. K-1, with none left out."""
    levels = int(level.max()) + 1
    commons = list(range(levels, levels + COMMON_SLOTS[name]))
    rated = [_speaker_hmm(data.take(level == k, [k]), 1, symbol_party, rng) for k in range(levels)]
    common = [_speaker_hmm(replace(data, extra=None), len(commons), symbol_party, rng)] if commons else []
    if name.startswith("ergodic"):
        return connect(rated + common)
    parts = [data.take(level == k, [k, *commons]) for k in range(levels)]
    return _concatenated([connect([model, *common]) for model in rated], parts)


def train_supervised(data: Sequences, level: np.ndarray, levels: int, symbol_party: np.ndarray) -> SpeakerHMM:
    """The upper bound: ergodic0's states, counted from the known `level` of every position."""
    pinned = replace(data, extra=np.eye(levels)[level])
    return fit_by_em(SpeakerHMM.start(levels, symbol_party), pinned, rounds=1).model


def _speaker_hmm(data: Sequences, slots: int, symbol_party: np.ndarray, rng: np.random.Generator) -> SpeakerHMM:
    if slots == 1:  # nothing is hidden, so one round of counting is exact
        return fit_by_em(SpeakerHMM.start(1, symbol_party), data, rounds=1).model
    fits = [fit_by_em(SpeakerHMM.start(slots, symbol_party, rng), data) for _ in range(RESTARTS)]
    return max(fits, key=lambda fit: fit.objectives[-1]).model


def connect(models: list[SpeakerHMM]) -> SpeakerHMM:
    """Join models with equal initial and transition probabilities."""
    emission = np.hstack([model.emission for model in models])
    return replace(SpeakerHMM.start(emission.shape[1], models[0].symbol_party), emission=emission)


def _concatenated(pairs: list[SpeakerHMM], parts: list[Sequences]) -> SpeakerHMM:
    """Steps 2 and 3. Each of `pairs` is a rating's slot followed by its copy of the common slots."""
    positions, previous = sum(len(part.party) for part in parts), -np.inf
    for _ in range(MOST_MERGES):
        fits = [fit_by_em(pair, part) for pair, part in zip(pairs, parts, strict=True)]
        merged, objective = merge([fit.model for fit in fits]), sum(fit.objectives[-1] for fit in fits)
        if abs(objective - previous) < MERGE_TOLERANCE * positions:
            break
        pairs, previous = [split(merged, k, len(pairs)) for k in range(len(pairs))], objective
    return merged


def merge(pairs: list[SpeakerHMM]) -> SpeakerHMM:
    """Average the copies of the common slots. No arc leads straight from one rating to another."""
    levels, symbol_party = len(pairs), pairs[0].symbol_party
    slots = levels + pairs[0].slots - 1
    total = Counts(np.zeros((2, slots)), np.zeros((2, 2, slots, slots)), np.zeros((len(symbol_party), slots)))
    for k, pair in enumerate(pairs):
        own = np.r_[k, levels:slots]
        total.initial[:, own] += pair.initial
        total.transition[:, :, own[:, None], own] += pair.transition
        total.emission[:, own] += pair.emission
    return SpeakerHMM.from_counts(total, symbol_party, smoothing=0)


def split(merged: SpeakerHMM, k: int, levels: int) -> SpeakerHMM:
    """Rating k's slot with a copy of the common slots.

    What led from a common state to other ratings goes half to its self-loop and half to rating k's two states.
    """
    own = np.r_[k, levels : merged.slots]
    initial, transition = merged.initial[:, own], merged.transition[:, :, own[:, None], own]
    lost = (1 - transition.sum(axis=(1, 3))).clip(min=0)
    for party, slot in np.ndindex(2, len(own)):
        transition[party, party, slot, slot] += lost[party, slot] / 2
        transition[party, :, slot, 0] += lost[party, slot] / 4
    counts = Counts(initial, transition, merged.emission[:, own])
    return SpeakerHMM.from_counts(counts, merged.symbol_party, smoothing=0)
