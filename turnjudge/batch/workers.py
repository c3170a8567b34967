"""Handing calls to workers, on this machine or on a Dask cluster, a few at a time."""

import math
import os
import pickle
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice
from typing import Protocol

from turnjudge.acoustics.measure import Settings
from turnjudge.batch.supervisor import Outcome, supervised
from turnjudge.batch.task import Measured, measure_some, unmeasured
from turnjudge.errors import TurnjudgeError, log
from turnjudge.schema.call import Call

Numbered = tuple[int, Call]
Work = Callable[..., list[Measured]]

ATTEMPTS = 3  # at a call whose worker dies or hangs
_MOST_CALLS_A_TASK = 128  # to hand over a short utterance alone would cost as much as to measure it
PATIENCE = 60.0  # seconds without progress after which a worker counts as hung
_NEURAL_PATIENCE = 10  # times that: a model may have to be downloaded, and is slower than real time on some CPUs


class Pool(Protocol):
    def submit(self, task: bytes, patience: float, attempts: int) -> Future[Outcome]: ...

    def room(self) -> int:
        """How many tasks to keep under way. It is asked at least once a second."""

    def close(self) -> None: ...


class LocalPool:
    def __init__(self, jobs: int | None) -> None:
        if jobs is None:
            from joblib import cpu_count  # which knows a container's limits

            jobs = cpu_count()
        self._jobs, self._threads, self._stop = jobs, ThreadPoolExecutor(jobs), threading.Event()

    def submit(self, task: bytes, patience: float, attempts: int) -> Future[Outcome]:
        return self._threads.submit(supervised, task, patience, attempts, self._stop)

    def room(self) -> int:
        return 2 * self._jobs

    def close(self) -> None:
        self._stop.set()
        self._threads.shutdown(cancel_futures=True)


def open_pool(jobs: int | None, scheduler: str | None) -> Pool:
    if jobs is not None and jobs < 1:
        raise TurnjudgeError(f"jobs is {jobs}. Give 1 or more, or leave it out to use all cores.")
    if not scheduler:
        return LocalPool(jobs)
    try:
        from turnjudge.batch.cluster import Cluster
    except ImportError as error:
        raise TurnjudgeError(f"--scheduler needs Dask ({error}). Install turnjudge's `dask` extra.") from None
    return Cluster(scheduler, _patience())


def measure_calls(
    calls: Iterable[Numbered], settings: Settings, pool: Pool, work: Work = measure_some
) -> Iterator[list[tuple[int, Measured]]]:
    """The numbered calls' results, a task's at a time, as they finish. `calls` is read only as the workers need it."""
    waiting, size, usual_patience = iter(calls), 1, _patience()
    again, under_way = deque[list[Numbered]](), dict[Future[Outcome], list[Numbered]]()
    while True:
        room = pool.room()
        while len(under_way) < room and (some := again.popleft() if again else list(islice(waiting, size))):
            task = pickle.dumps((work, ([call for _, call in some], settings)))
            is_neural = settings.features == "neural" or some[0][1].wording.recogniser
            patience = usual_patience * (_NEURAL_PATIENCE if is_neural else 1)
            under_way[pool.submit(task, patience, ATTEMPTS if len(some) == 1 else 1)] = some
        if not under_way:
            return
        for future in wait(under_way, timeout=1, return_when=FIRST_COMPLETED).done:
            some, outcome = under_way.pop(future), future.result()
            results = _results(some, outcome)
            left = some[len(results) :]
            if outcome.result is None:  # singly, so that a call which ends its worker takes no other with it
                again.extend([call] for call in left)
            else:
                size = len(results) if left else min(max(size, 2 * len(results)), _MOST_CALLS_A_TASK)
                again.extend(left[first : first + size] for first in range(0, len(left), size))
            yield [(number, result) for (number, _), result in zip(some, results, strict=False)]


def _results(some: list[Numbered], outcome: Outcome) -> list[Measured]:
    first = some[0][1]
    if outcome.result is None and len(some) == 1:
        return [unmeasured(first, outcome.losses[-1])]
    for loss in outcome.losses:
        log.warning("The task that began with %s is done again, as %s.", first.file or first.id, loss)
    return pickle.loads(outcome.result) if outcome.result else []


def _patience() -> float:
    given = os.environ.get("TURNJUDGE_PATIENCE") or PATIENCE
    try:
        seconds = float(given)
    except ValueError:
        seconds = math.nan
    if not seconds > 0:
        raise TurnjudgeError(f"TURNJUDGE_PATIENCE is '{given}'. Give a number of seconds, such as 300.")
    return seconds
