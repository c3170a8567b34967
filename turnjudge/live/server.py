"""The WebSocket server. Calls share one thread, and each gives way after a few milliseconds of work."""

import asyncio
import json
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain

from aiohttp import ClientSession, TCPConnector, WSCloseCode, WSMsgType, web

from turnjudge.choices import TrackName
from turnjudge.errors import TurnjudgeError, log
from turnjudge.limits import LARGEST_MESSAGE_BYTES, LONGEST_CALL_HOURS, MOST_LIVE_CALLS
from turnjudge.live.access import Access, Refused
from turnjudge.live.call import LiveCall
from turnjudge.live.events import Event
from turnjudge.live.outlets import Outlet, Printer, post
from turnjudge.live.plain import Plain
from turnjudge.live.protocol import Protocol
from turnjudge.live.twilio import Twilio

# In seconds:
START_SECONDS = 5.0  # within which `start` must come
GRACE_SECONDS = 2.0  # for which calls go on once the server stops, so that what they have sent is heard
_HEARTBEAT = 30.0  # a client that answers no ping for half as long is gone
_CLOSING = 2.0
_SHARE = 0.005  # of work, after which a call gives way

_MOST_UNSTARTED = 1000  # connections


@dataclass
class Server:
    new_call: Callable[[int], LiveCall]  # given a rate
    write: Callable[[str], object]  # gets each event as a line of JSON
    access: Access
    customer: TrackName | None = None
    webhook: str | None = None
    max_calls: int = MOST_LIVE_CALLS

    def __post_init__(self) -> None:
        self._open: dict[Protocol, asyncio.Timeout] = {}
        self._handlers: set[asyncio.Task] = set()
        self._is_stopping = False

    @asynccontextmanager
    async def listening(self, host: str, port: int) -> AsyncIterator[int]:
        """Gives the port. On leaving, every call is ended and its last events are sent."""
        app = web.Application()
        app.add_routes([web.get("/health", self._health), web.get("/plain", self._plain)])
        app.add_routes([web.get(path, self._twilio) for path in ("/twilio", "/twilio/")])
        await (runner := web.AppRunner(app, access_log=None, shutdown_timeout=_CLOSING)).setup()
        self._printer, self._session = Printer(self.write), ClientSession(connector=TCPConnector(limit=0))
        try:
            try:
                await web.TCPSite(runner, host, port).start()
            except OSError as error:
                raise TurnjudgeError(
                    f"Cannot listen on {host}, port {port} ({error.strerror}). Choose another --port or --host."
                ) from None
            yield runner.addresses[0][1]
        finally:
            self._is_stopping = True
            for deadline in self._open.values():
                if not deadline.expired():
                    deadline.reschedule(asyncio.get_running_loop().time() + GRACE_SECONDS)
            await asyncio.gather(*self._handlers, return_exceptions=True)
            await runner.cleanup()
            await self._session.close()
            self._printer.close()

    @property
    def _calls(self) -> int:
        return sum(protocol.call is not None for protocol in self._open)

    async def _health(self, request: web.Request) -> web.Response:
        status = "stopping" if self._is_stopping else "ok"
        facts = {"status": status, "calls": self._calls, "max_calls": self.max_calls}
        return web.json_response(facts, status=503 if self._is_stopping else 200)

    async def _plain(self, request: web.Request) -> web.StreamResponse:
        try:
            self.access.check(request)
        except Refused as reason:
            raise _refusal(web.HTTPUnauthorized, request, reason) from None
        return await self._connect(request, Plain(self._admitted_call))

    async def _twilio(self, request: web.Request) -> web.StreamResponse:
        try:
            is_known = self.access.check_twilio(request)
        except Refused as reason:
            raise _refusal(web.HTTPForbidden, request, reason) from None
        check_token = (lambda token: None) if is_known else self.access.check_token
        return await self._connect(request, Twilio(self._admitted_call, self.customer, check_token))

    def _admitted_call(self, rate: int) -> LiveCall:
        if self._calls >= self.max_calls:
            raise TurnjudgeError(f"The server has its limit of {self.max_calls} calls. Try again later.")
        return self.new_call(rate)

    async def _connect(self, request: web.Request, protocol: Protocol) -> web.StreamResponse:
        if self._is_stopping:
            raise web.HTTPServiceUnavailable
        if self._calls >= self.max_calls or len(self._open) - self._calls >= _MOST_UNSTARTED:
            raise _refusal(web.HTTPServiceUnavailable, request, f"the server is full (--max-calls {self.max_calls})")
        socket = web.WebSocketResponse(
            timeout=_CLOSING,
            autoclose=False,
            heartbeat=_HEARTBEAT,
            compress=False,
            max_msg_size=LARGEST_MESSAGE_BYTES + 1,
        )
        await socket.prepare(request)
        self._handlers.add(handler := asyncio.create_task(self._converse(socket, protocol)))
        handler.add_done_callback(self._handlers.discard)
        await asyncio.shield(handler)
        return socket

    async def _converse(self, socket: web.WebSocketResponse, protocol: Protocol) -> None:
        """However the call ends, its last turn is judged."""
        answers = [Outlet("the client", socket.send_str)] if protocol.answers else []
        kinds = ("turn", "alert") if self.webhook else ()  # apart, so that no alert waits behind other events
        posts = {kind: Outlet("the webhook", partial(post, self._session, str(self.webhook))) for kind in kinds}

        def send(events: list[Event]) -> None:
            for event in events:
                self._printer.put(line := event.to_json(protocol.id))
                for outlet in filter(None, [*answers, posts.get(event.kind)]):
                    outlet.put(line)

        code, problem = WSCloseCode.OK, ""
        try:
            try:
                await self._listen(socket, protocol, send)
            except TurnjudgeError as error:
                code, problem = WSCloseCode.POLICY_VIOLATION, str(error)
            send(protocol.close())
        except Exception as error:  # one call never stops the others
            code, problem = WSCloseCode.INTERNAL_ERROR, f"The call could not be judged ({type(error).__name__})."
            log.debug("%s", problem, exc_info=True)
        for outlet in answers if problem else ():
            outlet.put(json.dumps({"call": protocol.id or None, "kind": "error", "message": problem}))
        notes = [*filter(None, [problem.rstrip(".")]), *protocol.notes]
        notes += [note for outlet in answers for note in await outlet.close()]
        with suppress(TimeoutError):
            async with asyncio.timeout(_CLOSING):
                await socket.close(code=WSCloseCode.GOING_AWAY if self._is_stopping and problem else code)
        notes += chain(*await asyncio.gather(*(outlet.close() for outlet in posts.values())))
        if notes:
            log.warning("%s: %s.", f"Call {protocol.id}" if protocol.id else "A connection", "; ".join(notes))

    async def _listen(
        self, socket: web.WebSocketResponse, protocol: Protocol, send: Callable[[list[Event]], None]
    ) -> None:
        opened, has_started, worked = asyncio.get_running_loop().time(), False, 0.0
        try:
            async with asyncio.timeout(0 if self._is_stopping else START_SECONDS) as deadline:
                self._open[protocol] = deadline
                async for message in socket:
                    if message.type == WSMsgType.ERROR:
                        if getattr(message.data, "code", None) == WSCloseCode.MESSAGE_TOO_BIG:
                            raise TurnjudgeError(f"A message is over the limit of {LARGEST_MESSAGE_BYTES:,} bytes.")
                        break
                    began = time.perf_counter()
                    for events in protocol.receive(message.data):
                        send(events)
                        if worked + time.perf_counter() - began > _SHARE:
                            await asyncio.sleep(0)
                            worked, began = 0.0, time.perf_counter()
                    if (worked := worked + time.perf_counter() - began) > _SHARE:
                        worked = await asyncio.sleep(0, 0.0)
                    if protocol.is_stopped:
                        return
                    if protocol.call and not has_started and not self._is_stopping and not deadline.expired():
                        has_started = True
                        deadline.reschedule(opened + LONGEST_CALL_HOURS * 3600)
        except TimeoutError:
            if self._is_stopping:
                raise TurnjudgeError("The server stopped before the call did.") from None
            limit = f"The call is longer than the limit of {LONGEST_CALL_HOURS} hours."
            raise TurnjudgeError(
                limit if has_started else f"`start` did not come within {START_SECONDS:g} s."
            ) from None
        finally:
            del self._open[protocol]
        if protocol.call:
            raise TurnjudgeError("The connection ended without `stop`.")


def _refusal(kind: type[web.HTTPError], request: web.Request, reason: object) -> web.HTTPError:
    log.warning("Refused a connection to %s: %s.", request.path, reason)
    return kind()
