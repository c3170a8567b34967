"""The JSON of speech-to-text services, each told by its keys."""

import json
from bisect import bisect_right
from collections.abc import Callable, Iterator
from typing import Any

from turnjudge.schema.cue import Cue, Malformed, NotATranscript, bad_cue, joined

_EDGES = ("start", "end")


def read_json(text: str) -> list[Cue]:
    try:
        data = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise Malformed(str(error)) from None
    if not isinstance(data, dict):
        raise NotATranscript
    service = next((name for name, (is_its, _) in _SERVICES.items() if is_its(data)), None)
    if service is None:
        raise NotATranscript
    try:
        return list(_SERVICES[service][1](data))
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        fault = f"an entry lacks {error}" if isinstance(error, KeyError) else "an entry has a value of the wrong kind"
        raise Malformed(f"it looks like the JSON of {service}, but {fault}") from None


def _text(value: object) -> str:
    return "" if value is None else str(value).strip()


def _cue(entry: Any, keys: tuple[str, str], *words: object, unit: int = 1) -> Cue:
    """`words` are the text, the speaker and the channel. An entry without usable times spoils only itself."""
    try:
        start, end = (float(entry[key]) / unit for key in keys)
    except (KeyError, TypeError, ValueError, OverflowError):
        return bad_cue(f"an entry has no usable {keys[0]} and {keys[1]}")
    return Cue(start, end, *map(_text, words))


def _call_analytics(data: Any) -> Iterator[Cue]:
    """Milliseconds. Contact Lens gives each turn a participant, whose role is listed apart."""
    roles = {party.get("ParticipantId"): party.get("ParticipantRole") for party in data.get("Participants") or []}
    for turn in data["Transcript"]:
        party = turn.get("ParticipantId")
        role = turn.get("ParticipantRole") or (party and roles.get(party)) or party
        yield _cue(turn, ("BeginOffsetMillis", "EndOffsetMillis"), turn.get("Content"), role, unit=1000)


def _transcribe(data: Any) -> Iterator[Cue]:
    """Seconds, as strings. Punctuation has no times. Older results name speakers only in a list of segments."""
    results = data["results"]
    segments = (results.get("speaker_labels") or {}).get("segments") or []
    starts = [float(segment["start_time"]) for segment in segments]
    for channel in (results.get("channel_labels") or {}).get("channels") or [results]:
        cues: list[Cue] = []
        for item in channel["items"]:
            word = _text(item["alternatives"][0]["content"])
            if "start_time" in item:
                side = channel.get("channel_label") or item.get("channel_label")
                cue = _cue(item, ("start_time", "end_time"), word, item.get("speaker_label"), side)
                if not cue.speaker and segments and not cue.fault:
                    cue = cue._replace(
                        speaker=_text(segments[max(bisect_right(starts, cue.start) - 1, 0)]["speaker_label"])
                    )
                cues.append(cue)
            elif cues:
                cues[-1] = cues[-1]._replace(text=cues[-1].text + word)
        yield from cues


def _deepgram(data: Any) -> Iterator[Cue]:
    """Seconds. Speakers are numbered from 0."""
    for number, channel in enumerate(data["results"]["channels"]):
        for word in channel["alternatives"][0]["words"] if channel["alternatives"] else []:
            yield _cue(word, _EDGES, word.get("punctuated_word") or word.get("word"), word.get("speaker"), number)


def _assemblyai(data: Any) -> Iterator[Cue]:
    """Milliseconds. Channels are numbered from 1. An utterance runs on through any pause, so words are better."""
    for entry in data.get("utterances") or data["words"] or []:
        for word in entry.get("words") or [entry]:
            speaker, channel = (word.get(key) or entry.get(key) for key in ("speaker", "channel"))
            yield _cue(word, _EDGES, word.get("text"), speaker, channel, unit=1000)


def _whisper(data: Any) -> Iterator[Cue]:
    """Seconds. WhisperX adds speakers, and leaves out the times of words that it cannot align, such as numbers."""
    for segment in data["segments"]:
        whole = _cue(segment, _EDGES, segment.get("text"), segment.get("speaker"))
        cues, waiting, reached = list[Cue](), list[str](), whole.start
        for word in segment.get("words") or []:
            text = _text(word.get("word", word.get("text")))
            if (cue := _cue(word, _EDGES, text, word.get("speaker", whole.speaker))).fault:
                waiting.append(text)
                continue
            if waiting:  # words without times fill the gap between those that have them
                cues.append(cue._replace(start=min(reached, cue.start), end=cue.start, text=joined(waiting)))
            cues, waiting, reached = [*cues, cue], [], cue.end
        if cues and waiting:
            cues.append(cues[-1]._replace(start=reached, end=max(reached, whole.end), text=joined(waiting)))
        yield from cues or [whole]


def _whisper_cpp(data: Any) -> Iterator[Cue]:
    """Milliseconds. With --diarize, the speaker is the louder channel's number, or a question mark."""
    for entry in data["transcription"]:
        speaker = _text(entry.get("speaker")).strip("?")
        yield _cue(entry.get("offsets"), ("from", "to"), entry.get("text"), speaker, unit=1000)


def _has_results(data: dict, *keys: str) -> bool:
    return isinstance(data.get("results"), dict) and any(key in data["results"] for key in keys)


# How to tell each service's JSON, and its reader.
_SERVICES: dict[str, tuple[Callable[[dict], object], Callable[[dict], Iterator[Cue]]]] = {
    "Call Analytics or Contact Lens": (lambda data: isinstance(data.get("Transcript"), list), _call_analytics),
    "Amazon Transcribe": (lambda data: _has_results(data, "items", "channel_labels"), _transcribe),
    "Deepgram": (lambda data: _has_results(data, "channels"), _deepgram),
    "Whisper": (lambda data: isinstance(data.get("segments"), list), _whisper),
    "whisper.cpp": (lambda data: isinstance(data.get("transcription"), list), _whisper_cpp),
    "AssemblyAI": (
        lambda data: "words" in data and {"audio_url", "audio_duration", "utterances"} & data.keys(),
        _assemblyai,
    ),
}
