"""The terms that describe a customer turn and what led up to it: words in any script, and dialogue acts.

A term is "field:value". One without a value says that its field is unknown.
"""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import sparse

from turnjudge.hmm.acts import NO_ACT, Acts
from turnjudge.transcripts.cue import UNSPACED

SAID = "said"  # in the customer's turn
HEARD = "heard"  # in the agent's turn just before
PLACE = "place"  # how far into the call it is, and what came earlier
AHEAD = "ahead"  # what is known only later in the call
_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0dff"  # vowel signs and the like, which \w leaves out
_TOKEN = re.compile(rf"[{UNSPACED}]|(?:[^\W{UNSPACED}]|[{_MARKS}])+|[?!]")  # without spaces, a token is a character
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


def tokens_of(text: str) -> list[str]:
    return _TOKEN.findall(_DIGITS.sub("0", unicodedata.normalize("NFKC", text).casefold()))


def word_terms(said: list[str], heard: list[str | None]) -> Terms:
    """Words and word pairs of each customer turn, and of the agent's turn just before it (None if there is none)."""

    def grams(field: str, text: str | None) -> list[str]:
        tokens = [] if text is None else tokens_of(text) or [""]
        return [f"{field}:{gram}" for gram in (*tokens, *map(" ".join, pairwise(tokens)))]

    return Terms.of(grams(SAID, own) + grams(HEARD, before) for own, before in zip(said, heard, strict=True))


def act_terms(said: list[Acts], heard: list[Acts], call: np.ndarray, causal: bool) -> Terms:
    """The acts of the same turns, and their place among the other exchanges of their `call`."""
    number = np.arange(len(call)) - np.searchsorted(call, call)
    count = np.bincount(call)[call]
    prompts = [None if acts is None else "|".join(acts) for acts in heard]

    def terms(turn: int, place: int, tenth: int, is_first: bool, is_last: bool) -> list[str]:
        own, before = said[turn], heard[turn]
        known = [*(own or ()), *(before or ())]
        if not known or (None in (own, before) and known == [NO_ACT]):
            return []
        found = [f"{SAID}:{act}" for act in ([""] if own is None else own)]
        found += [f"{HEARD}:{act}" for act in ([""] if before is None else before)]
        now, earlier, later = prompts[turn], "" if is_first else prompts[turn - 1], "" if is_last else prompts[turn + 1]
        past = [f"turn {place}", f"after {earlier}", f"{earlier} then {now}"]
        ahead = [f"tenth {tenth}", f"{now} in tenth {tenth}", f"before {later}", f"{now} then {later}"]
        found += [f"{PLACE}:{term}" for term in ([""] if None in (earlier, now) else past)]
        return found + [f"{AHEAD}:{term}" for term in ([""] if causal or None in (now, later) else ahead)]

    columns = (np.digitize(number, _PLACES), 10 * number // count, number == 0, number == count - 1)
    return Terms.of(map(terms, range(len(call)), *(column.tolist() for column in columns)))
