"""The words source: words and word pairs in any script, of the customer's turn and of the agent's before it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from turnjudge.arrays import Array, require
from turnjudge.evidence.exchanges import Exchanges
from turnjudge.evidence.learning import Learner
from turnjudge.evidence.lexicon import Lexicon, LexiconLearner
from turnjudge.evidence.quotes import AGENT_SAID, CUSTOMER_SAID, Spoken, quoted, weightiest_phrase
from turnjudge.evidence.terms import HEARD, SAID, Terms
from turnjudge.evidence.tokens import tokens_of

_READABLE = "\0readable text"  # a column that no user's table has


@dataclass(frozen=True)
class Words(Lexicon):
    knows_english: bool = False  # from the starter's examples, and so far more words than its training turns had
    training_frequency: Array = field(default_factory=lambda: np.empty(0))  # of the terms, where `rarity` hides it
    title, needs = "the words", "`text`"

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.training_frequency.shape in ((0,), self.rarity.shape), "needs a frequency a term")

    @classmethod
    def with_start(cls, *fitted: Any, frequency: np.ndarray) -> "Words":
        return replace(cls(*fitted), knows_english=True, training_frequency=frequency)

    @property
    def least_known(self) -> float:
        """Of a call's words. Below that it is in another language, and those that match do so by chance."""
        return 1 / 2 if self.knows_english else 1 / 3  # a neighbouring language shares a third of its words

    @cached_property
    def _vocabulary(self) -> set[str]:
        return {*self.values_in(SAID), *self.values_in(HEARD)}

    @property
    def frequency(self) -> np.ndarray:
        return self.training_frequency if len(self.training_frequency) else super().frequency

    def scores(self, terms: Terms) -> np.ndarray:
        """The examples have no turn without words, so they say nothing of one."""
        is_wordless = terms.present @ (terms.names == f"{SAID}:")
        return np.where(is_wordless & self.knows_english, np.nan, super().scores(terms))

    @classmethod
    def observe(cls, exchanges: Exchanges) -> Terms:
        if "text" not in exchanges.turns:
            return Terms.of([()] * len(exchanges.rows))
        text = exchanges.turns.get(_READABLE, exchanges.turns["text"])
        said, heard = exchanges.pairs(text.fillna("").tolist(), None, "")
        return Spoken.with_texts(word_terms(said, heard), said, heard)

    def describe(self, field: str, weights: Mapping[str, float], inputs: Any, turn: int) -> str:
        if phrase := weightiest_phrase(inputs.texts[field][turn], weights):
            return f"{CUSTOMER_SAID if field == SAID else AGENT_SAID} {quoted(phrase)}"
        return "the wording of the customer's turn" if field == SAID else ""

    @classmethod
    def learner(cls, inputs: Terms, call: np.ndarray, caller: np.ndarray) -> Learner | None:
        return super().learner(inputs, caller, caller)  # a word that one caller repeats may be their name

    def continued(self, inputs: Terms, call: np.ndarray, caller: np.ndarray) -> Learner | None:
        is_word = np.array([name.startswith(f"{SAID}:") and name.partition(":")[2].isalpha() for name in inputs.names])
        counts = inputs.present.sum(axis=0) * is_word
        if counts[inputs.names.isin(self.terms)].sum() <= self.least_known * counts.sum():
            return None
        return LexiconLearner(Words, inputs, caller, self)

    def is_in(self, turns: pd.DataFrame) -> bool:
        return "text" in turns

    def readable(self, turns: pd.DataFrame, causal: bool) -> pd.DataFrame:
        """With its own copy of the text, less that of calls in which it knows too few words."""
        if "text" not in turns:
            return turns

        @cache
        def surplus(text: str) -> float:
            words = [token for token in tokens_of(text) if token not in ("0", "?", "!")]
            return sum(word in self._vocabulary for word in words) - self.least_known * len(words)

        own = turns["text"].where(turns["role"] == "customer").fillna("").map(surplus).astype(float)
        foreign = own.groupby(turns["call"], sort=False).transform("cumsum" if causal else "sum") < 0
        return turns.assign(**{_READABLE: turns["text"].mask(foreign)})


def word_terms(said: list[str], heard: list[str | None]) -> Terms:
    """Words and word pairs of each customer turn, and of the agent's turn just before it (None if there is none)."""

    def grams(side: str, text: str | None) -> list[str]:
        tokens = [] if text is None else tokens_of(text) or [""]
        return [f"{side}:{gram}" for gram in (*tokens, *map(" ".join, pairwise(tokens)))]

    return Terms.of(grams(SAID, own) + grams(HEARD, before) for own, before in zip(said, heard, strict=True))
