"""Sending events on, without ever waiting for whoever takes them."""

import asyncio
import queue
import threading
from collections.abc import Awaitable, Callable

from aiohttp import ClientError, ClientSession, ClientTimeout

from turnjudge.errors import log

MOST_WAITING = 1000  # events of one call
MOST_UNPRINTED = 100_000
DRAIN_SECONDS = 5.0
_ATTEMPTS, _ATTEMPT_SECONDS, _PAUSE_SECONDS = 3, 3.0, 0.25


class Outlet:
    """One call's events for one receiver, in order. What that does not take in time is dropped and counted."""

    def __init__(self, name: str, send: Callable[[str], Awaitable[object]]) -> None:
        self._name, self._send, self._undelivered, self._cause = name, send, 0, "too slow"
        self._waiting: asyncio.Queue[str] = asyncio.Queue(MOST_WAITING)
        self._worker = asyncio.create_task(self._work())

    def put(self, line: str) -> None:
        self._undelivered += 1
        if not self._waiting.full():
            self._waiting.put_nowait(line)

    async def close(self) -> list[str]:
        """A note on what was not delivered, if anything."""
        joined = asyncio.create_task(self._waiting.join())
        await asyncio.wait([joined], timeout=DRAIN_SECONDS)
        joined.cancel()
        self._worker.cancel()
        return [f"{self._undelivered} events did not reach {self._name} ({self._cause})"] * bool(self._undelivered)

    async def _work(self) -> None:
        while True:
            try:
                await self._send(await self._waiting.get())
                self._undelivered -= 1
            except (ClientError, OSError) as error:  # its text may hold the webhook's secret address
                self._cause = f"status {error.status}" if hasattr(error, "status") else type(error).__name__
            self._waiting.task_done()


async def post(session: ClientSession, url: str, line: str) -> None:
    headers, timeout = {"Content-Type": "application/json"}, ClientTimeout(total=_ATTEMPT_SECONDS)
    for attempts_left in reversed(range(_ATTEMPTS)):
        try:
            async with session.post(url, data=line, headers=headers, timeout=timeout, allow_redirects=False) as answer:
                if answer.status < 300:
                    return
                raise _Rejected(answer.status)
        except (ClientError, OSError):
            if not attempts_left:
                raise
        await asyncio.sleep(_PAUSE_SECONDS)


class _Rejected(ClientError):
    def __init__(self, status: int) -> None:
        self.status = status


class Printer:
    """Gives every call's events to a function that may block, as printing to a full pipe does."""

    def __init__(self, write: Callable[[str], object]) -> None:
        self._write, self._dropped = write, 0
        self._waiting: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        self._worker = threading.Thread(target=self._work, daemon=True)
        self._worker.start()

    def put(self, line: str) -> None:
        if self._waiting.qsize() < MOST_UNPRINTED:
            self._waiting.put(line)
        else:
            self._dropped += 1

    def close(self) -> None:
        self._waiting.put(None)
        self._worker.join(DRAIN_SECONDS)
        if lost := self._dropped + self._waiting.qsize():
            log.warning("%d events could not be written.", lost)

    def _work(self) -> None:
        while (line := self._waiting.get()) is not None:
            try:
                self._write(line)
            except Exception as error:  # the calls go on
                self._dropped += 1
                if self._dropped == 1:
                    log.error("An event could not be written (%s: %s).", type(error).__name__, error)
