"""Whether a recording really holds more than the telephone band, whatever its sample rate."""

import numpy as np

from turnjudge.recordings.recording import Recording, Track

WIDE_RATE = 16000
_FRAME = 256
_MOST_FRAMES = 48  # of each block
_HERTZ = np.fft.rfftfreq(_FRAME, 1 / WIDE_RATE)
_INSIDE = (_HERTZ >= 2000) & (_HERTZ <= 3400)
_ABOVE = (_HERTZ >= 4600) & (_HERTZ <= 6500)
_WINDOW = np.blackman(_FRAME).astype(np.float32)
_LARGEST_DROP = 10 ** (-32 / 10)


def is_narrow(recording: Recording, track: Track) -> bool:
    """True if `track`, opened at the wide rate, has next to nothing above 4 kHz in its loud frames."""
    if recording.source_rate < WIDE_RATE:
        return True
    inside = above = 0.0
    for block in track.blocks():
        frames = block[: len(block) // _FRAME * _FRAME].reshape(-1, _FRAME)
        rise = np.diff(frames)  # favours the frames with high frequencies, such as fricatives
        frames = frames[np.argsort(np.einsum("ij,ij->i", rise, rise))[-_MOST_FRAMES:]]
        power = (np.abs(np.fft.rfft(frames * _WINDOW)) ** 2).sum(axis=0)
        inside += power[_INSIDE].mean()
        above += power[_ABOVE].mean()
    return above < _LARGEST_DROP * inside
