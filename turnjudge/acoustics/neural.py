"""The neural features: a speech encoder's states at a third and at half of its depth, averaged over a turn."""

from functools import cache, lru_cache

import numpy as np
import soxr
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft
from threadpoolctl import ThreadpoolController

from turnjudge.acoustics.fast.spectra import mel_filters
from turnjudge.pretrained.encoders import open_encoder
from turnjudge.pretrained.runtime import once_a_process
from turnjudge.pretrained.transformer import standardise
from turnjudge.pretrained.whisper import HOP, RATE, STRIDE, WINDOW, Whisper

_LEVEL = 0.05  # the RMS that every turn is brought to
_PIECE = 1000  # spectra, or 10 s: attention costs the square of a piece's length
_LOUDNESS_EXPONENT = 0.15  # a frame 40 dB down weighs a quarter, so pauses count for little
_DECIMALS = 4
_filters = cache(mel_filters)
_HANN = np.hanning(WINDOW + 1)[:-1].astype(np.float32)


@lru_cache(maxsize=4)
def names(encoder: str) -> tuple[str, ...]:
    return tuple(f"neural_{number}" for number in range(2 * open_encoder(encoder).architecture.d_model))


def neural_features(samples: np.ndarray, rate: int, gaps: np.ndarray, encoder: str) -> np.ndarray:
    """The values that go with `names(encoder)`; NaN if no 25 ms of sound lie between the `gaps` (sorted seconds)."""
    # Each stretch has spectra of its own, so that nothing in a gap, and no click from a splice, reaches the encoder.
    stretches = np.split(samples, np.round(gaps.ravel() * rate).astype(int))[::2]
    sounds = [part - part.mean() for part in stretches if len(part) * RATE >= WINDOW * rate and np.ptp(part)]
    if not sounds:
        return np.full(len(names(encoder)), np.nan)
    gain = _LEVEL / np.concatenate(sounds).std(dtype=float)
    whisper = _whisper(encoder)
    with _thread_pools().limit(limits=1):  # more threads would sum in another order
        wide = (soxr.resample((sound * gain).astype(np.float32), rate, RATE) for sound in sounds)
        power = np.concatenate([mel_power(sound, whisper.architecture.num_mel_bins) for sound in wide])
        sums, weights = zip(
            *(_sums(whisper, part) for part in np.array_split(power, -(-len(power) // _PIECE))), strict=True
        )
    return (np.sum(sums, axis=0, dtype=float) / sum(weights)).round(_DECIMALS)


def mel_power(samples: np.ndarray, bands: int, hop: int = HOP) -> np.ndarray:
    """(frames, bands) as Whisper takes it, of float32 `samples` at RATE, at least WINDOW of them."""
    frames = sliding_window_view(np.pad(samples, WINDOW // 2, "reflect"), WINDOW)[::hop][:-1]
    return np.abs(fft.rfft(frames * _HANN)) ** 2 @ _filters(RATE, WINDOW, bands).T


def _sums(whisper: Whisper, power: np.ndarray) -> tuple[np.ndarray, float]:
    """A piece's weighted sum of states, and its weight."""
    weight = power[::STRIDE].sum(axis=1) ** _LOUDNESS_EXPONENT + 1e-9
    return np.concatenate([weight @ standardise(states) for states in whisper.states(power)]), float(weight.sum())


@once_a_process
def _whisper(encoder: str) -> Whisper:
    return Whisper(open_encoder(encoder))


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()  # looking for them takes longer than a short turn
