"""Checking that a turn table holds what a model judges by."""

import pandas as pd

from turnjudge.errors import TurnjudgeError, examples, log
from turnjudge.model.model import Model
from turnjudge.schema.columns import band_of, recorded
from turnjudge.schema.features import is_acoustic


def check_fit(turns: pd.DataFrame, model: Model, source: str) -> None:
    """Refuse a table that the model would misjudge, and warn of evidence that it will have to do without."""
    weights = model.fusion.weights.sources
    absent = {name: own for name, own in model.sources.items() if not own.is_in(turns)}
    is_judged = any(
        not own.is_weak or weights[name] == sum(weights.values()) > 0
        for name, own in model.sources.items()
        if name not in absent
    )
    missing = [name for name in model.features if name not in turns]
    if missing and (len(missing) < len(model.features) or not is_judged):
        raise TurnjudgeError(
            f"{source}: lacks features that the model reads: {examples(missing)}. {_cure(model, missing)}"
        )
    if not is_judged:
        raise TurnjudgeError(
            f"{source}: has no {' or '.join(own.needs for own in absent.values())}, which the model judges by. "
            "Add that, or train a model on data like this."
        )
    for name in filter(weights.get, absent):
        log.warning("%s: has no %s, so the model does without its %s evidence.", source, absent[name].needs, name)
    if model.band and not missing:
        _check_measured_alike(turns, model, source)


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
