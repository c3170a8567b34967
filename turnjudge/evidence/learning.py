"""How a source is fitted: as a score that is linear in some basis, by ridge regression."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
from scipy import sparse

# Ratings also follow a call's topic and outcome, which few calls cannot tell from the mood in its words.
TEXT_HALF_TRUST = 200


@dataclass(frozen=True)
class Equations:
    """A block of a least-squares problem: `rows @ scores` should equal `target`, but for a constant."""

    rows: sparse.csr_array  # (equations, turns)
    target: np.ndarray
    of_calls: bool
    ratings: int = 0  # how many of the equations, from the first, are those of rated calls
    restrains: bool = False  # it only holds scores together, and says nothing of how good a start is

    @cached_property
    def constant(self) -> np.ndarray:
        """What a constant score gives each equation, scaled to a length of 1."""
        sums = self.rows.sum(axis=1)
        return sums / np.linalg.norm(sums)

    def centred(self, values: np.ndarray) -> np.ndarray:
        """A value or a row of values for each equation, less what a constant score would explain."""
        return values - np.multiply.outer(self.constant, self.constant @ values)


class Basis(Protocol):
    """A description of turns, made from some training turns, in which a score is linear."""

    start: np.ndarray | None  # the weights that learning starts from, if not from 0
    half_trust: int  # with a `start`: from this many rated calls, half of what it leaves unexplained is learnt

    def solve(self, problem: list[Equations], penalties: Sequence[float]) -> np.ndarray:
        """Ridge weights for equations over the training turns, a column a penalty."""

    def scores(self, turns: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """A column of scores for each column of `weights`, with a mean of 0 over the training turns."""

    def model(self, weights: np.ndarray) -> object:
        """One column of weights, in the form that is saved."""


class Learner(Protocol):
    """Makes a basis from any subset of the turns of one set of calls."""

    penalties: Sequence[float]
    usual_penalty: float  # a penalty that is e to the x times as large or small must gain x squared nats
    sizes: Sequence[int]  # how many features to keep, largest first
    cotraining_penalty: float  # for learning from another source's scores

    def basis(self, turns: np.ndarray, problem: list[Equations], size: int, rough: bool = False) -> Basis:
        """A `rough` one serves only to choose settings, and may be smaller."""
