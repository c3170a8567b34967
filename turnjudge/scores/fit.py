"""Checking that a turn table holds what a model judges by."""

import numpy as np
import pandas as pd

from turnjudge.acoustics.catalogue import band_of, is_acoustic, recorded
from turnjudge.errors import TurnjudgeError, examples, log
from turnjudge.model.model import Model

_NEEDS = {"voice": "features", "words": "`text`", "acts": "`act` or `start` and `end`"}


def check_fit(turns: pd.DataFrame, model: Model, source: str) -> None:
    """Refuse a table that the model would misjudge, and warn of evidence that it will have to do without."""
    missing = [name for name in model.features if name not in turns]
    present = {
        "voice": len(missing) < len(model.features),
        "words": "text" in turns,
        "acts": "act" in turns or {"start", "end"} <= set(turns.columns),
    }
    used = [name for name, weight in model.fusion.weights.sources.items() if weight]
    absent = [name for name in used if not present[name]]
    if "voice" in used and missing and (present["voice"] or absent == used):
        raise TurnjudgeError(
            f"{source}: lacks features that the model reads: {examples(missing)}. {_cure(model, missing)}"
        )
    if absent == used or (absent and set(used) - set(absent) == {"acts"} and "act" not in turns):
        raise TurnjudgeError(
            f"{source}: has no {' or '.join(_NEEDS[name] for name in absent)}, which the model judges by. "
            "Add that, or train a model on data like this."
        )
    for name in absent:
        log.warning("%s: has no %s, so the model does without its %s evidence.", source, _NEEDS[name], name)
    if "voice" in used and present["voice"] and model.band:
        _check_measured_alike(turns, model, source)


def with_model_features(turns: pd.DataFrame, model: Model) -> pd.DataFrame:
    """The table with an empty column for each of the model's features that it lacks."""
    missing = [name for name in model.features if name not in turns]
    return pd.concat([turns, pd.DataFrame(np.nan, turns.index, missing)], axis=1) if missing else turns


def _cure(model: Model, missing: list[str]) -> str:
    if not any(map(is_acoustic, missing)):
        return "Add those columns to the turn table."
    return f"Score the recordings themselves, or extract with --features {model.feature_set} --band {model.band}."


def _check_measured_alike(turns: pd.DataFrame, model: Model, source: str) -> None:
    if (band := band_of(turns)) != model.band:
        raise TurnjudgeError(
            f"{source}: was measured in the {band} band, and the model in the {model.band} band. "
            f"Extract it with --band {model.band}, or train a model in the {band} band."
        )
    if model.encoder and (encoder := recorded(turns, "encoder")) not in (None, model.encoder):
        raise TurnjudgeError(
            f"{source}: was measured with the encoder {encoder}, and the model with {model.encoder}. "
            f"Extract it with --encoder {model.encoder}."
        )
