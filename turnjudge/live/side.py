"""One party's side of a running call: its recent audio, and the speech and turns that were found in it."""

from collections import deque
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from turnjudge.live.tape import Tape
from turnjudge.turns.finding import LONGEST_PAUSE, join_pauses, speech_among
from turnjudge.turns.levels import FRAMES_PER_SECOND, frame_levels
from turnjudge.turns.sounds import find_sounds
from turnjudge.turns.spans import Span

REMEMBERED = 200  # turns and stretches of speech


class Found(NamedTuple):
    """What has not been decided yet, in order. Times are seconds into the call."""

    speech: list[tuple[Span, float]]  # each with its peak
    sounds: list[Span]  # whether speech or not


class Side:
    def __init__(self, rate: int) -> None:
        self.audio, self.levels = Tape(rate), Tape(FRAMES_PER_SECOND)
        self.speech: deque[Span] = deque(maxlen=REMEMBERED)
        self.turns: deque[Span] = deque(maxlen=REMEMBERED)
        self.ongoing: list[Span] = []  # speech that is too recent to be decided
        self._peaks: deque[float] = deque(maxlen=REMEMBERED)
        self._decided = 0.0  # sounds before this time are not looked at again

    def measure_levels(self, now: float) -> np.ndarray:
        """Those of the frames since it was last asked."""
        self.levels.append(levels := frame_levels(self.audio.clip(self.levels.length / FRAMES_PER_SECOND, now)))
        return levels

    def find(self, window: Span, ceiling: np.ndarray, listen: Callable[..., float | None]) -> Found:
        """`ceiling` and `listen` are those of the `window`, with its start as their 0."""
        origin, ceiling = window[0], ceiling.copy()
        ceiling[: max(round((self._decided - origin) * FRAMES_PER_SECOND), 0)] = np.inf
        sounds = find_sounds(self.levels.between(*window), ceiling)
        speech = speech_among(sounds, self.audio.clip(*window), listen, self._peaks)
        edges = ((first / FRAMES_PER_SECOND, last / FRAMES_PER_SECOND) for first, last in (own.edges for own in sounds))
        return Found([(moved(span, origin), peak) for span, peak in speech], [moved(span, origin) for span in edges])

    def decide(self, found: Found, horizon: float) -> list[Span]:
        """Keeps and returns the speech that ends by `horizon`."""
        done = {span: peak for span, peak in found.speech if span[1] <= horizon}
        self.ongoing = [span for span, _ in found.speech if span not in done]
        opened = min([horizon, *(start for start, end in [*found.sounds, *self.ongoing] if end > horizon)])
        self._decided = max([self._decided, opened, *(end for _, end in done)])
        self.speech.extend(done)
        self._peaks.extend(done.values())
        return list(done)

    def joined(self, speech: Sequence[Span], other: "Side") -> list[Span]:
        """Its latest turn and any further ones, with this new speech."""
        recent = [span for span in other.speech if speech and span[1] > speech[0][0] - LONGEST_PAUSE]
        return join_pauses([*list(self.turns)[-1:], *speech], [*recent, *other.ongoing])

    def extend(self, speech: Sequence[Span], other: "Side") -> list[Span]:
        """The turns that this speech opens or makes longer."""
        turns, latest = self.joined(speech, other), self.turns.pop() if self.turns else None
        self.turns.extend(turns)
        return [turn for turn in turns if turn != latest]


def moved(span: Span, seconds: float) -> Span:
    return round(span[0] + seconds, 2), round(span[1] + seconds, 2)
