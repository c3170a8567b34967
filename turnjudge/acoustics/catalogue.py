"""The names of the acoustic features, and which set they belong to."""

import re
from collections.abc import Iterable

import pandas as pd

from turnjudge.acoustics import extended, paper
from turnjudge.choices import FeatureSetName

FEATURE_VERSION = 1  # raised whenever a feature's definition changes
LEVEL_FEATURES = ("intensity_max", "intensity_min", "intensity_mean", "mfcc0_mean")  # move with recording gain
_NEURAL = re.compile(r"neural_\d+")
_OF_PAUSES_TOO = re.compile(r"(f\d|intensity)_.*|relative_intensity_min")
_PAPER = frozenset(paper.NAMES)
_EXTENDED = frozenset(extended.NAMES)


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


def recorded(turns: pd.DataFrame, column: str) -> str | None:
    """What a table records of its `band` or `encoder`."""
    return next(iter(turns[column].dropna()), None) if column in turns else None


def band_of(turns: pd.DataFrame) -> str:
    """The band that a table records. In one made by another program, only the wide band has a fifth formant."""
    return recorded(turns, "band") or ("wide" if "f5_mean" in turns and turns["f5_mean"].notna().any() else "telephone")
