"""Fitting each source of evidence, as log odds, with the held-out values that the fusion then learns from."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy.special import logit

from turnjudge.errors import TurnjudgeError
from turnjudge.evidence.registry import SOURCES
from turnjudge.model.fusion import Link
from turnjudge.training.calibration import link_with_slope
from turnjudge.training.cotraining import Fitted, cotrained
from turnjudge.training.crossfit import choose, solution
from turnjudge.training.dataset import Dataset
from turnjudge.training.supervision import EXPECTED_CORRELATION


class Calibrated(NamedTuple):
    """By name: the sources, their links and their held-out log odds."""

    sources: dict[str, Any]
    links: dict[str, Link]
    held_out: dict[str, np.ndarray]
    share: float  # of dissatisfied turns

    @property
    def evidence(self) -> dict[str, np.ndarray]:
        return {name: logits - logit(self.share) for name, logits in self.held_out.items()}


def fit_sources(dataset: Dataset, turns: np.ndarray, tuning: np.ndarray) -> Iterator[Calibrated]:
    """The sources of `turns`, with settings chosen on the `tuning` ones.

    A second result, which is worked out only when asked for, has the sources that differ in causal scoring.
    """
    supervision, fitted = dataset.supervision.take(tuning), _fitted(dataset, dataset.observed.inputs, turns, tuning)
    if not fitted:
        raise TurnjudgeError("The table has no features, text, acts or times to learn from. Use `turnjudge extract`.")
    taught = cotrained(fitted, turns, tuning, supervision)
    share = dataset.share(supervision, np.nansum([source.held_out for source in taught.values()], axis=0))
    yield (whole := _calibrated(taught, share))
    past = {name: SOURCES[name].without_future(dataset.observed.inputs[name]) for name in fitted}
    if refitted := _fitted(dataset, {name: own for name, own in past.items() if own is not None}, turns, tuning):
        taught = cotrained(fitted | refitted, turns, tuning, supervision)
        new = _calibrated({name: taught[name] for name in refitted}, share)
        yield Calibrated(new.sources, whole.links | new.links, whole.held_out | new.held_out, share)
    else:
        yield whole._replace(sources={})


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


def _calibrated(fitted: dict[str, Fitted], share: float) -> Calibrated:
    links = {name: link_with_slope(np.nan_to_num(source.held_out), share, 1.0) for name, source in fitted.items()}
    models = {name: source.basis.model(source.weights) for name, source in fitted.items()}
    return Calibrated(models, links, {name: links[name].logits(own.held_out) for name, own in fitted.items()}, share)
