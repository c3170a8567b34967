"""The program of a worker process. It runs the pickled tasks that arrive on standard input, one at a time.

A task is a function and its arguments. The function also gets `on_progress`, to show that it has not hung.
"""

import gc
import os
import pickle
import sys
import threading
import time
from contextlib import suppress
from itertools import chain, repeat
from queue import Empty, SimpleQueue
from typing import BinaryIO

from turnjudge.threads import COLLECT_AFTER

READY, PROGRESS, RETURNED, RAISED = range(4)
_QUIET_SECONDS = 0.2  # progress is not reported more often than this...
_LONG_STEP = 60  # ...unless the next step covers more seconds of audio than this
_IDLE_SECONDS = 60  # without a task, after which the process gives its memory back


def main() -> None:
    thresholds = chain([COLLECT_AFTER], repeat(gc.get_threshold()[0]))
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not land among the replies
    requests: SimpleQueue[tuple[str, dict[str, str], bytes]] = SimpleQueue()
    threading.Thread(target=_listen, args=(sys.stdin.buffer, requests), daemon=True).start()
    replied = 0.0

    def on_progress(audio_seconds: float) -> None:
        if audio_seconds > _LONG_STEP or time.monotonic() - replied > _QUIET_SECONDS:
            reply(PROGRESS, audio_seconds)

    def reply(kind: int, value: object = None) -> None:
        nonlocal replied
        replied = time.monotonic()
        replies.write(pickle.dumps((kind, value)))
        replies.flush()

    with suppress(Empty, BrokenPipeError):
        while True:
            folder, environment, task = requests.get(timeout=_IDLE_SECONDS)
            gc.set_threshold(next(thresholds))
            _follow(folder, environment)
            try:
                function, arguments = pickle.loads(task)
                reply(READY)
                reply(RETURNED, pickle.dumps(function(*arguments, on_progress=on_progress)))
            except Exception as error:
                reply(RAISED, f"{type(error).__name__}: {error}")
    os._exit(0)


def _listen(source: BinaryIO, requests: SimpleQueue) -> None:
    """The pipe closes when the parent ends, even by `kill -9`, and then this process ends too."""
    try:
        while True:
            requests.put(pickle.load(source))
    finally:
        os._exit(0)


def _follow(folder: str, environment: dict[str, str]) -> None:
    """A worker outlives a job, and the next job may have other credentials or another working folder."""
    with suppress(OSError):
        os.chdir(folder)
    if environment != os.environ:
        os.environ.clear()
        os.environ.update(environment)


if __name__ == "__main__":
    main()
