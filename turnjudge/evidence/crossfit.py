"""Choosing a learner's settings on inner folds, which also yields the held-out scores that later stages train on."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from turnjudge.evidence.supervision import Equations, Supervision

INNER_FOLDS = 5
MARGIN = 1.0  # nats by which a setting must beat an earlier one
_PENALTY_MARGIN = 2.0  # the heaviest penalty that comes this close to the best is taken


class Learner(Protocol):
    """Ridge regression of some kind, over the turns of one set of calls."""

    penalties: Sequence[float]
    sizes: Sequence[int]  # how many features to keep, largest first

    def fit(self, turns: np.ndarray, problem: list[Equations], size: int, penalties: Sequence[float]) -> "Path": ...


@dataclass(frozen=True)
class Path:
    """The solutions for several penalties."""

    scores: Callable[[np.ndarray], np.ndarray]  # turn numbers -> (turns, penalties)
    model: Callable[[], object]  # the solution for the first penalty, as it is saved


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
                scores[held] = learner.fit(train, problems[problem], size, learner.penalties).scores(turns[held])
        for penalty, column in zip(learner.penalties, scores.T, strict=True):
            yield Choice(problem, size, penalty, column, known.merit(np.nan_to_num(column)))

    def attempt(problem: int, size: int) -> Choice:
        choices = list(attempts(problem, size))
        good_enough = max(choice.merit for choice in choices) - _PENALTY_MARGIN
        return max((choice for choice in choices if choice.merit >= good_enough), key=lambda choice: choice.penalty)

    best = attempt(0, learner.sizes[0])
    if len(known.problems()) > 1 and (rival := attempt(-1, best.size)).merit > best.merit + MARGIN:
        best = rival
    for size in learner.sizes[1:]:
        if (rival := attempt(best.problem, size)).merit <= best.merit + MARGIN:
            break
        best = rival
    return best
