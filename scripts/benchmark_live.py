"""Measure what live calls cost, and print the figures of docs/live.md.

    python scripts/benchmark_live.py CALLS [--model starter] [--only calls,long,server] [--hours 2]

CALLS is a folder of 8 kHz stereo calls with the customer on the left. The server is its own, on 127.0.0.1.
"""

import argparse
import asyncio
import gc
import io
import json
import os
import pickle
import subprocess
import sys
import time
from base64 import b64encode
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import psutil
import soundfile
from aiohttp import ClientSession
from threadpoolctl import threadpool_limits

import turnjudge
from turnjudge.live.twilio import Twilio

RATE, CHUNK, FRAME = 8000, 160, 0.02


def resident_mb() -> float:
    gc.collect()
    return psutil.Process().memory_info().rss / 2**20


def side_by_side(model: turnjudge.Model, recordings: list[np.ndarray], count: int, seconds: int) -> None:
    """Each starts at another place in its recording, and all are fed in turn, as a server feeds them."""
    rng, before = np.random.default_rng(0), resident_mb()
    sources = [(own, rng.integers(len(own) // CHUNK)) for own in islice(cycle(recordings), count)]
    calls, judgments, began = [turnjudge.LiveCall(model, RATE) for _ in sources], 0, time.process_time()
    for number in range(round(seconds / FRAME)):
        for call, (samples, offset) in zip(calls, sources, strict=True):
            first = (offset + number) % (len(samples) // CHUNK) * CHUNK
            judgments += len(call.feed(samples[first : first + CHUNK, 0], samples[first : first + CHUNK, 1]))
    spent = time.process_time() - began
    print(
        f"{count} calls of {seconds} s with {judgments} events: {spent:.1f} s of CPU, so one core carries "
        f"{count * seconds / spent:.0f} calls; {(resident_mb() - before) / count:.1f} MB a call"
    )


def long_call(model: turnjudge.Model, samples: np.ndarray, hours: float) -> None:
    """One recording over and over. An old call and young ones are timed in turn, so that other load hits both alike."""

    def once_more(call: turnjudge.LiveCall) -> float:
        began = time.process_time()
        events = [e for at in range(0, len(samples), CHUNK) for e in call.feed(*samples[at : at + CHUNK].T)]
        return 1000 * (time.process_time() - began) / len(events)

    def aged(call: turnjudge.LiveCall, seconds: float) -> turnjudge.LiveCall:
        while call.seconds < seconds:
            call.feed(*samples.T)
        return call

    def size_mb(call: turnjudge.LiveCall) -> float:
        return len(pickle.dumps({name: own for name, own in vars(call).items() if name != "model"})) / 2**20

    old = aged(turnjudge.LiveCall(model, RATE), hours * 3600)
    pairs = [(aged(turnjudge.LiveCall(model, RATE), 120), old) for _ in range(5)]
    rounds = [[(once_more(call), size_mb(call)) for call in pair] for pair in pairs]
    for age, (milliseconds, mb) in zip(("2 minutes", f"{hours:g} hours"), np.median(rounds, axis=0), strict=True):
        print(
            f"A call after {age}: {milliseconds:.1f} ms of CPU an event, with the audio between; {mb:.2f} MB of state"
        )


def twilio_frames(samples: np.ndarray) -> list[list[str]]:
    tracks = {}
    for track, side in zip(("inbound", "outbound"), samples.T, strict=True):
        soundfile.write(file := io.BytesIO(), side.copy(), RATE, format="RAW", subtype="ULAW")
        tracks[track] = file.getvalue()

    def message(track: str, number: int) -> str:
        payload = b64encode(tracks[track][number * CHUNK : (number + 1) * CHUNK]).decode()
        media = {"track": track, "chunk": str(number + 1), "timestamp": str(20 * number), "payload": payload}
        return json.dumps({"event": "media", "sequenceNumber": "2", "media": media, "streamSid": "MZ" + "0" * 32})

    return [[message(track, number) for track in tracks] for number in range(len(samples) // CHUNK)]


def due_frames(model: turnjudge.Model, frames: list[list[str]]) -> list[int]:
    """For each event, the frame with which `LiveCall` itself gives it."""
    stream = Twilio(partial(turnjudge.LiveCall, model), "inbound", lambda token: None)
    list(stream.receive(start_message("due")))
    return [at for at, own in enumerate(frames) for one in own for events in stream.receive(one) for _ in events]


def start_message(call: str) -> str:
    form = {"encoding": "audio/x-mulaw", "sampleRate": RATE, "channels": 1}
    start = {"callSid": call, "tracks": ["inbound", "outbound"], "mediaFormat": form}
    return json.dumps({"event": "start", "start": start})


async def server(name: str, recordings: list[np.ndarray], count: int, seconds: int) -> None:
    """The delay is from when the frame that causes an event was due to be sent, until the event's line is read."""
    streams = [twilio_frames(own[: seconds * RATE]) for own in recordings[:10]]
    due = [due_frames(turnjudge.load_model(name), frames) for frames in streams]
    command = ["-m", "turnjudge", "serve", "--model", name, "--port", "0", "--customer", "inbound"]
    environment = {key: value for key, value in os.environ.items() if not key.endswith("_TOKEN")}
    process = await asyncio.create_subprocess_exec(
        sys.executable, *command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, env=environment
    )
    address = (await process.stderr.readline()).decode().split()[2].rstrip(",")
    arrivals: list[list[float]] = [[] for _ in range(count)]
    starts = time.monotonic() + 1 + np.random.default_rng(0).uniform(0, 5, count)

    async def call(client: ClientSession, number: int) -> None:
        async with client.ws_connect(f"{address}/twilio") as socket:
            await socket.send_str(start_message(str(number)))
            for at, messages in enumerate(streams[number % len(streams)]):
                await asyncio.sleep(starts[number] + at * FRAME - time.monotonic())
                for message in messages:
                    await socket.send_str(message)
            await socket.send_json({"event": "stop"})
            await socket.receive()

    async def read() -> None:
        async for line in process.stdout:
            arrivals[int(json.loads(line)["call"])].append(time.monotonic())

    reader, own = asyncio.create_task(read()), psutil.Process(process.pid)
    try:
        before = sum(own.cpu_times()[:2])
        async with ClientSession() as client:
            await asyncio.gather(*(call(client, number) for number in range(count)))
        spent = sum(own.cpu_times()[:2]) - before
    finally:
        process.terminate()
        await asyncio.gather(reader, process.wait())
    delays = [
        1000 * (times[event] - starts[number] - at * FRAME)
        for number, times in enumerate(arrivals)
        for event, at in enumerate(due[number % len(due)])
    ]
    audio = sum(len(streams[number % len(streams)]) for number in range(count)) * FRAME
    print(
        f"{count} Twilio calls, {len(delays)} events: the server adds {np.median(delays):.0f} ms at the median, "
        f"{np.quantile(delays, 0.95):.0f} ms at the 95th percentile and {max(delays):.0f} ms at most, on "
        f"{spent / audio * count:.0%} of a core (load average {os.getloadavg()[0]:.1f})"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("calls", type=Path)
    parser.add_argument("--model", default="starter")
    parser.add_argument("--only", default="calls,long,server")
    parser.add_argument("--count", type=int, default=200, help="calls side by side")
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("--hours", type=float, default=2)
    arguments = parser.parse_args()
    model, wanted = turnjudge.load_model(arguments.model), arguments.only.split(",")
    recordings = [soundfile.read(file, dtype="int16")[0] for file in sorted(arguments.calls.iterdir())[:50]]
    with threadpool_limits(1):
        turnjudge.LiveCall(model)  # loads the kernels
        if "long" in wanted:
            long_call(model, recordings[0], arguments.hours)
        if "calls" in wanted:
            side_by_side(model, recordings, arguments.count, arguments.seconds)
        if "server" in wanted:
            asyncio.run(server(arguments.model, recordings, 50, arguments.seconds))


if __name__ == "__main__":
    main()
