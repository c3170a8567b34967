"""Running one task in a worker process that is replaced if it dies or hangs.

Local threads and Dask's threads both call `supervised`. The pools of the standard library and of joblib cannot say
which task killed a worker, or stop one that hangs; and in a Dask worker, Praat and the detector would share threads.
"""

import atexit
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from queue import Empty, SimpleQueue

from turnjudge.batch.child import PROGRESS, RAISED, READY, RETURNED
from turnjudge.errors import TurnjudgeError
from turnjudge.threads import ONE_THREAD

_FIRST_TASK_PATIENCE = 5  # times the usual: a new worker loads libraries, and may have to compile kernels
_SLOWEST_PACE = 0.25  # seconds allowed for each second of audio in a step, beside the patience
_TICK = 0.1  # seconds
_ENDED = -1


@dataclass(frozen=True)
class Outcome:
    """The pickled result, or None if every attempt was lost; and what became of each lost attempt."""

    result: bytes | None
    losses: list[str]


class _Lost(Exception):
    pass


class _Worker:
    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "turnjudge.batch.child"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=_environment(),
            start_new_session=True,  # Ctrl-C goes to the parent alone, which ends its workers
        )
        self.has_worked = False

    def run(self, task: bytes, patience: float, stop: threading.Event | None) -> bytes:
        replies: SimpleQueue[tuple[int, object]] = SimpleQueue()
        threading.Thread(target=self._converse, args=(task, replies), daemon=True).start()
        patience *= 1 if self.has_worked else _FIRST_TASK_PATIENCE
        allowed, waited, ready = patience, 0.0, False
        while not (stop and stop.is_set()):
            try:
                kind, value = replies.get(timeout=_TICK)
            except Empty:  # ticks are counted, as the clock runs on while a machine sleeps or a job is suspended
                if (waited := waited + _TICK) > allowed:
                    raise _Lost(f"its worker made no progress for {allowed:.0f} s") from None
                continue
            if kind == RETURNED and isinstance(value, bytes):
                self.has_worked = True
                return value
            if kind == RAISED and not ready:
                raise TurnjudgeError(f"A worker process cannot start ({value}). Install turnjudge again.")
            if kind in (RAISED, _ENDED):
                raise _Lost(value if kind == RAISED else f"its worker {self._fate()}")
            ready, waited = ready or kind == READY, 0.0
            if kind == PROGRESS and isinstance(value, int | float):
                allowed = patience + _SLOWEST_PACE * value
        raise _Lost("the run was stopped")

    def _converse(self, task: bytes, replies: SimpleQueue) -> None:
        """On a thread of its own, since a worker that hangs blocks both pipes."""
        assert self.process.stdin and self.process.stdout
        try:
            pickle.dump((os.path.abspath("."), _environment(), task), self.process.stdin)  # noqa: PTH100
            self.process.stdin.flush()
            kind = READY
            while kind not in (RETURNED, RAISED):
                kind, value = pickle.load(self.process.stdout)
                replies.put((kind, value))
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            replies.put((_ENDED, None))

    def _fate(self) -> str:
        self.end()
        if (status := self.process.returncode or 0) < 0:
            hint = ", perhaps for lack of memory" if -status == signal.SIGKILL else ""
            return f"was ended by signal {-status}{hint}"
        return f"ended with status {status}"

    def end(self) -> None:
        self.process.kill()
        with suppress(subprocess.TimeoutExpired, OSError):  # a process that waits for a dead disk cannot be ended
            self.process.wait(timeout=5)
            for pipe in filter(None, (self.process.stdout, self.process.stdin)):
                pipe.close()


_idle: deque[_Worker] = deque()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)


def supervised(task: bytes, patience: float, attempts: int, stop: threading.Event | None = None) -> Outcome:
    """Run a pickled task. It is tried again in a new worker if one dies, or is silent for `patience` seconds."""
    losses: list[str] = []
    while len(losses) < attempts and not (stop and stop.is_set()):
        worker = _new_worker() if losses else _idle_worker() or _new_worker()
        try:
            result = worker.run(task, patience, stop)
        except BaseException as error:
            worker.end()
            if not isinstance(error, _Lost):
                raise
            losses.append(str(error))
        else:
            _idle.append(worker)
            return Outcome(result, losses)
    return Outcome(None, losses)


@atexit.register
def end_idle_workers() -> None:
    while worker := _idle_worker():
        worker.end()


def _idle_worker() -> _Worker | None:
    with suppress(IndexError):
        while (worker := _idle.pop()).process.poll() is not None:
            worker.end()
        return worker
    return None


def _new_worker() -> _Worker:
    try:
        return _Worker()
    except OSError as error:
        raise TurnjudgeError(f"A worker process cannot start ({error.strerror}). Try fewer --jobs.") from None


def _environment() -> dict[str, str]:
    return {**os.environ, **ONE_THREAD, "PYTHONPATH": os.pathsep.join(map(str, sys.path))}
