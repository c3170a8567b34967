"""What calls are about, from how their callers open."""

import re
from collections import Counter
from collections.abc import Container, Iterator
from itertools import islice, pairwise
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from turnjudge.evidence.clusters import (
    FEWEST_USERS,
    LINKED,
    Clusters,
    callers_of,
    directions,
    linked,
    members,
    nearest,
    stored,
)
from turnjudge.evidence.terms import Terms
from turnjudge.evidence.tokens import FILLERS, tokens_of
from turnjudge.schema.cue import UNSPACED
from turnjudge.schema.masking import MASKS

OTHER = "(other)"  # the topic of an opening that is like no other
MOST_TOPICS = 20
_FEWEST_CALLS, _LEAST_SHARE = 5, 0.01  # of a topic
_MOST_CALLS = 20_000  # that are learnt from
_OPENING_TURNS, _OPENING_WORDS, _LONGEST_OPENING = 4, 2, 30
_LATER_WORDS = 80
_LINKING_COSINE, _LEAST_COSINE = 0.05, 0.15
_LEAST_WEIGHT = 0.05
_SHORTEST_PLURAL = 4
_NAME_WORDS, _NAME_SHARE = 3, 0.25  # a word of a name weighs at least this much of the first
_MASK = re.compile("|".join(map(re.escape, MASKS)))
_CHARACTER = re.compile(f"[{UNSPACED}]")
_PLEASANTRIES = "need want looking help find call calling thanks thank good morning afternoon evening name no not ahead"
_UNTELLING = FILLERS | {*_PLEASANTRIES.split()}


def learn_topics(turns: pd.DataFrame) -> Clusters | None:
    """None unless the calls show two topics or more."""
    calls = turns["call"].unique()
    sample = turns.filter(["call", "role", "text", "speaker"])
    sample = sample[sample["call"].isin(calls[:: len(calls) // _MOST_CALLS + 1])]
    speech = _speech(sample)
    caller = pd.Series(callers_of(sample)).groupby(sample["call"].to_numpy()).first()[list(speech)].to_numpy(int)
    said = {(who, word) for who, turns in zip(caller, speech.values(), strict=True) for word in _opening(turns, ())[0]}
    common = {word for word, count in Counter(word for _, word in said).items() if count >= FEWEST_USERS}
    parts = [_opening(turns, common) for turns in speech.values()]
    terms = Terms.of([*(opening for opening, _ in parts), *(islice(later, _LATER_WORDS) for _, later in parts)])
    openings, later = terms.present[: len(parts)], terms.present[len(parts) :]
    is_common = ((members(caller) @ openings) > 0).sum(axis=0) >= FEWEST_USERS  # a rarer word may be someone's name
    weights = _telling(openings, later) * is_common
    rows, fewest = directions(openings, weights), max(_FEWEST_CALLS, _LEAST_SHARE * len(parts))
    some = np.arange(0, len(parts), len(parts) // LINKED + 1)
    topic = np.full(len(parts), -1)
    topic[some] = linked(rows[some], _LINKING_COSINE)
    for _ in range(3):
        sizes = members(topic).sum(axis=1) * len(topic) / max((topic >= 0).sum(), 1)
        largest = np.argsort(-sizes, kind="stable")[: min((sizes >= fewest).sum(), MOST_TOPICS)]
        centres = directions(members(topic)[largest] @ rows)
        topic = nearest(rows, centres.T, _LEAST_COSINE)
    kept = tuple(filter(None, stored(centres, terms.names)))
    if len(names := tuple(map(_name, kept))) < 2:
        return None
    known = dict(zip(terms.names[is_common], weights[is_common].round(4).tolist(), strict=True))
    return Clusters(names, kept, known, 0.0, _LEAST_COSINE)


def topics_of(turns: pd.DataFrame, topics: Clusters) -> pd.Series:
    """For each row its call's topic. A call in which the customer's words are unknown has none."""
    speech = _speech(turns)
    found = topics.of(Terms.of(_opening(own, topics.weights)[0] for own in speech.values()))
    return turns["call"].map(pd.Series(found, list(speech), "str").fillna(OTHER)).astype("str")


def _speech(turns: pd.DataFrame) -> dict[Any, list[tuple[str, str]]]:
    """By call, the role and text of each turn from the customer's first words on."""
    spoken = turns.reindex(columns=["call", "role", "text"]).dropna()
    spoken = spoken[(spoken["role"] == "customer").groupby(spoken["call"], sort=False).cummax()]
    said = list(zip(spoken["role"].tolist(), spoken["text"].tolist(), strict=True))
    return {call: [said[row] for row in rows] for call, rows in spoken.groupby("call", sort=False).indices.items()}


def _opening(turns: list[tuple[str, str]], common: Container[str]) -> tuple[list[str], Iterator[str]]:
    """The words of the customer's turns until a few of them are `common`, and those of all other turns."""
    opening, own = list[str](), list[int]()
    for at in islice((at for at, (role, _) in enumerate(turns) if role == "customer"), _OPENING_TURNS):
        opening, own = opening + _words(turns[at][1])[:_LONGEST_OPENING], [*own, at]
        if sum(word in common for word in opening) >= _OPENING_WORDS:
            break
    return opening, (word for at, (_, text) in enumerate(turns) if at not in own for word in _words(text))


def _words(text: str) -> list[str]:
    """A plural in -s also counts as its singular. In a script without spaces, each two characters are a word."""
    tokens = tokens_of(_MASK.sub(" ", text))
    pairs = [one + two for one, two in pairwise(tokens) if _CHARACTER.match(one) and _CHARACTER.match(two)]
    words = [token for token in tokens if len(token) > 1 and token not in _UNTELLING and "0" not in token]
    return [*words, *(word[:-1] for word in words if word.endswith("s") and len(word) >= _SHORTEST_PLURAL), *pairs]


def _telling(openings: sparse.csr_array, later: sparse.csr_array) -> np.ndarray:
    """What a call is about comes up again in it, and seldom in others. That tells such words apart in any language."""
    calls, opened, taken_up = openings.shape[0], openings.sum(axis=0), openings.multiply(later).sum(axis=0)
    anywhere = (later.sum(axis=0) + 0.5) / (calls + 1)
    elsewhere = (later.sum(axis=0) - taken_up + anywhere) / (calls - opened + 1) + 0.5 / (calls + 1)
    again = np.maximum((taken_up + elsewhere) / (opened + 1), elsewhere)
    return (np.sqrt((again - elsewhere) * np.log(again / elsewhere)) + _LEAST_WEIGHT) * (1 - opened / (calls + 1))


def _name(centre: dict[str, float]) -> str:
    """Its weightiest words, without a second form of one."""
    words: list[str] = []
    for word, weight in centre.items():
        is_new = not any(word.startswith(other) or other.startswith(word) for other in words)
        if is_new and weight >= _NAME_SHARE * max(centre.values()):
            words.append(f"{word}s" if centre.get(f"{word}s", 0) > weight / 2 else word)  # `addres` is no singular
    return ", ".join(words[:_NAME_WORDS])
