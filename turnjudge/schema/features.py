"""The names of the acoustic features, and which set they belong to."""

import re
from collections.abc import Iterable
from itertools import combinations

from turnjudge.choices import FeatureSetName

FEATURE_VERSION = 1  # raised whenever a feature's definition changes
LEVEL_FEATURES = ("intensity_max", "intensity_min", "intensity_mean", "mfcc0_mean")  # move with recording gain
FORMANT_SLOTS, MFCC_COUNT, BAND_COUNT, CEPSTRA = 5, 13, 5, 6
PAPER_STATISTICS = ("max", "min", "max_time", "min_time", "range", "mean", "sd")
_CONTOURS = ("pitch", "intensity", *(f"f{slot + 1}" for slot in range(FORMANT_SLOTS)))
PAPER_NAMES = (
    *(f"{track}_{statistic}" for track in _CONTOURS for statistic in PAPER_STATISTICS),
    "duration",
    "voiced_fraction",
    *(f"mfcc{index}_mean" for index in range(MFCC_COUNT)),
)
STATISTICS = ("mean", "sd", "p10", "p90")
_WITHOUT_MEAN = STATISTICS[1:]  # the mean of a rate of change says only how the turn was cut


def _numbered(name: str, count: int) -> list[str]:
    return [f"{name}{number + 1}" for number in range(count)]


# Each descriptor, and the statistics that are kept of it.
TRACKS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("semitones", "pitch_slope", "pitch_step", "pitch_swing", "jitter", "shimmer"), STATISTICS),
    **dict.fromkeys(
        ("harmonicity", "level", "voiced_level", "brightness", "h1", "h1_h2", "harmonic_depth"), STATISTICS
    ),
    **dict.fromkeys(("flux", "articulation", "fine_articulation"), STATISTICS),
    **dict.fromkeys(_numbered("cepstrum", CEPSTRA), STATISTICS),
    **dict.fromkeys(("level_slope", *_numbered("attack", BAND_COUNT)), _WITHOUT_MEAN),
    **dict.fromkeys(("unvoiced_low", "unvoiced_mid", "unvoiced_high"), ("mean", "p90")),
    **dict.fromkeys(_numbered("ripple", 3), ("mean", "sd")),
    **dict.fromkeys(_numbered("unvoiced_cepstrum", CEPSTRA), ("mean",)),
}
COURSES = ("semitones", "voiced_level", "brightness", "harmonicity")
FIFTHS = 5
SHAPES = (*_numbered("fifth", FIFTHS), "skew")
MODULATIONS = (0, 2, 4, 8, 16)  # lower edges in Hz
RHYTHM = (
    *("log_duration", "pause_share", "voiced_share", "voiced_runs", "mean_run", "longest_run", "last_run"),
    *("syllable_rate", "log_onset", "log_fade", *(f"modulation{edge}" for edge in MODULATIONS)),
)
EXTENDED_NAMES = (
    *(f"{track}_{statistic}" for track, statistics in TRACKS.items() for statistic in statistics),
    *(f"{track}_{shape}" for track in COURSES for shape in SHAPES),
    *(f"{one}_with_{other}" for one, other in combinations(COURSES, 2)),
    *RHYTHM,
)
_NEURAL = re.compile(r"neural_\d+")
_OF_PAUSES_TOO = re.compile(r"(f\d|intensity)_.*|relative_intensity_min")
_PAPER = frozenset(PAPER_NAMES)
_EXTENDED = frozenset(EXTENDED_NAMES)


def is_acoustic(column: str) -> bool:
    return column in _PAPER or column in _EXTENDED or bool(_NEURAL.fullmatch(column))


def steady(features: list[str]) -> list[str]:
    """The features that say more about the caller than about the line.

    Absolute levels never do. The paper's intensity and formant statistics take in the pauses, where there is only
    noise, so they give way where the extended features can stand in for them.
    """
    noisy = not _EXTENDED.isdisjoint(features)
    return [name for name in features if name not in LEVEL_FEATURES and not (noisy and _OF_PAUSES_TOO.fullmatch(name))]


def smallest_set(columns: Iterable[str]) -> FeatureSetName | None:
    """The smallest feature set that has all the acoustic features among `columns`; None if there are none."""
    acoustic = {column for column in columns if is_acoustic(column)}
    if not acoustic:
        return None
    if acoustic <= _PAPER:
        return "paper"
    return "extended" if acoustic <= _PAPER | _EXTENDED else "neural"
