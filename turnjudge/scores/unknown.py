"""Keeping from a model the words that it does not know, and counting all that it had to do without."""

from collections import Counter
from functools import cache

import pandas as pd

from turnjudge.errors import examples
from turnjudge.evidence.terms import HEARD, SAID, tokens_of
from turnjudge.hmm.acts import NO_ACT, split_acts, symbol_of
from turnjudge.model.model import Judgments, Model

_LEAST_KNOWN_WORDS = 1 / 3  # of a call's. Below that it is in another language, and the few that match do so by chance.


class Unknown:
    """Is shown the calls a part at a time."""

    def __init__(self, model: Model) -> None:
        self._model, words = model, model.sources.words
        self._words = {*words.values_in(SAID), *words.values_in(HEARD)} if words else set()
        self._symbols = {name.casefold() for name in model.vocabulary}
        self._lacking, self._acts = Counter[str](), Counter[str]()
        self.turns = self.judged = self._foreign = 0

    def without_foreign_text(self, turns: pd.DataFrame, causal: bool) -> pd.DataFrame:
        if "text" not in turns or not self._words:
            return turns

        @cache
        def surplus(text: str) -> float:
            words = [token for token in tokens_of(text) if token not in ("0", "?", "!")]
            return sum(word in self._words for word in words) - _LEAST_KNOWN_WORDS * len(words)

        own = turns["text"].fillna("").map(surplus).astype(float).where(turns["role"] == "customer", 0)
        foreign = own.groupby(turns["call"], sort=False).transform("cumsum" if causal else "sum") < 0
        self._foreign += turns["call"][foreign].nunique()
        return turns.assign(text=turns["text"].mask(foreign))

    def count(self, turns: pd.DataFrame, judged: Judgments) -> None:
        for name, gaps in judged.gaps.items():
            self._lacking["timing" if name == "acts" and self._model.reads_timing else name] += int(gaps.sum())
        self.turns, self.judged = self.turns + len(judged.p), self.judged + int(judged.known.sum())
        if "act" in turns:
            answered = (turns["role"].shift(-1) == "customer") & (turns["call"].shift(-1) == turns["call"])
            read = turns.loc[answered | (turns["role"] == "customer"), ["role", "act"]]
            for (party, cell), count in read.value_counts().items():
                for act in split_acts(cell):
                    self._acts[act] += count * (act != NO_ACT and symbol_of(party, act) not in self._symbols)

    def sentences(self) -> list[str]:
        """What was not known, for the user."""
        acts = [act for act, _ in (+self._acts).most_common()]
        lacking = ", ".join(f"the {name} of {count:,}" for name, count in (+self._lacking).items())
        facts = {
            f"The model does not know {len(acts)} acts, which count for nothing: {examples(acts, 6)}.": acts,
            f"The model knows too few of the words of {self._foreign:,} calls to read them.": self._foreign,
            f"Of {self.turns:,} customer turns, the model had to do without {lacking}, in whole or in part.": lacking,
            f"{self.turns - self.judged:,} turns have no evidence left, and no judgment.": self.turns > self.judged,
        }
        return [fact for fact, holds in facts.items() if holds]
