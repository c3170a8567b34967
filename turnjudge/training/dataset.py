"""What a turn table has to teach: its observations, labels, ratings and groups, checked for learning."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from turnjudge.choices import LearnFrom, RecipeName, Topology, WordsName
from turnjudge.errors import TurnjudgeError, log
from turnjudge.evidence.observations import Observations
from turnjudge.evidence.registry import source_names
from turnjudge.evidence.source import Source
from turnjudge.schema.columns import RATING_TOP, recorded
from turnjudge.schema.scale import Scale, is_usual, scale_of, unknown_scale
from turnjudge.training.copies import copied_calls
from turnjudge.training.labels import labels_of
from turnjudge.training.share import estimated_share, share_with_labels, suggested_share
from turnjudge.training.starts import starts_for
from turnjudge.training.supervision import Supervision

_MOST = 0.9  # of the turns; the labels of so many give the share as they stand
CORRECTION = "correction"  # the column that holds an analyst's marks, as labels
_CONTRARY, _FEWEST_CONTRARY = 0.3, 10  # a correlation, and the rated calls with labels that can show it


@dataclass(frozen=True)
class Recipe:
    """How to learn: the options of `train` and `loso_eval`."""

    name: RecipeName = "combined"
    learn_from: LearnFrom = "both"
    topology: Topology = "anchored"
    words: WordsName = "basic"
    scale: tuple[float, float] | None = None
    cut: float | None = None
    turn_scale: tuple[float, float] | None = None
    turn_cut: float | None = None
    dissatisfied_share: float | None = None
    ratings_are_means: bool = False  # of their calls' turns, so that they give the dissatisfied share as they stand

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "Recipe":
        return cls(
            options.get("recipe", "combined"),
            **{own.name: options[own.name] for own in fields(cls) if own.name in options},
        )

    def __post_init__(self) -> None:
        if self.dissatisfied_share is not None and not 0 < self.dissatisfied_share < 1:
            raise TurnjudgeError(f"--dissatisfied-share {self.dissatisfied_share:g} is not between 0 and 1. Try 0.1.")


@dataclass(frozen=True)
class Dataset:
    """It has all that learning and evaluation need, so that a large table can be let go."""

    observed: Observations
    turn_keys: pd.DataFrame  # of the customer turns: call, and any of file, start and end
    truth: Supervision  # everything in the table: for scoring
    supervision: Supervision  # what the recipe may learn from
    groups: pd.Index
    grouped_by: str
    scale: Scale | None
    turn_scale: Scale | None
    recipe: Recipe
    starts: dict[str, Source]  # what each source begins from, if from anything

    def with_prompts(self, turns: np.ndarray) -> "Dataset":
        """With the prompts of the training `turns` among the acts of all."""
        return replace(self, observed=self.observed.with_prompts(turns))

    def share(self, supervision: Supervision, scores: np.ndarray | None = None) -> float:
        """The share of dissatisfied turns: as given, or else from the labels and the call ratings together.

        The ratings' part is a rough one, unless there are held-out `scores` of the turns.
        """
        if self.recipe.dissatisfied_share is not None:
            return self.recipe.dissatisfied_share
        ratings, guess, worth = supervision.rated_calls[1], 0.5, 1.0
        if self.scale and len(ratings):
            of_calls, worth = self.scale.shares(ratings), supervision.worth_of_ratings
            guess = suggested_share(of_calls)
            if scores is not None and not self.recipe.ratings_are_means:
                guess = estimated_share(supervision, scores, of_calls)
        return share_with_labels(supervision, scores, guess, worth)

    def describe(self) -> list[str]:
        """The scales, cuts and class shares, for the user to check."""
        scales = (("Call ratings", self.scale), ("Turn ratings", self.turn_scale))
        turns = "Turns: the share of dissatisfied ones is estimated as the model learns."
        if (given := self.recipe.dissatisfied_share is not None) or self.supervision.sampled.mean() > _MOST:
            share, how = self.share(self.supervision), "as given" if given else "labelled"
            turns = f"Turns: {share:.0%} dissatisfied, {1 - share:.0%} satisfied ({how})."
        return [
            f"Learning from {self.material()}.",
            *(f"{name}: {scale}." for name, scale in scales if scale),
            turns,
        ]

    def material(self) -> str:
        supervision = self.supervision
        counts = (
            (supervision.sampled.sum(), "labelled turns"),
            (len(supervision.rated_calls[1]), "rated calls"),
            (supervision.picked.sum(), "corrections"),
        )
        return " and ".join(f"{count:,} {name}" for count, name in counts if count)


def dataset_of(turns: pd.DataFrame, recipe: Recipe, source: str) -> Dataset:
    """`turns` has each call's rows together; `source` names it in messages."""
    try:
        return _dataset(turns, recipe)
    except TurnjudgeError as error:
        raise TurnjudgeError(f"{source}: {error}") from None


def _dataset(turns: pd.DataFrame, recipe: Recipe) -> Dataset:
    observed = Observations.of(turns, source_names(pretrained=recipe.words == "neural"))
    if not len(observed.rows):
        raise TurnjudgeError("has no customer turns. Check the `role` column.")
    label, rating, correction = (labels_of(turns, column)[observed.rows] for column in ("label", "rating", CORRECTION))
    call_rating = _call_ratings(turns)[observed.rows]
    unlabelled = np.isnan(label) & ~np.isnan(rating)
    if RATING_TOP in turns and turns[RATING_TOP].count() and recipe.scale is None and is_usual(call_rating):
        top = f"{turns[RATING_TOP].max():g}"
        raise TurnjudgeError(f"its ratings state a scale that ends at {top}, not at 5. Give it: --scale LOW {top}.")
    scale, turn_scale = _scales(call_rating, rating, recipe, needs_turn_cut=bool(unlabelled.any()))
    if unlabelled.any() and turn_scale:
        label = np.where(unlabelled, turn_scale.labels(rating), label)
    elif unlabelled.any() and recipe.learn_from != "calls":
        raise unknown_scale(rating, "rating")
    picked = ~np.isnan(correction) & (correction != label)
    if (on_labels := ~np.isnan(correction) & ~np.isnan(label)).any() and recipe.learn_from != "calls":
        message = "%d corrections are on labelled turns: %d replace the label, and the rest agree with it."
        log.warning(message, on_labels.sum(), (on_labels & picked).sum())
    rating = np.where(picked, np.nan, rating)
    group, groups, grouped_by = groups_of(turns, observed)
    call_label = scale.labels(call_rating) if scale else np.full(len(label), np.nan)
    is_best = call_rating == (scale.high if scale else np.inf)
    truth = Supervision(
        observed.call, group, np.where(picked, correction, label), picked, rating, call_rating, call_label, is_best
    )
    supervision = truth
    if recipe.learn_from == "calls":
        supervision = replace(truth.without("rating"), label=correction, picked=~np.isnan(correction))
    elif recipe.learn_from == "turns":
        supervision = truth.without("call_rating", "call_label")
    turn_keys = turns.filter(["call", "file", "start", "end"]).iloc[observed.rows].reset_index(drop=True)
    starts = starts_for(observed.features, recorded(turns, "encoder"), pretrained_words=recipe.words == "neural")
    dataset = Dataset(observed, turn_keys, truth, supervision, groups, grouped_by, scale, turn_scale, recipe, starts)
    _check(dataset)
    return dataset


def _scales(
    calls: np.ndarray, turns: np.ndarray, recipe: Recipe, needs_turn_cut: bool
) -> tuple[Scale | None, Scale | None]:
    """--scale and --cut describe both columns, unless one lies within 1 to 5 and the other does not."""
    given = (recipe.scale, recipe.cut)
    of_calls, of_turns = given, (recipe.turn_scale, recipe.turn_cut)
    if of_turns == (None, None):
        of_turns = given
        if recipe.scale and not np.isnan(calls).all() and not np.isnan(turns).all():
            if not needs_turn_cut or (is_usual(turns) and not is_usual(calls)):
                of_turns = (None, None)
            elif is_usual(calls) and not is_usual(turns):
                of_calls = (None, None)
    return scale_of(calls, "call_rating", *of_calls), scale_of(turns, "rating", *of_turns)


def _call_ratings(turns: pd.DataFrame) -> np.ndarray:
    if "call_rating" not in turns:
        return np.full(len(turns), np.nan)
    by_call = turns["call_rating"].groupby(turns["call"], sort=False)
    if (differing := by_call.nunique() > 1).any():
        raise TurnjudgeError(f"call {differing.idxmax()} has more than one `call_rating`. Give each call one.")
    return by_call.transform("first").to_numpy(float)


def groups_of(turns: pd.DataFrame, observed: Observations) -> tuple[np.ndarray, pd.Index, str]:
    """Calls that share a speaker form a group, as do copies of a call. Any other call is a group of its own."""
    customers, call = turns.filter(["call", "speaker"]).iloc[observed.rows], observed.call
    names = customers["speaker"] if "speaker" in customers else pd.Series(None, index=customers.index, dtype="str")
    speaker, calls = pd.factorize(names)[0], call.max() + 1
    named, size = speaker >= 0, calls + speaker.max() + 1
    pairs = np.hstack([[call[named], calls + speaker[named]], copied_calls(turns, observed).T])
    links = sparse.coo_array((np.ones(pairs.shape[1]), tuple(pairs)), (size, size))
    group = pd.factorize(connected_components(links, directed=False)[1][call])[0]
    titles = names.groupby(group).first().fillna(customers["call"].groupby(group).first())
    return group, pd.Index(titles), "speaker" if named.any() else "call"


def _check(dataset: Dataset) -> None:
    supervision, recipe = dataset.supervision, dataset.recipe
    ratings = supervision.rated_calls[1]
    if not supervision.sampled.any() and not len(ratings):
        wanted = {"turns": "`label` or `rating`", "calls": "`call_rating`"}.get(
            recipe.learn_from, "`label`, `rating` or `call_rating`"
        )
        raise TurnjudgeError(
            f"has nothing to learn from. Add {wanted} values; call ratings can come from --ratings FILE. "
            "To fit the starter without any, give `train` no such column and no option about ratings or shares."
        )
    _require_agreement(supervision.take(np.flatnonzero(supervision.sampled)))
    if supervision.by_labels:
        _require_two_classes(supervision.label[supervision.sampled], "labelled turns")
    elif len(np.unique(ratings)) == 1:
        raise TurnjudgeError(
            f"has one class only: every rated call has the rating {ratings[0]:g}. Add calls rated otherwise."
        )
    elif recipe.dissatisfied_share is None:
        if dataset.scale is None:
            raise unknown_scale(ratings, "call_rating")
        _require_two_classes(supervision.call_label[~np.isnan(supervision.call_label)], "rated calls")
    if len(np.unique(supervision.group[supervision.sampled | ~np.isnan(supervision.call_rating)])) < 2:
        raise TurnjudgeError(
            f"has labels or ratings for one {dataset.grouped_by} only, so nothing can be held out. "
            f"Add more {dataset.grouped_by}s."
        )
    if recipe.topology != "anchored" and not len(ratings):
        raise TurnjudgeError(f"--topology {recipe.topology} needs call ratings. Add them, or leave the option out.")
    if recipe.name == "paper" and not (supervision.sampled.any() and len(dataset.observed.features.names)):
        raise TurnjudgeError("--recipe paper needs features and turn labels. Add them, or leave the option out.")


def _require_agreement(labelled: Supervision) -> None:
    """Ratings that run against the labels would teach the opposite of them."""
    if not len(labelled.label) or len(ratings := labelled.rated_calls[1]) < _FEWEST_CONTRARY:
        return
    if labelled.call_correlation(labelled.label) < -max(_CONTRARY, 3 / np.sqrt(len(ratings))):
        raise TurnjudgeError(
            "its labels and ratings contradict each other: calls with dissatisfied turns have the higher ratings. "
            "If higher is worse, list the ratings worst first, as in --answers 1,0. Or give --learn-from turns."
        )


def _require_two_classes(labels: np.ndarray, what: str) -> None:
    if labels.min() == labels.max():
        name, other = ("dissatisfied", "satisfied")[:: 1 if labels[0] else -1]
        raise TurnjudgeError(f"has one class only: all {what} are {name}. Add some that are {other}, or move --cut.")
