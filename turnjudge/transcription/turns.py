"""The stage that gives a call's turns their words."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from turnjudge.audio.recording import Recordings
from turnjudge.errors import examples, log
from turnjudge.limits import LONGEST_TURN_SECONDS
from turnjudge.schema.call import Turn
from turnjudge.schema.wording import Wording
from turnjudge.transcription.recognise import recognise

_SURELY_SAID = 1.5  # seconds of a turn. A shorter one without words is mostly a cough or a murmur.


def transcribed(turns: Sequence[Turn], wording: Wording, recordings: Recordings) -> list[Turn]:
    """A party that has words already, from a transcript or a table, keeps those."""
    worded = {*wording.given, *(turn.role for turn in turns if turn.text)}
    places = {number: turn for number, turn in enumerate(_placed(turns)) if turn and turn.role not in worded}
    if not places:
        return list(turns)

    def clips(role: str) -> Iterator[tuple[int, np.ndarray]]:
        for number, turn in places.items():
            if turn.role == role and turn.file:
                recording = recordings.get(turn.file)
                start = 0.0 if math.isnan(turn.start) else turn.start
                end = recording.seconds if math.isnan(turn.end) else turn.end
                if (turn.channel or recording.is_mono) and end - start <= LONGEST_TURN_SECONDS:
                    yield number, recording.track(turn.channel).cut(start, end)

    parties = [clips("customer"), clips("agent")]
    heard = recognise(parties, recordings.rate, wording.recogniser, wording.language, recordings.on_progress)
    missed = [at for at, turn in places.items() if not heard.texts.get(at) and turn.end - turn.start > _SURELY_SAID]
    for message, numbers in (
        ("%s: loops or words made up over noise were dropped from %d turns: numbers %s.", heard.dropped),
        ("%s: the recogniser gave no words to %d turns: numbers %s.", sorted({*missed} - {*heard.dropped})),
    ):
        if numbers:
            log.warning(message, next(iter(places.values())).file, len(numbers), examples(at + 1 for at in numbers))
    return [
        replace(turn, text=heard.texts.get(number, ""), heard_language=heard.language) if number in places else turn
        for number, turn in enumerate(turns)
    ]


def _placed(turns: Sequence[Turn]) -> Iterator[Turn | None]:
    """Each turn with the file that it is heard in, or None if it is not known where that is."""
    sharing = Counter(turn.file for turn in turns if turn.file)
    home = next(iter(sharing)) if len(sharing) == 1 else None
    for turn in turns:
        if turn.status:
            yield None
        elif turn.end > turn.start and (turn.file or home):
            yield replace(turn, file=turn.file or home)
        else:
            yield turn if turn.file and sharing[turn.file] == 1 else None
