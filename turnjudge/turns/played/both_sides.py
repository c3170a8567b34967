"""The same sound on both channels. A person is on one, so this is the phone system, unless it is an echo."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from turnjudge.audio.track import Track
from turnjudge.turns.levels import FRAMES_PER_SECOND, echo_lag, quantile, running_peak
from turnjudge.turns.played.recurrence import is_same_wave
from turnjudge.turns.spans import Span, as_spans, covered

_WINDOW = 50  # frames
_SHORTEST = 1.0  # seconds
_LONGEST_LAG = 30  # frames
_SAME_SHARE = 0.7  # of a window's audible frames

# In dB:
_AUDIBLE = 30.0  # below the call's loudest frames
_WOBBLE = 3.0  # of the difference between the channels
_FAINTEST_COPY = 13.0  # below the other channel; an echo is fainter
_ALONE = 10.0  # by which each channel stands out further when its own party speaks
_OWN = 6.0  # above the copy


class Shared(NamedTuple):
    spans: list[Span]
    lag: int = 0  # frames by which the left is later
    gain: float = 0.0  # dB by which it is louder

    def ceilings(self, levels: Sequence[np.ndarray]) -> list[np.ndarray]:
        """For each channel, the level up to which it holds nothing but the other's sound."""
        return [
            running_peak(np.roll(other, sign * self.lag), 2, 2) + sign * self.gain + _OWN
            for other, sign in zip(levels[::-1], (1, -1), strict=True)
        ]


def find_shared(tracks: Sequence[Track], levels: Sequence[np.ndarray], music: Sequence[Span]) -> Shared:
    """Where both channels have one sound, at about one level."""
    left, right = levels
    faintest = quantile(np.maximum(left, right), 0.99) - _AUDIBLE
    if (np.minimum(left, right) > faintest).sum() < _SHORTEST * FRAMES_PER_SECOND or len(left) < _WINDOW:
        return Shared([])
    lag = echo_lag(left, right, _LONGEST_LAG) or 0
    left, right = (own[: len(own) // _WINDOW * _WINDOW].reshape(-1, _WINDOW) for own in (left, np.roll(right, lag)))
    audible = np.maximum(left, right) > faintest
    counts = audible.sum(axis=1)
    gains = np.sort(np.where(audible, left - right, np.inf))[np.arange(len(left)), counts // 2].clip(-200, 200)
    sounding = counts >= _WINDOW // 5
    is_copy = (audible & (abs(left - right - gains[:, None]) < _WOBBLE)).sum(axis=1) >= _SAME_SHARE * counts
    is_copy &= sounding & (abs(gains) < _FAINTEST_COPY)
    if not is_copy.any():
        return Shared([])
    gain, rate = quantile(gains[is_copy], 0.5), FRAMES_PER_SECOND / _WINDOW
    spans = [
        (start, end)
        for start, end in as_spans(is_copy & (abs(gains - gain) < _WOBBLE), rate)
        if end - start >= _SHORTEST and _is_one_wave(tracks, start, start + _SHORTEST, lag / FRAMES_PER_SECOND)
    ]
    # On a line with crosstalk, a party's speech is always on both channels and never on its own alone.
    both_stand_out = gains[sounding].min() + _ALONE < gain < gains[sounding].max() - _ALONE
    is_played = both_stand_out or (abs(gain) < _WOBBLE and covered(music, spans).max(initial=0) > 0.5)
    return Shared(spans, lag, gain) if is_played else Shared([])


def _is_one_wave(tracks: Sequence[Track], start: float, end: float, lag: float) -> bool:
    return is_same_wave(tracks[0].cut(start, end), tracks[1].cut(start - lag, end - lag))
