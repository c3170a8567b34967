"""What the words and the acts sources share: ridge regression on TF-IDF weighted terms."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from turnjudge.arrays import Array, Number, require
from turnjudge.evidence.clusters import FEWEST_USERS
from turnjudge.evidence.learning import TEXT_HALF_TRUST, Equations, Learner
from turnjudge.evidence.source import Piece, Source
from turnjudge.evidence.terms import AHEAD, HEARD, PLACE, SAID, Terms

_FIELD_WEIGHTS = {SAID: 1.0, HEARD: 0.6, PLACE: 0.6, AHEAD: 0.7}
_LENGTHS = np.array(list(_FIELD_WEIGHTS.values()))
_START_TURNS = 1000  # what the frequencies of the starting lexicon count for
_KRYLOV_STEPS = 25
_BLOCK = 4096  # turns weighted at once


@dataclass(frozen=True)
class Lexicon(Source):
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

    @cached_property
    def _field_means(self) -> np.ndarray:
        """What each field added to the average training turn, as far as its terms' frequencies show that."""
        frequency, fields = self.frequency, self._fields
        count, energy = (np.bincount(fields, frequency * part, len(_LENGTHS)) for part in (1, self.rarity**2))
        of_others = energy * (1 - 1 / count.clip(min=1))  # the squared length of the rest of a term's field
        values = _LENGTHS[fields] * self.rarity / np.sqrt(self.rarity**2 + of_others[fields])
        means = np.bincount(fields, frequency * values * self.weights, len(_LENGTHS))
        return means + (self.offset - means.sum()) * count / max(count.sum(), 1e-9)

    @classmethod
    def with_start(cls, *fitted: Any, frequency: np.ndarray) -> "Lexicon":
        """One that continues another, given its terms' `frequency` in the new training turns alone."""
        return cls(*fitted)

    @property
    def frequency(self) -> np.ndarray:
        """The share of the training turns that have each term."""
        return np.exp(1 - self.rarity)

    def values_in(self, field: str) -> list[str]:
        """The words or acts that are known in a field."""
        return [term.partition(":")[2] for term in self.terms if term.startswith(f"{field}:")]

    @classmethod
    def learner(cls, inputs: Terms, call: np.ndarray, caller: np.ndarray) -> Learner | None:
        learner = LexiconLearner(cls, inputs, call)
        return learner if learner.has_value.any() else None

    @classmethod
    def without_future(cls, inputs: Terms) -> Terms | None:
        return inputs.without(AHEAD) if any(name.startswith(f"{AHEAD}:") for name in inputs.names) else None

    def gaps(self, inputs: Terms, missing: np.ndarray) -> np.ndarray:
        """Also the turns in which the customer's side or the agent's is unknown, if it reads that side."""
        learnt = self._fields[self.frequency > 0]
        sides = [f"{side}:" for side in (SAID, HEARD) if _fields_of([side])[0] in learnt]
        return missing | inputs.present @ inputs.names.isin(sides)

    def explain(self, inputs: Terms, turns: np.ndarray, call: np.ndarray, causal: bool) -> Iterator[list[Piece]]:
        """A piece for each field, with all its weight."""
        parts = self.contributions(inputs[turns])
        for turn, (first, last) in zip(turns.tolist(), pairwise(parts.indptr), strict=True):
            fields: dict[str, dict[str, float]] = {}
            for weight, number in zip(parts.data[first:last].tolist(), parts.indices[first:last], strict=True):
                field, _, term = self.terms[number].partition(":")
                fields.setdefault(field, {})[term] = weight
            yield [(sum(own.values()), self.describe(field, own, inputs, turn)) for field, own in fields.items()]

    @abstractmethod
    def describe(self, field: str, weights: Mapping[str, float], inputs: Any, turn: int) -> str:
        """What to call a field of one turn, given what each of its terms adds. Empty if it is not worth naming."""

    def contributions(self, terms: Terms) -> sparse.csr_array:
        """(turns, own terms): what each term adds to a turn's score."""
        own = self._index.get_indexer(terms.names)
        shared = np.flatnonzero(own >= 0)
        renumber = sparse.csr_array((np.ones(len(shared)), (shared, own[shared])), (len(own), len(self.terms)))
        weighted = _weighted(terms.present @ renumber, self.rarity, self._fields)
        weighted.data *= self.weights[weighted.indices]
        return weighted

    def scores(self, terms: Terms) -> np.ndarray:
        """A field of which nothing is known counts as average. NaN for a turn with no known word or act."""
        parts, fields = self.contributions(terms), _fields_of(terms.names)
        in_field = np.eye(len(_LENGTHS), dtype=np.float32)[fields]
        given = terms.present @ in_field > 0
        matched = terms.present @ (in_field * (self._index.get_indexer(terms.names) >= 0)[:, None]) > 0
        scores = parts.sum(axis=1) + (given & ~matched) @ self._field_means - self.offset
        return np.where(matched[:, _fields_of([SAID, HEARD])].any(axis=1), scores, np.nan)


class LexiconLearner:
    """Fits a Lexicon to any subset of the rows of `terms`. `user` numbers the caller or call of each."""

    penalties: Sequence[float] = (0.5, 1.3, 3.0, 7.0, 16.0, 40.0)
    sizes: Sequence[int] = (0,)  # all terms are kept
    usual_penalty = 3.0
    cotraining_penalty = 5.0

    def __init__(self, kind: type[Lexicon], terms: Terms, user: np.ndarray, start: Lexicon | None = None) -> None:
        terms = terms.including(start._index) if start else terms
        # For each term: its share of the turns that `start` learnt from, and its weight there before rarity scales it.
        self.frequency, self.inherited = np.zeros((2, len(terms.names)))
        if start:
            own = terms.names.get_indexer(start.terms)
            self.frequency[own], self.inherited[own] = np.exp(1 - start.rarity), start.weights * start.rarity
        self.kind, self.terms, self.user, self.fields = kind, terms, user, _fields_of(terms.names)
        self.has_value = np.array([not name.endswith(":") for name in terms.names], bool)

    def basis(self, turns: np.ndarray, problem: list[Equations], size: int, rough: bool = False) -> "_Vocabulary":
        return _Vocabulary(self, turns)


class _Vocabulary:
    """Turns described by the terms that are common enough in the training turns, or known from the start."""

    half_trust = TEXT_HALF_TRUST

    def __init__(self, learner: LexiconLearner, turns: np.ndarray) -> None:
        present = learner.terms.present[turns]
        cells = np.array([learner.user[turns], np.arange(len(turns))], np.int32)
        by_user = sparse.csr_array((np.ones(len(turns), bool), tuple(cells))) @ present
        users = np.bincount(by_user.indices, minlength=present.shape[1])
        self.kept = np.flatnonzero(((users >= FEWEST_USERS) | (learner.frequency > 0)) & learner.has_value)
        self.terms, self.fields, present = learner.terms, learner.fields[self.kept], present[:, self.kept]
        earlier = _START_TURNS * learner.frequency.any()
        counts = present.sum(axis=0) + earlier * learner.frequency[self.kept]
        self.kind, self.rarity = learner.kind, 1 + np.log((len(turns) + earlier) / counts)
        self.start = learner.inherited[self.kept] / self.rarity if earlier else None
        self.frequency = present.sum(axis=0) / len(turns) * (users[self.kept] >= FEWEST_USERS)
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
        fitted = tuple(self.terms.names[self.kept]), self.rarity, weights, float(self.mean @ weights)
        return self.kind(*fitted) if self.start is None else self.kind.with_start(*fitted, frequency=self.frequency)


def _fields_of(names: Sequence[str]) -> np.ndarray:
    return pd.Index(list(_FIELD_WEIGHTS)).get_indexer([name.partition(":")[0] for name in names])


def _weighted(present: sparse.csr_array, rarity: np.ndarray, fields: np.ndarray) -> sparse.csr_array:
    """Each field of each turn as a vector of its own fixed length."""
    present = present.sorted_indices()
    values = rarity[present.indices]
    for first in range(0, present.shape[0], _BLOCK):
        edges = present.indptr[first : first + _BLOCK + 1]
        field, block = fields[present.indices[edges[0] : edges[-1]]], values[edges[0] : edges[-1]]
        part = np.repeat(np.arange(len(edges) - 1), np.diff(edges)) * len(_LENGTHS) + field
        block *= _LENGTHS[field] / np.sqrt(np.bincount(part, block**2))[part]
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
