"""From a transcript file to its checked cues, in order of time."""

import re
import unicodedata
from collections.abc import Callable
from pathlib import Path

from turnjudge.errors import TurnjudgeError, examples, log
from turnjudge.formats.ids import CallIndex
from turnjudge.formats.text import open_text
from turnjudge.formats.transcripts.lines import read_audacity, read_rttm, read_stm
from turnjudge.formats.transcripts.services import read_json
from turnjudge.formats.transcripts.subtitles import read_srt, read_vtt
from turnjudge.formats.transcripts.table import read_segments
from turnjudge.formats.transcripts.textgrid import read_textgrid
from turnjudge.limits import LARGEST_TRANSCRIPT_BYTES, LONGEST_CALL_HOURS
from turnjudge.schema.cue import Cue, Malformed, NotATranscript


def _of_text(read: Callable[[str], list[Cue]]) -> Callable[[Path, str], list[Cue]]:
    def read_file(path: Path, encoding: str) -> list[Cue]:
        with open_text(path, encoding) as file:
            return read(file.read().replace("\r\n", "\n").replace("\r", "\n").replace("\0", ""))

    return read_file


# By extension, the most exact first: the format's name, and its reader.
READERS = {
    ".textgrid": ("a TextGrid", _of_text(read_textgrid)),
    ".json": ("JSON", _of_text(read_json)),
    ".stm": ("STM", _of_text(read_stm)),
    ".rttm": ("RTTM", _of_text(read_rttm)),
    ".vtt": ("WebVTT", _of_text(read_vtt)),
    ".srt": ("SRT", _of_text(read_srt)),
    ".txt": ("Audacity's labels", _of_text(read_audacity)),
    **dict.fromkeys((".csv", ".tsv", ".parquet"), ("a table", read_segments)),
}
TRANSCRIPT_SUFFIXES = tuple(READERS)
_NO_SPEECH = re.compile(
    r"[♪ ]+|[\[(<{*][\w ]*?\b(sil|silence|pause|noise|music|blank_audio|no speech|ringing|beep|tone)\b[\w ]*[\])>}*]",
    re.I,
)
_ROUNDING = 0.05  # seconds by which a recogniser's word may end before it starts


def read_transcript(path: Path, encoding: str = "") -> list[Cue] | None:
    """The cues, or None if the file is something else, such as notes or a recording's metadata."""
    if not path.is_file():
        raise TurnjudgeError(f"{path}: no such transcript. Check the path.")
    if path.stat().st_size > LARGEST_TRANSCRIPT_BYTES:
        raise TurnjudgeError(f"{path}: is larger than the limit of {LARGEST_TRANSCRIPT_BYTES >> 20} MB. Split it.")
    name, read = READERS[path.suffix.lower()]
    try:
        return _checked(read(path, encoding), path)
    except NotATranscript:
        return None
    except Malformed as error:
        raise TurnjudgeError(f"{path}: cannot be read as {name}: {error}. Export it again, or remove it.") from None


def cues_of(cues: list[Cue], call: str, path: Path) -> list[Cue]:
    """One call's cues, from a transcript that may cover several recordings."""
    names = dict.fromkeys(cue.recording for cue in cues)
    if len(names) < 2:
        return cues
    if not (own := CallIndex(names).find(call)):
        raise TurnjudgeError(f"{path}: covers {examples(names)}, but not {call}. Name the recordings alike in both.")
    return [cue for cue in cues if cue.recording == own[0]]


def _checked(cues: list[Cue], path: Path) -> list[Cue]:
    """A bad cue costs only itself, and one that ends before it starts only its length. Many mean another format."""
    checked, faults = [], []
    for number, (start, end, *words, fault) in enumerate(cues, 1):
        in_call = all(-_ROUNDING <= time <= LONGEST_CALL_HOURS * 3600 for time in (start, end))
        if not in_call or end < start - _ROUNDING:
            faults.append(fault or f"entry {number} runs from {start:g} to {end:g} s")
        if in_call and not _NO_SPEECH.fullmatch(words[0].strip()):
            start = max(round(start, 6), 0.0)
            checked.append(Cue(start, max(round(end, 6), start), *map(one_line, words)))
    if faults and 2 * len(faults) >= len(cues):
        raise Malformed(faults[0])
    if faults:
        log.warning("%s: %d of its cues have faulty times, and make no turn: %s.", path, len(faults), examples(faults))
    return sorted(checked, key=lambda cue: cue.start)


def one_line(text: str) -> str:
    """On one line and in one Unicode form. JSON can hold half a character, which no table could."""
    text = " ".join(text.split())
    return text if text.isascii() else unicodedata.normalize("NFC", text.encode(errors="replace").decode())
