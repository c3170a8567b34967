"""A call's course: its queue, its conversation, its holds and its transfers."""

import math
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from turnjudge.schema.call import Turn
from turnjudge.turns.spans import Span, gaps, outside, total

# In seconds:
_LEAST_SAID = 3.0  # by either party of a conversation; an answer to a menu is shorter
_PAUSE_BEFORE_HOLD = 2.0  # the rest of a silence before the music is already the hold
_SHORTEST_LAST_HOLD = 10.0  # a tone or a message after the goodbye is shorter
_MARGIN = 0.1  # by which a turn begins before its speech

_UNKNOWN = (math.nan, math.nan)
_FEWEST_RUNS, _RUNS_AFTER_A_WAIT, MANY_RUNS = 3, 4, 7  # of one party's speech


@dataclass(frozen=True)
class Course:
    """Times are seconds on the call's clock."""

    seconds: float
    queue_end: float = 0.0  # NaN if the waits are not known
    holds: Sequence[Span] = ()
    transfers: Sequence[float] = ()  # when each further agent begins

    @property
    def waits(self) -> list[Span]:
        return [*[(0.0, self.queue_end)] * (self.queue_end > 0), *self.holds]

    @classmethod
    def of(cls, turns: Sequence[Turn]) -> "Course":
        """What `marked` gave these turns, which are in order."""
        holds = [(turn.hold_start, turn.hold_end) for turn in turns if not math.isnan(turn.hold_start)]
        transfers = [_start(new) for old, new in pairwise(turns) if new.transfers_so_far > old.transfers_so_far]
        return cls(turns[0].recording_end, turns[0].queue_end, holds, transfers)

    def shifted(self, by: float) -> "Course":
        holds, transfers = [(start + by, end + by) for start, end in self.holds], [time + by for time in self.transfers]
        return Course(self.seconds + by, self.queue_end and max(self.queue_end + by, 0), holds, transfers)

    def marked(self, turns: Sequence[Turn]) -> list[Turn]:
        """The turns, in their own order, with the columns that carry all this through a turn table."""
        timed = sorted((_start(turn), number) for number, turn in enumerate(turns) if not math.isnan(turn.start))
        held: dict[int, Span] = {}
        for start, end in self.holds:
            if before := bisect_right(timed, (start, len(turns))):
                number = timed[before - 1][1]
                held[number] = held.get(number, (round(start, 2),))[0], round(end, 2)
        return [
            replace(
                turn,
                recording_end=round(self.seconds, 2),
                queue_end=round(self.queue_end, 2),
                hold_start=held.get(number, _UNKNOWN)[0],
                hold_end=held.get(number, _UNKNOWN)[1],
                transfers_so_far=sum(time <= _start(turn) + _MARGIN for time in self.transfers) + 0 * self.queue_end,
            )
            for number, turn in enumerate(turns)
        ]


def _start(turn: Turn) -> float:
    return turn.start + (0 if math.isnan(turn.file_offset) else turn.file_offset)


@dataclass(frozen=True)
class Parties:
    """A call's two parties, before it is known which is the customer."""

    turns: list[list[Span]]
    course: Course  # without transfers
    changes: Sequence[Sequence[float]] | None = None  # when another voice takes over each, if that was looked for
    is_agent: Sequence[bool] = (False, False)  # shown by a transfer
    caller: int = 0  # who waits in a call that never leaves the queue
    lone_side: int | None = None  # the only one of two channels with speech, played or live

    def without_asides(self, agent: int) -> list[list[Span]]:
        """The turns. Whatever the agents' side says during a wait is not to the customer, or is played."""
        return [outside(own, self.course.waits) if side == agent else own for side, own in enumerate(self.turns)]


def runs_of(parties: Sequence[Sequence[Span]]) -> int:
    """How often one party takes over from another, the first time included."""
    return len(list(groupby(who for _, who in sorted((span, n) for n, own in enumerate(parties) for span in own))))


def conversations(
    parties: Sequence[Sequence[Span]],
    waits: Sequence[Span],
    seconds: float,
    is_known: Callable[[Span, Sequence[Span]], bool] = lambda *_: False,
) -> list[Span]:
    """Those of the islands between the waits in which the parties converse.

    An answer to a menu or a curse at an announcement is no conversation. But two who speak once the waiting is over
    have reached each other, and so have two whose voices, by `is_known`, are those of the surer conversations.
    """
    islands = {island: within(parties, island) for island in gaps(waits, seconds)}
    runs = {island: count for island, own in islands.items() if (count := runs_of(own)) > 1}
    sure = [
        island
        for island, count in runs.items()
        if count >= (_RUNS_AFTER_A_WAIT if island[0] else MANY_RUNS)
        or (count >= _FEWEST_RUNS and sorted(map(total, islands[island]))[-2] >= _LEAST_SAID)
        or seconds - island[1] < _SHORTEST_LAST_HOLD
    ]
    return [island for island in runs if island in sure or is_known(island, sure)]


def course_of(talks: Sequence[Span], played: Sequence[Span], seconds: float) -> Course:
    """From each conversation's first and last speech, and all that the phone system plays."""
    if not talks:
        return Course(seconds, seconds if played else 0.0)
    holds = []
    for (_, paused), (resumed, _) in pairwise([*talks, (seconds, seconds)]):
        if own := [span for span in played if paused < sum(span) / 2 < resumed]:
            start = min(max(min(own)[0], paused), paused + _PAUSE_BEFORE_HOLD)
            if resumed < seconds:
                holds.append((start, resumed - _MARGIN))
            elif max(end for _, end in own) - min(own)[0] >= _SHORTEST_LAST_HOLD:
                holds.append((start, seconds))
    is_queued = any(sum(span) / 2 < talks[0][0] for span in played)
    return Course(seconds, max(talks[0][0] - _MARGIN, 0) * is_queued, holds)


def within(parties: Sequence[Sequence[Span]], island: Span) -> list[list[Span]]:
    return [[span for span in own if island[0] <= sum(span) / 2 < island[1]] for own in parties]


def extent(parties: Sequence[Sequence[Span]]) -> Span:
    return min(start for own in parties for start, _ in own), max(end for own in parties for _, end in own)
