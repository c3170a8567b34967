"""Choosing a learner's settings on inner folds, which also yields the held-out scores that later stages train on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from turnjudge.evidence.supervision import Equations, Supervision

INNER_FOLDS = 5
MARGIN = 3.0  # nats by which a setting must beat an earlier one


class Basis(Protocol):
    """A description of turns, made from some training turns, in which a score is linear."""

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
    hint_penalty: float  # for learning from another source's scores

    def basis(self, turns: np.ndarray, problem: list[Equations], size: int) -> Basis: ...


@dataclass(frozen=True)
class Choice:
    problem: int  # in `Supervision.problems()`; negative counts from the end
    size: int
    penalty: float
    held_out: np.ndarray
    merit: float


def inner_splits(known: Supervision) -> list[tuple[np.ndarray, np.ndarray]]:
    """(training, held-out) masks by group. One group is split by call; one call cannot be split."""
    fold = known.folds(INNER_FOLDS, by_call=len(np.unique(known.group)) == 1)
    return [(fold != k, fold == k) for k in range(fold.max() + 1)] if fold.any() else [(fold == 0, fold == 0)]


def choose(learner: Learner, turns: np.ndarray, known: Supervision) -> Choice:
    """The best settings for `turns`, which `known` describes."""
    splits = [(turns[train], known.take(train).problems(), held) for train, held in inner_splits(known)]

    def attempts(problem: int, size: int) -> Iterator[Choice]:
        scores = np.zeros((len(turns), len(learner.penalties)))
        for train, problems, held in splits:
            if problems[problem]:
                basis = learner.basis(train, problems[problem], size)
                scores[held] = basis.scores(turns[held], basis.solve(problems[problem], learner.penalties))
        for penalty, column in zip(learner.penalties, scores.T, strict=True):
            yield Choice(problem, size, penalty, column, known.merit(np.nan_to_num(column)))

    def attempt(problem: int, size: int) -> Choice:
        return max(attempts(problem, size), key=lambda c: c.merit - np.log(c.penalty / learner.usual_penalty) ** 2)

    best = attempt(0, learner.sizes[0])
    if len(known.problems()) > 1 and (rival := attempt(-1, best.size)).merit > best.merit + MARGIN:
        best = rival
    for size in learner.sizes[1:]:
        if (rival := attempt(best.problem, size)).merit <= best.merit + MARGIN:
            break
        best = rival
    return best
