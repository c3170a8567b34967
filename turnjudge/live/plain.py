"""The plain protocol: JSON messages, and binary ones of 16-bit PCM."""

from collections.abc import Iterator
from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, Field, TypeAdapter

from turnjudge.errors import TurnjudgeError
from turnjudge.live.events import Event
from turnjudge.live.protocol import CallId, Protocol, check_length, parsed

Role = Literal["customer", "agent"]


class _Start(BaseModel, extra="forbid"):
    type: Literal["start"]
    call: CallId
    rate: int
    channels: list[Role]


class _Say(BaseModel, extra="forbid"):
    type: Literal["say"]
    role: Role
    text: str | None = None
    act: str | None = None


class _Stop(BaseModel):
    type: Literal["stop"]


_MESSAGES: TypeAdapter = TypeAdapter(Annotated[_Start | _Say | _Stop, Field(discriminator="type")])


class Plain(Protocol):
    answers = True
    _format: _Start

    def receive(self, message: str | bytes) -> Iterator[list[Event]]:
        if isinstance(message, bytes):
            yield from self._audio(message)
        elif isinstance(own := parsed(_MESSAGES, message), _Start):
            if sorted(own.channels) not in (["customer"], ["agent", "customer"]):
                raise TurnjudgeError('`channels` must name the customer once, as in ["customer", "agent"].')
            self._start(own.call, own.rate)
            self._format = own
        elif isinstance(own, _Say):
            yield self._started().say(own.role, own.text, own.act)
        else:
            self.is_stopped = True

    def _audio(self, data: bytes) -> Iterator[list[Event]]:
        check_length(self._started().seconds)
        channels = self._format.channels
        if len(data) % (2 * len(channels)):
            raise TurnjudgeError(f"A binary message of {len(data)} bytes is not whole 16-bit samples of each channel.")
        sides = np.frombuffer(data, "<i2").reshape(-1, len(channels)).T
        return self._feed(dict(zip(channels, sides, strict=True)), self._format.rate)
