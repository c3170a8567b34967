"""The meaning source: ridge regression on a pretrained encoder's embedding of the customer's turn."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from turnjudge.arrays import Array, Number, require
from turnjudge.evidence.exchanges import Exchanges
from turnjudge.evidence.learning import TEXT_HALF_TRUST, Equations, Learner
from turnjudge.evidence.source import Piece, Source
from turnjudge.pretrained.sentences import WIDTH, embed


@dataclass(frozen=True)
class Meaning(Source):
    """A weight for each dimension of the embedding. Higher is more dissatisfied."""

    weights: Array
    offset: Number
    title, needs, is_pretrained = "what the customer's words mean", "`text`", True

    def __post_init__(self) -> None:
        require(self.weights.shape == (WIDTH,), "needs a weight a dimension")

    @classmethod
    def observe(cls, exchanges: Exchanges) -> np.ndarray:
        """(turns, WIDTH); NaN for a turn without a letter."""
        texts = exchanges.turns.reindex(columns=["text"])["text"].iloc[exchanges.rows].astype("str").fillna("")
        number, distinct = pd.factorize(texts.where([any(map(str.isalpha, text)) for text in texts]))
        vectors = embed(distinct.tolist()) if len(distinct) else np.empty((0, WIDTH), np.float32)
        return np.vstack([vectors, np.full(WIDTH, np.nan, np.float32)])[number]

    @classmethod
    def learner(cls, inputs: np.ndarray, call: np.ndarray, caller: np.ndarray) -> Learner | None:
        return None if np.isnan(inputs[:, 0]).all() else MeaningLearner(inputs)

    def continued(self, inputs: np.ndarray, call: np.ndarray, caller: np.ndarray) -> Learner | None:
        return None if np.isnan(inputs[:, 0]).all() else MeaningLearner(inputs, self.weights)

    def is_in(self, turns: pd.DataFrame) -> bool:
        return "text" in turns

    def scores(self, inputs: np.ndarray) -> np.ndarray:
        return inputs @ self.weights - self.offset

    def explain(self, inputs: np.ndarray, turns: np.ndarray, call: np.ndarray, causal: bool) -> Iterator[list[Piece]]:
        return ([(score, "the sense of what the customer said")] for score in np.nan_to_num(self.scores(inputs[turns])))


class MeaningLearner:
    penalties: Sequence[float] = (0.5, 1.3, 3.0, 7.0, 16.0, 40.0)
    sizes: Sequence[int] = (WIDTH,)
    usual_penalty = 3.0
    cotraining_penalty = 5.0

    def __init__(self, vectors: np.ndarray, start: np.ndarray | None = None) -> None:
        self.vectors, self.start = vectors, start

    def basis(self, turns: np.ndarray, problem: list[Equations], size: int, rough: bool = False) -> "_Dimensions":
        return _Dimensions(self.vectors, turns, self.start)


class _Dimensions:
    """Turns described by how their embeddings differ from the training turns' mean."""

    half_trust = TEXT_HALF_TRUST

    def __init__(self, vectors: np.ndarray, turns: np.ndarray, start: np.ndarray | None) -> None:
        self.vectors, self.start, own = vectors, start, vectors[turns]
        self.mean = np.nansum(own, axis=0, dtype=float) / max(np.isfinite(own[:, 0]).sum(), 1)
        self.design = np.nan_to_num(own - self.mean)

    def solve(self, problem: list[Equations], penalties: Sequence[float]) -> np.ndarray:
        design = np.vstack([block.centred(block.rows @ self.design) for block in problem])
        values, vectors = np.linalg.eigh(design.T @ design)
        moment = np.concatenate([block.target for block in problem]) @ design @ vectors
        return vectors @ (moment[:, None] / np.add.outer(values, penalties))

    def scores(self, turns: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return (self.vectors[turns] - self.mean) @ weights

    def model(self, weights: np.ndarray) -> Meaning:
        return Meaning(weights, float(self.mean @ weights))
