"""What is known about customer turns (their labels, their calls' ratings), and how learners are held to it."""

from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit

from turnjudge.evidence.learning import Equations
from turnjudge.model.call_reading import CallReading, call_figures
from turnjudge.model.fusion import Link, call_means
from turnjudge.training.calibration import fit_link, link_for_share

_ENOUGH_LABELS = 25  # of each class, to measure a model by
_RATINGS_AS_LABELS = 50  # the most labels that the ratings are worth, on what they say only indirectly of turns
_CALL_WEIGHT = 3.0  # a call's mean is about this much less noisy than one turn
_BEST_RATED_WEIGHT = 2.0  # of all the turns of a best-rated call together, in labels
_USUAL_TURNS = 10  # a shorter call has no more weight for each turn than one of this length
_HEAVIEST_LABEL = 2.0
_CORRECTION_WEIGHT = 0.2  # people mark the odd turns; in full, those would unteach the usual ones
EXPECTED_CORRELATION = 0.35  # of a source's scores with the labels or ratings, before any are seen
_EXPECTATION_CALLS = 50  # the rated calls that an expected correlation is worth
_QUANTILES = (np.arange(40) + 0.5) / 40
_TURN_RATING_WEIGHT = 0.5  # a turn's label has said the other half
_CALL_RATING_WEIGHT = 0.2  # ratings have set the prior already, and also follow topic and outcome, which states do not
_CALL_SPREAD = 0.6  # the spread of calls' means, in units of the spread of turns
_TURNS_TO_CALLS = 0.8  # a score's correlation with turn labels, as a share of that of its means with call ratings


@dataclass(frozen=True)
class Supervision:
    """One entry a customer turn; NaN where nothing is given."""

    call: np.ndarray
    group: np.ndarray  # the speaker, else the call
    label: np.ndarray  # 1 is dissatisfied
    picked: np.ndarray  # the label is a correction: fit for learning, unfit for calibration or evaluation
    rating: np.ndarray
    call_rating: np.ndarray
    call_label: np.ndarray
    is_best: np.ndarray  # the call has the best rating that its scale allows

    def take(self, turns: np.ndarray) -> "Supervision":
        return Supervision(*(getattr(self, field.name)[turns] for field in fields(self)))

    def without(self, *names: str) -> "Supervision":
        return replace(self, **dict.fromkeys(names, np.full(len(self.call), np.nan)))

    @cached_property
    def sampled(self) -> np.ndarray:
        """Turns whose label may be used to calibrate and to evaluate."""
        return ~np.isnan(self.label) & ~self.picked

    @cached_property
    def means(self) -> sparse.csr_array:
        return call_means(self.call)

    @cached_property
    def firsts(self) -> np.ndarray:
        """Each call's first turn."""
        return np.unique(self.call, return_index=True)[1]

    @cached_property
    def rated_calls(self) -> tuple[sparse.csr_array, np.ndarray]:
        """The rows of `means` for the rated calls, and their ratings."""
        ratings = self.call_rating[self.firsts]
        return self.means[~np.isnan(ratings)], ratings[~np.isnan(ratings)]

    @cached_property
    def by_labels(self) -> bool:
        """Whether the labels, and not the ratings, are what to check and to report on. Learning does not ask."""
        rarest = np.bincount(self.label[self.sampled].astype(int), minlength=2).min()
        return bool(
            self.sampled.any() and (rarest >= _ENOUGH_LABELS or self.sampled.sum() >= 4 * len(self.rated_calls[1]))
        )

    @property
    def worth_of_ratings(self) -> int:
        """In labels."""
        return min(len(self.rated_calls[1]), _RATINGS_AS_LABELS)

    @property
    def reliance_on_ratings(self) -> float:
        """From 0 to 1, their part of what is known about single turns. Labels of one class say next to nothing."""
        labels = self.label[self.sampled]
        worth_of_labels = 4 * labels.sum() * (1 - labels.sum() / max(len(labels), 1))
        return self.worth_of_ratings / max(self.worth_of_ratings + worth_of_labels, 1)

    def call_share(self, otherwise: float) -> float:
        """The share of dissatisfied calls, if their ratings have a cut."""
        labels = self.call_label[self.firsts]
        return otherwise if np.isnan(labels).all() else float(np.nanmean(labels))

    def problems(self) -> list[list[Equations]]:
        """The sets of equations worth trying, the one that uses everything first."""
        blocks, turns = [], sparse.eye_array(len(self.call), format="csr")
        if self.sampled.any():
            # A rating says how far a turn lies from the cut.
            grade = np.nan_to_num(_standard(self.rating[self.sampled]))
            target = _standard(_standard(self.label[self.sampled]) - grade)
            blocks.append(Equations(turns[self.sampled], target, of_calls=False))
        means, ratings = self.rated_calls
        if len(ratings):
            weight = np.sqrt(_CALL_WEIGHT)
            target = -weight * _CALL_SPREAD * _standard(ratings)
            blocks.append(Equations(weight * means, target, of_calls=True, ratings=len(ratings)))
        if not blocks:
            return [blocks]
        main = blocks.pop(-1 if self.reliance_on_ratings > 0.5 else 0)
        if self.picked.any():  # corrections have no constant of their own, as they may all be of one class
            weight, signs = np.sqrt(_CORRECTION_WEIGHT), 2 * self.label[self.picked] - 1
            rows = sparse.vstack([main.rows, weight * turns[self.picked]], format="csr")
            main = replace(main, rows=rows, target=np.r_[main.target, weight * signs])
        alike = []
        if (best := self.is_best & ~np.isnan(self.call_rating) & np.isnan(self.label)).any():
            # A call's mean says nothing of a turn that every call has once, such as its opening. But the turns of the
            # best-rated calls are nearly all satisfied, so they should score alike.
            weight = sparse.diags_array(
                np.sqrt(_BEST_RATED_WEIGHT / np.bincount(self.call)[self.call[best]].clip(min=_USUAL_TURNS))
            )
            alike = [Equations(weight @ turns[best], np.zeros(best.sum()), of_calls=False, restrains=True)]
        return [[main, *blocks, *alike], [main, *alike * main.of_calls]] if blocks else [[main, *alike]]

    def log_likelihood(self, scores: np.ndarray) -> float:
        """How much likelier held-out `scores` make the labels and call ratings than a constant does, in nats."""
        labels, likelihood = self.label[self.sampled], 0.0
        if 0 < labels.sum() < len(labels):
            logits = fit_link(scores[self.sampled], labels).logits(scores[self.sampled])
            share = labels.mean()
            likelihood -= np.logaddexp(0, np.where(labels > 0, -logits, logits)).sum()
            likelihood -= len(labels) * (share * np.log(share) + (1 - share) * np.log1p(-share))
        means, ratings = self.rated_calls
        return float(likelihood + _explained(-(means @ scores), ratings))

    def label_weights(self, share: float) -> np.ndarray:
        """Those under which `share` of the labels are dissatisfied, so that labelling one class more shifts nothing."""
        is_unhappy = self.label[self.sampled] > 0
        own = (is_unhappy.sum() + 0.5) / (len(is_unhappy) + 1)
        return np.where(is_unhappy, share / own, (1 - share) / (1 - own)).clip(max=_HEAVIEST_LABEL)

    def log_probability(self, logits: np.ndarray, share: float) -> float:
        """That of all labels and ratings, but for a constant, given the turns' log odds as the HMM decodes them.

        A label is its turn's state. A turn's rating and a call's are readings of the states with normal noise.
        """
        own, rated = logits[self.sampled], ~np.isnan(self.rating)
        total = -self.label_weights(share) @ np.logaddexp(0, np.where(self.label[self.sampled] > 0, -own, own))
        total += _TURN_RATING_WEIGHT * _explained(-logits[rated], self.rating[rated])
        means, ratings = self.rated_calls
        if len(ratings):
            figures = call_figures(means, logits)
            total += _CALL_RATING_WEIGHT * _explained(CallReading.fit(figures, ratings).ratings(figures), ratings)
        return float(total)

    def link(self, scores: np.ndarray, share: float, expected: float = EXPECTED_CORRELATION) -> Link:
        """The logistic model of held-out `scores` that fits the labels, with what the ratings say as its prior.

        They say that `share` of the turns are dissatisfied, and how steep the link is. Few calls measure the scores'
        correlation with their ratings poorly, so it is drawn towards an `expected` one.
        """
        correlation = self.call_correlation(scores)
        correlation += (expected - correlation) / (1 + len(self.rated_calls[1]) / _EXPECTATION_CALLS)
        prior = link_for_share(scores, share, _TURNS_TO_CALLS * correlation)
        if not self.sampled.any():
            return prior
        typical = np.quantile(scores, _QUANTILES)
        return fit_link(
            np.r_[scores[self.sampled], typical],
            np.r_[self.label[self.sampled], expit(prior.logits(typical))],
            np.r_[self.label_weights(share), np.full(len(typical), self.worth_of_ratings / len(typical))],
        )

    def call_correlation(self, scores: np.ndarray) -> float:
        means, ratings = self.rated_calls
        return _correlation(-(means @ scores), ratings)

    def folds(self, count: int, *, by_call: bool = False) -> np.ndarray:
        """A fold for each turn, with no group in two. Groups are dealt out by outcome, to spread rare classes."""
        group = pd.factorize(self.call if by_call else self.group)[0]
        outcomes = pd.DataFrame({"label": np.where(self.sampled, self.label, np.nan), "rating": self.call_rating})
        order = outcomes.groupby(group).mean().sort_values(["label", "rating"], kind="stable").index
        return (np.argsort(order) % count)[group]


def _correlation(predicted: np.ndarray, ratings: np.ndarray) -> float:
    return float(np.mean(_standard(predicted) * _standard(ratings))) if len(ratings) > 2 else 0.0


def _explained(predicted: np.ndarray, ratings: np.ndarray) -> float:
    """The nats by which a line in `predicted` beats a constant. They count against it if the line falls."""
    correlation = _correlation(predicted, ratings)
    return float(-np.sign(correlation) * len(ratings) / 2 * np.log1p(-0.999 * correlation**2))


def _standard(values: np.ndarray) -> np.ndarray:
    given = values[~np.isnan(values)]
    return (values - given.mean()) / (given.std() + 1e-9) if len(given) else values
