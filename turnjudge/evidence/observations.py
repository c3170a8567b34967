"""All that a model may see of some calls, as arrays. Ratings and labels are not part of it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from turnjudge.evidence.clusters import Clusters, callers_of
from turnjudge.evidence.exchanges import Exchanges, acts_of
from turnjudge.evidence.features import Features
from turnjudge.evidence.prompts import Sentences, learn_prompts
from turnjudge.evidence.registry import SOURCES, source_names
from turnjudge.hmm.sequences import ActSequences
from turnjudge.schema.columns import PHASE_COLUMNS

# All that acts and prompts are made from, besides the words.
_OF_ACTS = ["call", "role", "speaker", "act", "file", "start", "end", "file_offset", *PHASE_COLUMNS]


@dataclass(frozen=True)
class Observations:
    """Unless said otherwise, one entry a customer turn. Calls are numbered from 0, in order."""

    rows: np.ndarray  # in the turn table
    call: np.ndarray
    inputs: dict[str, Any]  # by source
    sequences: ActSequences  # of both parties
    causal: bool
    prompts: Clusters | None = None  # those that are among its acts
    unprompted: tuple[pd.DataFrame, Sentences] | None = None  # what prompts can be learnt from

    @classmethod
    def of(
        cls,
        turns: pd.DataFrame,
        sources: Iterable[str] | None = None,
        vocabulary: Sequence[str] | None = None,
        causal: bool = False,
        prompts: Clusters | None = None,
    ) -> "Observations":
        """`turns` has each call's rows together. The other arguments are those of the model that will judge, if any."""
        call, is_customer = pd.factorize(turns["call"])[0], (turns["role"] == "customer").to_numpy()
        rows = np.flatnonzero(is_customer)
        sources = list(sources or source_names())
        sentences = Sentences.of(turns) if prompts or (vocabulary is None and "acts" in sources) else None
        acts = acts_of(turns, vocabulary, sentences.prompts(prompts) if sentences else {})
        exchanges = Exchanges(turns, rows, call[rows], acts, causal)
        inputs = {name: SOURCES[name].observe(exchanges) for name in sources}
        unprompted = (turns.filter(_OF_ACTS), sentences) if sentences and sentences.texts and not prompts else None
        return cls(rows, call[rows], inputs, ActSequences.of(acts, call, is_customer), causal, prompts, unprompted)

    def with_prompts(self, turns: np.ndarray) -> "Observations":
        """All calls again, with the prompts that are learnt from the calls of `turns` alone among their acts."""
        if not self.unprompted:
            return self
        table, sentences = self.unprompted
        call = pd.factorize(table["call"])[0]
        if not (prompts := learn_prompts(sentences, np.where(self.calls_of(turns)[call], callers_of(table), -1))):
            return self
        acts = acts_of(table, None, sentences.prompts(prompts))
        exchanges = Exchanges(table, self.rows, self.call, acts, self.causal)
        inputs = self.inputs | {name: SOURCES[name].observe(exchanges) for name in self.inputs.keys() & {"acts"}}
        sequences = ActSequences.of(acts, call, (table["role"] == "customer").to_numpy())
        return replace(self, inputs=inputs, sequences=sequences, prompts=prompts, unprompted=None)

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
        sequences = self.sequences.take(self.calls_of(turns))
        return Observations(self.rows[turns], call, inputs, sequences, self.causal, self.prompts)
