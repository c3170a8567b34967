"""All that a model may see of some calls, as arrays. Ratings and labels are not part of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from turnjudge.acoustics.catalogue import LEVEL_FEATURES
from turnjudge.evidence.terms import Terms, act_terms, word_terms
from turnjudge.hmm.acts import ActSequences, acts_of
from turnjudge.tables.columns import feature_columns
from turnjudge.turns.timing import lacks_agent

RELATIVE = "relative_"  # before a feature's name: its distance from the caller's usual
_USUAL_AFTER = 2.0  # with this many other turns, their mean counts half as the caller's usual


@dataclass(frozen=True)
class Observations:
    """Unless said otherwise, one entry a customer turn. Calls are numbered from 0, in order."""

    rows: np.ndarray  # in the turn table
    call: np.ndarray
    features: pd.Index
    values: np.ndarray  # (turns, features)
    words: Terms
    acts: Terms
    sequences: ActSequences  # of both parties
    opens: np.ndarray  # the turn opens a call without acts, so that it has no timing event
    causal: bool

    @classmethod
    def of(
        cls, turns: pd.DataFrame, *, causal: bool = False, vocabulary: Sequence[str] | None = None
    ) -> "Observations":
        """`turns` has each call's rows together. With `causal`, nothing about a turn depends on later ones.

        `vocabulary` has the acts of the model that will judge them.
        """
        call, is_customer = pd.factorize(turns["call"])[0], (turns["role"] == "customer").to_numpy()
        rows = np.flatnonzero(is_customer)
        answers = ((rows > 0) & (call[rows - 1] == call[rows]) & ~is_customer[rows - 1]).tolist()
        unknown = lacks_agent(turns).to_numpy()[rows].tolist()

        def exchanges(values: list, if_none: object, if_unknown: object) -> tuple[list, list]:
            before = zip(rows.tolist(), answers, unknown, strict=True)
            heard = [values[row - 1] if has else if_unknown if lacks else if_none for row, has, lacks in before]
            return [values[row] for row in rows.tolist()], heard

        acts = acts_of(turns, vocabulary)
        text = turns["text"].fillna("").tolist() if "text" in turns else None
        return cls(
            rows,
            call[rows],
            *_feature_values(turns, rows, call[rows], causal),
            word_terms(*exchanges(text, None, "")) if text else Terms.of([()] * len(rows)),
            act_terms(*exchanges(acts, [], None), call[rows], causal),
            ActSequences.of(acts, call, is_customer),
            np.array([acts[row] == [] for row in rows.tolist()], bool),
            causal,
        )

    @cached_property
    def filled(self) -> list[str]:
        """The features that any turn has a value of."""
        return self.features[~np.isnan(self.values).all(axis=0)].tolist()

    def calls_of(self, turns: np.ndarray) -> np.ndarray:
        """A mask over the calls: those that have any of `turns`."""
        return np.bincount(self.call[turns], minlength=len(self.sequences.data.edges) - 1) > 0

    def take(self, turns: np.ndarray) -> "Observations":
        """The whole calls that `turns` make up."""
        return replace(
            self,
            rows=self.rows[turns],
            call=np.unique(self.call[turns], return_inverse=True)[1],
            values=self.values[turns],
            opens=self.opens[turns],
            words=replace(self.words, present=self.words.present[turns]),
            acts=replace(self.acts, present=self.acts.present[turns]),
            sequences=self.sequences.take(self.calls_of(turns)),
        )

    def columns(self, features: Sequence[str]) -> np.ndarray:
        return self.values[:, self.features.get_indexer(features)]

    def heard(self, features: Sequence[str]) -> np.ndarray:
        """Which turns have any of `features` measured. A duration alone says nothing of the voice."""
        telling = [feature for feature in features if feature != "duration"] or features
        return ~np.isnan(self.columns(telling)).all(axis=1)


def usual(values: np.ndarray, call: np.ndarray, causal: bool) -> tuple[np.ndarray, np.ndarray]:
    """The mean of the same call's other turns (earlier turns, if `causal`), and from 0 to 1 how far to trust it."""
    known = ~np.isnan(values)
    own = pd.DataFrame({"sum": np.where(known, values, 0.0), "count": known * 1.0})
    total, count = (own.groupby(call).transform("cumsum" if causal else "sum") - own).to_numpy().T
    return total / np.maximum(count, 1), count / (count + _USUAL_AFTER)


def _feature_values(
    turns: pd.DataFrame, rows: np.ndarray, call: np.ndarray, causal: bool
) -> tuple[pd.Index, np.ndarray]:
    names = feature_columns(turns)
    levels = [name for name in LEVEL_FEATURES if name in names]
    values = np.empty((len(rows), len(names) + len(levels)), np.float32)
    for column, name in enumerate(names):
        values[:, column] = turns[name].to_numpy(float)[rows].clip(-1e30, 1e30)
    for column, name in enumerate(levels, len(names)):
        level = values[:, names.index(name)]
        mean, trust = usual(level, call, causal)
        values[:, column] = (level - mean) * trust
    return pd.Index([*names, *(RELATIVE + name for name in levels)], dtype=object), values
