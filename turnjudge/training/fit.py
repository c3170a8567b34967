"""Fitting a whole model to some of a dataset's turns. Everything is chosen on folds within those turns."""

from dataclasses import replace

import numpy as np
from scipy.special import expit, logit

from turnjudge.evidence.features import Features, Scaling
from turnjudge.evidence.observations import Observations
from turnjudge.evidence.voice import LinearVoice
from turnjudge.model.call_reading import CallReading, call_figures
from turnjudge.model.fusion import Fusion, Link, Weights
from turnjudge.model.model import Causal, Model, RatingLine
from turnjudge.schema.features import PAPER_NAMES
from turnjudge.training.alert import fit_alert
from turnjudge.training.calibration import best_threshold, threshold_for_share
from turnjudge.training.crossfit import inner_splits
from turnjudge.training.dataset import Dataset, Recipe
from turnjudge.training.hmm import anchored
from turnjudge.training.sources import Calibrated, fit_sources
from turnjudge.training.supervision import Supervision
from turnjudge.training.tuning import FusionTuner

MOST_TUNING_TURNS = 20_000  # settings are chosen on a sample of larger tables; the final fit sees every turn
Thresholds = dict[str, tuple[float, float]]  # by source, for turns and for calls


def fit_model(dataset: Dataset, turns: np.ndarray, *, for_causal: bool = False) -> tuple[Model, Thresholds]:
    """The model of `turns` (numbers of customer turns, in whole calls), and its parts' thresholds.

    With `for_causal` it also learns to judge by the past alone, and the thresholds are for that.
    """
    tuning, recipe = _tuning_sample(dataset.supervision, turns), dataset.recipe
    supervision, is_paper = dataset.supervision.take(tuning), recipe.name == "paper"
    stages = iter([_paper_sources(dataset, turns, tuning)]) if is_paper else fit_sources(dataset, turns, tuning)
    acts = dataset.observed.sequences.take(dataset.observed.calls_of(tuning))

    def fused(parts: Calibrated, *, causal: bool) -> tuple[Fusion, np.ndarray, Thresholds]:
        if is_paper and recipe.topology == "anchored":
            fusion, logits = (
                Fusion(Weights({"voice": 1.0}), anchored(parts.share, 0.0), Link()),
                parts.held_out["voice"],
            )
        else:
            fusion, logits = FusionTuner(parts.evidence, acts, supervision, parts.share, causal=causal).fit(
                recipe.topology
            )
        own = logit(parts.share) + fusion.weights.own(parts.evidence, supervision.call, causal)
        models = parts.held_out | {"without_hmm": own, "combined": logits}
        return (
            fusion,
            logits,
            {name: _thresholds(own, supervision, parts.share, recipe) for name, own in models.items()},
        )

    fusion, logits, thresholds = fused(parts := next(stages), causal=False)
    p = expit(logits)
    model = Model(
        parts.sources,
        parts.links,
        fusion,
        *thresholds["combined"],
        turn_ratings=RatingLine.fit(p, supervision.rating, dataset.turn_scale) if supervision.by_labels else None,
        call_ratings=RatingLine.fit(supervision.means @ p, supervision.call_rating[supervision.firsts], dataset.scale),
        scale=dataset.scale,
        turn_scale=None if recipe.learn_from == "calls" else dataset.turn_scale,
        recipe=recipe.name,
        call_reading=_call_reading(supervision, logits, parts.share),
        prompts=dataset.observed.prompts,
    )
    if for_causal and not is_paper and len(supervision.firsts) < len(tuning):
        fusion, logits, thresholds = fused(parts := next(stages), causal=True)
        model = replace(model, causal=Causal(parts.sources, parts.links, fusion, thresholds["combined"][0]))
        model = replace(model, alert=fit_alert(expit(logits), thresholds["combined"][0], supervision))
    return model, thresholds


def _thresholds(logits: np.ndarray, supervision: Supervision, share: float, recipe: Recipe) -> tuple[float, float]:
    """For turns and for calls."""
    p = expit(np.where(np.isnan(logits), logit(share), logits))
    of_turns = best_threshold(p) if recipe.dissatisfied_share is None else threshold_for_share(p, share)
    of_calls = threshold_for_share(supervision.means @ p, supervision.call_share(share))
    return 0.5 if recipe.name == "paper" else of_turns, of_calls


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


def _paper_sources(dataset: Dataset, turns: np.ndarray, tuning: np.ndarray) -> Calibrated:
    def fit(some: np.ndarray) -> LinearVoice:
        labelled = some[dataset.supervision.sampled[some]]
        return fit_paper(dataset.observed, labelled, dataset.supervision.label[labelled])

    held_out = np.empty(len(tuning))
    for train, held in inner_splits(dataset.supervision.take(tuning)):
        voice = fit(tuning[train])
        held_out[held] = voice.of_values(dataset.observed.features.columns(voice.scaling.features)[tuning[held]])
    share = dataset.share(dataset.supervision.take(turns))
    return Calibrated({"voice": fit(turns)}, {"voice": Link()}, {"voice": held_out}, share)


def _tuning_sample(supervision: Supervision, turns: np.ndarray) -> np.ndarray:
    """Whole calls up to MOST_TUNING_TURNS, those with a label or rating first."""
    if len(turns) <= MOST_TUNING_TURNS:
        return turns
    _, call, sizes = np.unique(supervision.call[turns], return_inverse=True, return_counts=True)
    telling = np.bincount(call, supervision.sampled[turns] | ~np.isnan(supervision.call_rating[turns])) > 0
    order = np.lexsort((np.random.default_rng(0).random(len(sizes)), ~telling))
    return turns[np.isin(call, order[: np.searchsorted(np.cumsum(sizes[order]), MOST_TUNING_TURNS) + 1])]
