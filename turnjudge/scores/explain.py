"""The few pieces of evidence that weighed most on each flagged turn, in plain words."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from scipy.special import logit

from turnjudge.evidence.lexicon import Lexicon
from turnjudge.evidence.terms import HEARD, SAID, Terms
from turnjudge.hmm.acts import NO_ACT
from turnjudge.model.model import Judgments, Model
from turnjudge.model.observations import Observations, usual
from turnjudge.scores.phrases import Topic, topic_of

MOST_PIECES = 3
_NOTICEABLE, _LARGE = 0.4, 1.2  # standard deviations
_TRUSTED = 0.5  # from here on a turn is compared with its caller's usual rather than with all callers
_LEVEL_SPREAD = 5.0  # dB between one caller's turns
_WORDING = {
    ("words", SAID): "the customer said “{}”",
    ("words", HEARD): "the agent had just said “{}”",
    ("acts", SAID): "customer: {}",
    ("acts", HEARD): "just before, agent: {}",
}
_CONTEXT = "the turns around it"

Piece = tuple[float, str]  # log odds, and what to call them


def explain(model: Model, seen: Observations, judged: Judgments) -> list[str]:
    """For each customer turn, its pieces joined by semicolons; empty unless it is judged dissatisfied."""
    flagged = np.flatnonzero(judged.dissatisfied)
    gain = {name: weight * model.sources.links[name].slope for name, weight in model.fusion.weights.sources.items()}
    found = [_voice(model, seen, flagged, gain["voice"])] if gain.get("voice") else []
    lacking = np.all([np.isnan(p[flagged]) for name, p in judged.sources.items() if gain[name]], axis=0)
    for name, lexicon, terms in (("words", model.sources.words, seen.words), ("acts", model.sources.acts, seen.acts)):
        if lexicon:
            weight = np.where(np.isnan(judged.sources[name][flagged]), 0, gain[name] or lacking)
            found.append(_terms(name, lexicon, Terms(terms.names, terms.present[flagged]), weight))
    texts = [""] * len(seen.call)
    for turn, *sources in zip(flagged, *found, strict=True):
        pieces = [piece for source in sources for piece in source if piece[0] > 0]
        if judged.own[turn] < logit(model.threshold) or not pieces:  # it would not be flagged on its own
            pieces.append((np.inf, _CONTEXT))
        texts[turn] = "; ".join(text for _, text in sorted(pieces, reverse=True)[:MOST_PIECES])
    return texts


@lru_cache(maxsize=4)
def _topics(features: tuple[str, ...]) -> tuple[list[Topic], np.ndarray]:
    of_feature = [topic_of(feature) for feature in features]
    topics = list(dict.fromkeys(of_feature))
    return topics, np.eye(len(topics))[[topics.index(topic) for topic in of_feature]]


def _voice(model: Model, seen: Observations, flagged: np.ndarray, gain: float) -> Iterator[list[Piece]]:
    voice = model.sources.voice
    assert voice is not None
    topics, membership = _topics(voice.scaling.features)
    weights = gain * voice.contributions(seen.columns(voice.scaling.features)[flagged]) @ membership
    best = np.argsort(-weights, axis=1)[:, :MOST_PIECES]
    differences = {number: _differences(model, seen, topics[number]) for number in np.unique(best).tolist()}
    for turn, weight, numbers in zip(flagged, weights, best.tolist(), strict=True):
        yield [(weight[n], _phrase(topics[n], *differences[n][turn])) for n in numbers]


def _differences(model: Model, seen: Observations, topic: Topic) -> np.ndarray:
    """(turns, 2): by how many standard deviations the topic's gauge differs from this caller's usual, and from all."""
    assert model.sources.voice is not None
    scaling, differences = model.sources.voice.scaling, np.zeros((len(seen.call), 2))
    for gauge in topic.gauges:
        if gauge in scaling.features:
            standard = (
                seen.columns([gauge])[:, 0] - scaling.centre[n := scaling.features.index(gauge)]
            ) / scaling.spread[n]
            differences[:, 1] = standard
        elif gauge == "intensity_mean" and gauge in seen.features:  # only ever judged against the same call
            standard = seen.columns([gauge])[:, 0] / _LEVEL_SPREAD
        else:
            continue
        mean, trust = usual(standard, seen.call, seen.causal)
        differences[:, 0] = np.where(trust >= _TRUSTED, standard - mean, 0)
        break
    return differences


def _phrase(topic: Topic, from_own: float, from_all: float) -> str:
    for difference, reference in ((from_own, "this caller's usual"), (from_all, "the average caller's")):
        if abs(difference) >= _NOTICEABLE:
            degree = "well " if abs(difference) >= _LARGE else ""
            return (topic.higher if difference > 0 else topic.lower).format(degree=degree, usual=reference)
    return topic.otherwise.format()


def _terms(source: str, lexicon: Lexicon, terms: Terms, gains: np.ndarray) -> Iterator[list[Piece]]:
    """For each field, all its weight under the name of its weightiest term."""
    parts = lexicon.contributions(terms)
    for first, last, gain in zip(parts.indptr, parts.indptr[1:], gains, strict=False):
        totals: dict[str, Piece] = {}
        for weight, number in sorted(zip(parts.data[first:last].tolist(), parts.indices[first:last], strict=True)):
            field, _, term = lexicon.terms[number].partition(":")
            wording = _WORDING.get((source, field), "this stage of the call")
            totals[wording] = (totals.get(wording, (0.0, ""))[0] + gain * weight, wording.format(term))
        yield [piece for piece in totals.values() if NO_ACT not in piece[1]]
