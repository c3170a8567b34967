"""The turns of a call that is stored as one file for each side."""

import math
from contextlib import closing
from dataclasses import replace

from turnjudge.audio.mixes import hold_one_mix
from turnjudge.audio.recording import Recording, Recordings
from turnjudge.audio.track import Track
from turnjudge.corpus.found import blank_turn, customer_of, never_speaks, with_transfers
from turnjudge.corpus.transcribed import transcripts_of, words_of
from turnjudge.errors import TurnjudgeError
from turnjudge.formats.transcripts.beside import stems_of
from turnjudge.limits import LONGEST_CALL_HOURS
from turnjudge.schema.call import ORDER, SIDES, Call, Turn
from turnjudge.schema.location import File
from turnjudge.turns.course import Course
from turnjudge.turns.finding import as_turns
from turnjudge.turns.levels import FRAMES_PER_SECOND, echo_lag, frame_levels
from turnjudge.turns.played.signs import live_speech
from turnjudge.turns.spans import Span
from turnjudge.turns.stereo import stereo_parties
from turnjudge.turns.words import with_words

PAIR_HINT = (
    "Say which holds the customer with --customer in or --customer out. "
    "Asterisk's -in file has the voice of the party whose channel was recorded."
)
_LATEST_START = 2.0  # seconds by which one side may start after the other, beyond the difference in length
_SAME_LENGTH = 0.1  # seconds; a few packets


def two_file_turns(call: Call, recordings: Recordings) -> list[Turn]:
    """Times stay those of each side's own file. `file_offset` places the file in the call, if that is known."""
    sides, offsets = _sides(call, recordings)
    aligned = not math.isnan(offsets[0])
    starts = offsets if aligned else _by_echo(sides)
    course = None
    if starts:
        customer, spans, course = _aligned_turns(sides, starts, call.customer)
    else:
        customer, spans = SIDES.index(call.customer), [_live_turns(side.tracks[0]) for side in sides]
        if not spans[customer] and spans[1 - customer]:
            raise never_speaks(sides[customer].path)
    turns = []
    for side, recording in enumerate(sides):
        role, path = "customer" if side == customer else "agent", recording.path
        own = [Turn(path, start, end, role, file_offset=offsets[side]) for start, end in spans[side]]
        beside = [transcript for transcript in call.transcripts if path.stem in stems_of(transcript.name)]
        turns += with_words(own, words_of(transcripts_of(call, beside)), path)
    turns.sort(key=lambda turn: turn.start + (turn.file_offset if aligned else 0))
    turns = turns or [blank_turn(sides[0].path)]
    return course.shifted(min(offsets)).marked(turns) if course and aligned else turns


def in_their_files(call: Call, recordings: Recordings) -> list[Turn]:
    """A table's turns, each in the file of its role."""
    sides, offsets = _sides(call, recordings)
    return [_in_its_file(turn, SIDES.index(call.customer), sides, offsets) for turn in call.turns]


def _sides(call: Call, recordings: Recordings) -> tuple[list[Recording], list[float]]:
    assert call.file is not None and call.other_file is not None
    sides = [_side(call.file, recordings), _side(call.other_file, recordings)]
    if hold_one_mix(sides[0].tracks[0], sides[1].tracks[0]):
        raise TurnjudgeError(
            f"{call.file} and {call.other_file.name}: hold the same sound, so neither is one side of a call. "
            "Remove one, and use --customer first or second."
        )
    offsets = _offsets(call, sides)
    shows_order = not math.isnan(offsets[0]) and not call.turns and math.isnan(call.agent_offset)
    if call.customer not in SIDES and not (call.customer in ORDER and shows_order):
        raise TurnjudgeError(f"{call.file} and {call.other_file.name}: are the two sides of one call. {PAIR_HINT}")
    return sides, offsets


def _side(path: File, recordings: Recordings) -> Recording:
    recording = recordings.get(path)
    if not recording.is_mono:
        raise TurnjudgeError(f"{path}: has two different channels, but is given as one side of a call. Give it alone.")
    return recording


def _offsets(call: Call, sides: list[Recording]) -> list[float]:
    late = call.agent_offset
    if math.isnan(late):
        return [0.0, 0.0] if abs(sides[0].seconds - sides[1].seconds) <= _SAME_LENGTH else [math.nan, math.nan]
    customer, agent = sides[::-1] if call.customer == "right" else sides
    if not -agent.seconds < late < min(customer.seconds, LONGEST_CALL_HOURS * 3600):
        raise TurnjudgeError(f"{agent.path}: an `agent_offset` of {late:g} puts it outside the call. Give seconds.")
    return [late, 0.0] if call.customer == "right" else [0.0, late]


def _by_echo(sides: list[Recording]) -> list[float]:
    """Where the files start, nearly enough to see each one's echo for what it is; empty if there is none."""
    reach = abs(sides[0].seconds - sides[1].seconds) + _LATEST_START
    if min(side.seconds for side in sides) < _LATEST_START:
        return []
    lag = echo_lag(frame_levels(sides[0].tracks[0]), frame_levels(sides[1].tracks[0]), round(reach * FRAMES_PER_SECOND))
    return [] if lag is None else [0.0, lag / FRAMES_PER_SECOND]


def _in_its_file(turn: Turn, customer: int, sides: list[Recording], offsets: list[float]) -> Turn:
    side = customer if turn.role == "customer" else 1 - customer
    if turn.file not in (None, sides[side].path):
        return turn
    offset = offsets[side] if math.isnan(turn.file_offset) else turn.file_offset
    return replace(turn, file=sides[side].path, file_offset=offset)


def _aligned_turns(sides: list[Recording], offsets: list[float], who: str) -> tuple[int, list[list[Span]], Course]:
    """The customer's side, each side's turns in its own file, and the course from when the earlier file starts.

    They are found on one clock, so that each side's echo on the other is seen for what it is.
    """
    starts = [offset - min(offsets) for offset in offsets]
    seconds = max(start + side.seconds for start, side in zip(starts, sides, strict=True))
    with (
        closing(sides[0].tracks[0].placed(starts[0], seconds)) as left,
        closing(sides[1].tracks[0].placed(starts[1], seconds)) as right,
    ):
        parties = stereo_parties([left, right], SIDES.index(who) if who in SIDES else None)
        customer = customer_of(parties, who, [left, right], sides[0].path)
        course = with_transfers(parties, 1 - customer, (right, left)[customer])
    spans = [
        [(round(max(a - start, 0), 3), round(min(b - start, side.seconds), 3)) for a, b in own]
        for own, start, side in zip(parties.without_asides(1 - customer), starts, sides, strict=True)
    ]
    return customer, spans, course


def _live_turns(track: Track) -> list[Span]:
    return as_turns(live_speech([track])[0], track)[0]
