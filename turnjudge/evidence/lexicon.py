"""The words model and the acts model: ridge regression on TF-IDF weighted terms."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from turnjudge.arrays import Array, Number, require
from turnjudge.evidence.supervision import Equations, call_means
from turnjudge.evidence.terms import AHEAD, HEARD, PLACE, SAID, Terms

FEWEST_CALLS = 3  # a rarer term is dropped: it teaches nothing, and may be someone's name
_FIELD_WEIGHTS = {SAID: 1.0, HEARD: 0.6, PLACE: 0.6, AHEAD: 0.7}
_KRYLOV_STEPS = 25
_BLOCK = 4096  # turns weighted at once


@dataclass(frozen=True)
class Lexicon:
    """A weight for each known term. Higher is more dissatisfied."""

    terms: tuple[str, ...]
    rarity: Array  # inverse document frequency
    weights: Array
    offset: Number

    def __post_init__(self) -> None:
        require(self.rarity.shape == self.weights.shape == (len(self.terms),), "needs a rarity and a weight a term")
        require((self.rarity > 0).all(), "needs rarities above 0")
        require(self._index.is_unique and (self._fields >= 0).all(), "has a repeated or malformed term")

    @cached_property
    def _index(self) -> pd.Index:
        return pd.Index(self.terms, dtype=object)

    @cached_property
    def _fields(self) -> np.ndarray:
        return _fields_of(self.terms)

    def contributions(self, terms: Terms) -> sparse.csr_array:
        """(turns, own terms): what each term adds to a turn's score."""
        own = self._index.get_indexer(terms.names)
        shared = np.flatnonzero(own >= 0)
        renumber = sparse.csr_array((np.ones(len(shared)), (shared, own[shared])), (len(own), len(self.terms)))
        weighted = _weighted(terms.present @ renumber, self.rarity, self._fields)
        weighted.data *= self.weights[weighted.indices]
        return weighted

    def scores(self, terms: Terms) -> np.ndarray:
        """NaN for a turn with no known term."""
        parts = self.contributions(terms)
        return np.where(np.diff(parts.indptr) > 0, parts.sum(axis=1) - self.offset, np.nan)


class LexiconLearner:
    """Fits a Lexicon to any subset of the rows of `terms`."""

    penalties: Sequence[float] = (0.5, 1.3, 3.0, 7.0, 16.0, 40.0)
    sizes: Sequence[int] = (0,)  # all terms are kept
    usual_penalty = 3.0
    hint_penalty = 5.0

    def __init__(self, terms: Terms, call: np.ndarray) -> None:
        self.terms, self.call, self.fields = terms, call, _fields_of(terms.names)

    def basis(self, turns: np.ndarray, problem: list[Equations], size: int) -> "_Vocabulary":
        return _Vocabulary(self, turns)


class _Vocabulary:
    """Turns described by the terms that are common enough in the training turns."""

    def __init__(self, learner: LexiconLearner, turns: np.ndarray) -> None:
        present = learner.terms.present[turns]
        by_call = call_means(learner.call[turns]).astype(bool) @ present
        self.kept = np.flatnonzero(np.bincount(by_call.indices, minlength=present.shape[1]) >= FEWEST_CALLS)
        self.terms, self.fields, present = learner.terms, learner.fields[self.kept], present[:, self.kept]
        self.rarity = 1 + np.log(len(turns) / present.sum(axis=0))
        self.design = _weighted(present, self.rarity, self.fields)
        self.mean = self.design.sum(axis=0) / max(np.count_nonzero(np.diff(self.design.indptr)), 1)

    def solve(self, problem: list[Equations], penalties: Sequence[float]) -> np.ndarray:
        # A call's mean cannot show which place in it was the unhappy one.
        placeless = sparse.diags_array(np.isin(self.fields, _fields_of([SAID, HEARD])) * 1.0)
        blocks = [part.rows @ self.design @ placeless if part.of_calls else part.rows @ self.design for part in problem]
        return _ridge_path(blocks, problem, penalties)

    def scores(self, turns: np.ndarray, weights: np.ndarray) -> np.ndarray:
        rows = _weighted(self.terms.present[turns][:, self.kept], self.rarity, self.fields)
        return np.where(np.diff(rows.indptr)[:, None] > 0, rows @ weights - self.mean @ weights, np.nan)

    def model(self, weights: np.ndarray) -> Lexicon:
        return Lexicon(tuple(self.terms.names[self.kept]), self.rarity, weights, float(self.mean @ weights))


def _fields_of(names: Sequence[str]) -> np.ndarray:
    return pd.Index(list(_FIELD_WEIGHTS)).get_indexer([name.partition(":")[0] for name in names])


def _weighted(present: sparse.csr_array, rarity: np.ndarray, fields: np.ndarray) -> sparse.csr_array:
    """Each field of each turn as a vector of its own fixed length."""
    present, lengths = present.sorted_indices(), np.array(list(_FIELD_WEIGHTS.values()))
    values = rarity[present.indices]
    for first in range(0, present.shape[0], _BLOCK):
        edges = present.indptr[first : first + _BLOCK + 1]
        field, block = fields[present.indices[edges[0] : edges[-1]]], values[edges[0] : edges[-1]]
        part = np.repeat(np.arange(len(edges) - 1), np.diff(edges)) * len(lengths) + field
        block *= lengths[field] / np.sqrt(np.bincount(part, block**2))[part]
    return sparse.csr_array((values, present.indices, present.indptr), present.shape)


def _ridge_path(blocks: list[sparse.csr_array], problem: list[Equations], penalties: Sequence[float]) -> np.ndarray:
    """(terms, penalties) ridge weights, each block with its own intercept.

    All penalties share one Krylov subspace, so the whole path costs as much as one conjugate-gradient solution.
    """
    transposed = [block.T for block in blocks]
    moment = np.sum([back @ part.centred(part.target) for back, part in zip(transposed, problem, strict=True)], axis=0)
    basis, images = np.zeros((2, _KRYLOV_STEPS, len(moment)))
    direction = moment
    for step in range(_KRYLOV_STEPS):
        for _ in range(2):  # once leaves rounding errors that grow
            direction = direction - (basis[:step] @ direction) @ basis[:step]
        if (length := np.linalg.norm(direction)) < 1e-8:
            break
        basis[step] = direction / length
        for block, back, part in zip(blocks, transposed, problem, strict=True):
            images[step] += back @ part.centred(block @ basis[step])
        direction = images[step]
    gram, identity = basis @ images.T, np.eye(_KRYLOV_STEPS)
    return basis.T @ np.column_stack([np.linalg.solve(gram + p * identity, basis @ moment) for p in penalties])
