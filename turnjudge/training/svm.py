"""Recursive feature elimination by a linear SVM, each fit beginning from the one before.

The SVM is scikit-learn's `LinearSVC`: squared hinge loss, with a ridge penalty on the weights and the intercept. That
cannot begin from earlier weights, and takes a hundred times as long over an elimination.
"""

import numpy as np

ONE_AT_A_TIME = 64  # with more features left than this, half of them go at each step
_MOST_STEPS, _SHORTEST_STEP = 200, 1e-6


def svm_weights(signed: np.ndarray, cost: float, weights: np.ndarray) -> np.ndarray:
    """By Newton steps on the rows inside the margin, from `weights`. `signed` is each row times its class, 1 or -1."""

    def loss(weights: np.ndarray, margins: np.ndarray) -> float:
        return weights @ weights / 2 + cost * np.square((1 - margins).clip(min=0)).sum()

    margins, ridge = signed @ weights, np.eye(len(weights)) / (2 * cost)
    for _ in range(_MOST_STEPS):
        rows = signed[inside := margins < 1]
        goal = np.linalg.solve(rows.T @ rows + ridge, rows.sum(axis=0))
        if np.array_equal((reached := signed @ goal) < 1, inside):
            return goal
        step, before = 1.0, loss(weights, margins)
        while loss(weights + step * (goal - weights), margins + step * (reached - margins)) >= before:
            if (step := step / 2) < _SHORTEST_STEP:
                return weights
        weights, margins = weights + step * (goal - weights), margins + step * (reached - margins)
    return weights


def eliminate(standard: np.ndarray, is_positive: np.ndarray, cost: float, keep: int) -> tuple[np.ndarray, np.ndarray]:
    """Each feature's rank, which is 1 for the `keep` that stay, and its weight with all features present."""
    signed = np.column_stack([standard, np.ones(len(standard))]) * np.where(is_positive, 1.0, -1.0)[:, None]
    weights = first = svm_weights(signed, cost, np.zeros(signed.shape[1]))
    left, ranking = np.arange(standard.shape[1]), np.ones(standard.shape[1], int)
    while len(left) > keep:
        count = max(ONE_AT_A_TIME, keep, len(left) // 2) if len(left) > ONE_AT_A_TIME else len(left) - 1
        order = np.argsort(-np.square(weights[:-1]), kind="stable")
        ranking[left[order[count:]]] = np.arange(count, len(left)) - keep + 2
        stay = np.r_[np.sort(order[:count]), -1]
        left, signed = left[stay[:-1]], signed[:, stay]
        weights = svm_weights(signed, cost, weights[stay])
    return ranking, first[:-1]
