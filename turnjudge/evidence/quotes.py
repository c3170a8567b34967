"""Quoting what was said: a whole turn in short, or the phrase of it that weighed most."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from turnjudge.evidence.terms import HEARD, SAID, Terms
from turnjudge.evidence.tokens import FILLERS, WORD, tokens_of
from turnjudge.schema.cue import joined

CUSTOMER_SAID, AGENT_SAID = "the customer said", "the agent had just said"
_LONGEST_PHRASE = 8  # words
_CLAUSE_END = re.compile(r"[.,;:?!…。，、？！][\"'”’)]*$")  # noqa: RUF001
_MARKS = str.maketrans("“”|;", '""/,')  # these part quotes, acts and pieces of evidence


@dataclass(frozen=True)
class Spoken(Terms):
    """Terms with the texts that they come from."""

    texts: dict[str, pd.api.extensions.ExtensionArray]  # by field

    @classmethod
    def with_texts(cls, terms: Terms, said: list[str], heard: list[str | None]) -> "Spoken":
        return cls(terms.names, terms.present, {SAID: pd.array(said, "str"), HEARD: pd.array(heard, "str")})

    def __getitem__(self, turns: np.ndarray) -> "Spoken":
        return Spoken(self.names, self.present[turns], {field: own[turns] for field, own in self.texts.items()})


def quoted(text: str, longest: int = 120) -> str:
    """In quotation marks, and cut after about so many characters."""
    text = " ".join(text.translate(_MARKS).split())
    if len(text) > longest:
        cut = text[:longest]
        text = (cut.rpartition(" ")[0] if " " in cut[longest // 2 :] else cut).rstrip(" ,.…") + "…"
    return f"“{text}”"


def weightiest_phrase(text: str, weights: Mapping[str, float]) -> str:
    """The clause, or part of a long one, whose tokens and pairs of tokens weigh most. Empty if all are fillers."""
    words = WORD.findall(text)
    tokens = [(place, token) for place, word in enumerate(words) for token in tokens_of(word)]
    weight, tells = np.zeros(len(words)), np.zeros(len(words), bool)
    for place, token in tokens:
        weight[place] += weights.get(token, 0)
        tells[place] |= token not in FILLERS
    for (first, one), (second, two) in pairwise(tokens):
        weight[[first, second]] += weights.get(f"{one} {two}", 0) / (1 + (first != second))
    edges = sorted({0, *(place for place, word in enumerate(words, 1) if _CLAUSE_END.search(word)), len(words)})
    spans = [
        slice(start, min(start + _LONGEST_PHRASE, last))
        for first, last in pairwise(edges)
        for start in range(first, max(last - _LONGEST_PHRASE, first) + 1)
    ]
    if not (spans := [span for span in spans if tells[span].any()]):
        return ""
    best = max(spans, key=lambda span: weight[span].sum())
    return "…" * (best.start not in edges) + joined(words[best]).rstrip(".,;:。，、") + "…" * (best.stop not in edges)  # noqa: RUF001
