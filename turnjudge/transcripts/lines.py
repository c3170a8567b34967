"""The formats with one segment a line: NIST's RTTM and STM, and Audacity's labels."""

import re
from collections.abc import Iterator

from turnjudge.transcripts.cue import Cue, Malformed, NotATranscript, with_labels_as_speakers

_RTTM_TYPE = re.compile(r"[A-Z][A-Z_/-]+")
_STM_LABEL = re.compile(r"<[^<>\s]*,[^<>\s]*>\s*|<[oO]>\s*")  # such as <o,f0,male>; <unk> is a word
_STM_NO_SPEECH = ("ignore_time_segment_in_scoring", "inter_segment_gap", "excluded_region")
_AUDACITY = re.compile(r"(-?\d+(?:[.,]\d+)?)\t(-?\d+(?:[.,]\d+)?)(?:\t(.*))?")


def read_rttm(text: str) -> list[Cue]:
    """Type, recording, channel, start, duration, word, subtype, speaker. Only `SPEAKER` lines say who speaks when."""
    cues = []
    for number, line in _lines(text):
        fields = line.split()
        if fields[0] != "SPEAKER" and _RTTM_TYPE.fullmatch(fields[0]):
            continue
        # Some writers leave spaces in the recording's name; the empty word field shows where the times are.
        word = next((at for at in range(5, len(fields) - 2) if fields[at] == "<NA>"), 5)
        word = 5 if word == 6 and not _is_number(fields[5]) else word
        if fields[0] != "SPEAKER" or len(fields) < 8:
            raise Malformed(f"line {number} is not a SPEAKER line with eight fields or more")
        start, duration = (_seconds(field, number) for field in fields[word - 2 : word])
        speaker = "" if fields[word + 2] == "<NA>" else fields[word + 2]
        cues.append(Cue(start, start + duration, "", speaker, fields[word - 3], " ".join(fields[1 : word - 3])))
    return cues


def read_stm(text: str) -> list[Cue]:
    """Recording, channel, speaker, start, end, an optional label in angle brackets, words."""
    cues = []
    for number, line in _lines(text):
        fields = line.split(None, 5)
        if len(fields) < 5:
            raise Malformed(f"line {number} has fewer than five fields")
        recording, channel, speaker, start, end, words = (*fields, "")[:6]
        words = words[label.end() :] if (label := _STM_LABEL.match(words)) else words
        if speaker.lower() not in _STM_NO_SPEECH and words.lower() not in _STM_NO_SPEECH:
            cues.append(Cue(_seconds(start, number), _seconds(end, number), words, speaker, channel, recording))
    return cues


def read_audacity(text: str) -> list[Cue]:
    """Start, end and label, with tabs between them. A line that begins with a backslash holds frequencies."""
    cues, lines = [], [(number, line) for number, line in _lines(text) if not line.startswith("\\")]
    if not lines or not _AUDACITY.fullmatch(lines[0][1]):
        raise NotATranscript
    for number, line in lines:
        if not (label := _AUDACITY.fullmatch(line)):
            raise Malformed(f"line {number} is not a start, an end and a label with tabs between them")
        cues.append(Cue(_seconds(label[1], number), _seconds(label[2], number), (label[3] or "").strip()))
    return with_labels_as_speakers([cue for cue in cues if cue.end != cue.start])  # a point label is a bookmark


def _lines(text: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip() and not line.lstrip().startswith(";"):
            yield number, line.strip()


def _is_number(field: str) -> bool:
    return field.replace(".", "", 1).isdecimal()


def _seconds(field: str, line: int) -> float:
    try:
        return float(field.replace(",", "."))
    except ValueError:
        raise Malformed(f"line {line} has '{field[:40]}' where a time in seconds belongs") from None
