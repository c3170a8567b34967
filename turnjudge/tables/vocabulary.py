"""The words by which tables and transcripts name the parties of a call."""

import re
import unicodedata

ROLES = {
    **dict.fromkeys(("customer", "user", "caller", "client"), "customer"),
    **dict.fromkeys(("agent", "system", "bot", "assistant", "operator", "ivr", "supervisor", "custom_bot"), "agent"),
}
_DIARISED = re.compile(r"(spk|speaker)_?(\d+|[a-z])")


def plain(name: str) -> str:
    """A header or keyword without its letter case and punctuation: `Call ID` and `callId` give `call_id`."""
    name = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", "_", unicodedata.normalize("NFKC", name))
    return re.sub(r"[\W_]+", "_", name.casefold()).strip("_")


def role_of(name: str) -> str:
    """`customer` or `agent` for a name such as `Caller` or `AGENT 2`; otherwise empty."""
    return ROLES.get(plain(name).rstrip("_0123456789"), "")


def is_diarised(name: str) -> bool:
    """True for a name such as `spk_0`, which means nothing outside its own file."""
    return bool(_DIARISED.fullmatch(plain(name)))
