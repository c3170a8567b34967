"""The numeric features of the customer's turns, and their standard scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from turnjudge.arrays import Array, require
from turnjudge.evidence.exchanges import Exchanges
from turnjudge.schema.columns import feature_columns
from turnjudge.schema.features import LEVEL_FEATURES

_SOFT_LIMIT = 3.0  # standard deviations at which outliers level off
_LARGEST = 1e30  # leaves room in single precision
_CELLS_AT_ONCE = 100_000  # a long table is copied a column at a time, and a live call's in one go
RELATIVE = "relative_"  # before a feature's name: its distance from the caller's usual
_USUAL_AFTER = 2.0  # with this many other turns, their mean counts half as the caller's usual


def usual(values: np.ndarray, call: np.ndarray, causal: bool) -> tuple[np.ndarray, np.ndarray]:
    """The mean of the same call's other turns (earlier turns, if `causal`), and from 0 to 1 how far to trust it."""
    measured = ~np.isnan(values)
    own = np.column_stack([np.where(measured, values, 0.0), measured * 1.0])
    if causal and not np.any(call != call[:1]):  # a live call, for which grouping would be most of the work
        sums = own.cumsum(axis=0)
    else:
        sums = pd.DataFrame(own).groupby(call).transform("cumsum" if causal else "sum").to_numpy()
    total, count = (sums - own).T
    return total / np.maximum(count, 1), count / (count + _USUAL_AFTER)


def _fill(values: np.ndarray, turns: pd.DataFrame, names: list[str], rows: np.ndarray | slice) -> None:
    width = max(_CELLS_AT_ONCE // max(len(turns), 1), 1)
    for first in range(0, len(names), width):
        block = turns[names[first : first + width]].to_numpy(float)[rows]
        values[:, first : first + block.shape[1]] = block.clip(-_LARGEST, _LARGEST)


def in_single_precision(turns: pd.DataFrame) -> pd.DataFrame:
    names = feature_columns(turns)
    values = np.empty((len(turns), len(names)), np.float32, order="F")
    _fill(values, turns, names, slice(None))
    return pd.concat([turns.drop(columns=names), pd.DataFrame(values, turns.index, names, copy=False)], axis=1)


@dataclass(frozen=True)
class Features:
    names: pd.Index
    values: np.ndarray  # (turns, names)

    @classmethod
    def of(cls, exchanges: Exchanges) -> "Features":
        names = feature_columns(exchanges.turns)
        levels = [name for name in LEVEL_FEATURES if name in names]
        values = np.empty((len(exchanges.rows), len(names) + len(levels)), np.float32)
        _fill(values, exchanges.turns, names, exchanges.rows)
        for column, name in enumerate(levels, len(names)):
            level = values[:, names.index(name)]
            mean, trust = usual(level, exchanges.call, exchanges.causal)
            values[:, column] = (level - mean) * trust
        return cls(pd.Index([*names, *(RELATIVE + name for name in levels)], dtype=object), values)

    def __getitem__(self, turns: np.ndarray) -> "Features":
        return Features(self.names, self.values[turns])

    @cached_property
    def filled(self) -> list[str]:
        """The features that any turn has a value of."""
        return self.names[~np.isnan(self.values).all(axis=0)].tolist()

    def columns(self, names: Sequence[str]) -> np.ndarray:
        return self.values[:, self.names.get_indexer(names)]


@dataclass(frozen=True)
class Scaling:
    """Standard scores of named features. An empty value is average, and outliers level off."""

    features: tuple[str, ...]
    centre: Array
    spread: Array

    def __post_init__(self) -> None:
        require(self.centre.shape == self.spread.shape == (len(self.features),), "needs a centre and spread a feature")
        require(len(self.features) and (self.spread > 1e-100).all(), "needs features with spreads above 0")

    @classmethod
    def fit(cls, features: Sequence[str], values: np.ndarray) -> "Scaling":
        measured = ~np.isnan(values)
        count = np.maximum(measured.sum(axis=0), 1)
        centre = values.sum(axis=0, dtype=float, where=measured) / count
        spread = np.sqrt(np.square(values - centre).sum(axis=0, where=measured) / count)
        return cls(tuple(features), centre, np.where(spread > 1e-6 * np.abs(centre), spread, 1 + np.abs(centre)))

    def standard(self, values: np.ndarray) -> np.ndarray:
        standard = (values - self.centre) / self.spread
        standard[np.isnan(standard)] = 0
        return standard

    def bounded(self, values: np.ndarray) -> np.ndarray:
        return _SOFT_LIMIT * np.tanh(self.standard(values) / _SOFT_LIMIT)
