"""Progress and the time left, on standard error: a bar on a terminal, and elsewhere a line every minute."""

import math
import sys
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

from turnjudge.errors import log

T = TypeVar("T")
_QUIET_SECONDS = 60


def with_progress(items: Iterable[T], total: int, description: str) -> Iterable[T]:
    if not sys.stderr.isatty():
        return _logged(items, total, description)
    from rich.console import Console
    from rich.progress import track

    return track(items, description, total=total, console=Console(stderr=True), transient=True)


def _logged(items: Iterable[T], total: int, description: str) -> Iterator[T]:
    began = last = time.monotonic()
    for done, item in enumerate(items, 1):
        yield item
        if (now := time.monotonic()) - last > _QUIET_SECONDS:
            minutes, last = math.ceil((now - began) * (total - done) / done / 60), now
            log.info("%s: %d of %d, about %d:%02d hours to go.", description, done, total, *divmod(minutes, 60))
