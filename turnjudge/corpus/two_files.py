"""The turns of a call that is stored as one file for each side."""

import math
from contextlib import closing
from dataclasses import replace

from turnjudge.audio.mixes import hold_one_mix
from turnjudge.audio.recording import Recording, Recordings
from turnjudge.corpus.transcribed import transcripts_of, words_of
from turnjudge.errors import TurnjudgeError
from turnjudge.formats.transcripts.beside import stems_of
from turnjudge.limits import LONGEST_CALL_HOURS
from turnjudge.schema.call import ORDER, SIDES, Call, Turn
from turnjudge.schema.location import File
from turnjudge.turns.finding import Span, find_turns
from turnjudge.turns.levels import FRAMES_PER_SECOND, echo_lag, frame_levels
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
    spans = _aligned_turns(sides, starts) if starts else [find_turns(side.tracks)[0] for side in sides]
    customer = customer_side(spans, call.customer, sides[0].path)
    turns = []
    for side, recording in enumerate(sides):
        role, path = "customer" if side == customer else "agent", recording.path
        own = [Turn(path, start, end, role, file_offset=offsets[side]) for start, end in spans[side]]
        beside = [transcript for transcript in call.transcripts if path.stem in stems_of(transcript.name)]
        turns += with_words(own, words_of(transcripts_of(call, beside)), path)
    return sorted(turns, key=lambda turn: turn.start + (turn.file_offset if aligned else 0))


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


def customer_side(spans: list[list[Span]], who: str, file: File) -> int:
    """Which of two aligned sides `who` means."""
    if who in SIDES:
        return SIDES.index(who)
    if not all(spans):
        raise TurnjudgeError(f"{file}: only one side speaks. Name the channel with --customer left or right.")
    return (spans[0][0] > spans[1][0]) == (who == "first")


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


def _aligned_turns(sides: list[Recording], offsets: list[float]) -> list[list[Span]]:
    """Found on one clock, so that each side's echo on the other is seen for what it is."""
    starts = [offset - min(offsets) for offset in offsets]
    seconds = max(start + side.seconds for start, side in zip(starts, sides, strict=True))
    with (
        closing(sides[0].tracks[0].placed(starts[0], seconds)) as left,
        closing(sides[1].tracks[0].placed(starts[1], seconds)) as right,
    ):
        found = find_turns([left, right])
    return [
        [(round(max(a - start, 0), 3), round(min(b - start, side.seconds), 3)) for a, b in spans]
        for spans, start, side in zip(found, starts, sides, strict=True)
    ]
