"""The turns of one call: as given, transcribed, or found in its audio. Nothing here guesses who the customer is."""

from collections.abc import Sequence
from dataclasses import replace

from turnjudge.errors import TurnjudgeError
from turnjudge.recordings.recording import Recording, Shelf
from turnjudge.turns.call import CUSTOMER_HINT, ORDER, SIDES, Call, Turn
from turnjudge.turns.channels import channels_of
from turnjudge.turns.finding import Span, find_turns
from turnjudge.turns.transcribed import merged, transcribed_turns, transcripts_of, words_of
from turnjudge.turns.two_files import customer_side, two_file_turns
from turnjudge.turns.words import with_words


def locate_turns(call: Call, shelf: Shelf) -> list[Turn]:
    """The call's turns in order. Those from a turn table keep their number and order."""
    if call.other_file:
        turns = two_file_turns(call, shelf)
    elif call.turns and not call.transcripts:
        turns = _on_their_channels(call.turns, call.customer, shelf)
    else:
        assert call.file is not None
        turns = _from_audio(call, shelf.get(call.file))
    if not call.turns and not any(turn.role == "customer" for turn in turns):
        raise TurnjudgeError(f"{call.file}: the customer never speaks. Check --customer, and listen to the file.")
    return turns


def _from_audio(call: Call, recording: Recording) -> list[Turn]:
    transcripts = transcripts_of(call, call.transcripts)
    if transcripts and (turns := transcribed_turns(transcripts, recording, call.customer)):
        return turns
    words = words_of(transcripts)
    if call.turns:  # a single utterance
        return [replace(call.turns[0], text=" ".join(cue.text for cue in words if cue.text))]
    if transcripts and call.customer == "only" and recording.is_mono:
        return merged(words or transcripts[0].cues, [], recording.path, "customer", "")
    turns = sorted(_found(recording, call.customer), key=lambda turn: turn.start)
    return with_words(turns, words) if words else turns


def _found(recording: Recording, who: str) -> list[Turn]:
    _check_customer(recording, who)
    if who == "only":
        return [Turn(recording.path, start, end) for start, end in find_turns(recording.tracks)[0]]
    if recording.is_mono:
        sides, customer, channels = _separated(recording), ORDER.index(who), ("", "")
    else:
        sides, channels = find_turns(recording.tracks), SIDES
        customer = customer_side(sides, who, recording.path)
    return [
        Turn(recording.path, start, end, "customer" if side == customer else "agent", channels[side])
        for side, spans in enumerate(sides)
        for start, end in spans
    ]


def _separated(recording: Recording) -> list[list[Span]]:
    from turnjudge.diarisation import separate_speakers

    try:
        return list(separate_speakers(recording.tracks[0]))
    except TurnjudgeError as error:
        raise TurnjudgeError(f"{recording.path}: {error}") from None


def _check_customer(recording: Recording, who: str) -> None:
    if not who:
        raise TurnjudgeError(f"{recording.path}: does not show who the customer is. {CUSTOMER_HINT}")
    if who not in (*SIDES, *ORDER, "only"):
        raise TurnjudgeError(
            f"{recording.path}: has no transcript that could name '{who}'. {CUSTOMER_HINT} "
            "A `customer` column in the ratings overrides the option."
        )
    if recording.is_mono and who in SIDES:
        raise TurnjudgeError(
            f"{recording.path}: has one channel, so no {who} one. Use --customer first or second if it holds both "
            "voices, or --customer only if it holds the customer's alone."
        )
    if not recording.is_mono and who == "only":
        raise TurnjudgeError(f"{recording.path}: has two different channels. Use --customer left or right.")


def _on_their_channels(turns: Sequence[Turn], who: str, shelf: Shelf) -> list[Turn]:
    if all(turn.channel for turn in turns):
        return list(turns)
    side = who if who in SIDES else _side_by_speech(turns, shelf)
    if not side:
        return list(turns)
    channels = {"customer": side, "agent": SIDES[side == "left"]}
    return [turn if turn.channel else replace(turn, channel=channels[turn.role]) for turn in turns]


def _side_by_speech(turns: Sequence[Turn], shelf: Shelf) -> str:
    """The customer's channel, if a table times both roles in one stereo file and they lie on different channels."""
    speech: dict[str, list[Span]] = {}
    for turn in turns:
        if turn.end > turn.start:
            speech.setdefault(turn.role, []).append((turn.start, turn.end))
    files = {turn.file for turn in turns if turn.file}
    if len(speech) < 2 or len(files) != 1 or (recording := shelf.get(files.pop())).is_mono:
        return ""
    sides = channels_of(speech, recording)
    return sides["customer"] if sides["customer"] != sides["agent"] else ""
