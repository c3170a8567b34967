"""Twilio's Media Streams: JSON messages with 8 kHz mu-law, on the tracks `inbound` and `outbound`."""

import io
from base64 import b64decode
from collections.abc import Callable, Iterable, Iterator
from typing import Annotated, Literal

import numpy as np
import soundfile
from pydantic import BaseModel, Field, TypeAdapter

from turnjudge.choices import TrackName
from turnjudge.errors import TurnjudgeError
from turnjudge.live.call import LiveCall
from turnjudge.live.events import Event
from turnjudge.live.jitter import JitterBuffer
from turnjudge.live.protocol import CallId, Protocol, check_length, parsed

RATE = 8000
_MU_LAW = soundfile.read(
    io.BytesIO(bytes(range(256))), dtype="int16", format="RAW", subtype="ULAW", samplerate=RATE, channels=1
)[0]


class _Format(BaseModel):
    encoding: Literal["audio/x-mulaw"]
    sampleRate: Literal[8000]


class _Parameters(BaseModel):
    customer: TrackName | None = None
    token: str = ""


class _Start(BaseModel):
    callSid: CallId
    tracks: list[TrackName]
    mediaFormat: _Format
    customParameters: _Parameters = _Parameters()


class _Media(BaseModel):
    track: TrackName
    timestamp: Annotated[int, Field(ge=0, lt=2**40)]  # milliseconds into the stream
    payload: str


class _Message(BaseModel):
    """Marks, key presses and whatever Twilio may add are passed over."""

    event: str
    start: _Start | None = None
    media: _Media | None = None


_MESSAGES = TypeAdapter(_Message)


class Twilio(Protocol):
    answers = False  # Twilio takes nothing but audio to play

    def __init__(
        self, new_call: Callable[[int], LiveCall], customer: TrackName | None, check_token: Callable[[str], None]
    ) -> None:
        super().__init__(new_call)
        self._customer, self._check_token = customer, check_token
        self._buffer = JitterBuffer(RATE)

    def receive(self, message: str | bytes) -> Iterator[list[Event]]:
        own = parsed(_MESSAGES, message)
        if own.event == "media" and own.media:
            yield from self._audio(own.media)
        elif own.event == "start" and own.start:
            self._open(own.start)
        elif own.event in ("media", "start"):
            raise TurnjudgeError(f"A `{own.event}` message lacks its `{own.event}`.")
        self.is_stopped = own.event == "stop"

    def close(self) -> list[Event]:
        return [event for events in self._heard(self._buffer.rest()) for event in events] + super().close()

    @property
    def notes(self) -> list[str]:
        counts = {
            "the customer's audio were lost": self._buffer.lost,
            "audio came too late or twice": self._buffer.dropped,
        }
        return [f"{count / RATE:.2f} s of {what}" for what, count in counts.items() if count]

    def _open(self, start: _Start) -> None:
        self._check_token(start.customParameters.token)
        customer = start.customParameters.customer or self._customer
        if not customer:
            raise TurnjudgeError(
                "Nothing names the customer's track. Start with --customer inbound or outbound, or give the stream "
                '<Parameter name="customer" value="inbound"/>.'
            )
        if customer not in start.tracks:
            raise TurnjudgeError(f'The stream lacks the customer\'s track, {customer}. Give it track="both_tracks".')
        self._start(start.callSid, RATE)
        self._customer = customer

    def _audio(self, media: _Media) -> Iterator[list[Event]]:
        self._started()
        check_length(media.timestamp / 1000)
        try:
            codes = np.frombuffer(b64decode(media.payload, validate=True), np.uint8)
        except ValueError:
            raise TurnjudgeError("A `media` message's payload is not base64.") from None
        side = int(media.track != self._customer)
        return self._heard(self._buffer.add(side, media.timestamp * RATE // 1000, _MU_LAW[codes]))

    def _heard(self, blocks: Iterable[np.ndarray]) -> Iterator[list[Event]]:
        return (self._started().feed(*block) for block in blocks)
