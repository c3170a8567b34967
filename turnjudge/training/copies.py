"""Finding calls that are copies of one another, so that no model is tested on a call that it has learnt from."""

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from turnjudge.errors import examples, log
from turnjudge.evidence.observations import Observations

_FEWEST_VALUES = 20  # that two calls must share, as features or words, for that to be no accident
# How far another codec or gain moves a turn: its start after the last one's and its length in seconds, and its pitch
# in semitones.
_TOLERANCE = np.array([0.1, 0.15, 0.5])
_NEIGHBOURS = 8
_FEWEST_STEPS = 2


def copied_calls(turns: pd.DataFrame, observed: Observations) -> np.ndarray:
    """(pairs, 2): the numbers of calls that are the same."""
    pairs = np.vstack([_equal(turns, observed), _recoded(turns, observed)])
    if len(pairs):
        ids = turns["call"].unique()
        first = pd.Series(pairs[:, 0]).groupby(pairs[:, 1]).min()
        named = (f"{ids[copy]} of {ids[original]}" for copy, original in first.items())
        log.warning("%d calls are copies of others, and are held out with them: %s.", len(first), examples(named))
    return pairs


def _equal(turns: pd.DataFrame, observed: Observations) -> np.ndarray:
    """Calls with the same features or, where they have none, the same words on both sides."""
    of_turns = (
        pd.util.hash_pandas_object(pd.DataFrame(observed.features.values), index=False)
        if observed.features.values.size
        else 0
    )
    calls = (
        pd.DataFrame({"digest": of_turns, "values": np.isfinite(observed.features.values).sum(axis=1)})
        .groupby(observed.call)
        .sum()
    )
    if "text" in turns:
        text = turns["text"].fillna("")
        words = pd.DataFrame(
            {"digest": pd.util.hash_pandas_object(text, index=False), "values": text.str.count(r"\S+")}
        )
        of_words = words.groupby(pd.factorize(turns["call"])[0]).sum().loc[calls.index]
        calls = pd.concat([calls[calls["values"] > 0], of_words[calls["values"] == 0]])
    digests = calls["digest"][calls["values"] >= _FEWEST_VALUES]
    pairs = np.column_stack([digests.index.to_series().groupby(digests).transform("min"), digests.index])
    return pairs[pairs[:, 0] != pairs[:, 1]].astype(int)


def _recoded(turns: pd.DataFrame, observed: Observations) -> np.ndarray:
    """Calls in which half of the steps from one customer turn to the next agree in timing and pitch."""
    facts = turns.reindex(columns=["start", "end", "pitch_mean"]).iloc[observed.rows].to_numpy(float)
    start, length, pitch = facts[:, 0], facts[:, 1] - facts[:, 0], 12 * np.log2(facts[:, 2].clip(min=1))
    steps = (
        np.column_stack([np.diff(start), length[:-1], length[1:], pitch[:-1], pitch[1:]]) / _TOLERANCE[[0, 1, 1, 2, 2]]
    )
    usable = (np.diff(observed.call) == 0) & (np.diff(start) > 0) & np.isfinite(steps).all(axis=1)
    steps, call = steps[usable], observed.call[1:][usable]
    if not len(steps):
        return np.empty((0, 2), int)
    near = KDTree(steps).query(steps, _NEIGHBOURS, p=np.inf, distance_upper_bound=1)[1]
    step, rank = np.nonzero(near < len(steps))
    found = pd.DataFrame({"step": step, "one": call[step], "other": call[near[step, rank]]}).drop_duplicates()
    shared = found[found["one"] < found["other"]].value_counts(["one", "other"]).reset_index()
    fewer = np.bincount(call)[shared[["one", "other"]].to_numpy()].min(axis=1)
    return shared[shared["count"] >= np.maximum(fewer / 2, _FEWEST_STEPS)][["one", "other"]].to_numpy()
