"""The words by which tables and transcripts name the parties of a call."""

import re
import unicodedata

_CUSTOMERS = ("customer", "user", "caller", "client")
_AGENTS = ("agent", "system", "bot", "assistant", "operator", "ivr", "supervisor")
_MORE_AGENTS = ("chatbot", "voicebot", "advisor", "adviser", "representative", "rep", "support", "service", "helpdesk")
ROLES = {**dict.fromkeys(_CUSTOMERS, "customer"), **dict.fromkeys(_AGENTS, "agent")}
_AGENT = re.compile(rf"(^|_)({'|'.join(_AGENTS + _MORE_AGENTS)})s?\d*(_|$)|^ai_?\d*$")
_AI = re.compile(r"(?<![^\W_])AI(?![^\W_])")  # in capitals, as Ai is also a given name
_CUSTOMER = re.compile(rf"(end_)?({'|'.join(_CUSTOMERS)})(_?\d[\d_]*|_[a-z])?")
_BRACKETED = re.compile(r"[(\[]([^()\[\]]*)[)\]]")
_DIARISED = re.compile(r"(spk|speaker)_?(\d+|[a-z])")
_NOBODY = ("anonymous", "unknown", "withheld", "restricted", "private", "unavailable", "blocked", "guest", "visitor")


def plain(name: str) -> str:
    """A header or keyword without its letter case and punctuation: `Call ID` and `callId` give `call_id`."""
    name = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", "_", unicodedata.normalize("NFKC", name))
    return re.sub(r"[\W_]+", "_", name.casefold()).strip("_")


def role_of(name: str) -> str:
    """`agent` for names such as `AGENT 2` or `Acme Bot`, `customer` for `Caller` or `Pat (client)`; otherwise empty."""
    forms = {plain(name), plain(name.casefold())}
    if any(map(_AGENT.search, forms)) or _AI.search(name):
        return "agent"
    return "customer" if any(map(_CUSTOMER.fullmatch, [*forms, *map(plain, _BRACKETED.findall(name))])) else ""


def is_guessed_agent(name: str) -> bool:
    """True for a name that only holds an agent's word among others, as `Acme Bot` does, and `Jan Bot` too."""
    return role_of(name) == "agent" and not names_nobody(name.rstrip(" _-0123456789"))


def is_unknown(name: str) -> bool:
    """True for what a diariser calls speech that it could not place."""
    return plain(name) in ("", "speaker", "unknown", "unknown_speaker", "unidentified", "unidentified_speaker")


def is_diarised(name: str) -> bool:
    """True for a name such as `spk_0`, which means nothing outside its own file."""
    return bool(_DIARISED.fullmatch(plain(name)))


def is_label(name: str) -> bool:
    """True for what a diariser calls a voice: such a name, or a bare letter or number."""
    return is_diarised(name) or bool(re.fullmatch(r"[a-z]|(ch_?)?\d\d?", plain(name)))


def names_nobody(name: str) -> bool:
    """True for a word such as `Customer` or `Anonymous`, which many callers share."""
    return plain(name.casefold()) in (*ROLES, *_MORE_AGENTS, *_NOBODY, "ai", "custom_bot")
