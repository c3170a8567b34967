"""What the server's two protocols share: messages come in, and one call's events go out."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import StringConstraints, TypeAdapter, ValidationError

from turnjudge.errors import TurnjudgeError
from turnjudge.limits import LONGEST_CALL_HOURS
from turnjudge.live.call import LiveCall
from turnjudge.live.events import Event

CallId = Annotated[str, StringConstraints(pattern=r"^[^\p{C}]{1,200}$")]  # it is written to logs


class Protocol(ABC):
    """One connection. A message that breaks the protocol raises `TurnjudgeError`."""

    answers: ClassVar[bool]  # whether events go back on the socket

    def __init__(self, new_call: Callable[[int], LiveCall]) -> None:
        self.id = ""
        self.call: LiveCall | None = None
        self.is_stopped = False
        self._new_call = new_call

    @abstractmethod
    def receive(self, message: str | bytes) -> Iterator[list[Event]]:
        """The events after each small piece of work, between which other calls may have their turn."""

    def close(self) -> list[Event]:
        return self.call.close() if self.call else []

    @property
    def notes(self) -> list[str]:
        """On what was left out."""
        return []

    def _start(self, call: str, rate: int) -> None:
        if self.call:
            raise TurnjudgeError("`start` came twice. Open a connection for each call.")
        self.id, self.call = call, self._new_call(rate)
        self.call.name = f"Call {call}"

    def _started(self) -> LiveCall:
        if not self.call:
            raise TurnjudgeError("The first message must be `start`.")
        return self.call

    def _feed(self, sides: dict[str, np.ndarray], rate: int) -> Iterator[list[Event]]:
        call = self._started()
        for first in range(0, len(sides["customer"]), rate // 2):
            yield call.feed(**{name: own[first : first + rate // 2] for name, own in sides.items()})


def check_length(seconds: float) -> None:
    if seconds > LONGEST_CALL_HOURS * 3600:
        raise TurnjudgeError(f"The call is longer than the limit of {LONGEST_CALL_HOURS} hours.")


def parsed(kinds: TypeAdapter, message: str | bytes) -> Any:
    """Its error never quotes the message, which may hold what was said."""
    try:
        return kinds.validate_json(message)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        place = ".".join(str(part)[:40] for part in first["loc"]) or "the message"
        known = first.get("ctx", {}).get("expected_tags")
        raise TurnjudgeError(
            f"A message is malformed ({place!r}: {f'its kind must be one of {known}' if known else first['msg']})."
        ) from None
