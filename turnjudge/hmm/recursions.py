"""Forward-backward and Viterbi for a two-party HMM. They know nothing of ratings.

A state is a (party, slot) pair. Each position belongs to one known party, so only that party's slots are visited.
Shapes, with B slots and T positions:

    initial (2, B)    transition (2, 2, B, B) as [from party, to party, from slot, to slot]
    party (T,)        likelihood (T, B)       edges (dialogues + 1,), where each dialogue begins
"""

import numpy as np

from turnjudge.compiled import kernel, optional_kernel


@optional_kernel(steps=lambda initial, transition, party, *_: len(party) * transition[0, 0].size)
def forward(
    initial: np.ndarray, transition: np.ndarray, party: np.ndarray, likelihood: np.ndarray, edges: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """State probabilities given the past, and each position's probability given the past (Rabiner's scaling)."""
    slots = likelihood.shape[1]
    alpha, scale = np.empty_like(likelihood), np.empty(len(party))
    for dialogue in range(len(edges) - 1):
        first = edges[dialogue]
        for t in range(first, edges[dialogue + 1]):
            before, now, total = party[t - 1], party[t], 0.0
            for j in range(slots):
                reach = initial[now, j]
                if t > first:
                    reach = 0.0
                    for i in range(slots):
                        reach += alpha[t - 1, i] * transition[before, now, i, j]
                alpha[t, j] = reach * likelihood[t, j]
                total += alpha[t, j]
            scale[t], inverse = total, 1 / total
            for j in range(slots):
                alpha[t, j] *= inverse
    return alpha, scale


@optional_kernel(steps=lambda transition, party, *_: len(party) * transition[0, 0].size)
def backward(
    transition: np.ndarray,
    party: np.ndarray,
    likelihood: np.ndarray,
    edges: np.ndarray,
    alpha: np.ndarray,
    scale: np.ndarray,
) -> np.ndarray:
    """Turn `alpha` into whole-dialogue posteriors in place, and return the expected count of each transition."""
    slots = likelihood.shape[1]
    flow, beta, ahead = np.zeros_like(transition), np.empty(slots), np.empty(slots)
    for dialogue in range(len(edges) - 1):
        beta[:] = 1.0
        for t in range(edges[dialogue + 1] - 1, edges[dialogue], -1):
            before, now, inverse = party[t - 1], party[t], 1 / scale[t]
            for j in range(slots):
                ahead[j] = beta[j] * likelihood[t, j] * inverse
            for i in range(slots):
                here, onward = alpha[t - 1, i], 0.0
                for j in range(slots):
                    flow[before, now, i, j] += here * ahead[j]
                    onward += transition[before, now, i, j] * ahead[j]
                beta[i] = onward
                alpha[t - 1, i] = here * onward
    return flow * transition


@kernel
def sum_by_symbol(posteriors: np.ndarray, symbol: np.ndarray, symbols: int) -> np.ndarray:
    """(symbols, B) expected counts. Positions with a negative symbol count nowhere."""
    counts = np.zeros((symbols, posteriors.shape[1]))
    for t in range(len(symbol)):
        if symbol[t] >= 0:
            for j in range(posteriors.shape[1]):
                counts[symbol[t], j] += posteriors[t, j]
    return counts


@kernel
def viterbi(
    initial: np.ndarray, transition: np.ndarray, party: np.ndarray, likelihood: np.ndarray, edges: np.ndarray
) -> np.ndarray:
    """The slots of each dialogue's likeliest path. Here the three probability arrays hold logarithms."""
    slots = likelihood.shape[1]
    best, came_from = np.empty_like(likelihood), np.zeros(likelihood.shape, np.int32)
    path = np.empty(len(party), np.int64)
    for dialogue in range(len(edges) - 1):
        first, last = edges[dialogue], edges[dialogue + 1] - 1
        for t in range(first, last + 1):
            for j in range(slots):
                top = initial[party[t], j]
                if t > first:
                    top = -np.inf
                    for i in range(slots):
                        score = best[t - 1, i] + transition[party[t - 1], party[t], i, j]
                        if score > top:
                            top, came_from[t, j] = score, i
                best[t, j] = top + likelihood[t, j]
        path[last] = np.argmax(best[last])
        for t in range(last, first, -1):
            path[t - 1] = came_from[t, path[t]]
    return path
