"""A server on 127.0.0.1, and what its clients send."""

import io
import json
from base64 import b64encode
from contextlib import asynccontextmanager
from functools import partial
from types import SimpleNamespace

import soundfile
from aiohttp import ClientSession

from tests.live.calls import RATE, chunks, starter
from turnjudge import LiveCall
from turnjudge.live.access import Access
from turnjudge.live.server import Server

START = {"type": "start", "call": "one", "rate": RATE, "channels": ["customer", "agent"]}


@asynccontextmanager
async def serving(access=None, **options):
    """`printed` is whole once the server has stopped."""
    printed = []
    write = options.pop("write", lambda line: printed.append(json.loads(line)))
    server = Server(partial(LiveCall, starter()), write, access or Access(), **options)
    async with server.listening("127.0.0.1", 0) as port, ClientSession(f"http://127.0.0.1:{port}") as client:
        yield SimpleNamespace(client=client, port=port, printed=printed)


async def send(socket, *messages):
    for message in messages:
        text = message if isinstance(message, str | bytes) else json.dumps(message)
        await (socket.send_bytes if isinstance(text, bytes) else socket.send_str)(text)


async def converse(served, path, *messages, **options):
    """The answers until the server closes, and its close code."""
    async with served.client.ws_connect(path, **options) as socket:
        await send(socket, *messages)
        return [json.loads(answer.data) async for answer in socket], socket.close_code


def plain_call(samples, name="one"):
    return [START | {"call": name}, *(chunk.tobytes() for chunk in chunks(samples, 800)), {"type": "stop"}]


def mu_law(samples):
    soundfile.write(file := io.BytesIO(), samples, RATE, format="RAW", subtype="ULAW")
    return file.getvalue()


def twilio_call(samples, tracks=("inbound", "outbound"), **parameters):
    """As Twilio's reference has them, with numbers as strings. `tracks` name the columns of `samples`."""
    form = {"encoding": "audio/x-mulaw", "sampleRate": RATE, "channels": 1}
    start = {"accountSid": "AC1", "callSid": "CA1", "tracks": tracks, "customParameters": parameters}
    messages = [{"event": "start", "start": start | {"mediaFormat": form}}]
    coded = [mu_law(side.copy()) for side in samples.T]
    for number in range(len(samples) // 160):
        for track, side in zip(tracks, coded, strict=False):
            media = {"track": track, "chunk": str(number + 1), "timestamp": str(20 * number)}
            payload = b64encode(side[160 * number : 160 * (number + 1)]).decode()
            messages.append({"event": "media", "media": media | {"payload": payload}})
    messages += [{"event": "mark", "mark": {"name": "played"}}, {"event": "stop", "stop": {"callSid": "CA1"}}]
    numbered = [own | {"sequenceNumber": str(number), "streamSid": "MZ1"} for number, own in enumerate(messages, 1)]
    return [{"event": "connected", "protocol": "Call", "version": "1.0.0"}, *numbered]
