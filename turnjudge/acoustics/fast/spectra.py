"""Power spectra and MFCCs, as librosa defines them."""

import math
from functools import cache

import numpy as np

from turnjudge.acoustics.bands import Band
from turnjudge.acoustics.contours import MEL_BANDS, Contour
from turnjudge.acoustics.fast.fourier import plan, real_transform
from turnjudge.acoustics.fast.lanes import LANES, gather, larger, load, singles, store
from turnjudge.compiled import kernel
from turnjudge.schema.features import MFCC_COUNT

POWER_FLOOR = 1e-10
DYNAMIC_RANGE_DB = 80.0

# Slaney's mel scale is linear below the knee and logarithmic above it.
KNEE_HERTZ, KNEE_MELS, LOG_STEP = 1000.0, 15.0, math.log(6.4) / 27


def measure_spectra(samples: np.ndarray, band: Band) -> tuple[Contour, Contour]:
    """The spectrum and MFCC contours."""
    count = len(samples) // band.hop + 1
    starts = np.arange(0, -(-count // LANES) * LANES * band.hop, band.hop)
    starts[count:] = starts[count - 1]
    padded = np.zeros(len(samples) + band.fft_size, np.float32)
    padded[band.fft_size // 2 : band.fft_size // 2 + len(samples)] = samples
    power, mel = _power_and_mel(padded, starts, *_tables(band), *plan(band.fft_size))
    np.log(mel, out=mel)
    mfcc = _cepstra(mel, mel.max() - DYNAMIC_RANGE_DB * math.log(10) / 10, _cosines())
    times = starts[:count] / band.rate
    return Contour(times, power[:, :count].T), Contour(times, mfcc[:, :count].T)


def mel_filters(rate: int, fft_size: int, bands: int = MEL_BANDS) -> np.ndarray:
    """(bands, bins) triangles of equal area, evenly spaced in mels up to half the sample rate."""
    mels = np.linspace(0, KNEE_MELS + math.log(rate / 2 / KNEE_HERTZ) / LOG_STEP, bands + 2)[:, None]
    corners = KNEE_HERTZ * np.where(mels < KNEE_MELS, mels / KNEE_MELS, np.exp(LOG_STEP * (mels - KNEE_MELS)))
    low, peak, high = corners[:-2], corners[1:-1], corners[2:]
    hertz = np.linspace(0, rate / 2, fft_size // 2 + 1)
    triangles = np.minimum((hertz - low) / (peak - low), (high - hertz) / (high - peak)).clip(min=0)
    return (triangles * 2 / (high - low)).astype(np.float32)


@cache
def _tables(band: Band) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The Hann window, the mel filters, and the range of bins that each filter covers."""
    filters = mel_filters(band.rate, band.fft_size)
    covered = np.array([np.flatnonzero(weights)[[0, -1]] for weights in filters])
    return np.hanning(band.fft_size + 1)[:-1].astype(np.float32), filters, covered


@cache
def _cosines() -> np.ndarray:
    """The orthonormal DCT-II, scaled to turn natural logarithms into decibels."""
    cosines = np.cos(np.pi / MEL_BANDS * np.outer(np.arange(MFCC_COUNT), np.arange(MEL_BANDS) + 0.5))
    cosines[0] /= math.sqrt(2)
    return (cosines * math.sqrt(2 / MEL_BANDS) * 10 / math.log(10)).astype(np.float32)


@kernel
def _power_and_mel(
    padded: np.ndarray,
    starts: np.ndarray,
    window: np.ndarray,
    filters: np.ndarray,
    covered: np.ndarray,
    roots: np.ndarray,
    order: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """(bins, frames) power and (MEL_BANDS, frames) mel power."""
    size, blocks = len(window), len(starts) // LANES
    power = np.empty((size // 2 + 1, len(starts)), np.float32)
    mel = np.empty((MEL_BANDS, len(starts)), np.float32)
    rows, bins = np.empty((size, LANES), np.float32), np.empty((size + 2, LANES), np.float32)
    for block in range(blocks):
        for index in range(size):
            store(rows, index, gather(padded, starts, block * LANES, index) * window[index])
        real_transform(rows, roots, order, bins)
        for index in range(len(power)):
            re, im = load(bins, 2 * index), load(bins, 2 * index + 1)
            store(rows, index, re * re + im * im)
            store(power, index * blocks + block, load(rows, index))
        for channel in range(MEL_BANDS):
            energy = singles(0.0)
            for index in range(covered[channel, 0], covered[channel, 1] + 1):
                energy += load(rows, index) * filters[channel, index]
            store(mel, channel * blocks + block, larger(energy, POWER_FLOOR))
    return power, mel


@kernel
def _cepstra(log_mel: np.ndarray, floor: float, cosines: np.ndarray) -> np.ndarray:
    blocks = log_mel.shape[1] // LANES
    mfcc = np.empty((MFCC_COUNT, log_mel.shape[1]), np.float32)
    for block in range(blocks):
        for index in range(MFCC_COUNT):
            coefficient = singles(0.0)
            for channel in range(MEL_BANDS):
                coefficient += larger(load(log_mel, channel * blocks + block), floor) * cosines[index, channel]
            store(mfcc, index * blocks + block, coefficient)
    return mfcc
