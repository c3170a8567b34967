"""`serve`: judge live calls that come over WebSocket."""

import asyncio
import gc
import os
import signal
import threading
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from typing import Unpack
from urllib.parse import urlsplit

from threadpoolctl import threadpool_limits

from turnjudge.audio.bandwidth import WIDE_RATE
from turnjudge.errors import TurnjudgeError, log
from turnjudge.jobs.options import DEFAULT_MODEL, Place, ServeOptions, takes
from turnjudge.live.call import LiveCall
from turnjudge.model.model import Model
from turnjudge.model.storage import load_model

_HIGHEST_PORT = 65535


@takes(ServeOptions)
def serve(
    model: Model | Place = DEFAULT_MODEL,
    *,
    on_event: Callable[[str], object] | None = None,
    **options: Unpack[ServeOptions],
) -> None:
    """Serve until SIGTERM or Ctrl-C. `on_event` gets each event as a line of JSON, which is otherwise printed.

    The other arguments are the options of `turnjudge serve`.
    """
    if not all(map(find_spec, ("aiohttp", "twilio"))):
        raise TurnjudgeError('The server needs an extra. In turnjudge\'s folder: pip install ".[live]"')
    from turnjudge.live.access import Access
    from turnjudge.live.server import Server

    host, port, webhook = options["host"], options["port"], options["webhook"]
    access = Access.from_environment(host, options["public_url"])
    if port > _HIGHEST_PORT:
        raise TurnjudgeError(f"--port {port}: must be {_HIGHEST_PORT} or less.")
    if webhook is not None and not _is_http(webhook):
        raise TurnjudgeError("--webhook: must be an address that begins with http:// or https://.")
    model = model if isinstance(model, Model) else load_model(model)
    new_call = partial(LiveCall, model, alert_threshold=options["alert_threshold"])
    server = Server(new_call, on_event or _print, access, options["customer"], webhook, options["max_calls"])

    async def run() -> None:
        stop = asyncio.Event()
        loop = asyncio.get_running_loop()
        is_main = threading.current_thread() is threading.main_thread()
        earlier = {
            number: signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
            for number in (signal.SIGTERM, signal.SIGINT) * is_main
        }
        try:
            async with server.listening(host, port) as bound:
                log.info("Listening on ws://%s:%d, at /twilio and /plain.", host, bound)
                await stop.wait()
        finally:
            for number, handler in earlier.items():
                signal.signal(number, handler)

    with threadpool_limits(1):
        new_call(WIDE_RATE)  # checks the model, and loads what it needs
        gc.freeze()  # a collection would otherwise walk all the libraries' objects, while the calls wait
        asyncio.run(run())


def _print(line: str) -> None:
    """Unbuffered, since Python cannot exit while a thread is stuck in `sys.stdout` on a full pipe."""
    os.write(1, f"{line}\n".encode())


def _is_http(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
