"""The starters' sources, from which learning begins, and the tables on which it may not."""

import json
from functools import cache
from pathlib import Path

import numpy as np
from scipy.spatial import KDTree

from turnjudge.choices import DEFAULT_ENCODER
from turnjudge.evidence.features import Features
from turnjudge.evidence.source import Source
from turnjudge.model.storage import load_model

HEARD = Path(__file__).with_name("heard.json")  # the melodies of the utterances that the starters learnt from
_MELODY = ["semitones_mean", *(f"semitones_fifth{number}" for number in range(1, 6))]
_TOLERANCE = 0.4  # semitones, in each of those
_LEAST_HEARD = 0.02  # of a table's turns; chance gives fewer


def starts_for(features: Features, encoder: str | None, *, pretrained_words: bool) -> dict[str, Source]:
    """By name. A voice that has heard some of these turns is left out, so that no evaluation profits from that."""
    starts = dict(_sources("starter"))
    if pretrained_words:
        starts["meaning"] = _sources("starter-neural")["meaning"]
    if encoder == DEFAULT_ENCODER and "neural_0" in features.filled:
        starts["voice"] = _sources("starter-neural")["voice"]
    if was_heard(features):
        del starts["voice"]
    return starts


def melodies(features: Features) -> np.ndarray:
    """(turns, 6): what of an utterance stays the same in another band, codec or cut. Turns without it are left out."""
    if not set(_MELODY) <= set(features.names):
        return np.empty((0, len(_MELODY)))
    values = features.columns(_MELODY)
    return values[np.isfinite(values).all(axis=1)]


def was_heard(features: Features) -> bool:
    """Whether the turns include EmoDB's."""
    if not len(own := melodies(features)):
        return False
    distances = KDTree(json.loads(HEARD.read_bytes())).query(own, p=np.inf, distance_upper_bound=_TOLERANCE)[0]
    return bool(np.isfinite(distances).mean() >= _LEAST_HEARD)


@cache
def _sources(starter: str) -> dict[str, Source]:
    return load_model(starter).sources
