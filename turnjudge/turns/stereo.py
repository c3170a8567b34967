"""The turns and the course of a call that has a channel for each party."""

from collections.abc import Sequence

from turnjudge.audio.track import Track
from turnjudge.turns.course import Parties, conversations, course_of, extent, within
from turnjudge.turns.diarisation.strangers import unanswered_strangers
from turnjudge.turns.finding import as_turns
from turnjudge.turns.played.signs import live_speech
from turnjudge.turns.spans import Span, outside, union

_SONG_BREAK = 2.5  # seconds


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
            by_wait, inside = (place[0] > 0, place[1] < seconds), customer == 1 - side
            strangers = unanswered_strangers(tracks[side], own, other, by_wait, inside=inside)
            speech[side], waits = outside(speech[side], strangers), [*waits, *union(strangers, _SONG_BREAK)]
    places = conversations(speech, waits, seconds)
    for side in system:
        waits += outside(speech[side], places)
        speech[side] = outside(speech[side], waits)
    turns = as_turns(speech, tracks[0])
    course = course_of([extent(within(speech, place)) for place in places], waits, seconds)
    caller = int(system == [0] or (not system and bool(speech[1])))
    return Parties(turns, course, caller=caller, lone_side=lone)
