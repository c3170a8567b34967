"""Who may open a connection to the server."""

import os
from dataclasses import dataclass, field
from hmac import compare_digest
from ipaddress import ip_address
from urllib.parse import urlsplit

from aiohttp.web import Request
from twilio.request_validator import RequestValidator

from turnjudge.errors import TurnjudgeError

TOKEN_VARIABLE, TWILIO_VARIABLE = "TURNJUDGE_TOKEN", "TWILIO_AUTH_TOKEN"
SHORTEST_TOKEN = 16


class Refused(TurnjudgeError):
    """Says why for the server's log."""


@dataclass(frozen=True)
class Access:
    """Once there is either secret, every call needs one."""

    token: str = field(default="", repr=False)
    twilio_token: str = field(default="", repr=False)
    public_url: str = ""  # by which Twilio knows the server

    @classmethod
    def from_environment(cls, host: str, public_url: str | None) -> "Access":
        """Secrets are no options, since any user of a machine can read a command line."""
        token, twilio_token = (os.environ.get(name, "").strip() for name in (TOKEN_VARIABLE, TWILIO_VARIABLE))
        if 0 < len(token) < SHORTEST_TOKEN:
            raise TurnjudgeError(f"{TOKEN_VARIABLE} is too easy to guess. Give it {SHORTEST_TOKEN} characters or more.")
        if not (token or twilio_token or _is_loopback(host)):
            raise TurnjudgeError(
                f"--host {host}: other machines could send calls here, so a secret is needed. "
                f"Set {TOKEN_VARIABLE}, or {TWILIO_VARIABLE} to check Twilio's signature."
            )
        if public_url and not public_url.startswith("wss://"):
            raise TurnjudgeError(f"--public-url {public_url}: must be the stream's address, as in wss://host/twilio.")
        return cls(token, twilio_token, public_url or "")

    def check(self, request: Request) -> None:
        if self.token or self.twilio_token:
            self.check_token(request.headers.get("Authorization", "").removeprefix("Bearer "))
        elif not _is_loopback(_host_of(request.headers.get("Origin", "//localhost"))):
            raise Refused(f"it comes from a web page, and {TOKEN_VARIABLE} is not set")

    def check_twilio(self, request: Request) -> bool:
        """False if the token is still to come: Twilio can send one only among a stream's parameters."""
        if not self.twilio_token:
            if self.token and "Authorization" not in request.headers:
                return False
            self.check(request)
            return True
        url = (self.public_url or f"wss://{request.host}{request.path}").rstrip("/")
        validator, signature = RequestValidator(self.twilio_token), request.headers.get("X-Twilio-Signature", "")
        try:  # Twilio may sign a socket's address with a slash at its end
            is_signed = any(validator.validate(url + end, {}, signature) for end in ("", "/"))
        except (ValueError, TypeError):  # a malformed host or signature
            is_signed = False
        if not is_signed:
            raise Refused(f"its signature is not Twilio's for {url[:200]!r}. Check {TWILIO_VARIABLE} and --public-url")
        return True

    def check_token(self, given: str) -> None:
        if not self.token or not compare_digest(*(own.encode(errors="replace") for own in (given, self.token))):
            raise Refused(f"it lacks the token of {TOKEN_VARIABLE}")


def _host_of(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""


def _is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False
