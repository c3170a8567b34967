"""A trained model, and its judgments of turns and calls."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Annotated, Any, cast

import numpy as np
import pandas as pd
from pydantic import PlainSerializer, PlainValidator, TypeAdapter
from scipy.special import expit, logit

from turnjudge.arrays import Number, require
from turnjudge.choices import BandName, FeatureSetName, RecipeName
from turnjudge.evidence.acts import Acts
from turnjudge.evidence.clusters import Clusters
from turnjudge.evidence.observations import Observations
from turnjudge.evidence.registry import SOURCES
from turnjudge.evidence.source import Source
from turnjudge.evidence.voice import Voice
from turnjudge.model.alert import Alert
from turnjudge.model.call_reading import CallReading, call_figures
from turnjudge.model.fusion import Evidence, Fusion, Link, call_means
from turnjudge.schema.features import FEATURE_VERSION
from turnjudge.schema.scale import Scale

_CLEAR = 0.2  # log odds that a source without weight must give, to judge a turn alone
_NEAR_ZERO = 1e-6


def _read_sources(stored: object) -> dict[str, Source]:
    require(isinstance(stored, dict) and stored.keys() <= SOURCES.keys(), "has a kind of evidence that is not known")
    return {
        name: TypeAdapter(SOURCES[name].stored_as()).validate_python(own) for name, own in cast(dict, stored).items()
    }


def _write_sources(sources: dict[str, Source]) -> dict[str, object]:
    return {name: TypeAdapter(type(source)).dump_python(source, mode="json") for name, source in sources.items()}


Sources = Annotated[dict[str, Any], PlainValidator(_read_sources), PlainSerializer(_write_sources)]  # `Source`s


@dataclass(frozen=True)
class RatingLine:
    """A rating as a straight line in the probability of dissatisfaction, within the ratings' range."""

    satisfied: Number  # at probability 0
    dissatisfied: Number  # at probability 1
    low: Number
    high: Number

    @classmethod
    def fit(cls, p: np.ndarray, ratings: np.ndarray, scale: Scale | None) -> "RatingLine | None":
        p, ratings = p[~np.isnan(ratings)], ratings[~np.isnan(ratings)]
        if not len(ratings):
            return None
        low, high = (scale.low, scale.high) if scale else (ratings.min(), ratings.max())
        slope = min(np.mean((p - p.mean()) * ratings) / (p.var() + 1e-9), -1e-6)  # never rising, so order is kept
        satisfied = ratings.mean() - slope * p.mean()
        return cls(float(satisfied), float(satisfied + slope), float(low), float(high))

    def of_calls(self, p: np.ndarray) -> np.ndarray:
        return np.clip(self.satisfied + (self.dissatisfied - self.satisfied) * p, self.low, self.high)

    def of_turns(self, p: np.ndarray) -> np.ndarray:
        """The posterior mean of the two states' ratings."""
        satisfied, dissatisfied = np.clip([self.satisfied, self.dissatisfied], self.low, self.high)
        return satisfied + (dissatisfied - satisfied) * p


@dataclass(frozen=True)
class Quality:
    """How a model's recipe did on groups that it had not learnt from."""

    summary: str  # one plain sentence
    beats_chance: bool
    figures: dict[str, Number] = field(default_factory=dict)


@dataclass(frozen=True)
class Judgments:
    """One entry a customer turn, and one a call that has any."""

    sources: dict[str, np.ndarray]  # each source's probability; NaN without such evidence
    gaps: dict[str, np.ndarray]  # for each source with weight, the turns that lack it in whole or in part
    has_evidence: np.ndarray
    own: np.ndarray  # the log odds that the turn's own evidence gives
    p: np.ndarray
    dissatisfied: np.ndarray
    rating: np.ndarray
    call_p: np.ndarray
    call_rating: np.ndarray
    call_score: np.ndarray  # orders the calls: higher is worse
    call_dissatisfied: np.ndarray


@dataclass(frozen=True)
class Causal:
    """What takes the place of a model's parts where turns are judged by the past alone."""

    sources: Sources  # only those that would look ahead
    links: dict[str, Link]
    fusion: Fusion
    threshold: Number


@dataclass(frozen=True)
class Model:
    """All that `score` needs. `turnjudge.save_model` and `turnjudge.load_model` keep it as JSON."""

    sources: Sources
    links: dict[str, Link]  # from each one's score to its log odds
    fusion: Fusion
    threshold: Number  # a turn is judged dissatisfied above this probability
    call_threshold: Number  # and a call above this mean probability, unless there is a `call_reading`
    turn_ratings: RatingLine | None
    call_ratings: RatingLine | None
    scale: Scale | None  # of the call ratings
    turn_scale: Scale | None
    recipe: RecipeName
    band: BandName | None = None
    feature_set: FeatureSetName | None = None
    encoder: str = ""
    learnt_from: str = ""
    quality: Quality | None = None
    feature_version: int = FEATURE_VERSION
    learnt_calls: str = field(default="", repr=False)  # see `learnt_calls.py`
    call_reading: CallReading | None = None
    causal: Causal | None = None
    recogniser: str = ""  # that gave its training calls their words, so that `score` transcribes too
    language: str = ""  # if one was given for that
    prompts: Clusters | None = field(default=None, repr=False)
    topics: Clusters | None = field(default=None, repr=False)
    alert: Alert = field(default_factory=Alert)

    def __post_init__(self) -> None:
        weights = self.fusion.weights.sources
        require(
            weights and weights.keys() == self.links.keys() == self.sources.keys(), "needs a link and weight a source"
        )
        if self.causal:
            require(self.looking_back.sources.keys() == weights.keys(), "needs the same sources for causal scoring")

    @cached_property
    def looking_back(self) -> "Model":
        """The model as it judges by the past alone."""
        if not (own := self.causal):
            return self
        parts = {"links": self.links | own.links, "fusion": own.fusion, "threshold": own.threshold}
        return replace(self, sources=self.sources | own.sources, causal=None, **cast(Any, parts))

    @property
    def features(self) -> list[str]:
        """The columns that the voice model reads."""
        return [name for source in self.sources.values() if isinstance(source, Voice) for name in source.columns]

    @property
    def description(self) -> str:
        """What the model learnt from and how good it is, in plain words."""
        return f"The model learnt from {self.learnt_from}. {self.quality.summary if self.quality else ''}".strip()

    @property
    def dissatisfied_share(self) -> float:
        return self.fusion.hmm.prior

    @cached_property
    def vocabulary(self) -> tuple[str, ...]:
        """The acts and timing events that the model knows, as "party:act"."""
        own = (symbol for source in self.sources.values() if isinstance(source, Acts) for symbol in source.symbols)
        return tuple(sorted({*own, *self.fusion.hmm.vocabulary}))

    def observe(self, turns: pd.DataFrame, causal: bool = False) -> Observations:
        for source in self.sources.values():
            turns = source.readable(turns, causal)
        return Observations.of(turns, self.sources, self.vocabulary, causal, self.prompts)

    def judge(self, observed: Observations) -> Judgments:
        if observed.causal and self.causal:
            return self.looking_back.judge(observed)
        logits = {
            name: self.links[name].logits(own.scores(observed.inputs[name])) for name, own in self.sources.items()
        }
        prior, weights = logit(self.dissatisfied_share), self.fusion.weights
        evidence = {name: values - prior for name, values in logits.items()}
        judged, gaps = self._coverage(evidence, observed)
        partial = np.any([np.zeros_like(judged), *gaps.values()], axis=0)
        own = weights.own(evidence, observed.call, observed.causal)
        if partial.any():
            own = np.where(partial, judged * weights.of_the_rest(evidence, observed.call, observed.causal), own)
        fused, slots = self.fusion.in_context(own, observed.sequences, observed.causal)
        # The link and the threshold were fitted to all sources together. Where one is missing, the rest must speak
        # for dissatisfaction by themselves.
        shift = min(logit(np.clip(self.threshold, _NEAR_ZERO, 1)) - prior, 0)
        final = np.where(partial, fused + shift, self.fusion.link.logits(fused))
        p, means = expit(final), call_means(observed.call, judged)
        rating, call_p = self._turn_ratings(p, slots), means @ p
        if self.call_reading and self.call_ratings:
            read = self.call_reading.ratings(call_figures(means, final))
            of_calls = (
                read.clip(self.call_ratings.low, self.call_ratings.high),
                -read,
                read < self.call_reading.threshold,
            )
        else:
            call_rating = self.call_ratings.of_calls(call_p) if self.call_ratings else means @ rating
            of_calls = call_rating, logit(call_p.clip(1e-15, 1 - 1e-15)), call_p > self.call_threshold
        sources = {name: expit(values) for name, values in logits.items()}
        return Judgments(sources, gaps, judged, prior + own, p, p > self.threshold, rating, call_p, *of_calls)

    def _coverage(self, evidence: Evidence, observed: Observations) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        """Which turns can be judged, and the gaps of each source."""
        weights, judged, gaps = self.fusion.weights.sources, np.zeros(len(observed.call), bool), {}
        for name, ratios in evidence.items():
            source, missing = self.sources[name], np.isnan(ratios)
            if weights[name]:
                gaps[name] = source.gaps(observed.inputs[name], missing)
            if not source.is_weak or sum(weights.values()) == weights[name]:
                judged |= ~missing if weights[name] else np.abs(ratios) > _CLEAR
        return judged, gaps

    def _turn_ratings(self, p: np.ndarray, slots: np.ndarray) -> np.ndarray:
        line, levels = self.turn_ratings or self.call_ratings, self.fusion.hmm.ratings
        if len(levels) and self.call_ratings:  # a common state has no rating, so there the turn's evidence speaks
            rated, common = np.hsplit(slots, [len(levels)])
            return rated @ levels + common.sum(axis=1) * self.call_ratings.of_turns(p)
        return line.of_turns(p) if line else np.full(len(p), np.nan)
