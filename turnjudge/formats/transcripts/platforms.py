"""The call logs of voice bot platforms, each told by its keys."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from turnjudge.errors import log
from turnjudge.formats.transcripts.messages import (
    TEXT_KEYS,
    CallLog,
    Message,
    chat_message,
    fields_of,
    first_of,
    message_fields,
    party_of,
    role_name,
    seconds_of,
)

Fields = dict[str, Any]
_ID_KEYS = ("call_id", "conversation_id", "session_id", "chat_id", "thread_id", "dialogue_id", "sender_id")
_MESSAGE_LISTS = ("messages", "transcript", "conversation", "conversations", "history", "chat_history", "contents")
_ENVELOPES = ("body", "message", "call", "chat", "tracker", "calls", "items", "results", "data", "conversations")
_DEEPEST = 4  # envelopes around a call
# The best first. Where Retell has taken personal data out of a copy, that one is read.
_RETELL_LISTS = (
    *("scrubbed_transcript_with_tool_calls", "transcript_with_tool_calls", "transcript_object"),
    *("scrubbed_message_with_tool_calls", "message_with_tool_calls"),
)
_SPEAKER = re.compile(r"^(Agent|AI|User|Transfer Target): ?", re.MULTILINE)
_RASA_COMMANDS = ("/session_start", "/session_end", "/restart", "/silence_timeout", "EXTERNAL: ")


def calls_of(data: object, depth: int = 0) -> Iterator[CallLog]:
    """The calls in some JSON: one call, a list of calls or of messages, or either within a webhook or a page."""
    if depth > _DEEPEST:
        return
    if isinstance(data, dict):
        fields = fields_of(data)
        if read := next((read for is_its, read in _PLATFORMS if is_its(fields)), None):
            yield from read(fields)
        else:
            yield from (call for key in _ENVELOPES for call in calls_of(fields.get(key), depth + 1))
    elif isinstance(data, list) and _has_messages(data):
        by_id: dict[str, list[dict]] = {}
        for entry in data:
            by_id.setdefault(str(first_of(fields_of(entry), _ID_KEYS) or ""), []).append(entry)
        for name, entries in by_id.items():
            yield from _listed({"call_id": name, "messages": entries})
    elif isinstance(data, list):
        yield from (call for entry in data for call in calls_of(entry, depth + 1))


def _has_messages(entries: object) -> bool:
    """Whether it is a list in which one of the parties says something."""

    def is_message(fields: Fields) -> bool:
        parties = {party_of(role_name(fields)), party_of(str(fields.get("event")))}
        return bool(parties & {"customer", "agent"} and fields.keys() & TEXT_KEYS)

    return isinstance(entries, list) and any(
        isinstance(one, dict) and is_message(message_fields(one)) for one in entries
    )


def _listed(call: Fields) -> Iterator[CallLog]:
    """A list of messages, which may have been taken out of a platform's log."""
    entries = next(call[key] for key in _MESSAGE_LISTS if _has_messages(call.get(key)))
    keys = {key for entry in entries for key in fields_of(entry)}
    name = str(first_of(call, (*_ID_KEYS, "id")) or "")
    if "seconds_from_start" in keys:
        yield from _vapi(call | {"id": name, "messages": entries})
    elif "event" in keys and "role" not in keys:
        yield from _rasa({"sender_id": name, "events": entries})
    elif "words" in keys:
        yield from _retell(call | {"call_id": name, "transcript_object": entries})
    elif "metrics" in keys:
        yield from _livekit({"job_id": name, "items": entries})
    else:
        origin = 0.0 if {"start", "end"} <= keys else math.nan
        own = {key: value for key, value in call.items() if key not in (*_ID_KEYS, "id", "system", *_MESSAGE_LISTS)}
        facts = {key: value for key, value in own.items() if isinstance(value, str | int | float)}
        # A human is the customer of a bot, unless someone else is: then it is the agent who took over.
        names = {role_name(message_fields(entry)) for entry in entries} - {"human"}
        human = "agent" if "customer" in map(party_of, names) else "customer"
        _warn_of_several(entries, keys)
        yield CallLog("chat messages", name, [chat_message(entry, human) for entry in entries], origin, facts)


def _warn_of_several(entries: list[dict], keys: set[str]) -> None:
    """An id under another name shows by having several values, each on a whole conversation."""
    for key in sorted(key for key in keys if key.endswith("_id")):
        parties = defaultdict(list)
        for fields in map(message_fields, entries):
            parties[str(fields.get(key))].append(party_of(role_name(fields)))
        if sum(min(own.count("customer"), own.count("agent")) > 1 for own in parties.values()) > 1:
            message = "Messages with %d values of `%s` are read as one call. To part them, name that field `call_id`."
            log.warning(message, len(parties), key)


def _of_lines(transcript: object) -> list[Message]:
    """The transcript that Vapi and Retell also give as one string, with `User: ` before each turn."""
    parts = _SPEAKER.split(transcript if isinstance(transcript, str) else "")
    return [chat_message({"role": role, "content": text}) for role, text in zip(parts[1::2], parts[2::2], strict=True)]


def _vapi(report: Fields) -> Iterator[CallLog]:
    """A call, or a webhook such as `end-of-call-report`. `time`, `endTime` and `duration` are milliseconds."""
    call = fields_of(report.get("call", {})) | report
    artifact = fields_of(call.get("artifact", {}))
    messages = []
    for entry in artifact.get("messages") or call.get("messages") or []:
        own = fields_of(entry)
        start = float(own.get("seconds_from_start", math.nan))
        length = own["end_time"] - own["time"] if {"end_time", "time"} <= own.keys() else own.get("duration", math.nan)
        messages.append(chat_message(entry)._replace(start=start, end=start + length / 1000))
    facts = {
        "date": seconds_of(first_of(call, ("started_at", "created_at"))),
        "bot": call.get("assistant_id"),
        "bot_version": call.get("assistant_version"),
        "ended": call.get("ended_reason"),
    }
    messages = messages or _of_lines(artifact.get("transcript") or call.get("transcript"))
    yield CallLog(
        "Vapi", str(call.get("id", "")), messages, 0.0, facts, str(call.get("customer", {}).get("number") or "")
    )


def _retell(call: Fields) -> Iterator[CallLog]:
    """A call or a chat. Only words have times, in seconds of the recording."""
    messages = []
    for entry in next(filter(None, map(call.get, _RETELL_LISTS)), []):
        times = [
            word[edge] for word in entry.get("words") or [] for edge in ("start", "end") if word.get(edge) is not None
        ]
        start, end = min(times, default=math.nan), max(times, default=math.nan)
        messages.append(chat_message(entry)._replace(start=float(start), end=float(end)))
    facts = {
        "date": seconds_of(call.get("start_timestamp")),
        "bot": first_of(call, ("agent_name", "agent_id")),
        "bot_version": first_of(call, ("agent_version", "version")),
        "ended": call.get("disconnection_reason"),
    }
    caller = call.get("to_number" if call.get("direction") == "outbound" else "from_number", "")
    messages = messages or _of_lines(call.get("transcript"))
    yield CallLog("Retell", str(first_of(call, _ID_KEYS) or ""), messages, 0.0, facts, str(caller))


def _livekit_items(report: Fields) -> list | None:
    for holder in (report, *map(report.get, _MESSAGE_LISTS)):
        items = holder.get("items") if isinstance(holder, dict) else None
        if _has_messages(items) or (holder is report.get("chat_history") and isinstance(items, list)):
            return items
    return None


def _livekit(report: Fields) -> Iterator[CallLog]:
    """A session's report, or its history alone. Times are Unix times, and only the report has the recording's."""
    messages = []
    for item in _livekit_items(report) or []:
        message, metrics = chat_message(item), fields_of(item.get("metrics") or {})
        if "started_speaking_at" in metrics:
            start, end = (seconds_of(metrics.get(f"{edge}_speaking_at")) for edge in ("started", "stopped"))
            message = message._replace(start=start, end=end)
        messages.append(message)
    facts = {"bot": report.get("agent_name"), "ended": report.get("close_reason")}
    name = str(first_of(report, ("job_id", *_ID_KEYS)) or "")
    yield CallLog("LiveKit Agents", name, messages, seconds_of(report.get("audio_recording_started_at")), facts)


def _rasa(tracker: Fields) -> Iterator[CallLog]:
    """A tracker. It holds all of one sender's sessions, and each is a call."""
    events, name = tracker["events"], str(tracker.get("sender_id", ""))
    edges = [0, *(at for at, event in enumerate(events) if event.get("event") == "session_started"), len(events)]
    sessions = [list(_rasa_messages(events[first:last])) for first, last in pairwise(edges)]
    spoken = [messages for messages in sessions if any(message.is_turn for message in messages)] or [[]]
    for number, messages in enumerate(spoken, 1):
        yield CallLog("Rasa", f"{name}#{number}" if name and len(spoken) > 1 else name, messages, caller=name)


def _rasa_messages(events: list[dict]) -> Iterator[Message]:
    """The customer's act is the intent. The bot's is the response's name, or else that of the action which sent it."""
    action = ""
    for event in events:
        kind, text, time = event.get("event"), event.get("text") or "", seconds_of(event.get("timestamp"))
        intent = ((event.get("parse_data") or {}).get("intent") or {}).get("name") or ""
        words = "" if text.startswith("/") else text  # a button sends `/intent`
        if kind == "user" and (words or intent) and not text.startswith(_RASA_COMMANDS):
            yield Message("customer", words, time, act=intent)
        elif kind in ("bot", "agent"):
            yield Message("agent", text, time, act=(event.get("metadata") or {}).get("utter_action") or action)
        else:
            if kind == "action":
                action = "" if event.get("name") == "action_listen" else event.get("name") or ""
            yield Message("command" if kind == "user" else f"{kind} event")


def _is_vapi(call: Fields) -> bool:
    own = fields_of(call["call"]) if isinstance(call.get("call"), dict) else call
    return bool(call.keys() & {"artifact", "ended_reason"}) or {"id", "org_id", "status"} <= own.keys()


_PLATFORMS = (
    (_is_vapi, _vapi),
    (
        lambda call: call.keys() & {*_RETELL_LISTS, "call_status"} and call.keys() & {*_RETELL_LISTS, "agent_id"},
        _retell,
    ),
    (lambda call: _livekit_items(call) is not None, _livekit),
    (
        lambda call: isinstance(call.get("events"), list) and ("sender_id" in call or _has_messages(call["events"])),
        _rasa,
    ),
    (lambda call: any(_has_messages(call.get(key)) for key in _MESSAGE_LISTS), _listed),
)
