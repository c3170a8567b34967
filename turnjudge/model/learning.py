"""Fitting a whole model to some of a lesson's turns. Everything is chosen on folds within those turns."""

from typing import Any

import numpy as np
from scipy.special import expit, logit

from turnjudge.acoustics import paper
from turnjudge.acoustics.catalogue import steady
from turnjudge.errors import TurnjudgeError
from turnjudge.evidence.calibration import Link, best_threshold, link_with_slope, threshold_for_share
from turnjudge.evidence.crossfit import Learner, choose, inner_splits
from turnjudge.evidence.hints import Fitted, with_hints
from turnjudge.evidence.lexicon import LexiconLearner
from turnjudge.evidence.supervision import Supervision
from turnjudge.evidence.voice import LinearVoice, Scaling, VoiceLearner
from turnjudge.model.lesson import Lesson
from turnjudge.model.model import Model, RatingLine, Sources
from turnjudge.model.observations import Observations
from turnjudge.model.tuning import FusionTuner

MOST_TUNING_TURNS = 20_000  # settings are chosen on a sample of larger tables; the final fit sees every turn


def fit_model(lesson: Lesson, turns: np.ndarray) -> tuple[Model, dict[str, tuple[float, float]]]:
    """The model of `turns` (numbers of customer turns, in whole calls), and each source's turn and call thresholds."""
    tuning = _tuning_sample(lesson.known, turns)
    known, share = lesson.known.take(tuning), lesson.share(lesson.known.take(turns))
    is_paper = lesson.recipe.name == "paper"
    sources, held_out = (_paper_sources if is_paper else _sources)(lesson, turns, tuning, share)
    evidence = {name: logits - logit(share) for name, logits in held_out.items()}
    tuner = FusionTuner(evidence, lesson.seen.sequences.take(lesson.seen.calls_of(tuning)), known, share)
    fusion, logits = tuner.fit(lesson.recipe.topology, search=not is_paper)

    def thresholds(logits: np.ndarray) -> tuple[float, float]:
        p = expit(np.where(np.isnan(logits), logit(share), logits))
        of_turns = best_threshold(p[known.sampled]) if known.by_labels else threshold_for_share(p, share)
        return 0.5 if is_paper else of_turns, threshold_for_share(known.means @ p, known.call_share(share))

    p = expit(logits)
    model = Model(
        sources,
        fusion,
        *thresholds(logits),
        turn_ratings=RatingLine.fit(p, known.rating, lesson.turn_scale) if known.by_labels else None,
        call_ratings=RatingLine.fit(known.means @ p, known.call_rating[known.firsts], lesson.scale),
        scale=lesson.scale,
        turn_scale=None if lesson.recipe.learn_from == "calls" else lesson.turn_scale,
        recipe=lesson.recipe.name,
    )
    return model, {name: thresholds(logits) for name, logits in held_out.items()}


def learners_of(seen: Observations, caller: np.ndarray) -> dict[str, Learner]:
    """A learner for each kind of evidence in the table."""
    learners: dict[str, Learner] = {}
    if features := steady(seen.filled):
        learners["voice"] = VoiceLearner(seen.features, seen.values, features)
    if any(not name.endswith(":") for name in seen.words.names):
        learners["words"] = LexiconLearner(seen.words, caller)
    if len(seen.acts.names):
        learners["acts"] = LexiconLearner(seen.acts, seen.call)
    if not learners:
        raise TurnjudgeError(
            "The table has no features, text, acts or times to learn from. Make it with `turnjudge extract`."
        )
    return learners


def _sources(
    lesson: Lesson, turns: np.ndarray, tuning: np.ndarray, share: float
) -> tuple[Sources, dict[str, np.ndarray]]:
    known = lesson.known.take(tuning)
    fitted = {}
    for name, learner in learners_of(lesson.seen, lesson.known.group).items():
        choice = choose(learner, tuning, known)
        problem = lesson.known.take(turns).problems()[choice.problem]
        basis = learner.basis(turns, problem, choice.size)
        slope = known.link(np.nan_to_num(choice.held_out), share).slope
        weights = basis.solve(problem, [choice.penalty])[:, 0]
        fitted[name] = Fitted(basis, slope * weights, slope * choice.held_out, learner.hint_penalty)
    if not known.by_labels:
        fitted = with_hints(fitted, turns, tuning, known.call)
    # Where labels set the share, they set it among the labelled turns.
    counted = known.sampled if known.by_labels else slice(None)
    links = {name: link_with_slope(np.nan_to_num(one.held_out[counted]), share, 1.0) for name, one in fitted.items()}
    models: dict[str, Any] = {name: source.basis.model(source.weights) for name, source in fitted.items()}
    return Sources(links, **models), {name: links[name].logits(source.held_out) for name, source in fitted.items()}


def paper_columns(seen: Observations) -> list[str]:
    """What Engelbrecht's recipe gets: the 64 features and the user's own, or else whatever the table has."""
    return [name for name in seen.filled if name in paper.NAMES or name.startswith("x_")] or seen.filled


def fit_paper(seen: Observations, turns: np.ndarray, labels: np.ndarray) -> LinearVoice:
    """Engelbrecht's classifier on `turns`, in the form that a model stores."""
    from turnjudge.evidence.engelbrecht import EngelbrechtClassifier  # scikit-learn is slow to import

    features = np.array(paper_columns(seen))
    values = seen.columns(features.tolist())[turns]
    if len(np.unique(labels)) < 2:  # a fold may have lost a class
        scaling = Scaling(tuple(features.tolist()), np.zeros(len(features)), np.ones(len(features)))
        return LinearVoice(scaling, np.zeros(len(features)), float(logit((labels.sum() + 0.5) / (len(labels) + 1))))
    fitted = EngelbrechtClassifier().fit(values, labels)
    kept, scaler = fitted.support_, fitted.scaler_[-1]
    scaling = Scaling(tuple(features[kept].tolist()), scaler.mean_[kept], scaler.scale_[kept])
    return LinearVoice(scaling, fitted.logistic_.coef_[0], float(fitted.logistic_.intercept_[0]))


def _paper_sources(
    lesson: Lesson, turns: np.ndarray, tuning: np.ndarray, share: float
) -> tuple[Sources, dict[str, np.ndarray]]:
    def fit(some: np.ndarray) -> LinearVoice:
        labelled = some[lesson.known.sampled[some]]
        return fit_paper(lesson.seen, labelled, lesson.known.label[labelled])

    held_out = np.empty(len(tuning))
    for train, held in inner_splits(lesson.known.take(tuning)):
        voice = fit(tuning[train])
        held_out[held] = voice.scores(lesson.seen.columns(voice.scaling.features)[tuning[held]])
    return Sources({"voice": Link()}, voice=fit(turns)), {"voice": held_out}


def _tuning_sample(known: Supervision, turns: np.ndarray) -> np.ndarray:
    """Whole calls up to MOST_TUNING_TURNS, those with a label or rating first."""
    if len(turns) <= MOST_TUNING_TURNS:
        return turns
    _, call, sizes = np.unique(known.call[turns], return_inverse=True, return_counts=True)
    telling = np.bincount(call, known.sampled[turns] | ~np.isnan(known.call_rating[turns])) > 0
    order = np.lexsort((np.random.default_rng(0).random(len(sizes)), ~telling))
    return turns[np.isin(call, order[: np.searchsorted(np.cumsum(sizes[order]), MOST_TUNING_TURNS) + 1])]
