"""Finding turns as they come. Whenever the customer pauses, `turns/` is run on the last half minute."""

from collections import deque
from collections.abc import Iterator, Sequence
from functools import cache, partial

import numpy as np

from turnjudge.live.tape import Clip, Tape
from turnjudge.turns.finding import BREATH, LONGEST_FOUND_TURN, LONGEST_PAUSE, TURN_MARGIN, join_pauses, speech_among
from turnjudge.turns.levels import FRAMES_PER_SECOND, SILENT, frame_levels, noise_ceiling
from turnjudge.turns.played.recurrence import is_same_wave
from turnjudge.turns.played.signs import outside_played
from turnjudge.turns.sounds import find_sounds
from turnjudge.turns.spans import Span, union
from turnjudge.turns.voice_activity import first_speech, voice_detector

STEPS_PER_SECOND = 10
CUSTOMER, AGENT = 0, 1
REMEMBERED = 200  # of each side's turns, stretches of speech and waits

# In seconds:
_WINDOW = 30.0
_LONGEST_UNSEARCHED = 10.0
_UNPAUSED = 8.0  # of sound without a pause stay undecided, since it takes that long to tell a song from speech

_PAUSE_STEPS = 5
_DROP = 15.0  # dB below the loudest frame since the last search, at which the customer may have paused
_ABOVE_NOISE = _AS_LOUD = 3.0  # dB


class _Side:
    def __init__(self, rate: int) -> None:
        self.audio, self.levels = Tape(rate), Tape(FRAMES_PER_SECOND)
        self.decided = 0.0  # sounds before this time are not looked at again
        self.speech: deque[Span] = deque(maxlen=REMEMBERED)
        self.peaks: deque[float] = deque(maxlen=REMEMBERED)
        self.turns: deque[Span] = deque(maxlen=REMEMBERED)
        self.ongoing: list[Span] = []  # speech that is too recent to be decided

    def measure_levels(self, now: float) -> np.ndarray:
        """Those of the frames since it was last asked."""
        self.levels.append(levels := frame_levels(self.audio.clip(self.levels.length / FRAMES_PER_SECOND, now)))
        return levels

    def joined(self, speech: Sequence[Span], other: "_Side") -> list[Span]:
        """Its latest turn and any further ones, with this new speech."""
        recent = [span for span in other.speech if speech and span[1] > speech[0][0] - LONGEST_PAUSE]
        return join_pauses([*list(self.turns)[-1:], *speech], [*recent, *other.ongoing])


class TurnFinder:
    """Times are seconds into the call. A customer's turn that has been given out only ever grows."""

    def __init__(self, rate: int) -> None:
        self.now = 0.0
        self.waits: list[Span] = []  # in which the phone system plays
        self._rate, self._steps = rate, 0
        self._sides = _Side(rate), _Side(rate)
        self._searched, self._search_at = 0.0, _LONGEST_UNSEARCHED
        self._recent: deque[float] = deque(maxlen=_PAUSE_STEPS)  # the customer's peak in each step
        self._loudest = self._noise = SILENT

    @property
    def is_speaking(self) -> bool:
        """Whether the last search left speech of the customer's undecided."""
        return bool(self._sides[CUSTOMER].ongoing)

    @property
    def agents_turns(self) -> list[Span]:
        own, other = self._sides[AGENT], self._sides[CUSTOMER]
        return [self._widened(turn) for turn in (*list(own.turns)[:-1], *own.joined(own.ongoing, other))]

    def customers_audio(self, turn: Span) -> np.ndarray:
        return self._sides[CUSTOMER].audio.between(*turn).copy()

    def steps(self, block: np.ndarray) -> Iterator[list[Span]]:
        """For each step that a block of (samples, 2) completes, the customer's turns that are new or longer."""
        for side, samples in zip(self._sides, block.T, strict=True):
            side.audio.append(samples)
        while (self._steps + 1) * self._rate <= self._sides[CUSTOMER].audio.length * STEPS_PER_SECOND:
            self._steps += 1
            self.now = self._steps / STEPS_PER_SECOND
            if self._has_paused():
                yield self.search()
            elif self.now >= self._search_at:
                is_overdue = self.now >= self._searched + _LONGEST_UNSEARCHED
                yield self.search(_UNPAUSED if is_overdue and not self._is_quiet else BREATH)
            else:
                yield []

    def rest(self) -> list[Span]:
        self.now = self._sides[CUSTOMER].audio.length / self._rate
        return self.search(-1.0)

    def may_go_on(self) -> bool:
        """Whether the customer's latest turn can still grow. This may take a search to rule out."""
        own = self._sides[CUSTOMER]
        if not own.turns:
            return False
        limit = own.turns[-1][1] + LONGEST_PAUSE
        if own.ongoing:
            return own.ongoing[0][0] <= limit
        if self._searched > limit + BREATH or (self.now > limit and not self._has_sounded):
            return False
        self._search_at = min(self._search_at, limit + BREATH)
        return True

    def search(self, undecided: float = BREATH) -> list[Span]:
        """The customer's turns that are new or longer. Speech in the last `undecided` seconds waits for another."""
        if self.now - self._searched < 1 / FRAMES_PER_SECOND and undecided > 0:
            return []
        found, sounds = self._listen()
        customer, decided = self._sides[CUSTOMER], []
        for number, side in enumerate(self._sides):
            horizon = self.now - (undecided if side is customer else min(undecided, BREATH))
            done = [(span, peak) for span, peak in found[number] if span[1] <= horizon]
            if side is customer and undecided == BREATH:  # a passage that goes on is judged once, when it is over
                last = union((span for span, _ in found[number]), BREATH)[-1:]
                is_open = last and last[0][1] > horizon and last[0][0] > self.now - _LONGEST_UNSEARCHED
                done = [one for one in done if not is_open or one[0][0] < last[0][0]]
            side.ongoing = [span for span, _ in found[number][len(done) :]]
            open_sounds = [start for start, end in sounds[number] if end > horizon]
            side.decided = max(side.decided, min([horizon, *open_sounds, *(start for start, _ in side.ongoing)]))
            side.decided = max([side.decided, *(span[1] for span, _ in done)])
            side.speech.extend(span for span, _ in done)
            side.peaks.extend(peak for _, peak in done)
            decided.append([span for span, _ in done])
        before = list(customer.turns)[-1:]
        grown = [self._extend(self._sides[side], self._sides[1 - side], decided[side]) for side in (CUSTOMER, AGENT)]
        self._searched, self._search_at = self.now, self.now + _LONGEST_UNSEARCHED
        if undecided <= BREATH:
            self._loudest = SILENT
            if customer.ongoing:
                self._search_at = max(customer.ongoing[-1][1] + BREATH, self.now + 2 / STEPS_PER_SECOND)
        self._forget()
        return [self._widened(turn) for turn in grown[CUSTOMER] if turn not in before]

    @property
    def _has_sounded(self) -> bool:
        return self._loudest > self._noise + _ABOVE_NOISE

    @property
    def _is_quiet(self) -> bool:
        return max(self._recent) <= max(self._noise + _ABOVE_NOISE, self._loudest - _DROP)

    def _has_paused(self) -> bool:
        """A guess from the levels alone, which is cheap. Only a search says what was speech."""
        own = self._sides[CUSTOMER]
        self._recent.append(peak := float(own.measure_levels(self.now).max()))
        self._loudest = max(self._loudest, peak)
        if self._steps % STEPS_PER_SECOND == 0:
            self._noise = float(noise_ceiling(own.levels.between(self._origin, self.now))[-1])
        return self._has_sounded and self._is_quiet

    @property
    def _origin(self) -> float:
        return max(self._steps / STEPS_PER_SECOND - _WINDOW, 0.0)

    def _listen(self) -> tuple[list[list[tuple[Span, float]]], list[list[Span]]]:
        """For each side, its undecided speech with the peaks, and the sounds that this was found among."""
        origin, sides = self._origin, self._sides
        for side in sides:
            side.measure_levels(self.now)
        tracks = [side.audio.clip(origin, self.now) for side in sides]
        levels = [side.levels.between(origin, self.now) for side in sides]
        known = [[(start - origin, end - origin) for start, end in side.speech if start >= origin] for side in sides]
        found: list[list[tuple[Span, float]]] = [[], []]
        heard: list[list[Span]] = [[], []]
        if not len(levels[0]):
            return found, heard

        def in_call(span: Span) -> Span:
            return round(span[0] + origin, 2), round(span[1] + origin, 2)

        def speech_above(ceilings: Sequence[np.ndarray]) -> list[list[Span]]:
            speech = []
            for number, side in enumerate(sides):
                ceiling = ceilings[number].copy()
                ceiling[: max(round((side.decided - origin) * FRAMES_PER_SECOND), 0)] = np.inf
                sounds = find_sounds(levels[number], ceiling)
                new = speech_among(sounds, tracks[number], listeners[number], side.peaks)
                if number == CUSTOMER:
                    new = [(span, peak) for span, peak in new if not _is_copy(span, tracks, levels)]
                found[number] = [(in_call(span), peak) for span, peak in new]
                edges = (np.divide(sound.edges, FRAMES_PER_SECOND).tolist() for sound in sounds)
                heard[number] = [in_call(span) for span in edges]
                speech.append([*known[number], *(span for span, _ in new)])
            return speech

        with voice_detector() as detector:
            listeners = [cache(partial(first_speech, detector, track)) for track in tracks]
            played = outside_played(tracks, levels, speech_above)[1]
        fresh = [span for span in map(in_call, played.anywhere) if span[1] > self._searched - _UNPAUSED]
        self.waits = union([*self.waits, *fresh])[-REMEMBERED:]
        return found, heard

    @staticmethod
    def _extend(own: _Side, other: _Side, speech: Sequence[Span]) -> list[Span]:
        turns = own.joined(speech, other)
        if own.turns:
            own.turns.pop()
        own.turns.extend(turns)
        return turns

    def _forget(self) -> None:
        origin, customer = self._origin, self._sides[CUSTOMER]
        for side in self._sides:
            side.audio.needed_from = side.levels.needed_from = origin
        if customer.turns and customer.turns[-1][0] > self.now - LONGEST_FOUND_TURN - _WINDOW:
            customer.audio.needed_from = min(origin, self._widened(customer.turns[-1])[0])

    def _widened(self, turn: Span) -> Span:
        return max(round(turn[0] - TURN_MARGIN, 2), 0.0), min(round(turn[1] + TURN_MARGIN, 2), self.now)


def _is_copy(span: Span, tracks: Sequence[Clip], levels: Sequence[np.ndarray]) -> bool:
    """Whether the agent's side has the same sound as loud. A greeting on both comes before all else that shows it."""
    own, other = (
        side[round(span[0] * FRAMES_PER_SECOND) : round(span[1] * FRAMES_PER_SECOND)].max() for side in levels
    )
    return bool(other > own - _AS_LOUD) and is_same_wave(*(track.cut(*span) for track in tracks))
