"""Short digests by which a model knows the calls that it learnt from. They hold no id, word or feature.

A call has up to three: of the customer's words, of the voice, and of its outline, which is its id and the lengths of
its customer turns. An id alone would not do, as unrelated datasets reuse ids.

With each digest goes the model's optimism on that call: its own prediction less that of a fold which had not seen the
call. Unlike the fold's prediction itself, that still serves when the call is scored in another way, such as causally.
"""

import re
from collections.abc import Iterator, Sequence
from hashlib import blake2b
from itertools import pairwise

import numpy as np
import pandas as pd

from turnjudge.evidence.features import RELATIVE, Features, Scaling
from turnjudge.evidence.observations import Observations
from turnjudge.evidence.terms import SAID, Terms
from turnjudge.evidence.voice import Voice
from turnjudge.evidence.words import Words
from turnjudge.model.fusion import call_means
from turnjudge.model.model import Model

MOST_CALLS = 500_000  # whose digests and optimism take 24 MB. A model of more keeps none.
_DIGEST, _OPTIMISM = np.dtype(">u4"), np.dtype(">f4")
_ENOUGH_VALUES = 20  # words or features that tell a call apart without its id, so that a renamed copy is known too
_STEP = 0.5  # standard deviations to which a feature is rounded, so that a table's decimals do not matter
_NONE = -1


def digests_of(
    model: Model, observed: Observations, keys: pd.DataFrame, *answers: np.ndarray, held_out: pd.DataFrame | None = None
) -> str:
    """What `Model.learnt_calls` holds: the sorted digests of the calls with any of `answers`, a colon, and the
    optimism that goes with each, all in hexadecimal.

    `keys` (`call`, and `start` and `end` if known), each of `answers` and the `held_out` predictions of an evaluation
    have one entry a customer turn.
    """
    answered = np.asarray(~np.isnan(answers).all(axis=0))
    taught = np.bincount(observed.call, answered)[np.unique(observed.call)] > 0
    if taught.sum() > MOST_CALLS:
        return ""
    digests = _digests(model, observed, keys)[taught]
    optimism = np.full(len(digests), np.nan)
    if held_out is not None:
        turns = np.flatnonzero(observed.calls_of(answered)[observed.call])
        optimism = _optimism(model, observed.take(turns), held_out.iloc[turns])
    distinct, places = np.unique(digests[digests != _NONE], return_index=True)
    optimism = optimism[np.nonzero(digests != _NONE)[0][places]]
    return f"{distinct.astype(_DIGEST).tobytes().hex()}:{optimism.astype(_OPTIMISM).tobytes().hex()}"


def _optimism(model: Model, observed: Observations, held_out: pd.DataFrame) -> np.ndarray:
    """Per call, in its predicted rating or, if the model gives none, in its chance of satisfaction."""
    judged, means = model.judge(observed), call_means(observed.call)
    ratings, p = (held_out[name].to_numpy(float) for name in ("predicted_call_rating", "p_dissatisfied"))
    return np.where(np.isnan(judged.call_rating), means @ (p - judged.p), judged.call_rating - means @ ratings)


class LearntCalls:
    """Tells which calls a model learnt from. It is false for a model that does not record them."""

    def __init__(self, model: Model) -> None:
        digests, _, optimism = model.learnt_calls.partition(":")
        self._model = model
        index = pd.Index(_from_hexadecimal(digests, _DIGEST).astype(np.int64))
        values = _from_hexadecimal(optimism, _OPTIMISM).astype(float)
        self._optimism = pd.Series(values if len(values) == len(index) else np.nan, index)[~index.duplicated()]

    def __bool__(self) -> bool:
        return len(self._optimism) > 0

    def among(self, turns: pd.DataFrame) -> pd.Series:
        """Such calls in a turn table of whole calls: by id, the model's optimism on each, if it recorded that."""
        observed = Observations.of(turns, [name for name, own in self._model.sources.items() if _is_read(own)])
        keys = turns.filter(["call", "start", "end"]).iloc[observed.rows]
        digests = _digests(self._model, observed, keys)
        places = self._optimism.index.get_indexer(digests.ravel()).reshape(digests.shape)
        # Outlines agree by chance, so they count only where there is nothing else, or where the voice was measured
        # from a recording: another engine or codec changes the features, and leaves the outline.
        by_outline = (digests[:, 1:] == _NONE).all(axis=1) | (self._model.feature_set is not None)
        by_content = places[:, 1:].max(axis=1, initial=-1)
        place = np.where((by_content < 0) & by_outline, places[:, 0], by_content)
        return pd.Series(self._optimism.to_numpy()[place[place >= 0]], keys["call"].unique()[place >= 0])


def _from_hexadecimal(text: str, dtype: np.dtype) -> np.ndarray:
    """Nothing, if it is damaged."""
    is_whole = len(text) % (2 * dtype.itemsize) == 0 and re.fullmatch("[0-9a-f]*", text)
    return np.frombuffer(bytes.fromhex(text if is_whole else ""), dtype)


def _is_read(source: object) -> bool:
    return isinstance(source, Words | Voice)


def _digests(model: Model, observed: Observations, keys: pd.DataFrame) -> np.ndarray:
    """(calls, kinds), for the calls that have a customer turn. The outline comes first."""
    edges = [*np.unique(observed.call, return_index=True)[1], len(observed.call)]
    names = [call.rpartition("/")[2] for call in keys["call"].iloc[edges[:-1]]]  # a recording may change its folder
    start, end = keys.reindex(columns=["start", "end"]).to_numpy(float).T
    lengths = np.round(end - start + 1e-4, 1)  # off the boundaries, on which times in hundredths would lie
    kinds = [[_digest(name, lengths[a:b].tolist()) for name, (a, b) in zip(names, pairwise(edges), strict=True)]]
    for name, source in model.sources.items():
        if _is_read(source):
            inputs = observed.inputs[name]
            contents = _voices(source.scaling, inputs, edges) if isinstance(source, Voice) else _words(inputs, edges)
            kinds.append(list(map(_content_digest, names, contents)))
    return np.array(kinds, np.int64).T


def _voices(scaling: Scaling, features: Features, edges: list[int]) -> Iterator[list]:
    """Each call's first few values, as rounded standard scores."""
    columns = features.names.get_indexer(scaling.features)
    own = np.flatnonzero((columns >= 0) & [not feature.startswith(RELATIVE) for feature in scaling.features])
    own = own[np.unique(np.linspace(0, len(own) - 1, min(len(own), _ENOUGH_VALUES)).astype(int))]
    steps = np.round((features.values[:, columns[own]] - scaling.centre[own]) / scaling.spread[own] / _STEP) + 0.0
    for first, last in pairwise(edges):
        values = steps[first:last]
        yield values[~np.isnan(values)][:_ENOUGH_VALUES].tolist()


def _words(terms: Terms, edges: list[int]) -> Iterator[list]:
    """The words and word pairs that each call's customer said."""
    names, rows = terms.names.to_numpy(), terms.present
    is_said = np.array([term.startswith(f"{SAID}:") and term != f"{SAID}:" for term in names], bool)
    for first, last in pairwise(edges):
        numbers = np.unique(rows.indices[rows.indptr[first] : rows.indptr[last]])
        yield sorted(names[numbers[is_said[numbers]]])


def _content_digest(name: str, values: Sequence) -> int:
    return _digest(name if len(values) < _ENOUGH_VALUES else "", values) if values else _NONE


def _digest(name: str, values: Sequence) -> int:
    return int.from_bytes(blake2b(ascii((name, values)).encode(), digest_size=_DIGEST.itemsize).digest())
