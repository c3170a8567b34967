"""The cross-validation of Higashinaka et al. (2010, section 4.3): each model's ratings of held-out turns."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from turnjudge.choices import RATING_MODELS
from turnjudge.evaluation.higashinaka.criteria import fill_forward
from turnjudge.evaluation.turns.folds import in_parallel
from turnjudge.hmm.sequences import ActSequences, parties_of
from turnjudge.hmm.speaker_hmm import UNKNOWN
from turnjudge.hmm.topologies import COMMON_SLOTS, train_supervised, train_topology
from turnjudge.training.dataset import Dataset
from turnjudge.training.fit import fit_model
from turnjudge.training.hmm import whole_levels

NEVER_HELD_OUT = -1
FALLBACK = "fallback"  # beside the models' columns: the commonest overall rating in training
_WORTH_WORKERS = 2000  # turns; below that, starting processes takes longer than the work


@dataclass(frozen=True)
class Dialogues:
    """One dimension of rating. The dataset has the overall ratings, and has never seen those of the turns."""

    dataset: Dataset
    dialogue: np.ndarray  # (turns,) numbered from 0; each has a customer turn
    rating: np.ndarray  # (turns,) on either party's turns; NaN on the others
    levels: np.ndarray  # the whole ratings that there are

    @property
    def acts(self) -> ActSequences:
        return self.dataset.observed.sequences

    @cached_property
    def overall(self) -> np.ndarray:
        """(dialogues,) whole levels; NaN where unrated."""
        return whole_levels(self.dataset.truth.call_rating[self.dataset.truth.firsts])

    @cached_property
    def group(self) -> np.ndarray:
        return self.dataset.truth.group[self.dataset.truth.firsts]

    @cached_property
    def has_turn_ratings(self) -> np.ndarray:
        return np.bincount(self.dialogue, ~np.isnan(self.rating)) > 0

    def folds(self, count: int, seed: int) -> np.ndarray:
        """A fold for each dialogue. Groups without any turn rating only ever serve for training.

        Groups are dealt out in order of their overall rating, which spreads the rare ratings over the folds.
        """
        tested = np.random.default_rng(seed).permutation(np.unique(self.group[self.has_turn_ratings]))
        order = pd.Series(self.overall).groupby(self.group).mean().loc[tested].sort_values(kind="stable").index
        fold = np.full(self.group.max() + 1, NEVER_HELD_OUT)
        fold[order] = np.arange(len(order)) % count
        return fold[self.group]


def predict_ratings(
    dialogues: Dialogues, models: Sequence[str], folds: int, seed: int, jobs: int | None
) -> pd.DataFrame:
    """A row for each rated turn, by its number: `fold`, FALLBACK, and each model's rating, NaN before its first."""
    fold = dialogues.folds(folds, seed)
    tasks = [(dialogues, fold == number, models, (seed, number)) for number in range(fold.max() + 1)]
    parts = in_parallel(_one_fold, tasks, jobs if len(dialogues.dialogue) > _WORTH_WORKERS else 1, "Evaluating")
    predicted = pd.concat(list(parts)).sort_index()
    predicted = predicted[~np.isnan(dialogues.rating[predicted.index])]
    return predicted.assign(fold=fold[dialogues.dialogue[predicted.index]])


def ratings_of_path(slots: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """Each slot's rating. The common slots, which follow the levels, have none."""
    return np.r_[levels, np.nan][np.minimum(slots, len(levels))]


def _one_fold(dialogues: Dialogues, held: np.ndarray, models: Sequence[str], seed: tuple[int, int]) -> pd.DataFrame:
    turns = np.flatnonzero(held[dialogues.dialogue])
    fallback = _commonest(dialogues.overall[~held])
    columns: dict[str, np.ndarray | float] = {FALLBACK: fallback}
    for name in models:
        rng = np.random.default_rng([*seed, RATING_MODELS.index(name)])  # so that no model moves another's draws
        if name == "random":
            columns[name] = rng.choice(dialogues.levels, len(turns))
        elif name == "constant":
            columns[name] = _commonest(whole_levels(dialogues.rating[~held[dialogues.dialogue]]))
        elif name == "anchored":
            columns[name] = np.nan_to_num(_anchored(dialogues, held), nan=fallback)[turns]
        else:
            columns[name] = _decoded(name, dialogues, held, rng)
    return pd.DataFrame(columns, index=turns)


def _commonest(ratings: np.ndarray) -> float:
    return float(pd.Series(ratings).mode()[0])


def _decoded(name: str, dialogues: Dialogues, held: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Train one of the paper's HMMs, and read the rating after each held-out turn off the Viterbi path."""
    train = ~held & (~np.isnan(dialogues.overall) if name in COMMON_SLOTS else dialogues.has_turn_ratings)
    acts, held_acts = dialogues.acts.take(train), dialogues.acts.take(held)
    vocabulary = acts.vocabulary()
    data, symbol_party = acts.encode(vocabulary), parties_of(vocabulary)
    if name in COMMON_SLOTS:
        levels, level = np.unique(dialogues.overall[train], return_inverse=True)
        hmm = train_topology(name, data, level, symbol_party, rng)
    else:  # an unrated turn has the rating of the one before it, and all acts of a turn have the same
        of_turns = _spread(whole_levels(dialogues.rating), dialogues.dialogue, "ffill", "bfill")
        levels, level = np.unique(of_turns[train[dialogues.dialogue]], return_inverse=True)
        hmm = train_supervised(data, level[np.cumsum(acts.last) - acts.last], len(levels), symbol_party)
    data = held_acts.encode(vocabulary)
    ratings = ratings_of_path(hmm.viterbi(data), levels)
    if name.startswith("ergodic"):  # with equal transitions, all states tie on an unseen act
        ratings[data.symbol == UNKNOWN] = np.nan
    return fill_forward(pd.DataFrame(ratings), data.spread(np.flatnonzero(held))).to_numpy()[held_acts.last, 0]


def _anchored(dialogues: Dialogues, held: np.ndarray) -> np.ndarray:
    """(turns,) what `train --learn-from calls` predicts. An agent's turn is judged by the customer's reaction."""
    dataset = dialogues.dataset
    model, _ = fit_model(dataset, np.flatnonzero(~held[dataset.observed.call]))
    observed = dataset.observed.take(held[dataset.observed.call])
    ratings = np.full(len(dialogues.dialogue), np.nan)
    ratings[observed.rows] = model.judge(observed).rating
    return _spread(ratings, dialogues.dialogue, "bfill", "ffill")


def _spread(ratings: np.ndarray, dialogue: np.ndarray, first: str, then: str) -> np.ndarray:
    return pd.Series(ratings).groupby(dialogue).transform(first).groupby(dialogue).transform(then).to_numpy()
