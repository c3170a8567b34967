"""Counting what a model had to do without."""

from collections import Counter

import pandas as pd

from turnjudge.errors import examples
from turnjudge.evidence.acts import Acts
from turnjudge.evidence.exchanges import NO_ACT, split_acts, symbol_of
from turnjudge.model.model import Judgments, Model


class Unknown:
    """Is shown the calls a part at a time."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._symbols = {name.casefold() for name in model.vocabulary}
        self._lacking, self._acts = Counter[str](), Counter[str]()
        self.turns = self.judged = 0

    def count(self, turns: pd.DataFrame, judged: Judgments) -> None:
        for name, gaps in judged.gaps.items():
            source = self._model.sources[name]
            stand_in = "timing or prompts" if isinstance(source, Acts) and source.reads_prompts else "timing"
            self._lacking[stand_in if source.is_weak else name] += int(gaps.sum())
        self.turns, self.judged = self.turns + len(judged.p), self.judged + int(judged.has_evidence.sum())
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
            f"Of {self.turns:,} customer turns, the model had to do without {lacking}, in whole or in part.": lacking,
            f"{self.turns - self.judged:,} turns have no evidence left, and no judgment.": self.turns > self.judged,
        }
        return [fact for fact, holds in facts.items() if holds]
