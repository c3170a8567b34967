"""Choosing a learner's settings on inner folds, which also yields the held-out scores that later stages train on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from turnjudge.evidence.learning import Basis, Equations, Learner
from turnjudge.training.supervision import EXPECTED_CORRELATION, Supervision

INNER_FOLDS = 5
MARGIN = 3.0  # nats by which a setting must beat an earlier one
_START_EQUATIONS = 50  # the labels that the expected correlation of the starter's scores is worth


@dataclass(frozen=True)
class Choice:
    problem: int  # in `Supervision.problems()`; negative counts from the end
    size: int
    penalty: float
    held_out: np.ndarray
    likelihood: float


def inner_splits(supervision: Supervision) -> list[tuple[np.ndarray, np.ndarray]]:
    """(training, held-out) masks by group. One group is split by call; one call cannot be split."""
    fold = supervision.folds(INNER_FOLDS, by_call=len(np.unique(supervision.group)) == 1)
    return [(fold != k, fold == k) for k in range(fold.max() + 1)] if fold.any() else [(fold == 0, fold == 0)]


def trust(basis: Basis, ratings: int) -> float:
    """How far so many call ratings may move a basis from its start, from 0 to 1."""
    return 1.0 if basis.start is None else ratings**2 / (ratings**2 + basis.half_trust**2)


def solution(basis: Basis, turns: np.ndarray, problem: list[Equations], penalties: Sequence[float]) -> np.ndarray:
    """Ridge weights that shrink towards the basis's start, at the gain that its training `turns` bear out."""
    if basis.start is None:
        return basis.solve(problem, penalties)
    scores = np.nan_to_num(basis.scores(turns, basis.start[:, None])[:, 0])
    spread = scores.std() + 1e-9
    explained = [block.centred(block.rows @ scores) / spread for block in problem]
    x = np.concatenate([own * (not block.restrains) for block, own in zip(problem, explained, strict=True)])
    target = np.concatenate([block.target for block in problem])
    gain = max((x @ target + EXPECTED_CORRELATION * _START_EQUATIONS) / (x @ x + _START_EQUATIONS), 0)
    rest = []
    for block, own in zip(problem, explained, strict=True):
        residual = block.target - gain * own
        residual[: block.ratings] *= trust(basis, block.ratings)
        rest.append(replace(block, target=residual))
    return gain / spread * basis.start[:, None] + basis.solve(rest, penalties)


def choose(learner: Learner, turns: np.ndarray, supervision: Supervision) -> Choice:
    """The best settings for `turns`, which `supervision` describes."""
    splits = [(turns[train], supervision.take(train).problems(), held) for train, held in inner_splits(supervision)]

    def attempts(problem: int, size: int) -> Iterator[Choice]:
        scores = np.zeros((len(turns), len(learner.penalties)))
        for train, problems, held in splits:
            if problems[problem]:
                basis = learner.basis(train, problems[problem], size, rough=True)
                scores[held] = basis.scores(turns[held], solution(basis, train, problems[problem], learner.penalties))
        for penalty, column in zip(learner.penalties, scores.T, strict=True):
            yield Choice(problem, size, penalty, column, supervision.log_likelihood(np.nan_to_num(column)))

    def attempt(problem: int, size: int) -> Choice:
        return max(attempts(problem, size), key=lambda c: c.likelihood - np.log(c.penalty / learner.usual_penalty) ** 2)

    best = attempt(0, learner.sizes[0])
    if len(supervision.problems()) > 1 and (rival := attempt(-1, best.size)).likelihood > best.likelihood + MARGIN:
        best = rival
    for size in learner.sizes[1:]:
        if (rival := attempt(best.problem, size)).likelihood <= best.likelihood + MARGIN:
            break
        best = rival
    return best
