"""The terms that describe a customer turn and what led up to it: words in any script, and dialogue acts.

A term is "field:value".
"""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import sparse

SAID = "said"  # in the customer's turn
HEARD = "heard"  # in the agent's turn just before
PLACE = "place"  # how far into the call it is, and what came earlier
AHEAD = "ahead"  # what is known only later in the call
# Scripts written without spaces (Thai, Lao, Burmese, Khmer, Japanese, Chinese) give a token for each character.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0dff"  # vowel signs and the like, which \w leaves out
_TOKEN = re.compile(rf"[{_UNSPACED}]|(?:[^\W{_UNSPACED}]|[{_MARKS}])+|[?!]")
_DIGITS = re.compile(r"\d+")  # all numbers are one token, which also keeps account numbers out of a model
_PLACES = (1, 2, 3, 5, 8, 12, 20, 40)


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


def word_terms(text: list[str], customer: np.ndarray, prompt: np.ndarray) -> Terms:
    """Words and word pairs of the `customer` rows, and of each one's `prompt` row (negative if it has none)."""

    def grams(field: str, row: int) -> list[str]:
        tokens = (
            _TOKEN.findall(_DIGITS.sub("0", unicodedata.normalize("NFKC", text[row]).casefold())) if row >= 0 else []
        )
        return [f"{field}:{gram}" for gram in (*tokens, *map(" ".join, pairwise(tokens)))]

    return Terms.of(grams(SAID, own) + grams(HEARD, before) for own, before in zip(customer, prompt, strict=True))


def act_terms(acts: list[list[str]], customer: np.ndarray, prompt: np.ndarray, call: np.ndarray, causal: bool) -> Terms:
    """The acts of the same rows, and their place among the other exchanges of their `call`."""
    number = np.arange(len(call)) - np.searchsorted(call, call)
    count = np.bincount(call)[call]
    heard = [acts[row] if row >= 0 else [] for row in prompt]
    prompts = ["|".join(turn) for turn in heard]

    def terms(turn: int, place: int, tenth: int, is_first: bool, is_last: bool) -> list[str]:
        found = [f"{SAID}:{act}" for act in acts[customer[turn]]] + [f"{HEARD}:{act}" for act in heard[turn]]
        if not found:
            return []
        now, earlier, later = prompts[turn], "" if is_first else prompts[turn - 1], "" if is_last else prompts[turn + 1]
        found += [f"{PLACE}:turn {place}", f"{PLACE}:after {earlier}", f"{PLACE}:{earlier} then {now}"]
        if not causal:
            found += [f"{AHEAD}:tenth {tenth}", f"{AHEAD}:{now} in tenth {tenth}"]
            found += [f"{AHEAD}:before {later}", f"{AHEAD}:{now} then {later}"]
        return found

    columns = (np.digitize(number, _PLACES), 10 * number // count, number == 0, number == count - 1)
    return Terms.of(map(terms, range(len(call)), *(column.tolist() for column in columns)))
