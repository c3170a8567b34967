"""Finding turns as they come. Whenever the customer pauses, `turns/` is run on the last half minute."""

from collections import deque
from collections.abc import Iterator, Sequence
from functools import cache, partial

import numpy as np

from turnjudge.live.side import REMEMBERED, Found, Side, moved
from turnjudge.turns.finding import BREATH, LONGEST_FOUND_TURN, LONGEST_PAUSE, TURN_MARGIN
from turnjudge.turns.levels import SILENT, ceilings, noise_ceiling
from turnjudge.turns.played.recurrence import is_same_wave
from turnjudge.turns.played.signs import outside_played
from turnjudge.turns.spans import Span, union
from turnjudge.turns.voice_activity import first_speech, voice_detector

STEPS_PER_SECOND = 10

# In seconds:
_WINDOW = 30.0
_LONGEST_UNSEARCHED = 10.0
_UNHEARD_PAUSE = 1.0  # between searches during speech, in case the level does not show its end
_UNPAUSED = 8.0  # of sound without a pause stay undecided, since it takes that long to tell a song from speech

_PAUSE_STEPS = 5
_DROP = 15.0  # dB below the loudest frame since the last search, at which the customer may have paused
_ABOVE_NOISE = _AS_LOUD = 3.0  # dB


class TurnFinder:
    """Times are seconds into the call. A customer's turn that has been given out only ever grows."""

    def __init__(self, rate: int) -> None:
        self.now = 0.0
        self.waits: list[Span] = []  # in which the phone system plays
        self._rate, self._steps = rate, 0
        self._customer, self._agent = self._sides = Side(rate), Side(rate)
        self._searched = self._searched_both = 0.0
        self._search_at = np.inf
        self._recent: deque[float] = deque(maxlen=_PAUSE_STEPS)  # the customer's peak in each step
        self._loudest = self._noise = SILENT

    @property
    def is_speaking(self) -> bool:
        """Whether the last search left speech of the customer's undecided."""
        return bool(self._customer.ongoing)

    @property
    def is_idle(self) -> bool:
        """Whether there is no sound of the customer's that may yet become a turn."""
        return not self.is_speaking and not self._has_sounded

    @property
    def agents_turns(self) -> list[Span]:
        own = self._agent
        return [self._widened(turn) for turn in (*list(own.turns)[:-1], *own.joined(own.ongoing, self._customer))]

    def customers_audio(self, turn: Span) -> np.ndarray:
        return self._customer.audio.between(*turn).copy()

    def steps(self, block: np.ndarray) -> Iterator[list[Span]]:
        """For each step that a block of (samples, 2) completes, the customer's turns that are new or longer."""
        for side, samples in zip(self._sides, block.T, strict=True):
            side.audio.append(samples)
        while (self._steps + 1) * self._rate <= self._customer.audio.length * STEPS_PER_SECOND:
            self._steps += 1
            self.now = self._steps / STEPS_PER_SECOND
            self._follow_level()
            if (self._has_sounded and self._is_quiet) or self.now >= self._search_at:
                yield self.search()
            elif self.now >= self._searched_both + _LONGEST_UNSEARCHED:
                yield self.search(BREATH if self._is_quiet else _UNPAUSED)
            else:
                yield []

    def rest(self) -> list[Span]:
        self.now = self._customer.audio.length / self._rate
        return self.search(-BREATH)

    def may_go_on(self) -> bool:
        """Whether the customer's latest turn can still grow. If it takes a search to say, that is brought forward."""
        own = self._customer
        limit = own.turns[-1][1] + LONGEST_PAUSE
        if own.ongoing:
            return own.ongoing[0][0] <= limit
        if self._searched >= limit + BREATH or (self.now > limit and not self._has_sounded):
            return False
        self._search_at = min(self._search_at, limit + BREATH)
        return True

    def search(self, undecided: float = BREATH) -> list[Span]:
        """The customer's turns that are new or longer. Speech in the last `undecided` seconds waits for another."""
        if not self._steps:
            return []
        customer, agent = self._sides
        of_customer, of_agent = self._listen(undecided)
        speech = customer.decide(of_customer, self._horizon(of_customer, undecided))
        if of_agent:
            agent.extend(agent.decide(of_agent, self.now - min(undecided, BREATH)), customer)
            self._searched_both = self.now
        self._searched, self._search_at = self.now, np.inf
        if undecided <= BREATH:
            self._loudest = SILENT
            if customer.ongoing and customer.ongoing[-1][1] < self.now - 1 / STEPS_PER_SECOND:
                self._search_at = customer.ongoing[-1][1] + BREATH
            elif customer.ongoing:
                self._loudest, self._search_at = self._recent[-1], self.now + _UNHEARD_PAUSE
        turns = [self._widened(turn) for turn in customer.extend(speech, agent)]
        for side in self._sides:
            side.audio.needed_from = side.levels.needed_from = self._window[0]
        if customer.turns and customer.turns[-1][0] > self.now - LONGEST_FOUND_TURN - _WINDOW:
            customer.audio.needed_from = min(self._window[0], self._widened(customer.turns[-1])[0])
        return turns

    def _follow_level(self) -> None:
        """A cheap guess at when to search. Only the search says what was speech."""
        self._recent.append(peak := float(self._customer.measure_levels(self.now).max()))
        self._loudest = max(self._loudest, peak)
        if self._steps % STEPS_PER_SECOND == 0:
            self._noise = float(noise_ceiling(self._customer.levels.between(*self._window))[-1])

    @property
    def _has_sounded(self) -> bool:
        return self._loudest > self._noise + _ABOVE_NOISE

    @property
    def _is_quiet(self) -> bool:
        return max(self._recent) <= max(self._noise + _ABOVE_NOISE, self._loudest - _DROP)

    @property
    def _window(self) -> Span:
        return max(self._steps / STEPS_PER_SECOND - _WINDOW, 0.0), self.now

    def _horizon(self, found: Found, undecided: float) -> float:
        """Up to which the customer's speech is decided. A passage that goes on waits, so that it is judged once."""
        horizon, passages = self.now - undecided, union((span for span, _ in found.speech), BREATH)
        if passages and passages[-1][1] > horizon and passages[-1][0] > self.now - _LONGEST_UNSEARCHED:
            return min(horizon, passages[-1][0])
        return horizon

    def _listen(self, undecided: float) -> tuple[Found, Found | None]:
        """The customer's side, and the agent's if there is a turn to judge or it has not been searched for long."""
        window, sides = self._window, self._sides
        for side in sides:
            side.measure_levels(self.now)
        tracks, levels = [side.audio.clip(*window) for side in sides], [side.levels.between(*window) for side in sides]
        found: list[Found] = []

        def speech_above(ceilings: Sequence[np.ndarray]) -> list[list[Span]]:
            found[:] = [side.find(window, ceilings[at], listeners[at]) for at, side in enumerate(sides)]
            found[0].speech[:] = [own for own in found[0].speech if not self._is_copy(own[0])]
            speech = ([*side.speech, *(span for span, _ in own.speech)] for side, own in zip(sides, found, strict=True))
            return [[moved(span, -window[0]) for span in own if span[0] >= window[0]] for own in speech]

        with voice_detector() as detector:
            listeners = [cache(partial(first_speech, detector, track)) for track in tracks]
            is_waiting = bool(self.waits) and self.waits[-1][1] > window[0]
            if self.now < self._searched_both + _LONGEST_UNSEARCHED and not is_waiting:
                own = self._customer.find(window, ceilings(levels)[0], listeners[0])
                if not any(end <= self._horizon(own, undecided) for (_, end), _ in own.speech):
                    return own, None
            played = [moved(span, window[0]) for span in outside_played(tracks, levels, speech_above)[1].anywhere]
        fresh = (span for span in played if span[1] > self._searched_both - _UNPAUSED)
        self.waits = union([*self.waits, *fresh])[-REMEMBERED:]
        return found[0], found[1]

    def _is_copy(self, span: Span) -> bool:
        """Whether the agent's side has the same sound as loud. A greeting on both comes before any other sign."""
        own, other = (side.levels.between(*span).max() for side in self._sides)
        return bool(other > own - _AS_LOUD) and is_same_wave(*(side.audio.between(*span) for side in self._sides))

    def _widened(self, turn: Span) -> Span:
        return max(round(turn[0] - TURN_MARGIN, 2), 0.0), min(round(turn[1] + TURN_MARGIN, 2), self.now)
