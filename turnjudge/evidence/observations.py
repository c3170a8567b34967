"""All that a model may see of some calls, as arrays. Ratings and labels are not part of it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from turnjudge.evidence.exchanges import Exchanges, acts_of
from turnjudge.evidence.features import Features
from turnjudge.evidence.registry import SOURCES, source_names
from turnjudge.hmm.sequences import ActSequences


@dataclass(frozen=True)
class Observations:
    """Unless said otherwise, one entry a customer turn. Calls are numbered from 0, in order."""

    rows: np.ndarray  # in the turn table
    call: np.ndarray
    inputs: dict[str, Any]  # by source
    sequences: ActSequences  # of both parties
    causal: bool

    @classmethod
    def of(
        cls,
        turns: pd.DataFrame,
        sources: Iterable[str] | None = None,
        vocabulary: Sequence[str] | None = None,
        causal: bool = False,
    ) -> "Observations":
        """`turns` has each call's rows together. `sources` and `vocabulary` are those of the model that will judge."""
        call, is_customer = pd.factorize(turns["call"])[0], (turns["role"] == "customer").to_numpy()
        rows = np.flatnonzero(is_customer)
        exchanges = Exchanges(turns, rows, call[rows], acts_of(turns, vocabulary), causal)
        inputs = {name: SOURCES[name].observe(exchanges) for name in sources or source_names()}
        return cls(rows, call[rows], inputs, ActSequences.of(exchanges.acts, call, is_customer), causal)

    @property
    def features(self) -> Features:
        return self.inputs["voice"]

    def calls_of(self, turns: np.ndarray) -> np.ndarray:
        """A mask over the calls: those that have any of `turns`."""
        return np.bincount(self.call[turns], minlength=len(self.sequences.data.edges) - 1) > 0

    def take(self, turns: np.ndarray) -> "Observations":
        """The whole calls that `turns` make up."""
        call = np.unique(self.call[turns], return_inverse=True)[1]
        inputs = {name: own[turns] for name, own in self.inputs.items()}
        return Observations(self.rows[turns], call, inputs, self.sequences.take(self.calls_of(turns)), self.causal)
