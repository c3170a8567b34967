"""Fitting the starter to calls that have no ratings: to their line, and to any corrections."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import logit

from turnjudge.errors import TurnjudgeError, log
from turnjudge.evidence.learning import Equations
from turnjudge.evidence.observations import Observations
from turnjudge.model.fusion import Link
from turnjudge.model.model import Model, Quality
from turnjudge.training.dataset import CORRECTION, groups_of
from turnjudge.training.hmm import anchored
from turnjudge.training.labels import labels_of

FEWEST_TURNS, FEWEST_CALLERS = 50, 5  # that show what a line sounds like
_FENCE = 1.3  # a voice is heated this many interquartile ranges above the line's median
_RELATIVE = 0.5  # the line is known now, so less of a caller's usual has to go
_MARK_MARGIN = 2.0  # the log odds by which a marked turn should be on its side
_UNMARKED_WEIGHT = 0.05  # of a turn's staying as it was, against a mark's
_MARK_PENALTY = 0.5
_SUMMARY = (
    "It saw no ratings, so its quality on your calls is not known. It takes most of your callers to be content. "
    "Use it to pick calls to listen to, and train again with --ratings when you have some."
)


def fit_unrated(starter: Model, turns: pd.DataFrame, source: str) -> Model:
    observed = starter.observe(turns)
    marks = labels_of(turns, CORRECTION)[observed.rows]
    caller = groups_of(turns, observed)[0]
    voice = starter.sources["voice"].scores(observed.inputs["voice"])
    heard, marked = ~np.isnan(voice), ~np.isnan(marks)
    model, learnt = starter, []
    if heard.sum() >= FEWEST_TURNS and len(np.unique(caller[heard])) >= FEWEST_CALLERS:
        model = _on_line(model, voice[heard], are_alone=len(np.unique(observed.call)) == len(voice))
        learnt.append(f"the sound of {heard.sum():,} unrated turns")
    if (unread := marked & ~starter.judge(observed).has_evidence).any():
        message = (
            "%s: %d marked turns have no voice or words that the starter reads, and teach nothing. Try --words neural."
        )
        log.warning(message, source, unread.sum())
        marks, marked = np.where(unread, np.nan, marks), marked & ~unread
    if marked.any():
        model = _corrected(model, observed, marks, caller)
        if wrong := (model.judge(observed).dissatisfied != marks)[marked].sum():
            log.warning(
                "%s: %d marked turns are still judged the other way, as like turns outweigh them.", source, wrong
            )
        learnt.append(f"{marked.sum():,} corrections")
    if kinds := [kind for kind, own in (("topics", model.topics), ("prompts", model.prompts)) if own]:
        learnt.append(f"the {' and '.join(kinds)} of {turns['call'].nunique():,} unrated calls")
    if not learnt:
        raise TurnjudgeError(
            f"{source}: has nothing to learn from. Add `label`, `rating` or `call_rating` values, --ratings FILE or "
            f"--corrections. Without those, fitting the starter takes the voices of {FEWEST_CALLERS} callers in "
            f"{FEWEST_TURNS} turns, measured with --features extended. Or score with --model starter as it is."
        )
    return replace(model, learnt_from=f"the starter, {' and '.join(learnt)}", quality=Quality(_SUMMARY, True))


def _on_line(model: Model, scores: np.ndarray, *, are_alone: bool) -> Model:
    """The line's median turn counts as a usual caller's, and one at its fence as on the threshold."""
    low, median, high = np.quantile(scores, [0.25, 0.5, 0.75])
    weights = replace(model.fusion.weights, relative=_RELATIVE)
    usual = logit(model.dissatisfied_share) + weights.usual
    slope = (logit(model.threshold) - usual) / (_FENCE * max(high - low, 0.1))
    link = Link(float(slope), float(usual - slope * median))
    hmm = anchored(model.dissatisfied_share, 0.0) if are_alone else model.fusion.hmm  # an utterance opens no call
    return replace(model, links=model.links | {"voice": link}, fusion=replace(model.fusion, weights=weights, hmm=hmm))


def _corrected(model: Model, observed: Observations, marks: np.ndarray, caller: np.ndarray) -> Model:
    """Each source moves the marked turns, and those like them, to their side of the threshold."""
    everything, marked = np.arange(len(marks)), ~np.isnan(marks)
    weight, side = np.sqrt(np.where(marked, 1.0, _UNMARKED_WEIGHT)), np.nan_to_num(2 * marks - 1)
    sources, links = dict(model.sources), dict(model.links)
    for name, source in model.sources.items():
        inputs, link = observed.inputs[name], model.links[name]
        before = source.scores(inputs)
        if np.isnan(before[marked]).all() or not (learner := source.continued(inputs, observed.call, caller)):
            continue
        lacking = (_MARK_MARGIN - side * (link.logits(before) - logit(model.threshold))).clip(min=0)
        target = weight * np.nan_to_num(side * lacking) / link.slope
        problem = [Equations(sparse.diags_array(weight, format="csr"), target, of_calls=False)]
        basis = learner.basis(everything, problem, learner.sizes[0])
        sources[name] = basis.model(basis.start + basis.solve(problem, [_MARK_PENALTY])[:, 0])
        excess = sources[name].scores(inputs) - before - target / weight  # its mean is the equations' constant
        moved = np.average(np.nan_to_num(excess), weights=weight**2 * ~np.isnan(excess))
        links[name] = Link(link.slope, float(link.intercept - link.slope * moved))
    return replace(model, sources=sources, links=links)
