"""The voice source: kernel ridge regression on acoustic features, each weighted by how much it tells."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from operator import add
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from turnjudge.arrays import Array, Number, require
from turnjudge.evidence.exchanges import Exchanges
from turnjudge.evidence.features import RELATIVE, Features, Scaling
from turnjudge.evidence.learning import Equations, Learner
from turnjudge.evidence.phrases import in_plain_words
from turnjudge.evidence.source import Piece, Source
from turnjudge.schema.features import steady

LANDMARKS = 800  # training turns that every turn is compared with (Nystroem's method)
_ROUGH_LANDMARKS = 400  # in the inner folds, where the work grows with their square and cube
_WIDTH = 0.5  # of the Gaussian kernel, for features whose variances add up to 1
_JITTER = 1e-4
_BLOCK = 4096  # turns worked on at once
_MOST_SCALING_TURNS = 20_000


class Voice(Source):
    """What the two kinds of voice model share."""

    title, needs, carries_mood = "the customer's voice", "features", True
    scaling: Scaling

    @abstractmethod
    def of_values(self, values: np.ndarray) -> np.ndarray:
        """The scores of (turns, features)."""

    @abstractmethod
    def contributions(self, values: np.ndarray) -> np.ndarray:
        """(turns, features): what each feature's distance from average adds to the score."""

    @classmethod
    def observe(cls, exchanges: Exchanges) -> Features:
        return Features.of(exchanges)

    @classmethod
    def learner(cls, inputs: Features, call: np.ndarray, caller: np.ndarray) -> Learner | None:
        return VoiceLearner(inputs.names, inputs.values, names) if (names := steady(inputs.filled)) else None

    @classmethod
    def stored_as(cls) -> Any:
        return Annotated[KernelVoice | LinearVoice, Field(discriminator="kind")]

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(name.removeprefix(RELATIVE) for name in self.scaling.features))

    def is_in(self, turns: pd.DataFrame) -> bool:
        return any(name in turns for name in self.columns)

    def readable(self, turns: pd.DataFrame, causal: bool) -> pd.DataFrame:
        missing = [name for name in self.columns if name not in turns]
        return pd.concat([turns, pd.DataFrame(np.nan, turns.index, missing)], axis=1) if missing else turns

    def scores(self, inputs: Features) -> np.ndarray:
        names = self.scaling.features
        telling = [name for name in names if name != "duration"] or names  # a length alone says nothing of the voice
        parts = np.array_split(inputs.values, len(inputs.values) // _BLOCK + 1)
        blocks = (Features(inputs.names, part) for part in parts)
        return np.concatenate(
            [
                np.where(np.isnan(own.columns(telling)).all(axis=1), np.nan, self.of_values(own.columns(names)))
                for own in blocks
            ]
        )

    def explain(self, inputs: Features, turns: np.ndarray, call: np.ndarray, causal: bool) -> Iterator[list[Piece]]:
        parts = self.contributions(inputs.columns(self.scaling.features)[turns])
        return in_plain_words(parts, self.scaling, inputs, turns, call, causal)


@dataclass(frozen=True)
class KernelVoice(Voice):
    """A score that is a weighted sum of a turn's likeness to landmark turns. Higher is more dissatisfied."""

    scaling: Scaling
    relevance: Array  # (features,)
    landmarks: Array  # (landmarks, features), as bounded standard scores
    weights: Array  # (landmarks,)
    offset: Number
    kind: Literal["kernel"] = "kernel"
    start: "KernelVoice | None" = None  # an earlier model, whose score is added

    def __post_init__(self) -> None:
        require(self.relevance.shape == self.scaling.centre.shape, "needs a relevance a feature")
        require(
            self.weights.ndim == 1 and self.landmarks.shape == (len(self.weights), len(self.relevance)),
            "needs a weight a landmark",
        )

    def continued(self, inputs: Features, call: np.ndarray, caller: np.ndarray) -> Learner | None:
        return _Continued(self, inputs) if set(self.scaling.features) <= set(inputs.filled) else None

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(super().columns + (self.start.columns if self.start else [])))

    def scores(self, inputs: Features) -> np.ndarray:
        return super().scores(inputs) + (np.nan_to_num(self.start.scores(inputs)) if self.start else 0)

    def explain(self, inputs: Features, turns: np.ndarray, call: np.ndarray, causal: bool) -> Iterator[list[Piece]]:
        own = super().explain(inputs, turns, call, causal)
        return map(add, own, self.start.explain(inputs, turns, call, causal)) if self.start else own

    def of_values(self, values: np.ndarray) -> np.ndarray:
        return _scores(self.scaling, self.relevance, self.landmarks, self.weights, values) - self.offset

    def contributions(self, values: np.ndarray) -> np.ndarray:
        """By the slope halfway."""
        point, landmarks = self.scaling.bounded(values) * self.relevance, self.landmarks * self.relevance
        pull = _likeness(point / 2, landmarks) * self.weights
        return 2 * _WIDTH * point * (pull @ landmarks - pull.sum(axis=1, keepdims=True) * point / 2)


@dataclass(frozen=True)
class LinearVoice(Voice):
    """The log odds of a logistic model on standard scores."""

    scaling: Scaling
    weights: Array
    intercept: Number
    kind: Literal["linear"] = "linear"

    def __post_init__(self) -> None:
        require(self.weights.shape == self.scaling.centre.shape, "needs a weight a feature")

    def of_values(self, values: np.ndarray) -> np.ndarray:
        return self.contributions(values).sum(axis=1) + self.intercept

    def contributions(self, values: np.ndarray) -> np.ndarray:
        return self.scaling.standard(values) * self.weights


class VoiceLearner:
    """Fits KernelVoice to any subset of the rows of `values`, whose columns are `names`. It reads only `features`."""

    penalties: Sequence[float] = (0.015, 0.04, 0.1, 0.25, 0.6, 1.5, 5.0)
    usual_penalty = 0.15
    cotraining_penalty = 1.5

    def __init__(self, names: Sequence[str], values: np.ndarray, features: Sequence[str]) -> None:
        self.features, self.values = np.array(features), values
        self.columns = pd.Index(names).get_indexer(features)
        self.sizes: Sequence[int] = list(dict.fromkeys(-(-len(features) // part) for part in (1, 4, 16, 64)))

    def basis(self, turns: np.ndarray, problem: list[Equations], size: int, rough: bool = False) -> "_Landmarks":
        return _Landmarks(self, turns, problem, size, rough)


class _Landmarks:
    """Turns described by their likeness to a sample of the training turns, in the `size` most relevant features."""

    start: np.ndarray | None = None
    half_trust = 50

    def __init__(
        self, learner: VoiceLearner, turns: np.ndarray, problem: list[Equations], size: int, rough: bool
    ) -> None:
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
        self.landmarks = self.standard[order[: _ROUGH_LANDMARKS if rough else LANDMARKS]].astype(float).round(2)
        spread = np.sqrt((self.landmarks * relevance[kept]).var(axis=0).sum())
        self.relevance = relevance[kept] / (spread + 1e-9)
        self.points = self.landmarks * self.relevance
        # Fewer landmarks do best with a stronger penalty, so this makes a rough basis favour what suits the full one.
        self.stiffness = min(len(turns), LANDMARKS) / len(self.landmarks)
        self.prior = _likeness(self.points, self.points)  # the landmarks are a fair sample, so it also gives the mean

    def solve(self, problem: list[Equations], penalties: Sequence[float]) -> np.ndarray:
        from scipy.linalg import cho_factor, cho_solve  # `score` never pays for this import

        gram, moment = _normal_equations(self.standard, self.relevance, self.points, problem)
        prior = self.stiffness * (self.prior + _JITTER * np.eye(len(self.prior)))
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


class _Continued(VoiceLearner):
    """Fits what an earlier model leaves unexplained, on landmarks from the new turns."""

    def __init__(self, start: KernelVoice, inputs: Features) -> None:
        super().__init__(inputs.names, inputs.values, steady(inputs.filled))
        self.earlier, self.earlier_scores = start, start.scores(inputs)

    def basis(self, turns: np.ndarray, problem: list[Equations], size: int, rough: bool = False) -> "_Landmarks":
        return _LandmarksAndStart(self, turns, problem, size, rough)


class _LandmarksAndStart(_Landmarks):
    """The last weight is that of the earlier model's score."""

    def __init__(
        self, learner: _Continued, turns: np.ndarray, problem: list[Equations], size: int, rough: bool
    ) -> None:
        super().__init__(learner, turns, problem, size, rough)
        own = learner.earlier_scores[turns]
        self.earlier, self.mean = learner.earlier, np.nansum(own) / max(np.isfinite(own).sum(), 1)
        self.earlier_scores = np.nan_to_num(learner.earlier_scores - self.mean)
        self.start = np.r_[np.zeros(len(self.landmarks)), 1.0]

    def solve(self, problem: list[Equations], penalties: Sequence[float]) -> np.ndarray:
        return np.vstack([super().solve(problem, penalties), np.zeros(len(penalties))])

    def scores(self, turns: np.ndarray, weights: np.ndarray) -> np.ndarray:
        own = super().scores(turns, weights[:-1]) if weights[:-1].any() else 0
        return own + np.outer(self.earlier_scores[turns], weights[-1])

    def model(self, weights: np.ndarray) -> KernelVoice:
        own, gain, earlier = super().model(weights[:-1]), float(weights[-1]), self.earlier
        start = replace(earlier, weights=gain * earlier.weights, offset=gain * (earlier.offset + self.mean))
        return replace(own, start=start) if gain else own


def _relevance(standard: np.ndarray, problem: list[Equations]) -> np.ndarray:
    """Each feature's correlation with the targets, drawn halfway towards the average."""
    covariance, variance = np.zeros((2, standard.shape[1]))
    for block in problem:
        target, total = block.centred(block.target), np.zeros(standard.shape[1])
        for start in range(0, len(target), _BLOCK):
            rows = block.rows[(part := slice(start, start + _BLOCK))].astype(np.float32) @ standard
            covariance += target[part] @ rows
            variance += np.einsum("ij,ij->j", rows, rows, dtype=float)
            total += block.constant[part] @ rows
        variance -= total**2
    strength = np.abs(covariance) / np.sqrt(variance.clip(min=0) + 1e-3)
    return np.where(variance > 1e-6, strength + strength.mean(), 0)


def _normal_equations(
    standard: np.ndarray, relevance: np.ndarray, points: np.ndarray, problem: list[Equations]
) -> tuple[np.ndarray, np.ndarray]:
    """Built a block of turns at a time, so that memory does not grow with their number."""
    gram, moment = np.zeros((len(points), len(points))), np.zeros(len(points))
    relevance, points = relevance.astype(np.float32), points.astype(np.float32)  # twice as fast; the sums stay exact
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
