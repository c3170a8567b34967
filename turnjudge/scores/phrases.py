"""Plain words for groups of acoustic features."""

import re
from typing import NamedTuple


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
