"""Which channel each speaker of a transcript is on, by where the speech is."""

from collections.abc import Mapping, Sequence

import numpy as np

from turnjudge.recordings.recording import Recording
from turnjudge.turns.call import SIDES
from turnjudge.turns.finding import Span
from turnjudge.turns.levels import FRAMES_PER_SECOND, frame_levels

_DEPTH = 30.0  # dB below a channel's loud frames at which it counts as silent
_CLEAR = 6.0  # dB by which two speakers' balances must differ for them to be on different channels


def channels_of(speech: Mapping[str, Sequence[Span]], recording: Recording) -> dict[str, str]:
    """`left` or `right` for each speaker. Each channel is measured against its own peak, so gain does not matter."""
    levels = np.array([frame_levels(track) for track in recording.tracks])
    if not levels.size:
        return dict.fromkeys(speech, SIDES[0])
    peaks = np.percentile(levels, 99, axis=1, keepdims=True)
    left, right = (levels - np.maximum(peaks, peaks.max() - _DEPTH)).clip(-_DEPTH, 0)
    total = np.r_[0, np.cumsum(left - right, dtype=float)]
    balance = {}
    for speaker, spans in speech.items():
        first, last = (np.array(spans) * FRAMES_PER_SECOND).clip(0, len(left)).astype(int).T
        balance[speaker] = (total[last] - total[first]).sum() / max((last - first).sum(), 1)
    low, high = min(balance.values()), max(balance.values())
    # Steady noise on one line shifts every balance alike, so the divide lies between the speakers and not at zero.
    divide = (low + high) / 2 if high - low > _CLEAR else 0.0
    return {speaker: SIDES[bool(value < divide)] for speaker, value in balance.items()}
