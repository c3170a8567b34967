"""WebVTT and SRT captions: a line of times, then lines of text up to an empty one."""

import html
import re
from collections.abc import Iterator

from turnjudge.formats.transcripts.names import with_named_speakers
from turnjudge.schema.cue import Cue, Malformed, bad_cue

_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s([^<>]*)>")
_MARKUP = re.compile(r"<[^<>]*>|\{\\[^{}]*\}")
_TIME = r"(?:(\d{1,3}):)?(\d\d?):(\d\d?)(?:[.,](\d{1,9}))?"
_TIMES = re.compile(rf"{_TIME}\s*+-->\s*+{_TIME}(?:\s.*)?")
_LIKE_TIMES = re.compile(r".*-->|\d+:\d+[\d:.,]* *-+>")
_NO_CUE = ("WEBVTT", "NOTE", "STYLE", "REGION")


def read_vtt(text: str) -> list[Cue]:
    if not text.lstrip().startswith("WEBVTT"):
        raise Malformed("it does not begin with WEBVTT")
    return _captions(text)


def read_srt(text: str) -> list[Cue]:
    if text.strip() and "-->" not in text:
        raise Malformed("it has no line of times such as 00:00:01,500 --> 00:00:03,000")
    return _captions(text)


def _captions(text: str) -> list[Cue]:
    blocks = [(number, _TIMES.fullmatch(head), lines) for number, head, lines in _blocks(text)]
    # Teams pads no part of a time, so that its 0:0:2.40 is 40 ms after the second.
    unpadded = any(len(times[part]) == 1 for _, times, _ in blocks if times for part in (3, 7))
    cues, faults = [], []
    for number, times, lines in blocks:
        if not times:
            faults.append(bad_cue(f"line {number} has no well-formed times"))
            continue
        start, end = (_seconds(times.groups("0")[first : first + 4], unpadded) for first in (0, 4))
        before, *voiced = _VOICE.split(" ".join(lines))
        spoken = (
            [("", before), *zip(voiced[::2], voiced[1::2], strict=True)] if voiced else [("", own) for own in lines]
        )
        for speaker, words in spoken:  # a line each, as one caption may hold both parties' words
            words = html.unescape(_MARKUP.sub("", words)).strip()
            if words or speaker:
                cues.append(Cue(start, end, words, html.unescape(speaker).strip()))
    return _by_caption(with_named_speakers(cues)) + faults


def _blocks(text: str) -> Iterator[tuple[int, str, list[str]]]:
    """Each caption's line number, line of times and text. A line just before the times only names the caption."""
    lines = [line.strip() for line in text.split("\n")]
    block: tuple[int, str, list[str]] | None = None
    for number, (line, following) in enumerate(zip([*lines, ""], [*lines[1:], "", ""], strict=True), 1):
        is_name = bool(_LIKE_TIMES.match(following)) and (block is None or line.isdecimal())
        if not line or _LIKE_TIMES.match(line):
            if block and not block[1].startswith(_NO_CUE):
                yield block
            block = (number, line, []) if line else None
        elif block and not is_name:
            block[2].append(line)
        elif not is_name:
            block = (number, line, [])


def _by_caption(lines: list[Cue]) -> list[Cue]:
    cues: list[Cue] = []
    for line in lines:
        if cues and cues[-1]._replace(text="") == line._replace(text=""):
            line = line._replace(text=f"{cues.pop().text} {line.text}")
        cues.append(line)
    return cues


def _seconds(parts: tuple[str, ...], unpadded: bool) -> float:
    hours, minutes, seconds, fraction = parts
    part = int(fraction) / 1000 if unpadded and len(fraction) <= 3 else float(f"0.{fraction}")
    return int(hours) * 3600 + int(minutes) * 60 + int(seconds) + part
