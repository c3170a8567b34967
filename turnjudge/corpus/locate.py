"""The turns of one call: as given, transcribed, or found in its audio. Nothing here guesses who the customer is."""

from dataclasses import replace

from turnjudge.audio.recording import Recording, Recordings
from turnjudge.corpus.logged import aligned, lacks_times, on_their_channels
from turnjudge.corpus.transcribed import merged, transcribed_turns, transcripts_of, words_of
from turnjudge.corpus.two_files import customer_side, in_their_files, two_file_turns
from turnjudge.errors import TurnjudgeError, log
from turnjudge.schema.call import CUSTOMER_HINT, ORDER, SIDES, Call, Turn
from turnjudge.schema.cue import joined
from turnjudge.turns.finding import Span, find_turns
from turnjudge.turns.words import with_words


def locate_turns(call: Call, recordings: Recordings) -> list[Turn]:
    """The call's turns in order. Those from a turn table keep their number and order."""
    if call.refusal:
        raise TurnjudgeError(call.refusal)
    if call.turns and not call.transcripts:
        turns = in_their_files(call, recordings) if call.other_file else call.turns
        if not lacks_times(turns):
            return on_their_channels(turns, "" if call.other_file else call.customer, recordings)
        if not call.customer or len({turn.file for turn in turns if turn.file}) > 1 + bool(call.other_file):
            raise TurnjudgeError(
                f"{call.file}: the table has several turns in it, without times. Add `start` and `end`; or, to have "
                "them found, give each call one recording and say who the customer is with --customer."
            )
        return aligned(turns, locate_turns(replace(call, turns=()), recordings))
    assert call.file is not None
    turns = two_file_turns(call, recordings) if call.other_file else _from_audio(call, recordings.get(call.file))
    if not any(turn.role == "customer" for turn in turns):
        raise TurnjudgeError(f"{call.file}: the customer never speaks. Check --customer, and listen to the file.")
    if call.customer != "only" and not call.transcripts and all(turn.role == "customer" for turn in turns):
        log.warning("%s: the agent's side is silent. If the other holds both voices, save it as mono.", call.file)
    return turns


def _from_audio(call: Call, recording: Recording) -> list[Turn]:
    transcripts = transcripts_of(call, call.transcripts)
    if transcripts and (turns := transcribed_turns(transcripts, recording)):
        return turns
    words = words_of(transcripts)
    if call.turns:  # a single utterance
        return [replace(call.turns[0], text=joined(cue.text for cue in words))]
    if transcripts and call.customer == "only" and recording.is_mono:
        return merged(words or transcripts[0].cues, [], recording.path, "customer", "")
    turns = sorted(_found(recording, call.customer), key=lambda turn: turn.start)
    return with_words(turns, words, call.file) if words else turns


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
    from turnjudge.turns.diarisation.separate import separate_speakers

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
            f"{recording.path}: has one channel, or the same sound in both, so no {who} one. Use --customer first "
            "or second if it holds both voices, or --customer only if it holds the customer's alone."
        )
    if not recording.is_mono and who == "only":
        raise TurnjudgeError(f"{recording.path}: has two different channels. Use --customer left or right.")
