"""The voice model: kernel ridge regression on acoustic features, each weighted by how much it tells."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy.linalg import cho_factor, cho_solve

from turnjudge.arrays import Array, Number, require
from turnjudge.evidence.supervision import Equations

LANDMARKS = 800  # training turns that every turn is compared with (Nystroem's method)
_WIDTH = 0.5  # of the Gaussian kernel, for features whose variances add up to 1
_SOFT_LIMIT = 3.0  # standard deviations at which outliers level off
_JITTER = 1e-4
_BLOCK = 4096  # turns worked on at once
_MOST_SCALING_TURNS = 20_000


@dataclass(frozen=True)
class Scaling:
    """Standard scores of named features. An empty value is average, and outliers level off."""

    features: tuple[str, ...]
    centre: Array
    spread: Array

    def __post_init__(self) -> None:
        require(self.centre.shape == self.spread.shape == (len(self.features),), "needs a centre and spread a feature")
        require(len(self.features) and (self.spread > 1e-100).all(), "needs features with spreads above 0")

    @classmethod
    def fit(cls, features: Sequence[str], values: np.ndarray) -> "Scaling":
        known = ~np.isnan(values)
        count = np.maximum(known.sum(axis=0), 1)
        centre = values.sum(axis=0, dtype=float, where=known) / count
        spread = np.sqrt(np.square(values - centre).sum(axis=0, where=known) / count)
        return cls(tuple(features), centre, np.where(spread > 1e-6 * np.abs(centre), spread, 1 + np.abs(centre)))

    def standard(self, values: np.ndarray) -> np.ndarray:
        standard = (values - self.centre) / self.spread
        standard[np.isnan(standard)] = 0
        return standard

    def bounded(self, values: np.ndarray) -> np.ndarray:
        return _SOFT_LIMIT * np.tanh(self.standard(values) / _SOFT_LIMIT)


@dataclass(frozen=True)
class KernelVoice:
    """A score that is a weighted sum of a turn's likeness to landmark turns. Higher is more dissatisfied."""

    scaling: Scaling
    relevance: Array  # (features,)
    landmarks: Array  # (landmarks, features), as bounded standard scores
    weights: Array  # (landmarks,)
    offset: Number
    kind: Literal["kernel"] = "kernel"

    def __post_init__(self) -> None:
        require(self.relevance.shape == self.scaling.centre.shape, "needs a relevance a feature")
        require(
            self.weights.ndim == 1 and self.landmarks.shape == (len(self.weights), len(self.relevance)),
            "needs a weight a landmark",
        )

    def scores(self, values: np.ndarray) -> np.ndarray:
        return _scores(self.scaling, self.relevance, self.landmarks, self.weights, values) - self.offset

    def contributions(self, values: np.ndarray) -> np.ndarray:
        """(turns, features): what each feature's distance from average adds to the score, by the slope halfway."""
        point, landmarks = self.scaling.bounded(values) * self.relevance, self.landmarks * self.relevance
        pull = _likeness(point / 2, landmarks) * self.weights
        return 2 * _WIDTH * point * (pull @ landmarks - pull.sum(axis=1, keepdims=True) * point / 2)


@dataclass(frozen=True)
class LinearVoice:
    """The log odds of a logistic model on standard scores."""

    scaling: Scaling
    weights: Array
    intercept: Number
    kind: Literal["linear"] = "linear"

    def __post_init__(self) -> None:
        require(self.weights.shape == self.scaling.centre.shape, "needs a weight a feature")

    def scores(self, values: np.ndarray) -> np.ndarray:
        return self.contributions(values).sum(axis=1) + self.intercept

    def contributions(self, values: np.ndarray) -> np.ndarray:
        return self.scaling.standard(values) * self.weights


class VoiceLearner:
    """Fits KernelVoice to any subset of the rows of `values`, whose columns are `names`. It reads only `features`."""

    penalties: Sequence[float] = (0.015, 0.04, 0.1, 0.25, 0.6, 1.5, 5.0)
    usual_penalty = 0.15
    hint_penalty = 1.5

    def __init__(self, names: Sequence[str], values: np.ndarray, features: Sequence[str]) -> None:
        self.features, self.values = np.array(features), values
        self.columns = pd.Index(names).get_indexer(features)
        self.sizes: Sequence[int] = list(dict.fromkeys(-(-len(features) // part) for part in (1, 4, 16, 64)))

    def basis(self, turns: np.ndarray, problem: list[Equations], size: int) -> "_Landmarks":
        return _Landmarks(self, turns, problem, size)


class _Landmarks:
    """Turns described by their likeness to a sample of the training turns, in the `size` most relevant features."""

    def __init__(self, learner: VoiceLearner, turns: np.ndarray, problem: list[Equations], size: int) -> None:
        features, values, columns = learner.features, learner.values, learner.columns
        order = np.random.default_rng(0).permutation(len(turns))
        scaling = Scaling.fit(features.tolist(), values[turns[order[:_MOST_SCALING_TURNS]]].take(columns, 1))
        standard = np.empty((len(turns), len(features)), np.float32)
        for start in range(0, len(turns), _BLOCK):
            standard[start : start + _BLOCK] = scaling.bounded(values[turns[start : start + _BLOCK]].take(columns, 1))
        relevance = _relevance(standard, problem)
        kept = np.sort(np.argsort(-relevance, kind="stable")[:size])
        self.values, self.columns = values, columns[kept]
        self.scaling = Scaling(tuple(features[kept].tolist()), scaling.centre[kept], scaling.spread[kept])
        self.standard = standard if size == len(features) else standard[:, kept]
        self.landmarks = self.standard[order[:LANDMARKS]].astype(float).round(2)
        spread = np.sqrt((self.landmarks * relevance[kept]).var(axis=0).sum())
        self.relevance = relevance[kept] / (spread + 1e-9)
        self.points = self.landmarks * self.relevance
        self.prior = _likeness(self.points, self.points)  # the landmarks are a fair sample, so it also gives the mean

    def solve(self, problem: list[Equations], penalties: Sequence[float]) -> np.ndarray:
        gram, moment = _normal_equations(self.standard, self.relevance, self.points, problem)
        prior = self.prior + _JITTER * np.eye(len(self.prior))
        # The transpose of a symmetric matrix is the same matrix in LAPACK's order, which saves a copy.
        factors = (cho_factor((gram + p * prior).T, overwrite_a=True, check_finite=False) for p in penalties)
        return np.column_stack([cho_solve(factor, moment, check_finite=False) for factor in factors])

    def scores(self, turns: np.ndarray, weights: np.ndarray) -> np.ndarray:
        values = self.values[np.ix_(turns, self.columns)]
        return _scores(self.scaling, self.relevance, self.landmarks, weights, values) - self._offset(weights)

    def model(self, weights: np.ndarray) -> KernelVoice:
        return KernelVoice(self.scaling, self.relevance, self.landmarks, weights, float(self._offset(weights)))

    def _offset(self, weights: np.ndarray) -> np.ndarray:
        return self.prior.mean(axis=0) @ weights


def _relevance(standard: np.ndarray, problem: list[Equations]) -> np.ndarray:
    """Each feature's correlation with the targets, drawn halfway towards the average."""
    covariance, variance = np.zeros((2, standard.shape[1]))
    for block in problem:
        rows = block.rows.astype(np.float32) @ standard
        covariance += np.einsum("i,ij->j", block.centred(block.target), rows)
        variance += np.einsum("ij,ij->j", rows, rows, dtype=float) - np.einsum("i,ij->j", block.constant, rows) ** 2
    strength = np.abs(covariance) / np.sqrt(variance.clip(min=0) + 1e-3)
    return np.where(variance > 1e-6, strength + strength.mean(), 0)


def _normal_equations(
    standard: np.ndarray, relevance: np.ndarray, points: np.ndarray, problem: list[Equations]
) -> tuple[np.ndarray, np.ndarray]:
    """Built a block of turns at a time, so that memory does not grow with their number."""
    gram, moment = np.zeros((len(points), len(points))), np.zeros(len(points))
    for block in problem:
        total, target = np.zeros(len(points)), block.centred(block.target)
        step = max(_BLOCK * len(block.target) // block.rows.nnz, 1)
        for start in range(0, len(block.target), step):
            rows = block.rows[start : start + step]
            used = np.unique(rows.indices)
            design = rows[:, used] @ _likeness(standard[used] * relevance, points)
            gram += design.T @ design
            moment += target[start : start + step] @ design
            total += block.constant[start : start + step] @ design
        gram -= np.outer(total, total)
    return gram, moment


def _scores(
    scaling: Scaling, relevance: np.ndarray, landmarks: np.ndarray, weights: np.ndarray, values: np.ndarray
) -> np.ndarray:
    parts = np.array_split(values, len(values) // _BLOCK + 1)
    points = landmarks * relevance
    return np.concatenate([_likeness(scaling.bounded(part) * relevance, points) @ weights for part in parts])


def _likeness(turns: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    exponent = turns @ (2 * _WIDTH * landmarks.T)
    exponent -= _WIDTH * (turns * turns).sum(axis=1, keepdims=True)
    exponent -= _WIDTH * (landmarks * landmarks).sum(axis=1)
    return np.exp(exponent, out=exponent)
