"""The turns and the course of a call that has a channel for each party."""

from collections.abc import Sequence

from turnjudge.audio.track import Track
from turnjudge.turns.course import Parties, conversations, course_of, extent, within
from turnjudge.turns.diarisation.strangers import is_stranger, unanswered_strangers
from turnjudge.turns.finding import as_turns
from turnjudge.turns.played.background import BREAK
from turnjudge.turns.played.signs import live_speech
from turnjudge.turns.spans import Span, gaps, outside, union


def stereo_parties(
    tracks: Sequence[Track], customer: int | None = None, announced: Sequence[Sequence[Span]] = ((), ())
) -> Parties:
    """The turns of the left and the right channel. `customer` is the number of their channel, if that is known."""
    speech, played = live_speech(tracks, announced)
    seconds, waits, system = tracks[0].seconds, played.anywhere, played.system
    heard = [side for side in (0, 1) if speech[side] or played.spans[side]]
    lone = heard[0] if len(heard) == 1 and speech[heard[0]] else None
    for place in conversations(speech, waits, seconds):
        for side in system or [side for side in (0, 1) if side != customer]:
            own, other = within(speech, place)[:: 1 - 2 * side]
            by_wait, is_agent = (place[0] > 0, place[1] < seconds), customer == 1 - side
            whole = customer is not None and (side in system or by_wait[0])
            strangers = unanswered_strangers(tracks[side], own, other, by_wait, is_agent=is_agent, whole=whole)
            speech[side], waits = outside(speech[side], strangers), [*waits, *union(strangers, BREAK)]

    def is_known(island: Span, places: Sequence[Span]) -> bool:
        """A voice on the phone system's channel may be its own. One that the agent has too is the agent's."""
        return bool(system) and not is_stranger(
            tracks[system[0]],
            within(speech, island)[system[0]],
            outside(speech[system[0]], gaps(places, seconds)),
            if_alone=True,
        )

    places = conversations(speech, waits, seconds, is_known)
    for side in system:
        waits += outside(speech[side], places)
        speech[side] = outside(speech[side], waits)
    turns = as_turns(speech, tracks[0])
    course = course_of([extent(within(speech, place)) for place in places], waits, seconds)
    caller = int(system == [0] or (not system and bool(speech[1])))
    return Parties(turns, course, caller=caller, lone_side=lone)
