"""Whether a recording really holds more than the telephone band, whatever its sample rate."""

import numpy as np

from turnjudge.audio.recording import Recording
from turnjudge.audio.track import Track

WIDE_RATE = 16000
_FRAME = 256
_MOST_FRAMES = 1024  # of each block
_WINDOW = np.blackman(_FRAME) / np.linalg.norm(np.blackman(_FRAME))
_INSIDE, _ABOVE = np.arange(2000, 3401, 125), np.arange(4625, 7001, 125)  # hertz
# So few frequencies are needed that one matrix product is several times quicker than the FFT.
_PROBES = np.exp(2j * np.pi / WIDE_RATE * np.outer(np.arange(_FRAME), [*_INSIDE, *_ABOVE])) * _WINDOW[:, None]
_PROBE_PARTS = _PROBES.astype(np.complex64).view(np.float32)
_BAND_MEANS = np.repeat(np.diag([1 / len(_INSIDE), 1 / len(_ABOVE)]), [2 * len(_INSIDE), 2 * len(_ABOVE)], axis=0)
_SILENT = 1e-11

# What telephone audio may have above 4 kHz after it has been saved at a higher rate:
_STEADY_NOISE = 6.0  # times that band's level in the pauses...
_LOUDEST_NOISE = 10 ** (-35 / 10)  # ...which is at least this far below the loudest frame
_CODING_NOISE = 10 ** (-28 / 10)  # of the frame's level: mu-law and ADPCM add noise in proportion
_LEAKAGE = 0.05  # of the top of the telephone band: clipping and poor resamplers spill over
_SMALLEST_EXCESS = 10 ** (-40 / 10)


def is_narrow(recording: Recording, track: Track) -> bool:
    """True if `track`, opened at the wide rate, has nothing above 4 kHz but noise and the by-products of coding."""
    return recording.source_rate < WIDE_RATE or sounds_narrow(track)


def sounds_narrow(track: Track) -> bool:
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
    frames = frames[:: len(frames) // _MOST_FRAMES + 1]
    frames = frames - frames.mean(axis=1, keepdims=True)
    whole = np.einsum("ij,ij->i", frames, frames) / _FRAME
    return np.column_stack([whole, (frames @ _PROBE_PARTS) ** 2 @ _BAND_MEANS])
