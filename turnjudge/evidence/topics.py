"""What calls are about, from how their callers open."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise

import numpy as np
import pandas as pd
from scipy import sparse

from turnjudge.evidence.clusters import FEWEST_USERS, LINKED, Clusters, directions, linked, members, nearest, stored
from turnjudge.evidence.terms import Terms
from turnjudge.evidence.tokens import FILLERS, tokens_of
from turnjudge.schema.cue import UNSPACED
from turnjudge.schema.masking import MASKS

OTHER = "(other)"  # the topic of an opening that is like no other
MOST_TOPICS = 20
_FEWEST_CALLS, _LEAST_SHARE = 5, 0.01  # of a topic
_MOST_CALLS = 20_000  # that are learnt from
_OPENING_TURNS, _OPENING_WORDS, _LONGEST_OPENING = 4, 3, 30  # turns are added until they have that many telling words
_LATER_WORDS = 80
_LINKING_COSINE, _LEAST_COSINE = 0.05, 0.15
_LEAST_WEIGHT = 0.05
_SHORTEST_PLURAL = 4
_NAME_WORDS, _NAME_SHARE = 3, 0.25  # a word of a name weighs at least this much of the first
_MASK = re.compile("|".join(map(re.escape, MASKS)))
_CHARACTER = re.compile(f"[{UNSPACED}]")
_PLEASANTRIES = "need want looking help find call calling thanks thank good morning afternoon evening name no not"
_UNTELLING = FILLERS | {*_PLEASANTRIES.split()}


def learn_topics(turns: pd.DataFrame) -> Clusters | None:
    """None unless the calls show two topics or more."""
    calls = turns["call"].unique()
    sample = turns.filter(["call", "role", "text", "speaker"])
    sample = sample[sample["call"].isin(calls[:: len(calls) // _MOST_CALLS + 1])]
    parts = list(_openings(sample, _LATER_WORDS))
    terms = Terms.of([*(opening for _, opening, _ in parts), *(later for _, _, later in parts)])
    openings, later = terms.present[: len(parts)], terms.present[len(parts) :]
    caller = _callers(sample).reindex([call for call, _, _ in parts]).to_numpy(int)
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
    parts = list(_openings(turns, 0))
    found = pd.Series(topics.of(Terms.of(opening for _, opening, _ in parts)), [call for call, _, _ in parts], "str")
    return turns["call"].map(found.fillna(OTHER)).astype("str")


def _callers(turns: pd.DataFrame) -> pd.Series:
    own = turns[turns["role"] == "customer"].drop_duplicates("call")
    names = own["speaker"].astype("str").fillna(own["call"]) if "speaker" in own else own["call"]
    return pd.Series(pd.factorize(names)[0], own["call"])


def _openings(turns: pd.DataFrame, later_words: int) -> Iterator[tuple[str, list[str], list[str]]]:
    """For each call with words of the customer: the telling words that they open with, and the next of both parties."""
    if "text" not in turns:
        return
    spoken = turns[["call", "role", "text"]].dropna()
    texts, is_customer = spoken["text"].tolist(), (spoken["role"] == "customer").to_numpy()
    for call, rows in spoken.groupby("call", sort=False).indices.items():
        opening: list[str] = []
        for row in (own := rows[is_customer[rows]][:_OPENING_TURNS]):
            if len(opening := opening + _words(texts[row])) >= _OPENING_WORDS:
                break
        if len(own):
            others = rows[(rows > row) | ((rows > own[0]) & ~is_customer[rows])]
            later = (word for other in others for word in _words(texts[other]))
            yield str(call), opening[:_LONGEST_OPENING], list(islice(later, later_words))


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
