"""Tasks that go wrong inside a worker process. They import nothing heavy, so their workers start at once."""

import os
import signal
import time
from pathlib import Path


def process_id(*, on_progress):
    print("noise from a library")
    return os.getpid()


def surroundings(*, on_progress):
    return Path.cwd(), os.environ.get("TURNJUDGE_TEST")


def fail(how, mark, times, *, on_progress):
    """Goes wrong in its first `times` attempts."""
    with Path(mark).open("a") as file:
        file.write("x")
    if len(Path(mark).read_text()) <= times:
        match how:
            case "exit":
                os._exit(7)
            case "spin":
                while True:
                    pass
            case _:
                os.kill(os.getpid(), getattr(signal, how))
    return "done"


def plod(steps, seconds, audio, *, on_progress):
    for _ in range(steps):
        on_progress(audio)
        time.sleep(seconds)
    return "done"


def die_on_one(calls, *others, on_progress):
    from turnjudge.batch.task import measure_some

    return os._exit(9) if any(call.id == "call-07" for call in calls) else measure_some(calls, *others, on_progress)


def measure_without_locating(calls, *others, on_progress):
    from unittest.mock import patch

    from turnjudge.batch import task

    with patch.object(task, "locate_turns", None):
        return task.measure_some(calls, *others, on_progress)


def work_only_in(part):
    """Ends any process but the one that the part names, if it names one."""
    seconds, process = part
    time.sleep(seconds)
    return (part, os.getpid()) if process in (None, os.getpid()) else os._exit(9)
