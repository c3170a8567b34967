"""The names of the acoustic features, and which set they belong to."""

import re
from collections.abc import Iterable

import pandas as pd

from turnjudge.acoustics import extended, paper
from turnjudge.choices import FeatureSetName

FEATURE_VERSION = 1  # raised whenever a feature's definition changes
LEVEL_FEATURES = ("intensity_max", "intensity_min", "intensity_mean", "mfcc0_mean")  # move with recording gain
_NEURAL = re.compile(r"neural_\d+")
_PAPER = frozenset(paper.NAMES)
_EXTENDED = frozenset(extended.NAMES)


def is_acoustic(column: str) -> bool:
    return column in _PAPER or column in _EXTENDED or bool(_NEURAL.fullmatch(column))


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
