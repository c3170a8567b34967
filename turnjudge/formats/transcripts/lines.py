"""The formats with one segment a line: NIST's RTTM and STM, and Audacity's labels."""

import re
from collections.abc import Callable

from turnjudge.formats.transcripts.names import with_labels_as_speakers
from turnjudge.schema.cue import Cue, Malformed, NotATranscript, bad_cue

_RTTM_TYPE = re.compile(r"[A-Z][A-Z_/-]+")
_STM_LABEL = re.compile(r"<[^<>\s]*,[^<>\s]*>\s*|<[oO]>\s*")  # such as <o,f0,male>; <unk> is a word
_STM_NO_SPEECH = ("ignore_time_segment_in_scoring", "inter_segment_gap", "excluded_region")
_AUDACITY = re.compile(r"(-?\d+(?:[.,]\d+)?)\t(-?\d+(?:[.,]\d+)?)(?:\t(.*))?")


def read_rttm(text: str) -> list[Cue]:
    return _by_line(text, _rttm)


def read_stm(text: str) -> list[Cue]:
    return _by_line(text, _stm)


def read_audacity(text: str) -> list[Cue]:
    if not _AUDACITY.fullmatch(text.strip().partition("\n")[0].strip()):
        raise NotATranscript
    return with_labels_as_speakers(_by_line(text, _audacity))


def _by_line(text: str, read: Callable[[str], Cue | None]) -> list[Cue]:
    cues = []
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        try:
            if line and not line.startswith(";") and (cue := read(line)):
                cues.append(cue)
        except Malformed as fault:
            cues.append(bad_cue(f"line {number} {fault}"))
    return cues


def _rttm(line: str) -> Cue | None:
    """Type, recording, channel, start, duration, word, subtype, speaker. Only `SPEAKER` lines say who speaks when."""
    fields = line.split()
    if fields[0] != "SPEAKER" and _RTTM_TYPE.fullmatch(fields[0]):
        return None
    # Some writers leave spaces in the recording's name; the empty word field shows where the times are.
    word = next((at for at in range(5, len(fields) - 2) if fields[at] == "<NA>"), 5)
    word = 5 if word == 6 and not fields[5].replace(".", "", 1).isdecimal() else word
    if fields[0] != "SPEAKER" or len(fields) < 8:
        raise Malformed("is not a SPEAKER line with eight fields or more")
    start, duration = map(_seconds, fields[word - 2 : word])
    speaker = "" if fields[word + 2] == "<NA>" else fields[word + 2]
    return Cue(start, start + duration, "", speaker, fields[word - 3], " ".join(fields[1 : word - 3]))


def _stm(line: str) -> Cue | None:
    """Recording, channel, speaker, start, end, an optional label in angle brackets, words."""
    if len(fields := line.split(None, 5)) < 5:
        raise Malformed("has fewer than five fields")
    recording, channel, speaker, start, end, words = (*fields, "")[:6]
    words = words[label.end() :] if (label := _STM_LABEL.match(words)) else words
    if speaker.lower() in _STM_NO_SPEECH or words.lower() in _STM_NO_SPEECH:
        return None
    return Cue(_seconds(start), _seconds(end), words, speaker, channel, recording)


def _audacity(line: str) -> Cue | None:
    """Start, end and label, with tabs between them. A line that begins with a backslash holds frequencies."""
    if line.startswith("\\"):
        return None
    if not (label := _AUDACITY.fullmatch(line)):
        raise Malformed("is not a start, an end and a label with tabs between them")
    cue = Cue(_seconds(label[1]), _seconds(label[2]), (label[3] or "").strip())
    return cue if cue.end != cue.start else None  # a point label is a bookmark


def _seconds(field: str) -> float:
    try:
        return float(field.replace(",", "."))
    except ValueError:
        raise Malformed(f"has '{field[:40]}' where a time in seconds belongs") from None
