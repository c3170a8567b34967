"""The turns of one call: as given, transcribed, or found in its audio. Nothing here guesses who the customer is."""

from dataclasses import replace

from turnjudge.audio.recording import Recording, Recordings
from turnjudge.corpus.found import found_turns
from turnjudge.corpus.logged import aligned, lacks_times, on_their_channels
from turnjudge.corpus.transcribed import merged, transcribed_turns, transcripts_of, words_of
from turnjudge.corpus.two_files import in_their_files, two_file_turns
from turnjudge.corpus.waits import with_their_course
from turnjudge.errors import TurnjudgeError
from turnjudge.schema.call import CUSTOMER_HINT, Call, Turn
from turnjudge.schema.cue import joined
from turnjudge.turns.course import Course


def locate_turns(call: Call, recordings: Recordings) -> list[Turn]:
    """The call's turns in order. Those from a turn table keep their number and order."""
    if call.refusal:
        raise TurnjudgeError(call.refusal)
    if call.turns and not call.transcripts:
        turns = in_their_files(call, recordings) if call.other_file else call.turns
        if not lacks_times(turns):
            turns = on_their_channels(turns, "" if call.other_file else call.customer, recordings)
            return with_their_course(turns, recordings)
        if call.has_log and not call.customer:
            raise TurnjudgeError(f"{call.file}: its log does not say when the recording began. {CUSTOMER_HINT}")
        if not call.customer or len({turn.file for turn in turns if turn.file}) > 1 + bool(call.other_file):
            raise TurnjudgeError(
                f"{call.file}: the table has several turns in it, without times. Add `start` and `end`; or, to have "
                "them found, give each call one recording and say who the customer is with --customer."
            )
        found = locate_turns(replace(call, turns=()), recordings)
        return Course.of(found).marked(aligned(turns, found, has_log=call.has_log))
    assert call.file is not None
    return two_file_turns(call, recordings) if call.other_file else _from_audio(call, recordings.get(call.file))


def _from_audio(call: Call, recording: Recording) -> list[Turn]:
    transcripts = transcripts_of(call, call.transcripts)
    if transcripts and (turns := transcribed_turns(transcripts, recording)):
        return turns
    words = words_of(transcripts)
    if call.turns:  # a single utterance
        return [replace(call.turns[0], text=joined(cue.text for cue in words))]
    if transcripts and call.customer == "only" and recording.is_mono:
        return merged(words or transcripts[0].cues, [], recording.path, "customer", "")
    return found_turns(recording, call.customer, words)
