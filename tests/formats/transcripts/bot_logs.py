"""One model-written call in each platform's log.

The shapes follow vapi-server-sdk 3.0.0, retell-sdk 6.2.13, livekit-agents 1.9.0, pipecat-ai 1.19.0 and rasa 3.6.21.
"""

from datetime import UTC, datetime

EPOCH = 1_773_568_800  # 2026-03-15 10:00:00
DATE = "2026-03-15 10:00:00"
CALL = [
    ("agent", "Hello. How can I help?", 0.5, 2.0),
    ("customer", "My parcel has not come.", 2.5, 4.0),
    ("agent", "It was delivered on Monday.", 5.0, 7.0),
    ("customer", "No it was not, this is useless.", 7.5, 9.5),
]
ORDERS, RESULT = "You are a patient assistant.", '{"status": "delivered"}'


def _with_tool(entries, *tool):
    return [*entries[:2], *tool, *entries[2:]]


def _role(role, agent="assistant"):
    return "user" if role == "customer" else agent


def _iso(seconds):
    return datetime.fromtimestamp(EPOCH + seconds, UTC).isoformat(timespec="milliseconds")


def vapi(name="c1", call=CALL):
    def times(start, end):
        return {"time": (EPOCH + start) * 1000, "endTime": (EPOCH + end) * 1000, "secondsFromStart": start}

    said = [{"role": _role(role, "bot"), "message": text, **times(*span)} for role, text, *span in call]
    messages = _with_tool(
        said,
        {"role": "tool_calls", "message": "", "toolCalls": [{"id": "t"}], "time": 0, "secondsFromStart": 4.2},
        {"role": "tool_call_result", "name": "track", "result": RESULT, "time": 0, "secondsFromStart": 4.6},
    )
    messages.insert(0, {"role": "system", "message": ORDERS, "time": EPOCH * 1000, "secondsFromStart": 0})
    facts = {"id": name, "orgId": "o", "status": "ended", "assistantId": "parcels", "startedAt": _iso(0)}
    return facts | {"endedReason": "customer-ended-call", "artifact": {"messages": messages}}


def vapi_webhook(name="c1", call=CALL, kind="end-of-call-report"):
    own = vapi(name, call)
    report = {key: own.pop(key) for key in ("artifact", "endedReason", "startedAt")}
    return {"message": {"type": kind, "call": own, **report}}


def retell(name="c1", call=CALL):
    def words(text, start, end):
        step = (end - start) / len(parts := text.split())
        return [
            {"word": word, "start": start + at * step, "end": start + (at + 1) * step} for at, word in enumerate(parts)
        ]

    said = [{"role": _role(role, "agent"), "content": text, "words": words(text, *span)} for role, text, *span in call]
    woven = _with_tool(
        said,
        {"role": "tool_call_invocation", "tool_call_id": "t", "name": "track", "arguments": "{}"},
        {"role": "tool_call_result", "tool_call_id": "t", "content": RESULT},
        {"role": "injected", "content": ORDERS, "time_sec": 4.5},
        {"role": "dtmf", "digit": "1"},
    )
    facts = {"call_id": name, "agent_id": "parcels", "agent_version": 0, "call_status": "ended"}
    return facts | {"start_timestamp": EPOCH * 1000, "transcript_object": said, "transcript_with_tool_calls": woven}


def livekit(name="c1", call=CALL):
    def message(role, text, start, end):
        metrics = {"started_speaking_at": EPOCH + start, "stopped_speaking_at": EPOCH + end}
        content = [text if role == "customer" else f'<expr type="expression" label="calm"/> {text}']
        return {"type": "message", "role": _role(role), "content": content, "metrics": metrics, "created_at": EPOCH}

    items = _with_tool(
        [message(*turn) for turn in call],
        {"type": "function_call", "call_id": "t", "name": "track", "arguments": "{}"},
        {"type": "function_call_output", "call_id": "t", "output": RESULT, "is_error": False},
    )
    opening = [
        {"type": "agent_handoff", "new_agent_id": "a"},
        {"type": "message", "role": "system", "content": [ORDERS]},
    ]
    history = {"items": opening + items}
    return {"job_id": name, "room": "r", "events": [], "audio_recording_started_at": EPOCH, "chat_history": history}


def pipecat(name="c1", call=CALL):
    return [{"role": _role(role), "content": text, "timestamp": _iso(start)} for role, text, start, _ in call]


def rasa(name="c1", call=CALL):
    events = [{"event": "action", "name": "action_session_start"}, {"event": "session_started", "timestamp": EPOCH}]
    for number, (role, text, start, end) in enumerate(call):
        if role == "customer":  # a message arrives when it has been said
            parsed = {"intent": {"name": f"intent_{number}", "confidence": 0.9}}
            events.append({"event": "user", "timestamp": EPOCH + end, "text": text, "parse_data": parsed})
            events.append({"event": "user_featurization", "use_text_for_featurization": False})
        else:
            metadata = {"utter_action": "utter_greet"} if number == 0 else {}
            events.append({"event": "action", "name": "action_track"})
            events.append({"event": "bot", "timestamp": EPOCH + start, "text": text, "data": {}, "metadata": metadata})
            events.append({"event": "action", "name": "action_listen"})
    return {"sender_id": name, "slots": {}, "latest_message": {"text": call[-1][1]}, "events": events}


def openai(name="c1", call=CALL):
    said = [{"role": _role(role), "content": text} for role, text, *_ in call]
    tool = {"role": "assistant", "content": None, "tool_calls": [{"id": "t"}]}, {"role": "tool", "content": RESULT}
    return [{"role": "system", "content": ORDERS}, {"role": "developer", "content": ORDERS}, *_with_tool(said, *tool)]


def anthropic(name="c1", call=CALL):
    said = [{"role": _role(role), "content": [{"type": "text", "text": text}]} for role, text, *_ in call]
    use = {"role": "assistant", "content": [{"type": "tool_use", "id": "t", "name": "track", "input": {}}]}
    result = {"role": "user", "content": [{"type": "tool_result", "content": [{"type": "text", "text": RESULT}]}]}
    return {"system": ORDERS, "conversation_id": name, "messages": _with_tool(said, use, result)}


def gemini(name="c1", call=CALL):
    said = [{"role": _role(role, "model"), "parts": [{"text": text}]} for role, text, *_ in call]
    return {"contents": _with_tool(said, {"role": "model", "parts": [{"text": ORDERS, "thought": True}]})}


def langchain(name="c1", call=CALL):
    kinds = [("system", ORDERS), *(("human" if role == "customer" else "ai", text) for role, text, *_ in call)]
    return [{"type": kind, "data": {"content": text, "type": kind}} for kind, text in kinds]


TIMED = (vapi, vapi_webhook, retell, livekit)
ALL = (*TIMED, pipecat, rasa, openai, anthropic, gemini, langchain)
