"""Music and tones: sound whose partials stay put from one tenth of a second to the next.

A level voice does that too. So where there is speech, only what lies behind it is heard: speech falls silent between
its syllables, and a song does not.
"""

from collections.abc import Sequence

import numpy as np

from turnjudge.audio.track import Track
from turnjudge.turns.levels import FRAMES_PER_SECOND, quantile, running_peak
from turnjudge.turns.spans import Span, as_mask, as_spans, outside, union

STEPS_PER_SECOND = 10
_FRAMES = FRAMES_PER_SECOND // STEPS_PER_SECOND  # of a step
_BAND = slice(15, 335)  # 150 to 3,350 Hz
_ENVELOPE = 15  # bins; what is smoother than this is no partial
_BLOCK = 100  # steps over which a partial that never stops is hum
_HUM, _RESIDUE = 1.5, 0.1  # times its usual strength: what is taken out, and what may be left of it
_NEARBY = 4  # steps
_SHORTEST_NOTE = 3  # steps
_SHORTEST_TUNE, _REST = 3.0, 1.0  # seconds; anything shorter must be a tone
_TONE_WIDTH, _IMPURITY = 30.0, 0.07  # Hz either side, and the share of the power beyond

# In dB:
_AUDIBLE = 35.0  # below the call's loudest frames
_LOUD = 15.0  # below them
_BEHIND, _UNDER = 10.0, 5.0  # what is behind a voice lies this near the faintest frame, and this far from the loudest
_SHALLOW_DIP = 22.0
_DIP = 32.0  # from the loudest frame nearby to the faintest, in speech with nothing behind it
_ECHO = 10.0  # below the other channel

# The evidence for music of one step:
_CHANCE = 0.23  # is taken off its steadiness
_UNBROKEN = 0.11  # is added if it is loud, has no dips and is no speech; drums and distorted guitars are less steady
_SPEECH, _SILENCE = -0.4, -0.1
_LEAST_EVIDENCE = 1.5  # of a whole piece; as much against it ends one


def steadiness(samples: np.ndarray, rate: int) -> np.ndarray:
    """For each step of some seconds of audio, the correlation of its partials with those of the step before or after.

    Noise and hum give about 0, speech 0.1 to 0.4, music 0.3 to 0.8 and a tone nearly 1.
    """
    size = rate // STEPS_PER_SECOND
    steps = samples[: len(samples) // size * size].reshape(-1, size) * np.hanning(size).astype(np.float32)
    spectra = abs(np.fft.rfft(steps)[:, _BAND])
    hum = np.sort(spectra, axis=0)[len(spectra) // 4]
    spectra = np.maximum(spectra - _HUM * hum, 0)
    sums = np.pad(spectra, ((0, 0), (_ENVELOPE // 2 + 1, _ENVELOPE // 2))).cumsum(axis=1)
    partials = spectra - (sums[:, _ENVELOPE:] - sums[:, :-_ENVELOPE]) / _ENVELOPE
    partials /= np.linalg.norm(partials, axis=1, keepdims=True) + _RESIDUE * np.linalg.norm(hum) + 1e-12
    likeness = np.einsum("ij,ij->i", partials[1:], partials[:-1])
    return np.maximum(np.r_[likeness, 0], np.r_[0, likeness])


def is_tone(samples: np.ndarray, rate: int) -> bool:
    """Whether a short sound is one or two pure tones, as a ring or a beep is and a held vowel is not."""
    power = abs(np.fft.rfft((samples - samples.mean()) * np.hanning(len(samples)))) ** 2
    hertz, whole = np.fft.rfftfreq(len(samples), 1 / rate), power.sum()
    for _ in range(2):
        power[abs(hertz - hertz[power.argmax()]) < _TONE_WIDTH] = 0
    return bool(power.sum() < _IMPURITY * whole)


def find_music(track: Track, levels: np.ndarray, speech: Sequence[Span], other: np.ndarray | None = None) -> list[Span]:
    """Where a channel has music or tones, with any singing. `other` are the levels of the call's other channel."""
    count = len(levels) // _FRAMES
    if count < _SHORTEST_NOTE:
        return []
    frames = levels[: count * _FRAMES].reshape(count, _FRAMES)
    high, low = frames.max(axis=1), _smoothed(levels)[: frames.size].reshape(frames.shape).min(axis=1)
    top = quantile(levels if other is None else np.maximum(levels, other), 0.99)
    audible = high > top - _AUDIBLE
    if other is not None:
        audible &= high > running_peak(other[: frames.size].reshape(frames.shape).max(axis=1), _NEARBY, 0) - _ECHO
    lows = -running_peak(-low, _NEARBY, _NEARBY)
    peaks = running_peak(high, _NEARBY, _NEARBY)
    dips, spoken = peaks - lows, as_mask(speech, count, STEPS_PER_SECOND)
    heard = audible & (~spoken | ((dips < _DIP) & (high < np.minimum(lows + _BEHIND, peaks - _UNDER))))
    evidence = _steadiness_of(track, heard) - _CHANCE
    loud = ~spoken & (dips < _SHALLOW_DIP) & (high > top - _LOUD)
    evidence[loud] += _UNBROKEN
    evidence = np.select([heard, ~(audible & spoken), dips < _DIP], [evidence, _SILENCE, 0], _SPEECH)
    spans = as_spans(best_runs(evidence, _LEAST_EVIDENCE), STEPS_PER_SECOND)
    tunes = [(start, end) for start, end in union(spans, _REST) if end - start >= _SHORTEST_TUNE]
    return [span for span in spans if not outside([span], tunes) or is_tone(track.cut(*span), track.rate)]


def best_runs(evidence: np.ndarray, cost: float) -> np.ndarray:
    """The mask with the largest sum of evidence, if each of its runs costs that much (Viterbi's algorithm)."""
    if evidence.clip(min=0).sum() <= cost:
        return np.zeros(len(evidence), bool)
    leads, lead = [], -cost  # of the best mask that ends in a run, over the best that does not
    for value in evidence.tolist():
        leads.append(lead := min(max(lead, -cost), 0) + value)
    mask, inside = [], False
    for lead in reversed(leads):
        mask.append(inside := lead > 0 or (inside and lead > -cost))
    return np.array(mask[::-1])


def _smoothed(levels: np.ndarray) -> np.ndarray:
    """A low note's level swings from frame to frame."""
    return running_peak(levels, 1, 1)


def _steadiness_of(track: Track, wanted: np.ndarray) -> np.ndarray:
    """Only blocks with some wanted steps in a row are analysed, which in most calls is next to none."""
    values = np.zeros(len(wanted))
    in_a_row = np.convolve(wanted, np.ones(_SHORTEST_NOTE), "valid") == _SHORTEST_NOTE
    for block in np.unique(np.flatnonzero(in_a_row) // _BLOCK):
        first = max(min(block * _BLOCK, len(wanted) - _BLOCK), 0)
        own = steadiness(track.cut(first / STEPS_PER_SECOND, (first + _BLOCK) / STEPS_PER_SECOND), track.rate)
        values[first : first + len(own)] = own
    return values
