"""Plain words for groups of acoustic features."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from turnjudge.evidence.features import Features, Scaling, usual
from turnjudge.evidence.source import MOST_PIECES, Piece

_NOTICEABLE, _LARGE = 0.4, 1.2  # standard deviations
_TRUSTED = 0.5  # from here on a turn is compared with its caller's usual rather than with all callers
_LEVEL_SPREAD = 5.0  # dB between one caller's turns


class Topic(NamedTuple):
    features: str  # a pattern of the names that belong to it
    gauges: tuple[str, ...] = ()  # the first of these that a table has says which way a turn differs
    higher: str = ""
    lower: str = ""
    otherwise: str = ""  # when it differs in some way that the gauge does not show


TOPICS = (
    Topic(
        r"pitch_(mean|min|max)|semitones_(mean|p\d+)",
        ("semitones_mean", "pitch_mean"),
        *("pitch {degree}above {usual}", "pitch {degree}below {usual}", "extremes of pitch"),
    ),
    Topic(
        r"pitch_.*|semitones_.*",
        ("semitones_sd", "pitch_sd"),
        *("pitch movement {degree}above {usual}", "a flatter melody than {usual}", "the shape of the melody"),
    ),
    Topic(
        r"relative_.*",
        ("intensity_mean",),
        *("loudness {degree}above {usual}", "loudness {degree}below {usual}", "loudness against the rest of the call"),
    ),
    Topic(
        r"(intensity|level|voiced_level|attack\d)_.*|log_onset|log_fade",
        ("voiced_level_sd", "intensity_sd"),
        *("sharper stress than {usual}", "more even loudness than {usual}", "the way loudness rises and falls"),
    ),
    Topic(
        r"(jitter|shimmer|harmonicity|harmonic_depth|ripple\d)_.*|voiced_(fraction|share)",
        ("harmonicity_mean", "voiced_fraction"),
        *("a clearer voice than {usual}", "a rougher voice than {usual}", "the roughness of the voice"),
    ),
    Topic(
        r"(brightness|h1|cepstrum1|mfcc1)_.*",
        ("brightness_mean",),
        *("a harder, brighter voice than {usual}", "a softer, duller voice than {usual}", "the hardness of the voice"),
    ),
    Topic(
        r"(log_)?duration",
        ("duration",),
        "a longer turn than {usual}",
        "a shorter turn than {usual}",
        "the turn's length",
    ),
    Topic(r"pause_share", ("pause_share",), "more pauses than {usual}", "fewer pauses than {usual}", "the pauses"),
    Topic(
        r"syllable_rate|voiced_runs|.*_run|modulation\d+|(flux|articulation|fine_articulation)_.*",
        ("syllable_rate",),
        *("faster speech than {usual}", "slower speech than {usual}", "the rhythm of the speech"),
    ),
    Topic(r"f\d_.*", otherwise="the way vowels are formed"),
    Topic(r"(unvoiced|cepstrum|mfcc).*", otherwise="the timbre of the voice"),
    Topic(r"neural_\d+", otherwise="the overall sound, as the speech encoder hears it"),
)


def topic_of(feature: str) -> Topic:
    """A user's own feature is a topic of its own."""
    if not feature.startswith("x_"):
        for topic in TOPICS:
            if re.fullmatch(topic.features, feature):
                return topic
    name = feature.replace("{", "{{").replace("}", "}}")
    return Topic(feature, (feature,), name + " {degree}above {usual}", name + " {degree}below {usual}", name)


def in_plain_words(
    parts: np.ndarray, scaling: Scaling, features: Features, turns: np.ndarray, call: np.ndarray, causal: bool
) -> Iterator[list[Piece]]:
    """The weightiest topics of each of `turns`, from what each of the scaled features adds to its score."""
    topics, membership = _topics(scaling.features)
    weights = parts @ membership
    best = np.argsort(-weights, axis=1)[:, :MOST_PIECES]
    differences = {n: _differences(topics[n], scaling, features, call, causal) for n in np.unique(best).tolist()}
    for turn, weight, numbers in zip(turns, weights, best.tolist(), strict=True):
        yield [(weight[n], _phrase(topics[n], *differences[n][turn])) for n in numbers]


@lru_cache(maxsize=4)
def _topics(features: tuple[str, ...]) -> tuple[list[Topic], np.ndarray]:
    of_feature = [topic_of(feature) for feature in features]
    topics = list(dict.fromkeys(of_feature))
    return topics, np.eye(len(topics))[[topics.index(topic) for topic in of_feature]]


def _differences(topic: Topic, scaling: Scaling, features: Features, call: np.ndarray, causal: bool) -> np.ndarray:
    """(turns, 2): by how many standard deviations the topic's gauge differs from this caller's usual, and from all."""
    differences = np.zeros((len(call), 2))
    for gauge in topic.gauges:
        if gauge in scaling.features:
            number = scaling.features.index(gauge)
            differences[:, 1] = standard = (features.columns([gauge])[:, 0] - scaling.centre[number]) / scaling.spread[
                number
            ]
        elif gauge == "intensity_mean" and gauge in features.names:  # only ever judged against the same call
            standard = features.columns([gauge])[:, 0] / _LEVEL_SPREAD
        else:
            continue
        mean, trust = usual(standard, call, causal)
        differences[:, 0] = np.where(trust >= _TRUSTED, standard - mean, 0)
        break
    return differences


def _phrase(topic: Topic, from_own: float, from_all: float) -> str:
    for difference, reference in ((from_own, "this caller's usual"), (from_all, "the average caller's")):
        if abs(difference) >= _NOTICEABLE:
            degree = "well " if abs(difference) >= _LARGE else ""
            return (topic.higher if difference > 0 else topic.lower).format(degree=degree, usual=reference)
    return topic.otherwise.format()
