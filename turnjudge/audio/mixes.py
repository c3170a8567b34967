"""Telling one mix that was recorded twice from the two sides of a call."""

import numpy as np

from turnjudge.audio.track import Track

# Two channels hold one mix if nearly all their loud frames differ by the same gain.
_MIX_FRAME = 256  # samples
_MIX_SHARE, _MIX_SPREAD = 0.97, 3.0  # that many frames lie within this many dB of the mean difference
_MIX_DEPTH, _ABOVE_NOISE = 0.003, 4.0  # a loud frame has more than these times the peak's energy and the floor's
_MIX_FRAMES, _MIX_LIKENESS = 200, 0.5  # with fewer loud frames, the waves must also have this squared correlation
_OWN_GAIN, _OWN_RUN, _OWN_FRAMES = 12.0, 6, 30  # speech on one channel alone: dB, frames in a row, and such frames
_MEAN = np.full(_MIX_FRAME, 1 / _MIX_FRAME, np.float32)
_BLOCK_SECONDS = 8


def hold_one_mix(one: Track, other: Track) -> bool:
    products = []
    for blocks in zip(one.blocks(_BLOCK_SECONDS), other.blocks(_BLOCK_SECONDS), strict=False):
        size = min(map(len, blocks)) // _MIX_FRAME * _MIX_FRAME
        left, right = frames = [block[:size].reshape(-1, _MIX_FRAME) for block in blocks]
        for side in frames:
            side -= (side @ _MEAN)[:, None]
        products.append([np.einsum("ij,ij->i", a, b) for a, b in ((left, left), (right, right), (left, right))])
    return _is_one_mix(*np.hstack(products, dtype=float))


def _is_one_mix(left: np.ndarray, right: np.ndarray, both: np.ndarray) -> bool:
    """From each frame's energy in either channel, and the product of the two."""
    if not left.any() or not right.any():
        return False
    energies = np.array([left / left.mean(), right / right.mean()])
    floor, peak = np.sort(energies)[:, [len(left) // 10, len(left) * 99 // 100]].max(axis=0)
    floor = max(_ABOVE_NOISE * floor, _MIX_DEPTH * peak, 1e-20)  # what the noisier channel hides is no difference
    gains = 10 * np.log10((energies[0] + floor) / (energies[1] + floor))[(energies > floor).any(axis=0)]
    if min(_stands_out(gains), _stands_out(-gains)) >= _OWN_FRAMES:  # a conversation after a long queue on both
        return False
    is_sure = len(gains) >= _MIX_FRAMES or both.sum() ** 2 > _MIX_LIKENESS * left.sum() * right.sum()
    return bool(is_sure and (np.abs(gains) < _MIX_SPREAD).sum() >= _MIX_SHARE * len(gains))


def _stands_out(gains: np.ndarray) -> int:
    """Lost packets also part the channels, but not for as long as a syllable."""
    return int((np.convolve(np.r_[0, gains > _OWN_GAIN], np.ones(_OWN_RUN)) == _OWN_RUN).sum())
