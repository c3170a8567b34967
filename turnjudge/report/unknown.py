"""Counting what a model had to do without."""

from collections import Counter

import pandas as pd

from turnjudge.errors import examples
from turnjudge.evidence.acts import Acts
from turnjudge.evidence.exchanges import NO_ACT, split_acts, symbol_of
from turnjudge.evidence.source import Source
from turnjudge.model.model import Judgments, Model


class Unknown:
    """Counts for some calls. It holds no model, so that it travels cheaply between processes."""

    def __init__(self, model: Model) -> None:
        self._titles = {name: _title(name, source) for name, source in model.sources.items()}
        self._symbols = {name.casefold() for name in model.vocabulary}
        self._lacking, self._acts = Counter[str](), Counter[str]()
        self.turns = self.judged = 0

    def count(self, turns: pd.DataFrame, judged: Judgments) -> None:
        for name, gaps in judged.gaps.items():
            self._lacking[self._titles[name]] += int(gaps.sum())
        self.turns, self.judged = self.turns + len(judged.p), self.judged + int(judged.has_evidence.sum())
        if "act" in turns:
            answered = (turns["role"].shift(-1) == "customer") & (turns["call"].shift(-1) == turns["call"])
            read = turns.loc[answered | (turns["role"] == "customer"), ["role", "act"]]
            for (party, cell), count in read.value_counts().items():
                for act in split_acts(cell):
                    self._acts[act] += count * (act != NO_ACT and symbol_of(party, act) not in self._symbols)

    def merge(self, other: "Unknown") -> None:
        self._lacking.update(other._lacking)
        self._acts.update(other._acts)
        self.turns, self.judged = self.turns + other.turns, self.judged + other.judged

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


def _title(name: str, source: Source) -> str:
    if not source.is_weak:
        return name
    return "timing or prompts" if isinstance(source, Acts) and source.reads_prompts else "timing"
