"""Measuring one turn: an engine's contours, without digital silence, turned into features."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from types import ModuleType

import numpy as np

from turnjudge.acoustics import extended, paper
from turnjudge.acoustics.bands import BANDS, Band
from turnjudge.acoustics.contours import Contours
from turnjudge.acoustics.silence import find_gaps, without_gaps
from turnjudge.choices import DEFAULT_ENCODER, DEFAULT_ENGINE, BandName, EngineName, FeatureSetName
from turnjudge.errors import TurnjudgeError
from turnjudge.pretrained.hub import name_or_folder
from turnjudge.schema.features import EXTENDED_NAMES, PAPER_NAMES
from turnjudge.schema.statuses import OK, SILENT, TOO_SHORT, UNVOICED


@dataclass(frozen=True)
class Settings:
    """Everything beside a turn's audio that its features depend on."""

    band: BandName = "telephone"
    features: FeatureSetName = "paper"
    engine: EngineName = DEFAULT_ENGINE
    encoder: str = ""  # of the neural set: a model's name or folder

    def __post_init__(self) -> None:
        if self.features == "neural":  # a missing encoder stops the batch before it starts, not each call
            _neural().names(self.encoder)

    @property
    def rate(self) -> int:
        return BANDS[self.band].rate

    @property
    def names(self) -> tuple[str, ...]:
        if self.features == "paper":
            return PAPER_NAMES
        return PAPER_NAMES + EXTENDED_NAMES + (_neural().names(self.encoder) if self.features == "neural" else ())


def encoder_name(features: str, given: str | None) -> str:
    """What tables and models record. A folder's path is made absolute, so that it never passes for a name."""
    if features != "neural":
        if given:
            raise TurnjudgeError(f"--encoder has no use with --features {features}. Add --features neural.")
        return ""
    return name_or_folder(given or DEFAULT_ENCODER)


def measure_turn(samples: np.ndarray, settings: Settings, excluded: np.ndarray | None = None) -> tuple[np.ndarray, str]:
    """The values that go with `settings.names` (NaN where undefined), and a status that says why any are.

    `samples` are mono float32 at the band's rate. `excluded` holds (start, end) seconds to leave out, like digital
    silence, such as where someone else speaks too.
    """
    band = BANDS[settings.band]
    duration, gaps = len(samples) / band.rate, find_gaps(samples, band.rate)
    if excluded is not None and len(excluded):
        gaps = _union(np.vstack([gaps, np.clip(excluded, 0, duration)]))
    if not len(samples) or np.ptp(samples) == 0 or np.diff(gaps).sum() >= duration:
        values = np.full(len(settings.names), np.nan)
        values[PAPER_NAMES.index("duration")] = duration
        return values, SILENT
    contours = without_gaps(_engine(settings.engine)(samples, band), gaps)
    parts = [paper.paper_features(contours, duration)]
    if settings.features != "paper":
        parts.append(extended.extended_features(contours))
    if settings.features == "neural":
        parts.append(_neural().neural_features(samples, band.rate, gaps, settings.encoder))
    return np.concatenate(parts), _status(contours)


def _union(spans: np.ndarray) -> np.ndarray:
    starts, ends = np.sort(spans, axis=0).T
    apart = starts[1:] > ends[:-1]
    return np.column_stack([starts[np.r_[True, apart]], ends[np.r_[apart, True]]])


def _engine(name: EngineName) -> Callable[[np.ndarray, Band], Contours]:
    return import_module(f"turnjudge.acoustics.{name}").analyse


def _neural() -> ModuleType:
    return import_module("turnjudge.acoustics.neural")  # the other sets never pay for its imports


def _status(contours: Contours) -> str:
    if not len(contours.intensity.times):
        return TOO_SHORT
    return OK if (contours.pitch.values > 0).any() else UNVOICED
