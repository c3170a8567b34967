"""A trained model, and its judgments of turns and calls."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated

import numpy as np
from pydantic import Field
from scipy.special import expit, logit

from turnjudge.acoustics.catalogue import FEATURE_VERSION
from turnjudge.arrays import Number, require
from turnjudge.choices import BandName, FeatureSetName, RecipeName
from turnjudge.evidence.calibration import Link
from turnjudge.evidence.lexicon import Lexicon
from turnjudge.evidence.ratings import Scale
from turnjudge.evidence.supervision import call_means
from turnjudge.evidence.terms import HEARD, SAID
from turnjudge.evidence.voice import KernelVoice, LinearVoice
from turnjudge.hmm.acts import PARTIES
from turnjudge.model.fusion import Evidence, Fusion
from turnjudge.model.observations import RELATIVE, Observations
from turnjudge.turns.timing import EVENTS

FORMAT_VERSION = 1
_CLEAR = 0.2  # log odds that a source without weight must give, to judge a turn alone
_NEAR_ZERO = 1e-6


@dataclass(frozen=True)
class Sources:
    """The kinds of evidence that a model has, each with the logistic link of its score."""

    links: dict[str, Link]
    voice: Annotated[KernelVoice | LinearVoice, Field(discriminator="kind")] | None = None
    words: Lexicon | None = None
    acts: Lexicon | None = None

    def __post_init__(self) -> None:
        present = {name for name in ("voice", "words", "acts") if getattr(self, name) is not None}
        require(present and present == set(self.links), "needs a link for each kind of evidence")

    def logits(self, seen: Observations) -> dict[str, np.ndarray]:
        """Each source's log odds of dissatisfaction; NaN where a turn has no such evidence."""
        scores = {}
        if self.voice is not None:
            features = self.voice.scaling.features
            scores["voice"] = np.where(seen.heard(features), self.voice.scores(seen.columns(features)), np.nan)
        if self.words is not None:
            scores["words"] = self.words.scores(seen.words)
        if self.acts is not None:
            scores["acts"] = self.acts.scores(seen.acts)
        return {name: self.links[name].logits(values) for name, values in scores.items()}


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
    known: np.ndarray  # whether anything that the model judges by is known of the turn
    own: np.ndarray  # the log odds that the turn's own evidence gives
    p: np.ndarray
    dissatisfied: np.ndarray
    rating: np.ndarray
    call_p: np.ndarray
    call_dissatisfied: np.ndarray
    call_rating: np.ndarray


@dataclass(frozen=True)
class Model:
    """All that `score` needs. `turnjudge.save_model` and `turnjudge.load_model` keep it as JSON."""

    sources: Sources
    fusion: Fusion
    threshold: Number  # a turn is judged dissatisfied above this probability
    call_threshold: Number  # and a call above this mean probability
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

    def __post_init__(self) -> None:
        require(set(self.fusion.weights.sources) == set(self.sources.links), "needs a weight for each kind of evidence")

    @property
    def features(self) -> list[str]:
        """The columns that the voice model reads."""
        names = self.sources.voice.scaling.features if self.sources.voice else ()
        return list(dict.fromkeys(name.removeprefix(RELATIVE) for name in names))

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
        acts = self.sources.acts
        parties = zip(PARTIES, (SAID, HEARD), strict=True)
        own = [f"{party}:{act}" for party, field in parties for act in acts.values_in(field)] if acts else []
        return tuple(sorted({*own, *self.fusion.hmm.vocabulary}))

    @property
    def reads_timing(self) -> bool:
        """Whether timing events stood in for acts in all its training calls."""
        return all(name.partition(":")[2] in EVENTS for name in self.vocabulary)

    def judge(self, seen: Observations) -> Judgments:
        logits, prior, weights = self.sources.logits(seen), logit(self.dissatisfied_share), self.fusion.weights
        evidence = {name: values - prior for name, values in logits.items()}
        known, gaps = self._coverage(evidence, seen)
        partial = np.any([np.zeros_like(known), *gaps.values()], axis=0)
        own = weights.own(evidence, seen.call, seen.causal)
        if partial.any():
            own = np.where(partial, known * weights.of_the_rest(evidence, seen.call, seen.causal), own)
        fused, slots = self.fusion.in_context(own, seen.sequences, seen.causal)
        # The link and the threshold were fitted to all sources together. Where one is missing, the rest must speak
        # for dissatisfaction by themselves.
        shift = min(logit(np.clip(self.threshold, _NEAR_ZERO, 1)) - prior, 0)
        p = expit(np.where(partial, fused + shift, self.fusion.link.logits(fused)))
        means, rating = call_means(seen.call, known), self._turn_ratings(p, slots)
        call_p = means @ p
        return Judgments(
            {name: expit(values) for name, values in logits.items()},
            gaps,
            known,
            prior + own,
            p,
            p > self.threshold,
            rating,
            call_p,
            call_p > self.call_threshold,
            self.call_ratings.of_calls(call_p) if self.call_ratings else means @ rating,
        )

    def _coverage(self, evidence: Evidence, seen: Observations) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        """Which turns can be judged, and the gaps of each source."""
        weights, known, gaps = self.fusion.weights.sources, np.zeros(len(seen.call), bool), {}
        for name, ratios in evidence.items():
            is_timing, missing = name == "acts" and self.reads_timing, np.isnan(ratios)
            if weights[name]:
                gaps[name] = missing & ~(is_timing & seen.opens)
                gaps[name] |= name != "voice" and getattr(self.sources, name).lacks(getattr(seen, name))
            if not is_timing or sum(weights.values()) == weights[name]:  # else timing is only a hint beside the others
                known |= ~missing if weights[name] else np.abs(ratios) > _CLEAR
        return known, gaps

    def _turn_ratings(self, p: np.ndarray, slots: np.ndarray) -> np.ndarray:
        line, levels = self.turn_ratings or self.call_ratings, self.fusion.hmm.ratings
        if len(levels) and self.call_ratings:  # a common state has no rating, so there the turn's evidence speaks
            return slots[:, : len(levels)] @ levels + slots[:, len(levels) :].sum(axis=1) * self.call_ratings.of_turns(
                p
            )
        return line.of_turns(p) if line else np.full(len(p), np.nan)
