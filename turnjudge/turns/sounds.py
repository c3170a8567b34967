"""The sounds of a channel, by level alone.

A sound is held together by its strong frames, in speech the vowels, which every codec keeps. Fainter frames, which
codecs add and remove, can move its edges only a little.
"""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from turnjudge.turns.levels import SILENT, quantile, running_peak

# In frames of 10 ms:
_SUSTAINED = 5  # levels are medians over this many, which removes clicks
_NEARBY = 40
_DIP = 25  # a shorter dip does not end a sound
_LONGEST_SOUND = 300  # a longer one is divided, and each part is judged by itself
_PHRASE = 150  # speech does not go on this long without a deep dip; music does
_CONSONANT = 12  # how far a sound may reach beyond its strong frames

# In dB:
_STRONG_DEPTH = 20.0  # below the peak nearby
_EDGE_DEPTH = 40.0  # below the sound's peak

_DIP_SHARE = 0.03  # of a phrase's frames


@dataclass(frozen=True, slots=True)
class Sound:
    """Frame numbers are [first, last)."""

    strong: tuple[int, int]  # from its first strong frame to its last
    edges: tuple[int, int]  # with the soft consonants around them
    peak: float  # dB of full scale
    contrast: float  # dB from its dips to its peak; for a short sound, the frames around it count as well


def find_sounds(levels: np.ndarray, ceiling: np.ndarray) -> list[Sound]:
    """The sounds that rise above `ceiling`, in order of time."""
    heard = np.where(levels > ceiling, levels, SILENT)
    padded = np.pad(heard, _SUSTAINED // 2, constant_values=SILENT)
    sustained = np.sort(sliding_window_view(padded, _SUSTAINED))[:, _SUSTAINED // 2]
    least = np.maximum(running_peak(sustained, _NEARBY, _NEARBY) - _STRONG_DEPTH, SILENT)
    strong = np.flatnonzero(sustained > least)
    sounds = []
    for run in np.split(strong, np.flatnonzero(np.diff(strong) > _DIP) + 1):
        if not len(run):
            continue
        for part in np.array_split(run, (run[-1] - run[0]) // _LONGEST_SOUND + 1):
            first, last = int(part[0]), int(part[-1]) + 1
            peak, reach = float(sustained[first:last].max()), max(first - _CONSONANT, 0)
            audible = reach + np.flatnonzero(heard[reach : last + _CONSONANT] > max(peak - _EDGE_DEPTH, SILENT))
            edges = min(first, int(audible[0])), max(last, int(audible[-1]) + 1)
            around = max(_PHRASE - (last - first), 0) // 2
            dips = quantile(levels[max(first - around, 0) : last + around], _DIP_SHARE)
            sounds.append(Sound((first, last), edges, peak, peak - dips))
    return sounds
