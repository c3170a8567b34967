"""From a transcript file to its checked cues, in order of time."""

import re
import unicodedata
from importlib import import_module
from pathlib import Path

from turnjudge.errors import TurnjudgeError, examples, log
from turnjudge.limits import LARGEST_TRANSCRIPT_BYTES, LONGEST_CALL_HOURS
from turnjudge.tables.ids import CallIndex
from turnjudge.tables.text import open_text
from turnjudge.transcripts.cue import Cue, Malformed, NotATranscript

# By extension, the most exact first: the format's name, and its reader, which is imported when it is first needed.
_TEXT_FORMATS = {
    ".textgrid": ("a TextGrid", "textgrid", "read_textgrid"),
    ".json": ("JSON", "services", "read_json"),
    ".stm": ("STM", "lines", "read_stm"),
    ".rttm": ("RTTM", "lines", "read_rttm"),
    ".vtt": ("WebVTT", "subtitles", "read_vtt"),
    ".srt": ("SRT", "subtitles", "read_srt"),
    ".txt": ("Audacity's labels", "lines", "read_audacity"),
}
TRANSCRIPT_SUFFIXES = (*_TEXT_FORMATS, ".csv", ".tsv", ".parquet")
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
    name, module, reader = _TEXT_FORMATS.get(path.suffix.lower(), ("a table", "table", "read_segments"))
    read = getattr(import_module(f"turnjudge.transcripts.{module}"), reader)
    try:
        if module == "table":
            return _checked(read(path, encoding), path)
        with open_text(path, encoding) as file:
            return _checked(read(file.read().replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")), path)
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
            checked.append(Cue(start, max(round(end, 6), start), *map(_clean, words)))
    if faults and 2 * len(faults) >= len(cues):
        raise Malformed(faults[0])
    if faults:
        log.warning("%s: %d of its cues have faulty times, and make no turn: %s.", path, len(faults), examples(faults))
    return sorted(checked, key=lambda cue: cue.start)


def _clean(text: str) -> str:
    """On one line and in one Unicode form. JSON can hold half a character, which no table could."""
    text = " ".join(text.split())
    return text if text.isascii() else unicodedata.normalize("NFC", text.encode(errors="replace").decode())
