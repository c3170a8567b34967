"""What agents say again and again. A prompt is a sentence in all its wordings, and stands in for a dialogue act."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, pairwise

import numpy as np
import pandas as pd
from scipy import sparse

from turnjudge.evidence.clusters import FEWEST_USERS, LINKED, Clusters, directions, linked, members, nearest, stored
from turnjudge.evidence.quotes import quoted
from turnjudge.evidence.terms import Terms
from turnjudge.evidence.tokens import WORD, tokens_of
from turnjudge.schema.cue import joined

PROMPT = "learnt_prompt"  # the column of scored turns that names their prompts
MOST_PROMPTS = 200
_FEWEST_CALLS, _LEAST_SHARE = 5, 0.005  # that have a prompt
_LINKING_COSINE, _LEAST_COSINE = 0.35, 0.5
_RARE = 0.01  # of the sentences. Rarer terms weigh no more, as most of them are names, dates and prices.
_PAIR_WEIGHT = 0.5  # of two words in a row, against one
_TOGETHER = 0.8  # the share of both their uses in which one sentence follows another, for the two to be one prompt
_NO_ABBREVIATION = r"(?<!\b[A-Z]\.)(?<!\b[DM]r\.)(?<!\b(?:Ms|St)\.)(?<!Mrs\.)(?<!\.m\.)"
_SENTENCE_END = re.compile(rf"(?<=[.?!…؟।]){_NO_ABBREVIATION}\s+|(?<=[。\uff1f\uff01])")
_NEGATED = "¬"
_NEGATIONS = {*"no not t cannot never unable nicht kein keine pas não non niet inte ikke nie не нет 不 没".split()}  # noqa: SIM905
_COMPARED, _APART = 400, 6.0  # uses of a prompt whose replies are compared; standard deviations at which they differ
_GAPS = re.compile(r"…(?:\s*…)+")


@dataclass(frozen=True)
class Sentences:
    """Those of the agents' turns that have words and no act."""

    rows: np.ndarray  # of each sentence, in the turn table
    number: np.ndarray  # of each sentence, among the distinct ones
    texts: list[str]  # the distinct ones
    terms: Terms
    replies: pd.Series  # by row: what the customer says next

    @classmethod
    def of(cls, turns: pd.DataFrame) -> "Sentences":
        given = turns.reindex(columns=["act", "text"])
        rows = np.flatnonzero((turns["role"] == "agent") & given["act"].isna() & given["text"].notna())
        split = [sentences_of(text) for text in given["text"].iloc[rows].tolist()]
        number, texts = pd.factorize(np.array(list(chain.from_iterable(split)), object))
        replies = given["text"].where(turns["role"] == "customer").groupby(turns["call"], sort=False).bfill()
        terms = Terms.of(map(_terms, texts))
        return cls(np.repeat(rows, list(map(len, split))), number, texts.tolist(), terms, replies)

    def prompts(self, prompts: Clusters | None) -> dict[int, list[str]]:
        """By row, the prompts of each of those turns. Without any prompts, nothing is known of them."""
        found: dict[int, list[str]] = {}
        if prompts:
            for row, name in zip(self.rows.tolist(), prompts.of(self.terms)[self.number], strict=True):
                own = found.setdefault(row, [])
                own += [name] * (name is not None and name not in own)
        return found


def sentences_of(text: str) -> list[str]:
    return [sentence for sentence in _SENTENCE_END.split(text) if any(map(str.isalpha, sentence))]


def is_prompt(act: str) -> bool:
    return act.startswith("“")


def prompts_of(turns: pd.DataFrame, prompts: Clusters) -> pd.Series:
    """For each row its prompts, joined as acts are."""
    found = Sentences.of(turns).prompts(prompts)
    return pd.Series(["|".join(found.get(row, ())) or None for row in range(len(turns))], turns.index, "str")


@lru_cache(maxsize=4096)  # judging a part of the calls and naming its prompts read the same sentences
def _terms(sentence: str) -> list[str]:
    tokens = [token for token in tokens_of(sentence) if token not in ("?", "!")]
    sign = _NEGATED * (not _NEGATIONS.isdisjoint(tokens))  # so that it has no term in common with its opposite
    return [sign + term for term in (*tokens, *map(" ".join, pairwise(tokens)))]


def learn_prompts(sentences: Sentences, caller: np.ndarray) -> Clusters | None:
    """`caller` numbers the customer of each row of the turn table, and is -1 where it must not be learnt from."""
    caller = caller[sentences.rows]
    if not (used := caller >= 0).any():
        return None
    distinct, number = np.unique(sentences.number[used], return_inverse=True)
    distinct, number = _in_own_order(distinct, number, sentences.texts)
    terms, texts = sentences.terms[distinct], [sentences.texts[at] for at in distinct]
    calls = members(number) @ members(caller[used]).T > 0  # (distinct sentences, callers)
    uses, fewest = calls.sum(axis=1), max(_FEWEST_CALLS, _LEAST_SHARE * len(np.unique(caller[used])))
    is_common = ((terms.present.T @ calls) > 0).sum(axis=1) >= FEWEST_USERS  # a rarer word may be someone's name
    share = (terms.present.sum(axis=0) * is_common / len(texts)).clip(min=_RARE)
    weights = (1 - np.log(share)) * np.where(terms.names.str.contains(" "), _PAIR_WEIGHT, 1)
    rare_weight = _PAIR_WEIGHT * (1 - np.log(_RARE))
    weights = np.where(is_common, weights, rare_weight)
    rows = directions(terms.present, weights).multiply(is_common).tocsr()
    prompt, commonest = np.full(len(texts), -1), np.argsort(-uses, kind="stable")[:LINKED]
    prompt[commonest] = linked(rows[commonest], _LINKING_COSINE)
    for step, least in enumerate((FEWEST_USERS, fewest, fewest)):
        if step == 1:
            prompt = _parted(prompt, terms, is_common, number, sentences.replies.iloc[sentences.rows[used]])
        sizes = ((members(prompt) @ calls) > 0).sum(axis=1)
        largest = np.argsort(-sizes, kind="stable")[: (sizes >= least).sum()][
            : MOST_PROMPTS if least == fewest else None
        ]
        centres = directions(members(prompt, np.sqrt(uses))[largest] @ rows)
        prompt = nearest(rows, centres.T, _LEAST_COSINE)
    if not len(kept := np.unique(prompt[prompt >= 0])):
        return None
    typicality = np.sqrt(uses) * rows.multiply(centres[prompt.clip(min=0)]).sum(axis=1) ** 4
    names = {}
    for one in kept.tolist():
        own = np.flatnonzero(prompt == one)
        shared = terms.names[((terms.present[own].T @ calls[own]) > 0).sum(axis=1) >= FEWEST_USERS]
        typical = own[typicality[own].argmax()]
        is_fixed = 2 * uses[typical] > uses[own].sum() and uses[typical] >= FEWEST_USERS
        names[one] = (
            texts[typical]
            if is_fixed
            else _without_slots(texts[typical], {term.removeprefix(_NEGATED) for term in shared} - {"0"})
        )
    names = _joined_up(names, prompt[number], sentences.rows[used])
    known = dict(zip(terms.names[is_common], weights[is_common].round(3).tolist(), strict=True))
    return Clusters(tuple(names.values()), stored(centres[kept], terms.names), known, rare_weight, _LEAST_COSINE)


def _parted(
    prompt: np.ndarray, terms: Terms, is_common: np.ndarray, number: np.ndarray, replies: pd.Series
) -> np.ndarray:
    """`Approved` and `declined` may be the only difference between two sentences, just as `catch` and `get` may.

    So a prompt is parted at a word if customers reply otherwise where it stands. `number` and `replies` are those of
    each sentence said.
    """
    reply, texts = pd.factorize(replies.fillna(""))
    said = Terms.of(map(tokens_of, texts)).present
    said = directions(said, np.log(1 + len(texts) / said.sum(axis=0)))
    words = terms.present[:, np.flatnonzero(is_common & ~terms.names.str.contains(" "))]
    prompt, waiting = prompt.copy(), np.flatnonzero(np.bincount(prompt[number] + 1)[1:] >= 2 * _FEWEST_CALLS).tolist()
    for one in waiting:  # it grows
        uses = np.flatnonzero(prompt[number] == one)
        uses = uses[:: len(uses) // _COMPARED + 1]
        if (word := _dividing_word(words[number[uses]], said[reply[uses]])) is not None:
            waiting += [one, new := prompt.max() + 1]
            prompt[(prompt == one) & words[:, [word]].toarray()[:, 0]] = new
    return prompt


def _dividing_word(words: sparse.csr_array, replies: sparse.csr_array) -> int | None:
    """The column of `words` with and without which the mean reply differs most, if it does beyond chance."""
    count, having = words.shape[0], words.sum(axis=0)
    if not len(tried := np.flatnonzero(np.minimum(having, count - having) >= _FEWEST_CALLS)):
        return None
    gram = (replies @ replies.T).toarray()
    gram += gram.mean() - gram.mean(axis=0) - gram.mean(axis=1, keepdims=True)
    has = words[:, tried].toarray().astype(float)
    between = (has * (gram @ has)).sum(axis=0) * count * (count - 1) / (having * (count - having))[tried]
    noise = np.sqrt(2 * max(np.square(gram).sum() - np.trace(gram) ** 2 / (count - 1), 0)) + 1e-6
    return int(tried[between.argmax()]) if between.max() - np.trace(gram) > _APART * noise else None


def _in_own_order(distinct: np.ndarray, number: np.ndarray, texts: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """Shuffled in a way that neither the order of the calls nor those that are held out can change."""
    order = np.argsort(pd.util.hash_array(np.array([texts[at] for at in distinct], object)), kind="stable")
    return distinct[order], np.argsort(order)[number]


def _without_slots(sentence: str, shared: set[str]) -> str:
    """Without the words that belong to its own call."""
    words = (word if shared.issuperset(set(tokens_of(word)) - {"?", "!"}) else "…" for word in WORD.findall(sentence))
    return _GAPS.sub("…", joined(words))


def _joined_up(names: dict[int, str], prompt: np.ndarray, rows: np.ndarray) -> dict[int, str]:
    """Sentences that are hardly ever said apart get one name. `prompt` and `rows` are those of each sentence said."""
    uses, in_turn = Counter(prompt.tolist()), (rows[1:] == rows[:-1]) & (prompt[1:] >= 0) & (prompt[:-1] >= 0)
    pairs = Counter(zip(prompt[:-1][in_turn].tolist(), prompt[1:][in_turn].tolist(), strict=True))
    chains = {one: [one] for one in names}
    for (one, two), count in sorted(pairs.items()):
        if count >= _TOGETHER * max(uses[one], uses[two]) and chains[one] is not chains[two]:
            both = chains[one] + chains[two]
            chains |= dict.fromkeys(both, both)
    return {one: quoted(" ".join(names[part] for part in chains[one])) for one in names}
