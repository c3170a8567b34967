"""Handing calls to workers, on this machine or on a Dask cluster, a few at a time."""

import math
import os
import pickle
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice
from typing import Protocol

from turnjudge import __version__
from turnjudge.acoustics.measure import Settings
from turnjudge.batch.supervisor import Outcome, supervised
from turnjudge.batch.task import Measured, measure_call, unmeasured
from turnjudge.errors import TurnjudgeError, log
from turnjudge.turns.call import Call

PATIENCE = 60.0  # seconds without progress after which a worker counts as hung
_NEURAL_PATIENCE = 10  # times that: an encoder may have to be downloaded, and is slower than real time on some CPUs


class Pool(Protocol):
    def submit(self, task: bytes, patience: float) -> Future[Outcome]: ...

    def room(self) -> int:
        """How many tasks to keep under way. It is asked at least once a second."""

    def close(self) -> None: ...


class LocalPool:
    def __init__(self, jobs: int | None) -> None:
        if jobs is None:
            from joblib import cpu_count  # which knows a container's limits

            jobs = cpu_count()
        self._jobs, self._threads, self._stop = jobs, ThreadPoolExecutor(jobs), threading.Event()

    def submit(self, task: bytes, patience: float) -> Future[Outcome]:
        return self._threads.submit(supervised, task, patience, __version__, self._stop)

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
    calls: Iterable[tuple[int, Call]], settings: Settings, pool: Pool, work: Callable[..., Measured] = measure_call
) -> Iterator[tuple[int, Measured]]:
    """Each numbered call's result, as it finishes. `calls` is read only as fast as the workers need it."""
    patience = _patience() * (_NEURAL_PATIENCE if settings.features == "neural" else 1)
    waiting, under_way = iter(calls), dict[Future[Outcome], tuple[int, Call]]()
    while True:
        for number, call in islice(waiting, max(pool.room() - len(under_way), 0)):
            under_way[pool.submit(pickle.dumps((work, (call, settings))), patience)] = number, call
        if not under_way:
            return
        for future in wait(under_way, timeout=1, return_when=FIRST_COMPLETED).done:
            number, call = under_way.pop(future)
            yield number, _result(call, future.result())


def _result(call: Call, outcome: Outcome) -> Measured:
    if outcome.result is None:
        return unmeasured(call, outcome.losses[-1])
    for loss in outcome.losses:
        log.warning("%s: was measured again, as %s.", call.file or call.id, loss)
    return pickle.loads(outcome.result)


def _patience() -> float:
    given = os.environ.get("TURNJUDGE_PATIENCE") or PATIENCE
    try:
        seconds = float(given)
    except ValueError:
        seconds = math.nan
    if not seconds > 0:
        raise TurnjudgeError(f"TURNJUDGE_PATIENCE is '{given}'. Give a number of seconds, such as 300.")
    return seconds
