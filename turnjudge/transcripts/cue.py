"""What every transcript reader yields: timed stretches of speech."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from turnjudge.tables.vocabulary import is_diarised, role_of

WORDLESS = "..."  # the label of a turn whose words are not known, where an empty label would mean a pause
# `Agent: …`, `[SPEAKER_00]: …`, `[Speaker 0] …`, and our own `customer (dissatisfied, 0.81): …`
_NAMED = re.compile(
    r"(?:\[([^\[\]]{1,40})\]:?|([^\W\d][\w.'-]{0,30}(?: [\w.'-]{1,30}){0,2})(?: \([^()]*\))?:(?= |$)) ?"
)


class Cue(NamedTuple):
    """A word, caption or segment. Whatever the transcript does not say is empty."""

    start: float  # seconds
    end: float
    text: str = ""
    speaker: str = ""
    channel: str = ""  # as the transcript writes it
    recording: str = ""  # in the formats that can cover several


class NotATranscript(ValueError):
    """A sound file of another kind, such as notes or a recording's metadata."""


class Malformed(ValueError):
    """A transcript that breaks its format. The message names the place."""


def with_named_speakers(cues: Sequence[Cue]) -> list[Cue]:
    """Move speakers' names out of the text, where a format has no other place for them. A name holds until the next."""
    if any(cue.speaker for cue in cues):
        return list(cues)
    marks = [_NAMED.match(cue.text) for cue in cues]
    marks = [
        mark if mark and (mark[2] or mark[0].rstrip()[-1] == ":" or _is_party(mark[1])) else None for mark in marks
    ]
    names = [mark[1] or mark[2] for mark in marks if mark]
    # One "Note: …" among plain captions names nobody.
    if not any(map(_is_party, names)) and not (len(set(names)) > 1 and marks[0] and 4 * len(names) >= len(cues)):
        return list(cues)
    named, speaker = [], ""
    for cue, mark in zip(cues, marks, strict=True):
        speaker = (mark[1] or mark[2]) if mark else speaker
        named.append(cue._replace(speaker=speaker, text=cue.text[mark.end() :] if mark else cue.text))
    return named


def with_labels_as_speakers(cues: Sequence[Cue]) -> list[Cue]:
    """Labels that are nothing but names, such as `agent` or `spk_1`, are speakers and not words."""
    labels = {cue.text for cue in cues}
    few_names = 1 < len(labels) <= min(4, len(cues) / 2) and all(len(label.split()) <= 2 for label in labels)
    named = with_named_speakers(cues)
    if not any(cue.speaker for cue in named) and (
        few_names or 2 * sum(_is_party(cue.text) for cue in cues) > len(cues)
    ):
        return [cue._replace(speaker=cue.text, text="") for cue in cues]
    return named


def _is_party(name: str) -> bool:
    return bool(role_of(name)) or is_diarised(name)
