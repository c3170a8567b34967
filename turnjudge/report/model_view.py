"""What a model has learnt about acts and states, in the manner of the appendices of Higashinaka et al. (2010)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from turnjudge.evidence.terms import HEARD, SAID, Terms
from turnjudge.hmm.sequences import PARTIES
from turnjudge.model.model import Model
from turnjudge.model.rating_hmm import RatingHMM

LEAST_TRANSITION = 0.1
LIKELIEST_ACTS = 5
TELLING_ACTS = 8  # of each direction
ACT_MODELS = {"acts": "the acts model", "hmm": "the HMM's states"}
_LEAST_EFFECT = 1.02  # an odds factor nearer to 1 is not worth a line
_RARE = 0.005  # added to both probabilities of an odds factor, so that an act seen twice does not lead the list
_HORIZON = 30  # positions of a usual call, over which the states' occupancy is taken
_LONGEST_NAME = 26
_ACT_COLUMNS = ["source", "party", "act", "odds", "frequency"]


@dataclass(frozen=True)
class ModelView:
    """What `show_model` returns. A state is named by its party and level, such as "agent, rating 2"."""

    topology: str
    states: pd.DataFrame  # by state: party, level, is_common, dissatisfied (share of its turns), initial
    emissions: pd.DataFrame  # state, act, probability: all of them, likeliest first
    transitions: pd.DataFrame  # source, target, probability: those above 0.1
    acts: pd.DataFrame  # source, party, act, odds (the factor on the odds of dissatisfaction), frequency
    notes: list[str]
    prompts: list[str]  # all that were learnt, the commonest first
    topics: list[str]  # likewise

    def likeliest(self, state: str) -> list[tuple[str, float]]:
        own = self.emissions[self.emissions["state"] == state].head(LIKELIEST_ACTS)
        own = own[own["probability"] >= _RARE]
        return list(zip(own["act"], own["probability"], strict=True))

    def telling(self, source: str) -> pd.DataFrame:
        """The acts that a source ties most to unhappy callers, down to those it ties most to happy ones."""
        acts = self.acts[self.acts["source"] == source]
        unhappy, happy = acts[acts["odds"] > _LEAST_EFFECT], acts[acts["odds"] < 1 / _LEAST_EFFECT]
        return pd.concat([unhappy.head(TELLING_ACTS), happy.tail(TELLING_ACTS)])


def view_of(model: Model) -> ModelView:
    hmm = model.fusion.hmm
    levels, slots = _level_names(hmm), len(hmm.shares)
    # The mood in an agent's state is the caller's: agents' own are never judged.
    of_agents = [f"caller {level}" if level.endswith("satisfied") else level for level in levels]
    names = np.array([f"customer, {level}" for level in levels] + [f"agent, {level}" for level in of_agents], object)
    initial, arcs = (
        (2 * hmm.initial, _alternating(hmm)) if _ignores_order(hmm) else (hmm.initial, _arcs(hmm.transition))
    )
    states = pd.DataFrame(
        {
            "party": np.repeat(PARTIES, slots),
            "level": levels * 2,
            "is_common": [level.startswith("common") for level in levels] * 2,
            "dissatisfied": np.tile(hmm.shares, 2),
            "initial": initial.ravel(),
        },
        pd.Index(names, name="state"),
    )
    symbol, slot = np.indices(hmm.hmm.emission.shape).reshape(2, -1)
    emissions = pd.DataFrame(
        {
            "state": names[hmm.hmm.symbol_party[symbol] * slots + slot],
            "act": _act_names(hmm.vocabulary)[symbol],
            "probability": hmm.hmm.emission.ravel(),
        }
    ).sort_values("probability", ascending=False, kind="stable", ignore_index=True)
    source, target = np.nonzero((arcs > LEAST_TRANSITION) & (not hmm.topology.startswith("ergodic")))
    transitions = pd.DataFrame({"source": names[source], "target": names[target], "probability": arcs[source, target]})
    acts = pd.DataFrame(_lexicon_acts(model) + _hmm_acts(hmm), columns=_ACT_COLUMNS)
    acts = acts.sort_values(["source", "odds"], ascending=[True, False], ignore_index=True)
    prompts, topics = (list(dict.fromkeys(own.names)) if own else [] for own in (model.prompts, model.topics))
    return ModelView(hmm.topology, states, emissions, transitions, acts, _notes(model), prompts, topics)


def _level_names(hmm: RatingHMM) -> list[str]:
    slots, rated = len(hmm.shares), len(hmm.ratings)
    if rated:
        commons = ["common"] if slots == rated + 1 else [f"common {n + 1}" for n in range(slots - rated)]
        return [f"rating {rating:g}" for rating in hmm.ratings] + commons
    return ["dissatisfied", "satisfied"] if slots == 2 else [f"level {n + 1}" for n in range(slots)]


def _act_names(symbols: tuple[str, ...]) -> np.ndarray:
    return np.array([symbol.partition(":")[2] for symbol in symbols], object)


def _arcs(transition: np.ndarray) -> np.ndarray:
    """(states, states), the customer's first."""
    return transition.transpose(0, 2, 1, 3).reshape(2 * transition.shape[2], -1)


def _ignores_order(hmm: RatingHMM) -> bool:
    """Whether each party has half of every state's arcs by construction, so that who speaks next is no evidence."""
    return hmm.topology == "anchored" and np.allclose(hmm.transition.sum(axis=3), 1 / 2)


def _alternating(hmm: RatingHMM) -> np.ndarray:
    """The arcs given that the other party speaks next."""
    return _arcs(2 * hmm.transition * (1 - np.eye(2))[:, :, None, None])


def _hmm_acts(hmm: RatingHMM) -> list[tuple]:
    """Each act's probability where the caller is dissatisfied, against that where they are satisfied."""
    arcs, party = _arcs(hmm.transition), hmm.hmm.symbol_party
    visits = sum(hmm.initial.ravel() @ np.linalg.matrix_power(arcs, step) for step in range(_HORIZON))
    occupancy = np.reshape(visits, (2, -1))[party] + 1e-12

    def probability(weight: np.ndarray) -> np.ndarray:
        return np.average(hmm.hmm.emission, axis=1, weights=occupancy * (weight + 1e-12))

    if not len(party):
        return []
    odds = (probability(hmm.shares) + _RARE) / (probability(1 - hmm.shares) + _RARE)
    columns = (np.array(PARTIES)[party], _act_names(hmm.vocabulary), odds, probability(np.ones(len(hmm.shares))))
    return [("hmm", *row) for row in zip(*columns, strict=True)]


def _lexicon_acts(model: Model) -> list[tuple]:
    """What a turn's odds become with each act alone, against the party's average act."""
    lexicon, rows = model.sources.get("acts"), []
    if lexicon is None:
        return []
    for party, field in zip(PARTIES, (SAID, HEARD), strict=True):
        own = [number for number, term in enumerate(lexicon.terms) if term.startswith(f"{field}:")]
        if own:
            terms = tuple(lexicon.terms[number] for number in own)
            logits = model.links["acts"].logits(lexicon.scores(Terms.of([term] for term in terms)))
            frequency = np.exp(1 - lexicon.rarity[own])  # undoes the inverse document frequency
            odds = np.exp(logits - np.average(logits, weights=frequency))
            rows += [("acts", party, *row) for row in zip(_act_names(terms), odds, frequency, strict=True)]
    return rows


def _notes(model: Model) -> list[str]:
    hmm, weights = model.fusion.hmm, model.fusion.weights
    notes = {
        "Who speaks is no evidence: starts are those of each party, and transitions those to the other.": (
            _ignores_order(hmm)
        ),
        f"All transitions are equal, at {1 / hmm.initial.size:.2f}.": hmm.topology.startswith("ergodic"),
        "The HMM's states emit no acts.": not hmm.vocabulary and model.sources.get("acts") is not None,
        "The model knows no acts.": not hmm.vocabulary and model.sources.get("acts") is None,
        "The HMM has no weight in the judgments: each turn is judged by its own evidence.": not weights.context,
        "The acts model has no weight in the judgments: it added nothing on held-out calls.": (
            model.sources.get("acts") is not None and not weights.sources["acts"]
        ),
    }
    return [note for note, holds in notes.items() if holds]


def shortened(act: str) -> str:
    act = "".join(letter if letter.isprintable() else " " for letter in act)
    return act if len(act) <= _LONGEST_NAME else act[: _LONGEST_NAME - 1] + "\N{HORIZONTAL ELLIPSIS}"
