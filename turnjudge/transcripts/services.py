"""The JSON of speech-to-text services, each told by its keys."""

import json
from bisect import bisect_right
from collections.abc import Iterator
from typing import Any

from turnjudge.transcripts.cue import Cue, Malformed, NotATranscript


def read_json(text: str) -> list[Cue]:
    try:
        data = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise Malformed(str(error)) from None
    if not isinstance(data, dict):
        raise NotATranscript
    results = data.get("results") if isinstance(data.get("results"), dict) else {}
    if isinstance(data.get("Transcript"), list):
        service, cues = "Call Analytics or Contact Lens", _call_analytics(data)
    elif results and ("items" in results or "channel_labels" in results):
        service, cues = "Amazon Transcribe", _transcribe(results)
    elif results and "channels" in results:
        service, cues = "Deepgram", _deepgram(results)
    elif isinstance(data.get("segments"), list):
        service, cues = "Whisper", _whisper(data)
    elif "words" in data and {"audio_url", "audio_duration", "utterances"} & data.keys():
        service, cues = "AssemblyAI", _assemblyai(data)
    else:
        raise NotATranscript
    try:
        return list(cues)
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        fault = f"an entry lacks {error}" if isinstance(error, KeyError) else "an entry has a value of the wrong kind"
        raise Malformed(f"it looks like the JSON of {service}, but {fault}") from None


def _text(value: object) -> str:
    return "" if value is None else str(value).strip()


def _call_analytics(data: Any) -> Iterator[Cue]:
    """Milliseconds. Contact Lens gives each turn a participant, whose role is listed apart."""
    roles = {party.get("ParticipantId"): party.get("ParticipantRole") for party in data.get("Participants") or []}
    for turn in data["Transcript"]:
        party = turn.get("ParticipantId")
        role = turn.get("ParticipantRole") or (party and roles.get(party)) or party
        start, end = (float(turn[key]) / 1000 for key in ("BeginOffsetMillis", "EndOffsetMillis"))
        yield Cue(start, end, _text(turn.get("Content")), _text(role))


def _transcribe(results: Any) -> Iterator[Cue]:
    """Seconds, as strings. Punctuation has no times. Older results name speakers only in a list of segments."""
    segments = (results.get("speaker_labels") or {}).get("segments") or []
    starts = [float(segment["start_time"]) for segment in segments]
    for channel in (results.get("channel_labels") or {}).get("channels") or [results]:
        cues: list[Cue] = []
        for item in channel["items"]:
            word = _text(item["alternatives"][0]["content"])
            if "start_time" in item:
                start, speaker = float(item["start_time"]), item.get("speaker_label")
                if speaker is None and segments:
                    speaker = segments[max(bisect_right(starts, start) - 1, 0)]["speaker_label"]
                side = _text(channel.get("channel_label") or item.get("channel_label"))
                cues.append(Cue(start, float(item["end_time"]), word, _text(speaker), side))
            elif cues:
                cues[-1] = cues[-1]._replace(text=cues[-1].text + word)
        yield from cues


def _deepgram(results: Any) -> Iterator[Cue]:
    """Seconds. Speakers are numbered from 0."""
    for number, channel in enumerate(results["channels"]):
        for word in channel["alternatives"][0]["words"] if channel["alternatives"] else []:
            text = _text(word.get("punctuated_word") or word["word"])
            yield Cue(float(word["start"]), float(word["end"]), text, _text(word.get("speaker")), str(number))


def _assemblyai(data: Any) -> Iterator[Cue]:
    """Milliseconds. Channels are numbered from 1. An utterance runs on through any pause, so words are better."""
    for entry in data.get("utterances") or data["words"] or []:
        for word in entry.get("words") or [entry]:
            speaker, channel = (_text(word.get(key) or entry.get(key)) for key in ("speaker", "channel"))
            yield Cue(float(word["start"]) / 1000, float(word["end"]) / 1000, _text(word["text"]), speaker, channel)


def _whisper(data: Any) -> Iterator[Cue]:
    """Seconds. WhisperX adds speakers, and leaves out the times of words that it cannot align, such as numbers."""
    for segment in data["segments"]:
        speaker, waiting = _text(segment.get("speaker")), ""
        cues: list[Cue] = []
        for word in segment.get("words") or []:
            text = _text(word.get("word", word.get("text")))
            if word.get("start") is not None and word.get("end") is not None:
                start = float(segment["start"] if waiting else word["start"])
                cues.append(Cue(start, float(word["end"]), waiting + text, _text(word.get("speaker")) or speaker))
                waiting = ""
            elif cues:
                cues[-1] = cues[-1]._replace(text=f"{cues[-1].text} {text}")
            else:
                waiting += text + " "
        yield from cues or [Cue(float(segment["start"]), float(segment["end"]), _text(segment.get("text")), speaker)]
