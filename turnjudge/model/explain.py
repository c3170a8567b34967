"""The few pieces of evidence that weighed most on each flagged turn, in plain words."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
from scipy.special import logit

from turnjudge.evidence.observations import Observations
from turnjudge.evidence.source import MOST_PIECES
from turnjudge.model.model import Judgments, Model

_CONTEXT = "the turns around it"


def explain(model: Model, observed: Observations, judged: Judgments) -> list[str]:
    """For each customer turn, its pieces joined by semicolons; empty unless it is judged dissatisfied."""
    model = model.looking_back if observed.causal else model
    flagged, weights = np.flatnonzero(judged.dissatisfied), model.fusion.weights.sources
    present = {name: ~np.isnan(p[flagged]) for name, p in judged.sources.items()}
    in_reserve = ~np.any([present[name] & bool(weight) for name, weight in weights.items()], axis=0)
    pieces: list[dict[str, float]] = [defaultdict(float) for _ in flagged]
    for name, source in model.sources.items():
        gains = present[name] * (weights[name] * model.links[name].slope or in_reserve)
        found = source.explain(observed.inputs[name], flagged, observed.call, observed.causal)
        for own, gain, parts in zip(pieces, gains, found, strict=True):
            for weight, text in parts:
                own[text] += gain * weight
    texts = [""] * len(observed.call)
    for turn, own in zip(flagged, pieces, strict=True):
        telling = sorted((text for text in own if text and own[text] > 0), key=own.__getitem__, reverse=True)
        if judged.own[turn] < logit(model.threshold) or not telling:  # it would not be flagged on its own
            telling.insert(0, _CONTEXT)
        texts[turn] = "; ".join(_distinct(telling)[:MOST_PIECES])
    return texts


def _distinct(texts: Iterable[str]) -> list[str]:
    """The words and the prompts may both quote the agent, and then the first quote is enough."""
    firsts: dict[str, str] = {}
    for text in texts:
        firsts.setdefault(text.partition("“")[0], text)
    return list(firsts.values())
