"""A call's turns as they are found in its audio, with the customer named by channel or by who speaks first."""

import math
from collections.abc import Sequence
from dataclasses import replace

from turnjudge.audio.recording import Recording
from turnjudge.audio.track import Track
from turnjudge.errors import TurnjudgeError, log
from turnjudge.schema.call import CUSTOMER_HINT, ORDER, SIDES, Turn
from turnjudge.schema.cue import Cue
from turnjudge.schema.location import File
from turnjudge.schema.statuses import NO_CUSTOMER
from turnjudge.turns.course import Course, Parties
from turnjudge.turns.diarisation.strangers import transfers_at
from turnjudge.turns.finding import find_turns
from turnjudge.turns.levels import is_dead, is_silent
from turnjudge.turns.played.announcements import announced
from turnjudge.turns.spans import Span, gaps, outside, total
from turnjudge.turns.stereo import stereo_parties
from turnjudge.turns.words import with_words

# In seconds:
_LONGEST_GREETING = 30.0  # an agent who says more has someone to talk to
_SHORTEST_MIX = 15.0
_LISTENING = 1.8  # a pause in which another party may speak

_LISTENING_SHARE = 0.2  # of one side of a conversation, at least


def found_turns(recording: Recording, who: str, words: Sequence[Cue] = ()) -> list[Turn]:
    """In order, with the text of the `words`, which name no speakers. A call without speech gets one blank row."""
    _check_customer(recording, who)
    if who == "only":
        turns, course = _alone(recording), Course(recording.seconds, math.nan)
    elif recording.is_mono:
        turns, course = _in_mix(recording, "", who, announced(words))
    else:
        turns, course = _in_stereo(recording, who, announced(words))
    turns.sort(key=lambda turn: turn.start)
    if words:
        turns = with_words(turns, words, recording.path, course.waits)
    return course.marked(turns or [blank_turn(recording.path)])


def blank_turn(file: File) -> Turn:
    """What keeps a call in the table though nobody speaks in it."""
    return Turn(file, role="agent", status=NO_CUSTOMER)


def customer_of(parties: Parties, who: str, tracks: Sequence[Track], file: File) -> int:
    """Which of two aligned sides `who` means. Raises if the call speaks against that."""
    queue, seconds = [(0.0, parties.course.queue_end)], tracks[0].seconds
    talk = [outside(own, queue) for own in parties.turns]
    queueing = [side for side, own in enumerate(parties.turns) if len(own) > len(talk[side])]
    if who in SIDES:
        side = SIDES.index(who)
    elif all(talk):
        side = (talk[0][0] > talk[1][0]) == (who == "first")
        if queueing == [1 - side]:
            raise TurnjudgeError(
                f"{file}: --customer {who} points to the {SIDES[side]} channel, but it is the {SIDES[1 - side]} that "
                "speaks while the call is queued. Name the channel with --customer left or right."
            )
    elif parties.course.queue_end < seconds or len(queueing) == 2:
        raise TurnjudgeError(f"{file}: only one side speaks. Name the channel with --customer left or right.")
    else:
        return parties.caller
    is_heard = parties.turns[side] or parties.course.queue_end
    if not is_heard and (is_dead(tracks[side]) or not 0 < total(parties.turns[1 - side]) < _LONGEST_GREETING):
        raise never_speaks(file)
    return int(side)


def never_speaks(file: File) -> TurnjudgeError:
    return TurnjudgeError(f"{file}: the customer never speaks. Check --customer, and listen to the file.")


def with_transfers(parties: Parties, agent: int, track: Track) -> Course:
    course, speech = parties.course, parties.without_asides(agent)[agent]
    if parties.changes is not None:
        return replace(course, transfers=parties.changes[agent])
    return replace(course, transfers=transfers_at(course.holds, track, speech))


def _alone(recording: Recording) -> list[Turn]:
    if not recording.is_mono and not any(map(is_silent, recording.tracks)):
        raise TurnjudgeError(f"{recording.path}: has two different channels. Use --customer left or right.")
    found = find_turns(recording.tracks)
    if not any(found):
        raise never_speaks(recording.path)
    channels = ("",) if recording.is_mono else SIDES
    return [
        Turn(recording.path, *span, channel=side) for side, own in zip(channels, found, strict=True) for span in own
    ]


def _in_stereo(recording: Recording, who: str, played: Sequence[Span]) -> tuple[list[Turn], Course]:
    parties = stereo_parties(recording.tracks, SIDES.index(who) if who in SIDES else None, [played, played])
    if (lone := parties.lone_side) is not None:
        if _may_be_mix(parties, lone, recording.tracks[lone], who):
            return _in_mix(recording, SIDES[lone], who, played)
        if who == SIDES[lone] and parties.turns[lone]:
            log.warning(
                "%s: the agent's side is silent, and the other is taken for the customer alone.", recording.path
            )
    customer = customer_of(parties, who, recording.tracks, recording.path)
    course = with_transfers(parties, 1 - customer, recording.tracks[1 - customer])
    return _turns(parties, customer, recording.path, SIDES), course


def _may_be_mix(parties: Parties, side: int, track: Track, who: str) -> bool:
    """Whether the only channel with speech may hold both parties. One side pauses to listen, and has one voice."""
    from turnjudge.turns.diarisation.separate import OneVoice, separate_speakers

    turns, is_queued = parties.turns[side], bool(parties.course.waits)
    listening = total(gap for gap in gaps(turns, 0)[1:] if gap[1] - gap[0] > _LISTENING)
    is_busy = total(turns) > _SHORTEST_MIX and listening < _LISTENING_SHARE * (turns[-1][1] - turns[0][0])
    if who == SIDES[side] if is_queued else (is_busy or who in ORDER):
        return True
    try:
        return any(separate_speakers(track).turns)
    except OneVoice:
        return False
    except TurnjudgeError:  # the voices of a queue are often in doubt, and the customer's own channel is silent
        return not is_queued or who in ORDER


def _in_mix(recording: Recording, channel: str, who: str, played: Sequence[Span]) -> tuple[list[Turn], Course]:
    from turnjudge.turns.diarisation.separate import separate_speakers

    path, track = recording.path, recording.track(channel)
    layout = f"has speech on the {channel} channel alone" if channel else "has one channel, or the same sound in both"
    no_side = TurnjudgeError(
        f"{path}: {layout}, so --customer {who} does not tell its voices apart. Use --customer first or second if it "
        "holds both voices, or --customer only if it holds the customer's alone."
    )
    try:
        parties = separate_speakers(track, played)
    except TurnjudgeError as error:
        lone = "only one side speaks, and it " * bool(channel)
        raise no_side if who in SIDES else TurnjudgeError(f"{path}: {lone}{error}") from None
    if who in SIDES and any(parties.turns):
        raise no_side
    if not any(parties.turns):  # a queue alone sounds the same on both channels
        return [], parties.course
    customer = ORDER.index(who)
    if parties.is_agent[customer]:
        raise TurnjudgeError(
            f"{path}: the voice that --customer {who} points to does not stay after a hold, so it may be an agent's. "
            "Check who speaks first, or give the turns with --turns or a diarised transcript."
        )
    return _turns(parties, customer, path, (channel, channel)), with_transfers(parties, 1 - customer, track)


def _turns(parties: Parties, customer: int, file: File, channels: Sequence[str]) -> list[Turn]:
    return [
        Turn(file, start, end, "customer" if side == customer else "agent", channels[side])
        for side, spans in enumerate(parties.without_asides(1 - customer))
        for start, end in spans
    ]


def _check_customer(recording: Recording, who: str) -> None:
    if not who:
        raise TurnjudgeError(f"{recording.path}: does not show who the customer is. {CUSTOMER_HINT}")
    if who not in (*SIDES, *ORDER, "only"):
        raise TurnjudgeError(
            f"{recording.path}: has no transcript that could name '{who}'. {CUSTOMER_HINT} "
            "A `customer` column in the ratings overrides the option."
        )
