"""Where in a recording the speech of a transcript or log really is: on which channel, and whether at all."""

from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import TypeVar

import numpy as np

from turnjudge.audio.recording import Recording
from turnjudge.errors import log
from turnjudge.schema.call import SIDES, Turn
from turnjudge.turns.levels import FRAMES_PER_SECOND, ceilings, frame_levels
from turnjudge.turns.spans import Span

K = TypeVar("K", bound=Hashable)
_DEPTH = 30.0  # dB below a channel's loud frames at which it counts as silent
_CLEAR = 6.0  # dB by which two speakers' balances must differ for them to be on different channels
_SOUNDING = 0.3  # of a span, in which a channel must have sound of its own to hold that speech...
_ALONE = 0.1  # ...and of that time, the most that the other channel may have
_TAIL = 0.3  # seconds of sound that may lie beyond the times of a turn
_LEAST_UNCLAIMED, _UNCLAIMED_SHARE = 2.0, 0.25  # seconds, and the share of the channel's sound


@lru_cache(maxsize=1)
def levels_of(recording: Recording) -> np.ndarray:
    """(channels, frames). Several steps of one call need them."""
    return np.array([frame_levels(track) for track in recording.tracks])


class Channels:
    def __init__(self, recording: Recording) -> None:
        self._levels = levels_of(recording)

    def of_speakers(self, speech: Mapping[K, Sequence[Span]]) -> dict[K, str]:
        """`left` or `right` for each. Each channel is measured against its own peak, so gain does not matter."""
        if not self._levels.size:
            return dict.fromkeys(speech, SIDES[0])
        peaks = np.percentile(self._levels, 99, axis=1, keepdims=True)
        left, right = (self._levels - np.maximum(peaks, peaks.max() - _DEPTH)).clip(-_DEPTH, 0)
        totals = _running([left - right, np.ones(len(left))])
        sums = {speaker: _within(totals, spans).sum(axis=1) for speaker, spans in speech.items()}
        balance = {speaker: total / max(frames, 1) for speaker, (total, frames) in sums.items()}
        low, high = min(balance.values()), max(balance.values())
        # Steady noise on one line shifts every balance alike, so the divide lies between the speakers and not at zero.
        divide = (low + high) / 2 if high - low > _CLEAR else 0.0
        return {speaker: SIDES[bool(value < divide)] for speaker, value in balance.items()}

    def sounding(self, spans: Sequence[Span] | np.ndarray, reach: np.ndarray | float = 0.0) -> np.ndarray:
        """(channels, spans): the seconds with sound that is neither noise nor echo, up to `reach` around each span."""
        return (
            _within(self._sounding, np.reshape(spans, (-1, 2)) + np.multiply.outer(reach, [-1, 1])) / FRAMES_PER_SECOND
        )

    def alone(self, spans: Sequence[Span], reach: np.ndarray | float) -> list[str]:
        """For each span the channel that sounds in it while the other is silent, `reach` around it too; or empty."""
        own, around = self.sounding(spans), self.sounding(spans, reach)
        holds = (own > _SOUNDING * np.diff(np.reshape(spans, (-1, 2)))[:, 0]) & (around[::-1] <= _ALONE * own)
        return np.select(list(holds), SIDES, "").tolist()

    def trimmed(self, side: str, span: Span) -> Span:
        """The span without the silence of that channel at its ends."""
        first, last = (round(time * FRAMES_PER_SECOND) for time in span)
        frames = first + np.flatnonzero(np.diff(self._sounding[SIDES.index(side), first : last + 1]))
        return (int(frames[0]) / FRAMES_PER_SECOND, int(frames[-1] + 1) / FRAMES_PER_SECOND) if len(frames) else span

    def report_unclaimed(self, turns: Sequence[Turn], source: object, waits: Sequence[Span] = ()) -> None:
        """Say so if much of the sound on the customer's channel is in no turn, as when a transcript breaks off."""
        side = next((turn.channel for turn in turns if turn.role == "customer"), "")
        spans = np.reshape(
            sorted([*waits, *((turn.start, turn.end) for turn in turns if turn.end > turn.start)]), (-1, 2)
        )
        gaps = np.column_stack([np.r_[0, np.maximum.accumulate(spans[:, 1])], np.r_[spans[:, 0], 1e9]])
        own = self._sounding[-(side == "right"), -1] / FRAMES_PER_SECOND
        left_out = self.sounding(gaps, -_TAIL)[-(side == "right")].clip(min=0).sum()
        if left_out > max(_LEAST_UNCLAIMED, _UNCLAIMED_SHARE * own):
            log.warning(
                "%s: has no turns for %.0f s of the %.0f s of sound on the customer's side.", source, left_out, own
            )

    @cached_property
    def _sounding(self) -> np.ndarray:
        levels = self._levels
        return _running(levels > np.array(ceilings(list(levels))) if levels.size else levels)


def _running(values: Sequence[np.ndarray] | np.ndarray) -> np.ndarray:
    return np.cumulative_sum(values, axis=1, dtype=float, include_initial=True)


def _within(totals: np.ndarray, spans: Sequence[Span] | np.ndarray) -> np.ndarray:
    first, last = (np.array(spans) * FRAMES_PER_SECOND).clip(0, totals.shape[1] - 1).astype(int).T
    return totals[:, last] - totals[:, first]
