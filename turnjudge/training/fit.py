"""Fitting a whole model to some of a dataset's turns. Everything is chosen on folds within those turns."""

from functools import cache
from typing import Any

import numpy as np
from scipy.special import expit, logit

from turnjudge.errors import TurnjudgeError
from turnjudge.evidence.features import Features, Scaling
from turnjudge.evidence.observations import Observations
from turnjudge.evidence.registry import SOURCES
from turnjudge.evidence.source import Source
from turnjudge.evidence.voice import LinearVoice
from turnjudge.model.fusion import Link
from turnjudge.model.model import Model, RatingLine
from turnjudge.model.storage import load_model
from turnjudge.schema.features import PAPER_NAMES
from turnjudge.training.calibration import best_threshold, link_with_slope, threshold_for_share
from turnjudge.training.cotraining import Fitted, cotrained
from turnjudge.training.crossfit import START_CORRELATION, choose, inner_splits, solution
from turnjudge.training.dataset import Dataset
from turnjudge.training.supervision import Supervision
from turnjudge.training.tuning import FusionTuner

MOST_TUNING_TURNS = 20_000  # settings are chosen on a sample of larger tables; the final fit sees every turn
_STARTED = {"words", "meaning"}  # the starter's voice has heard EmoDB, from which no evaluation may profit
# By name: the sources, their links and their held-out log odds. Then the share of dissatisfied turns.
_Fit = tuple[dict[str, Any], dict[str, Link], dict[str, np.ndarray], float]


def fit_model(dataset: Dataset, turns: np.ndarray) -> tuple[Model, dict[str, tuple[float, float]]]:
    """The model of `turns` (numbers of customer turns, in whole calls), and each source's turn and call thresholds."""
    tuning = _tuning_sample(dataset.supervision, turns)
    supervision = dataset.supervision.take(tuning)
    is_paper = dataset.recipe.name == "paper"
    sources, links, held_out, share = (_paper_sources if is_paper else _sources)(dataset, turns, tuning)
    evidence = {name: logits - logit(share) for name, logits in held_out.items()}
    acts = dataset.observed.sequences.take(dataset.observed.calls_of(tuning))
    expected = START_CORRELATION if sources.keys() & _STARTED else None
    fusion, logits = FusionTuner(evidence, acts, supervision, share, expected).fit(
        dataset.recipe.topology, search=not is_paper
    )

    by_labels = supervision.by_labels and dataset.recipe.dissatisfied_share is None

    def thresholds(logits: np.ndarray) -> tuple[float, float]:
        p = expit(np.where(np.isnan(logits), logit(share), logits))
        of_turns = best_threshold(p[supervision.sampled]) if by_labels else threshold_for_share(p, share)
        return 0.5 if is_paper else of_turns, threshold_for_share(supervision.means @ p, supervision.call_share(share))

    p = expit(logits)
    model = Model(
        sources,
        links,
        fusion,
        *thresholds(logits),
        turn_ratings=RatingLine.fit(p, supervision.rating, dataset.turn_scale) if supervision.by_labels else None,
        call_ratings=RatingLine.fit(supervision.means @ p, supervision.call_rating[supervision.firsts], dataset.scale),
        scale=dataset.scale,
        turn_scale=None if dataset.recipe.learn_from == "calls" else dataset.turn_scale,
        recipe=dataset.recipe.name,
    )
    parts = held_out | {"without_hmm": logit(share) + fusion.weights.own(evidence, supervision.call)}
    return model, {name: thresholds(logits) for name, logits in parts.items()}


def _sources(dataset: Dataset, turns: np.ndarray, tuning: np.ndarray) -> _Fit:
    supervision = dataset.supervision.take(tuning)
    fitted, rough_share = {}, dataset.share(supervision)
    for name, inputs in dataset.observed.inputs.items():
        arguments = inputs, dataset.observed.call, dataset.supervision.group
        if not (learner := SOURCES[name].learner(*arguments)):
            continue
        if name in _STARTED:
            learner = _start(name).continued(*arguments) or learner
        choice = choose(learner, tuning, supervision)
        problem = dataset.supervision.take(turns).problems()[choice.problem]
        basis = learner.basis(turns, problem, choice.size)
        expected = 0.0 if SOURCES[name].marks_events else START_CORRELATION
        slope = supervision.link(np.nan_to_num(choice.held_out), rough_share, expected).slope
        weights = solution(basis, turns, problem, [choice.penalty])[:, 0]
        fitted[name] = Fitted(basis, slope * weights, slope * choice.held_out, learner.cotraining_penalty)
    if not fitted:
        raise TurnjudgeError("The table has no features, text, acts or times to learn from. Use `turnjudge extract`.")
    if not supervision.by_labels:
        fitted = cotrained(fitted, turns, tuning, supervision.call)
    share = dataset.share(supervision, np.nansum([source.held_out for source in fitted.values()], axis=0))
    # Where labels set the share, they set it among the labelled turns.
    counted = supervision.sampled if supervision.by_labels else slice(None)
    links = {name: link_with_slope(np.nan_to_num(one.held_out[counted]), share, 1.0) for name, one in fitted.items()}
    models = {name: source.basis.model(source.weights) for name, source in fitted.items()}
    return models, links, {name: links[name].logits(source.held_out) for name, source in fitted.items()}, share


@cache
def _start(name: str) -> Source:
    return load_model("starter-neural" if SOURCES[name].is_pretrained else "starter").sources[name]


def paper_columns(features: Features) -> list[str]:
    """What Engelbrecht's recipe gets: the 64 features and the user's own, or else whatever the table has."""
    return [name for name in features.filled if name in PAPER_NAMES or name.startswith("x_")] or features.filled


def fit_paper(observed: Observations, turns: np.ndarray, labels: np.ndarray) -> LinearVoice:
    """Engelbrecht's classifier on `turns`, in the form that a model stores."""
    from turnjudge.training.engelbrecht import EngelbrechtClassifier  # scikit-learn is slow to import

    features = np.array(paper_columns(observed.features))
    values = observed.features.columns(features.tolist())[turns]
    if len(np.unique(labels)) < 2:  # a fold may have lost a class
        scaling = Scaling(tuple(features.tolist()), np.zeros(len(features)), np.ones(len(features)))
        return LinearVoice(scaling, np.zeros(len(features)), float(logit((labels.sum() + 0.5) / (len(labels) + 1))))
    fitted = EngelbrechtClassifier().fit(values, labels)
    kept, scaler = fitted.support_, fitted.scaler_[-1]
    scaling = Scaling(tuple(features[kept].tolist()), scaler.mean_[kept], scaler.scale_[kept])
    return LinearVoice(scaling, fitted.logistic_.coef_[0], float(fitted.logistic_.intercept_[0]))


def _paper_sources(dataset: Dataset, turns: np.ndarray, tuning: np.ndarray) -> _Fit:
    def fit(some: np.ndarray) -> LinearVoice:
        labelled = some[dataset.supervision.sampled[some]]
        return fit_paper(dataset.observed, labelled, dataset.supervision.label[labelled])

    held_out = np.empty(len(tuning))
    for train, held in inner_splits(dataset.supervision.take(tuning)):
        voice = fit(tuning[train])
        held_out[held] = voice.of_values(dataset.observed.features.columns(voice.scaling.features)[tuning[held]])
    return {"voice": fit(turns)}, {"voice": Link()}, {"voice": held_out}, dataset.share(dataset.supervision.take(turns))


def _tuning_sample(supervision: Supervision, turns: np.ndarray) -> np.ndarray:
    """Whole calls up to MOST_TUNING_TURNS, those with a label or rating first."""
    if len(turns) <= MOST_TUNING_TURNS:
        return turns
    _, call, sizes = np.unique(supervision.call[turns], return_inverse=True, return_counts=True)
    telling = np.bincount(call, supervision.sampled[turns] | ~np.isnan(supervision.call_rating[turns])) > 0
    order = np.lexsort((np.random.default_rng(0).random(len(sizes)), ~telling))
    return turns[np.isin(call, order[: np.searchsorted(np.cumsum(sizes[order]), MOST_TUNING_TURNS) + 1])]
