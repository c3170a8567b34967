"""Whether a recording really holds more than the telephone band, whatever its sample rate."""

import numpy as np

from turnjudge.recordings.recording import Recording, Track

WIDE_RATE = 16000
_FRAME = 256
_MOST_FRAMES = 1024  # of each block
_WINDOW = np.blackman(_FRAME).astype(np.float32)
_HERTZ = np.fft.rfftfreq(_FRAME, 1 / WIDE_RATE)
_BANDS = np.array([(low <= _HERTZ) & (high >= _HERTZ) for low, high in ((190, 8000), (2000, 3400), (4600, 7000))])
_BAND_MEANS = (_BANDS / _BANDS.sum(axis=1, keepdims=True)).T.astype(np.float32)
_SILENT = 1e-9

# What telephone audio may have above 4 kHz after it has been saved at a higher rate:
_STEADY_NOISE = 6.0  # times that band's level in the pauses...
_LOUDEST_NOISE = 10 ** (-35 / 10)  # ...which is at least this far below the loudest frame
_CODING_NOISE = 10 ** (-28 / 10)  # of the frame's level: mu-law and ADPCM add noise in proportion
_LEAKAGE = 0.05  # of the top of the telephone band: clipping and poor resamplers spill over
_SMALLEST_EXCESS = 10 ** (-40 / 10)


def is_narrow(recording: Recording, track: Track) -> bool:
    """True if `track`, opened at the wide rate, has nothing above 4 kHz but noise and the by-products of coding."""
    if recording.source_rate < WIDE_RATE:
        return True
    levels = np.concatenate([_band_levels(block) for block in track.blocks()])
    whole, inside, above = levels[levels[:, 0] > _SILENT].T
    if not len(whole):
        return False
    steady = min(np.sort(above)[len(above) // 5], _LOUDEST_NOISE * whole.max())
    excess = above - _STEADY_NOISE * steady - _CODING_NOISE * whole - _LEAKAGE * inside
    return bool(excess[excess > 0].sum() < _SMALLEST_EXCESS * inside.sum())


def _band_levels(samples: np.ndarray) -> np.ndarray:
    """For some of the frames, the mean power of all the spectrum, of the telephone band's top, and above it."""
    frames = samples[: len(samples) // _FRAME * _FRAME].reshape(-1, _FRAME)
    spectra = np.fft.rfft(frames[:: len(frames) // _MOST_FRAMES + 1] * _WINDOW)
    return (spectra.real**2 + spectra.imag**2) @ _BAND_MEANS
