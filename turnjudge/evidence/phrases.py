"""How a turn sounds against the caller's others, in terms that a listener can check."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from turnjudge.evidence.features import Features, Scaling, usual
from turnjudge.evidence.source import MOST_PIECES, Piece

SPOKE = "spoke "  # begins the evidence that can be heard
_NOTICEABLE, _LARGE = 0.4, 1.2  # standard deviations of a user's own feature
_TRUSTED = 0.5  # from here on that is compared with its caller's usual rather than with all callers
_SHORTEST_PACED = 1.0  # seconds; a shorter turn has too few syllables for a pace
_LAST = 1e-9  # the share of its weight that a piece keeps if it has nothing to point to


class Quality(NamedTuple):
    gauge: str  # the feature that measures it
    steps: Callable[[np.ndarray], np.ndarray]  # to a scale on which a difference of 1 is plain to hear
    more: str
    less: str
    needs_time: bool = False


def _factors_of(factor: float) -> Callable[[np.ndarray], np.ndarray]:
    return lambda values: np.log(np.where(values > 0, values, np.nan)) / np.log(factor)


QUALITIES = (
    Quality("intensity_mean", lambda decibels: decibels / 3, "louder", "more quietly"),
    Quality("pitch_mean", _factors_of(2 ** (2 / 12)), "higher", "lower"),
    Quality("syllable_rate", _factors_of(1.25), "faster", "more slowly", needs_time=True),
    Quality("semitones_sd", _factors_of(1.75), "with wider swings of pitch", "more flatly", needs_time=True),
    Quality("pause_share", lambda share: share / 0.2, "with more pauses", "with fewer pauses", needs_time=True),
    Quality("duration", _factors_of(2.5), "at greater length", "more briefly"),
)


def in_plain_words(
    parts: np.ndarray, scaling: Scaling, features: Features, turns: np.ndarray, call: np.ndarray, causal: bool
) -> Iterator[list[Piece]]:
    """For each of `turns` the voice as one piece, and each of the user's own features as another.

    `parts` is what each of the scaled features adds to those turns' scores.
    """
    is_own = np.array([name.startswith("x_") for name in scaling.features])
    voice, sounds = parts[:, ~is_own].sum(axis=1), _sounds(features, turns, call, causal)
    best = np.flatnonzero(is_own)[np.argsort(-parts[:, is_own], axis=1)[:, :MOST_PIECES]]
    differences = {n: _differences(n, scaling, features, call, causal) for n in np.unique(best).tolist()}
    for at, (turn, sound) in enumerate(zip(turns, sounds, strict=True)):
        own = [(parts[at, n], _of_own(scaling.features[n], *differences[n][turn])) for n in best[at].tolist()]
        yield [(voice[at] * (1 if sound.startswith(SPOKE) else _LAST), sound), *own]


def _sounds(features: Features, turns: np.ndarray, call: np.ndarray, causal: bool) -> Iterator[str]:
    def measured(name: str) -> np.ndarray:
        return features.columns([name])[:, 0] if name in features.names else np.full(len(call), np.nan)

    is_short = measured("duration") < _SHORTEST_PACED
    changes, others = np.empty((2, len(turns), len(QUALITIES)))
    for number, quality in enumerate(QUALITIES):
        steps = np.where(is_short & quality.needs_time, np.nan, quality.steps(measured(quality.gauge)))
        for differences, is_earlier in ((changes, True), (others, causal)):
            mean, trust = usual(steps, call, is_earlier)
            differences[:, number] = np.where(trust > 0, steps - mean, np.nan)[turns]
    for change, other in zip(changes, others, strict=True):
        yield _compared(other, "later in the call") if np.isnan(change).all() else _compared(change, "before")


def _compared(differences: np.ndarray, reference: str) -> str:
    if np.isnan(differences).all():
        return "the voice, with no other turn to compare it with"
    sizes = np.nan_to_num(np.abs(differences))
    plain = sorted(number for number in np.argsort(-sizes)[:MOST_PIECES] if sizes[number] >= 1)
    if not plain:
        return f"the voice, though it is much as {reference}"
    words = [QUALITIES[number].more if differences[number] > 0 else QUALITIES[number].less for number in plain]
    return f"{SPOKE}{listed(words)} than {reference}"


def listed(words: Sequence[str]) -> str:
    """`a, b and c`"""
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def _differences(number: int, scaling: Scaling, features: Features, call: np.ndarray, causal: bool) -> np.ndarray:
    """(turns, 2): by how many standard deviations a feature differs from this caller's usual, and from all."""
    standard = (features.columns([scaling.features[number]])[:, 0] - scaling.centre[number]) / scaling.spread[number]
    mean, trust = usual(standard, call, causal)
    return np.column_stack([np.where(trust >= _TRUSTED, standard - mean, 0), standard])


def _of_own(feature: str, from_own: float, from_all: float) -> str:
    for difference, reference in ((from_own, "this caller's usual"), (from_all, "the average caller's")):
        if abs(difference) >= _NOTICEABLE:
            degree = "well " if abs(difference) >= _LARGE else ""
            return f"{feature} {degree}{'above' if difference > 0 else 'below'} {reference}"
    return feature
