"""What every reader of a bot's log yields, and the chat messages that most of those logs are made of."""

import math
import re
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any, NamedTuple

from turnjudge.schema.parties import plain, role_of

_ROLE_KEYS = ("role", "speaker", "sender", "from", "author", "source", "type")
TEXT_KEYS = ("content", "message", "text", "value", "parts")
_TIME_KEYS = ("timestamp", "created_at", "time")
_ROLES = {"human": "customer", "model": "agent", "gpt": "agent", "transfer_target": "agent", "system": ""}
# What steers a synthesiser and is not spoken: SSML and its dialects, and Pipecat's marks for a finished turn.
_UNSPOKEN = re.compile(r"</?(?:expr|speak|break|prosody|emphasis|emotion|spell|say-as|flush)\b[^<>]*>|^\s*[●◐○✓]")
UNKNOWN_PARTY = "message of an unknown party"
_NO_PARTY = re.compile("system|developer|tool|function|injected|sms|reasoning|thought")
_KEYPAD = "User's Keypad Entry"  # Vapi writes that as the user's message
_MILLISECONDS = 1e11  # a Unix time above this is not in seconds


class Message(NamedTuple):
    """An entry of a log. One that is not speech has the name of its kind in place of a role."""

    role: str
    text: str = ""
    start: float = math.nan  # seconds
    end: float = math.nan
    act: str = ""

    @property
    def is_turn(self) -> bool:
        return self.role in ("customer", "agent")


@dataclass(frozen=True)
class CallLog:
    platform: str
    id: str  # empty if it states none
    messages: list[Message]
    origin: float = math.nan  # the messages' time at which the recording starts, if the log tells
    facts: dict[str, Any] = field(default_factory=dict)  # columns of the whole call
    caller: str = ""  # such as a phone number, which only shows what calls share a caller


def fields_of(entry: dict) -> dict[str, Any]:
    """With one spelling of its keys, as an API writes `endTime` where its Python client writes `end_time`."""
    return {_key(key): value for key, value in entry.items() if value is not None}


_key = lru_cache(maxsize=4096)(plain)


def first_of(fields: dict[str, Any], keys: tuple[str, ...]) -> Any:
    return next((fields[key] for key in keys if fields.get(key) is not None), None)


@lru_cache(maxsize=256)
def party_of(name: str) -> str:
    """`customer` or `agent`. Any other name is that of a kind of entry: in a chat, `system` is the bot's orders."""
    return _ROLES.get(plain(name), role_of(name)) or plain(name)


def role_name(fields: dict[str, Any]) -> str:
    return _key(str(first_of(fields, _ROLE_KEYS) or "unnamed"))


def message_fields(entry: dict) -> dict[str, Any]:
    """LangChain keeps them one level down."""
    fields = fields_of(entry)
    inner = first_of(fields, ("data", "kwargs"))
    return fields | fields_of(inner) if isinstance(inner, dict) and "content" in inner else fields


def chat_message(entry: dict, human: str = "customer") -> Message:
    """As OpenAI, Anthropic, Gemini and LangChain write one, or Pipecat's transcript with a time."""
    fields = message_fields(entry)
    name, text = role_name(fields), _words(first_of(fields, TEXT_KEYS))
    role = human if name == "human" else party_of(name)
    if fields.get("is_final", fields.get("final")) is False or fields.get("transcript_type") == "partial":
        return Message("interim result")
    if text.startswith(_KEYPAD):
        return Message("keypad entry")
    if role == "agent":
        text = _UNSPOKEN.sub("", text)
    if role not in ("customer", "agent") and not _NO_PARTY.search(role) and text.strip():
        return Message(UNKNOWN_PARTY)
    if role in ("customer", "agent") and not text.strip():
        return Message("wordless message")  # such as one that only calls a tool, or returns its result
    if "start" in fields and "end" in fields:
        return Message(role, text, float(fields["start"]), float(fields["end"]))
    return Message(role, text, seconds_of(first_of(fields, _TIME_KEYS)))


def _words(content: Any) -> str:
    if isinstance(content, list):
        return " ".join(filter(None, map(_words, content)))
    if isinstance(content, dict):  # a part; images, tools' results and a model's thoughts have no words that were said
        return "" if content.get("thought") else _words(first_of(content, ("text", "transcript", "value")))
    return "" if content is None else str(content)


def seconds_of(time: object) -> float:
    """A Unix time, from that in seconds or milliseconds or from an ISO date. NaN for anything else."""
    try:
        number = float(time)  # type: ignore[arg-type]
    except (TypeError, ValueError):
        try:
            date = datetime.fromisoformat(str(time))
        except ValueError:
            return math.nan
        return date.replace(tzinfo=date.tzinfo or UTC).timestamp()
    return number / 1000 if number > _MILLISECONDS else number
