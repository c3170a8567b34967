"""The terms that describe a customer turn and what led up to it.

A term is "field:value". One without a value says that its field is unknown.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

SAID = "said"  # in the customer's turn
HEARD = "heard"  # in the agent's turn just before
PLACE = "place"  # how far into the call it is, and what came earlier
AHEAD = "ahead"  # what is known only later in the call


@dataclass(frozen=True)
class Terms:
    """Which of `names` each customer turn has."""

    names: pd.Index
    present: sparse.csr_array  # (turns, names)

    @classmethod
    def of(cls, turns: Iterable[Iterable[str]]) -> "Terms":
        numbers: dict[str, int] = {}
        rows = [sorted({numbers.setdefault(term, len(numbers)) for term in terms}) for terms in turns]
        edges = np.cumsum([0, *map(len, rows)], dtype=np.int32)
        columns = np.fromiter((number for row in rows for number in row), np.int32, edges[-1])
        present = sparse.csr_array((np.ones(len(columns), bool), columns, edges), (len(rows), len(numbers)))
        return cls(pd.Index(list(numbers), dtype=object), present)

    def including(self, names: pd.Index) -> "Terms":
        """With further names, which no turn has."""
        names, present = self.names.append(names.difference(self.names, sort=False)), self.present
        return Terms(
            names, sparse.csr_array((present.data, present.indices, present.indptr), (present.shape[0], len(names)))
        )

    def without(self, field: str) -> "Terms":
        kept = np.flatnonzero([not name.startswith(f"{field}:") for name in self.names])
        return Terms(self.names[kept], self.present[:, kept])

    def __getitem__(self, turns: np.ndarray) -> "Terms":
        return Terms(self.names, self.present[turns])
