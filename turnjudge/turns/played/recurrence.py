"""Speech that recurs exactly, which only a recording does."""

import numpy as np

from turnjudge.audio.track import Track
from turnjudge.turns.levels import FRAMES_PER_SECOND
from turnjudge.turns.spans import Span, as_spans

SHORTEST_RECORDING = 1.5  # seconds
_REACH = 600.0  # seconds either way, so that the time for a long call grows only with its length
_DEPTH = 30.0  # dB below the speech's peak, where line noise begins to differ
_LIKE_LEVELS = 0.85  # correlation
_LIKE_WAVES = 0.6  # two codecs leave as much, and the same words said again come to less than half of it


def is_same_wave(one: np.ndarray, other: np.ndarray) -> bool:
    """Whether two pieces of audio are one sound, whatever its gain and at any shift."""
    if not len(one) or not len(other):
        return False
    one, other = np.diff(one, prepend=one[0]), np.diff(other, prepend=other[0])  # any two hums are alike
    return bool(abs(_products(one, other)).max() > _LIKE_WAVES * np.linalg.norm(one) * np.linalg.norm(other))


def copies_of(span: Span, track: Track, levels: np.ndarray) -> list[Span]:
    """The other places at which the same sound is played. Levels propose them, and the waves decide."""
    first, last, reach = (round(time * FRAMES_PER_SECOND) for time in (*span, _REACH))
    origin, size = max(first - reach, 0), len(levels[first:last])
    if size < SHORTEST_RECORDING * FRAMES_PER_SECOND:
        return []
    around = np.maximum(levels[origin : last + reach], levels[first:last].max() - _DEPTH).astype(float)
    shape = around[first - origin :][:size] - around[first - origin :][:size].mean()
    sums, squares = (np.cumulative_sum(own, include_initial=True) for own in (around, around**2))
    spread = squares[size:] - squares[:-size] - (sums[size:] - sums[:-size]) ** 2 / size
    agreement = _products(around, shape)[: len(spread)] / np.sqrt((spread + size) * (shape @ shape + size))
    places = [a + agreement[int(a) : int(b)].argmax() for a, b in as_spans(agreement > _LIKE_LEVELS, 1)]
    length, starts = span[1] - span[0], [float(origin + place) / FRAMES_PER_SECOND for place in places]

    def ends(start: float) -> list[np.ndarray]:
        return [track.cut(time, time + SHORTEST_RECORDING) for time in (start, start + length - SHORTEST_RECORDING)]

    return [
        (start, start + length)
        for start in starts
        if abs(start - span[0]) >= length / 2 and all(map(is_same_wave, ends(span[0]), ends(start)))
    ]


def _products(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """The sum of products at each shift of `other`, the forward ones first."""
    size = 2 ** (len(one) + len(other)).bit_length()
    return np.fft.irfft(np.fft.rfft(one, size) * np.fft.rfft(other, size).conj(), size)
