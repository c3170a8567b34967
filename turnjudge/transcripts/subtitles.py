"""WebVTT and SRT captions."""

import html
import io
import re

import webvtt
from webvtt.errors import MalformedCaptionError, MalformedFileError
from webvtt.models import Timestamp

from turnjudge.transcripts.cue import Cue, Malformed, with_named_speakers

_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s([^<>]*)>")
_MARKUP = re.compile(r"<[^<>]*>|\{\\[^{}]*\}")
_TIMINGS = re.compile(r"^[ \t]*+\d[\d:.,]*+[ \t]*+-->.*", re.MULTILINE)


def read_vtt(text: str) -> list[Cue]:
    try:
        captions = webvtt.from_buffer(io.StringIO(text.lstrip())).captions
    except (MalformedFileError, MalformedCaptionError) as error:
        raise Malformed(f"it must begin with WEBVTT and give times as 00:00:01.500; {error}") from None
    # The library passes over a cue that it cannot read, and with it a turn.
    if len(captions) < len(timings := _TIMINGS.findall(text)):
        raise Malformed(
            f"only {len(captions)} of its {len(timings)} cues have well-formed times and a blank line before"
        )
    cues = []
    for caption in captions:
        start, end = _seconds(caption.start_time), _seconds(caption.end_time)
        before, *voiced = _VOICE.split(" ".join(caption.lines))
        for speaker, words in zip(voiced[::2], voiced[1::2], strict=True) if voiced else [("", before)]:
            cues.append(Cue(start, end, html.unescape(_MARKUP.sub("", words)).strip(), html.unescape(speaker).strip()))
    return with_named_speakers([cue for cue in cues if cue.text or cue.speaker])


def read_srt(text: str) -> list[Cue]:
    """SRT is WebVTT without the first line and with decimal commas. Read so, it may be as loose as real files are."""
    if text.strip() and not _TIMINGS.search(text):
        raise Malformed("it has no line of times such as 00:00:01,500 --> 00:00:03,000")
    return read_vtt("WEBVTT\n\n" + _TIMINGS.sub(lambda timing: timing[0].replace(",", "."), text))


def _seconds(time: Timestamp) -> float:
    return time.hours * 3600 + time.minutes * 60 + time.seconds + time.milliseconds / 1000
