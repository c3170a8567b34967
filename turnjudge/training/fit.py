"""Fitting a whole model to some of a dataset's turns. Everything is chosen on folds within those turns."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit, logit

from turnjudge.errors import TurnjudgeError
from turnjudge.evidence.features import Features, Scaling
from turnjudge.evidence.observations import Observations
from turnjudge.evidence.registry import SOURCES
from turnjudge.evidence.voice import LinearVoice
from turnjudge.model.call_reading import CallReading, call_figures
from turnjudge.model.fusion import Fusion, Link, Weights
from turnjudge.model.model import Causal, Model, RatingLine
from turnjudge.schema.features import PAPER_NAMES
from turnjudge.training.calibration import best_threshold, link_with_slope, threshold_for_share
from turnjudge.training.cotraining import Fitted, cotrained
from turnjudge.training.crossfit import choose, inner_splits, solution
from turnjudge.training.dataset import Dataset
from turnjudge.training.hmm import anchored
from turnjudge.training.supervision import EXPECTED_CORRELATION, Supervision
from turnjudge.training.tuning import FusionTuner

MOST_TUNING_TURNS = 20_000  # settings are chosen on a sample of larger tables; the final fit sees every turn
Thresholds = dict[str, tuple[float, float]]  # by source, for turns and for calls


class _Calibrated(NamedTuple):
    """By name: the sources, their links and their held-out log odds."""

    sources: dict[str, Any]
    links: dict[str, Link]
    held_out: dict[str, np.ndarray]
    share: float  # of dissatisfied turns

    @property
    def evidence(self) -> dict[str, np.ndarray]:
        return {name: logits - logit(self.share) for name, logits in self.held_out.items()}


def fit_model(dataset: Dataset, turns: np.ndarray, *, for_causal: bool = False) -> tuple[Model, Thresholds]:
    """The model of `turns` (numbers of customer turns, in whole calls), and its parts' thresholds.

    With `for_causal` it also learns to judge by the past alone, and the thresholds are for that.
    """
    tuning = _tuning_sample(dataset.supervision, turns)
    supervision, recipe = dataset.supervision.take(tuning), dataset.recipe
    acts = dataset.observed.sequences.take(dataset.observed.calls_of(tuning))

    def thresholds(logits: np.ndarray) -> tuple[float, float]:
        p = expit(np.where(np.isnan(logits), logit(parts.share), logits))
        of_turns = best_threshold(p) if recipe.dissatisfied_share is None else threshold_for_share(p, parts.share)
        of_calls = threshold_for_share(supervision.means @ p, supervision.call_share(parts.share))
        return 0.5 if recipe.name == "paper" else of_turns, of_calls

    def fused(own: _Calibrated, *, causal: bool) -> tuple[Fusion, np.ndarray]:
        return FusionTuner(own.evidence, acts, supervision, own.share, causal=causal).fit(recipe.topology)

    if recipe.name == "paper":
        parts, fitted = _paper_sources(dataset, turns, tuning), {}
        fusion, logits = Fusion(Weights({"voice": 1.0}), anchored(parts.share, 0.0), Link()), parts.held_out["voice"]
        if recipe.topology != "anchored":
            fusion, logits = fused(parts, causal=False)
    else:
        fitted = _fitted(dataset, dataset.observed.inputs, turns, tuning)
        if not fitted:
            raise TurnjudgeError(
                "The table has no features, text, acts or times to learn from. Use `turnjudge extract`."
            )
        taught = cotrained(fitted, turns, tuning, supervision)
        share = dataset.share(supervision, np.nansum([source.held_out for source in taught.values()], axis=0))
        fusion, logits = fused(parts := _calibrated(taught, share), causal=False)
    p = expit(logits)
    model = Model(
        parts.sources,
        parts.links,
        fusion,
        *thresholds(logits),
        turn_ratings=RatingLine.fit(p, supervision.rating, dataset.turn_scale) if supervision.by_labels else None,
        call_ratings=RatingLine.fit(supervision.means @ p, supervision.call_rating[supervision.firsts], dataset.scale),
        scale=dataset.scale,
        turn_scale=None if recipe.learn_from == "calls" else dataset.turn_scale,
        recipe=recipe.name,
        call_reading=_call_reading(supervision, logits, parts.share),
        prompts=dataset.observed.prompts,
    )
    if for_causal and fitted and len(supervision.firsts) < len(tuning):
        past = {name: SOURCES[name].without_future(dataset.observed.inputs[name]) for name in fitted}
        refitted = _fitted(dataset, {name: own for name, own in past.items() if own is not None}, turns, tuning)
        taught |= {
            name: own
            for name, own in (cotrained(fitted | refitted, turns, tuning, supervision) if refitted else {}).items()
            if name in refitted
        }
        fusion, logits = fused(parts := _calibrated(taught, share), causal=True)
        sources = {name: parts.sources[name] for name in refitted}
        model = replace(model, causal=Causal(sources, parts.links, fusion, thresholds(logits)[0]))
    own = logit(parts.share) + fusion.weights.own(parts.evidence, supervision.call, bool(model.causal))
    return model, {name: thresholds(logits) for name, logits in (parts.held_out | {"without_hmm": own}).items()}


def _fitted(dataset: Dataset, inputs: dict[str, Any], turns: np.ndarray, tuning: np.ndarray) -> dict[str, Fitted]:
    """Each source that has anything to learn from in its `inputs`."""
    supervision, problems = dataset.supervision.take(tuning), dataset.supervision.take(turns).problems()
    fitted, rough_share = {}, dataset.share(supervision)
    for name, own in inputs.items():
        arguments, start = (own, dataset.observed.call, dataset.supervision.group), dataset.starts.get(name)
        if not (learner := (start and start.continued(*arguments)) or SOURCES[name].learner(*arguments)):
            continue
        choice = choose(learner, tuning, supervision)
        basis = learner.basis(turns, problems[choice.problem], choice.size)
        expected = 0.0 if SOURCES[name].marks_events else EXPECTED_CORRELATION
        slope = supervision.link(np.nan_to_num(choice.held_out), rough_share, expected).slope
        weights = solution(basis, turns, problems[choice.problem], [choice.penalty])[:, 0]
        fitted[name] = Fitted(basis, slope * weights, slope * choice.held_out, learner.cotraining_penalty)
    return fitted


def _calibrated(fitted: dict[str, Fitted], share: float) -> _Calibrated:
    links = {name: link_with_slope(np.nan_to_num(source.held_out), share, 1.0) for name, source in fitted.items()}
    models = {name: source.basis.model(source.weights) for name, source in fitted.items()}
    return _Calibrated(models, links, {name: links[name].logits(own.held_out) for name, own in fitted.items()}, share)


def _call_reading(supervision: Supervision, logits: np.ndarray, share: float) -> CallReading | None:
    means, ratings = supervision.rated_calls
    if not len(ratings):
        return None
    figures = call_figures(means, logits)
    reading = CallReading.fit(figures, ratings)
    return replace(reading, threshold=-threshold_for_share(-reading.ratings(figures), supervision.call_share(share)))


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


def _paper_sources(dataset: Dataset, turns: np.ndarray, tuning: np.ndarray) -> _Calibrated:
    def fit(some: np.ndarray) -> LinearVoice:
        labelled = some[dataset.supervision.sampled[some]]
        return fit_paper(dataset.observed, labelled, dataset.supervision.label[labelled])

    held_out = np.empty(len(tuning))
    for train, held in inner_splits(dataset.supervision.take(tuning)):
        voice = fit(tuning[train])
        held_out[held] = voice.of_values(dataset.observed.features.columns(voice.scaling.features)[tuning[held]])
    share = dataset.share(dataset.supervision.take(turns))
    return _Calibrated({"voice": fit(turns)}, {"voice": Link()}, {"voice": held_out}, share)


def _tuning_sample(supervision: Supervision, turns: np.ndarray) -> np.ndarray:
    """Whole calls up to MOST_TUNING_TURNS, those with a label or rating first."""
    if len(turns) <= MOST_TUNING_TURNS:
        return turns
    _, call, sizes = np.unique(supervision.call[turns], return_inverse=True, return_counts=True)
    telling = np.bincount(call, supervision.sampled[turns] | ~np.isnan(supervision.call_rating[turns])) > 0
    order = np.lexsort((np.random.default_rng(0).random(len(sizes)), ~telling))
    return turns[np.isin(call, order[: np.searchsorted(np.cumsum(sizes[order]), MOST_TUNING_TURNS) + 1])]
