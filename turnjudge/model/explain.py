"""The few pieces of evidence that weighed most on each flagged turn, in plain words."""

import numpy as np
from scipy.special import logit

from turnjudge.evidence.observations import Observations
from turnjudge.evidence.source import MOST_PIECES, Piece
from turnjudge.model.model import Judgments, Model

_CONTEXT = "the turns around it"


def explain(model: Model, observed: Observations, judged: Judgments) -> list[str]:
    """For each customer turn, its pieces joined by semicolons; empty unless it is judged dissatisfied."""
    flagged, weights = np.flatnonzero(judged.dissatisfied), model.fusion.weights.sources
    present = {name: ~np.isnan(p[flagged]) for name, p in judged.sources.items()}
    in_reserve = ~np.any([present[name] & bool(weight) for name, weight in weights.items()], axis=0)
    pieces: list[list[Piece]] = [[] for _ in flagged]
    for name, source in model.sources.items():
        gains = present[name] * (weights[name] * model.links[name].slope or in_reserve)
        found = source.explain(observed.inputs[name], flagged, observed.call, observed.causal)
        for own, gain, parts in zip(pieces, gains, found, strict=True):
            own += [(gain * weight, text) for weight, text in parts if gain * weight > 0]
    texts = [""] * len(observed.call)
    for turn, own in zip(flagged, pieces, strict=True):
        if judged.own[turn] < logit(model.threshold) or not own:  # it would not be flagged on its own
            own.append((np.inf, _CONTEXT))
        texts[turn] = "; ".join(text for _, text in sorted(own, reverse=True)[:MOST_PIECES])
    return texts
