"""Handing calls to workers, on this machine or on a Dask cluster, a few at a time."""

import math
import os
import pickle
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from functools import lru_cache
from itertools import islice
from typing import Any, Protocol, TypeVar

from turnjudge.acoustics.measure import Settings
from turnjudge.audio.recording import Progress
from turnjudge.batch.packed import Packed
from turnjudge.batch.supervisor import Outcome, supervised
from turnjudge.batch.task import Measured, measure_some, unmeasured
from turnjudge.errors import TurnjudgeError, log
from turnjudge.schema.call import Call

P = TypeVar("P")
T = TypeVar("T")
Numbered = tuple[int, Call]
Finished = tuple[int, Call, Packed]
Work = Callable[..., list[Measured]]

ATTEMPTS = 3  # at a call whose worker dies or hangs
_MOST_CALLS_A_TASK = 128  # to hand over a short utterance alone would cost as much as to measure it
# A task hands back its results after this share of the run's time so far, within these seconds. Short tasks end a
# short run evenly and lose little if it is killed. Long ones spare the main process and a scheduler.
_TASK_SHARE, _SHORTEST_TASK, _LONGEST_TASK = 0.1, 0.5, 4.0
PATIENCE = 60.0  # seconds without progress after which a worker counts as hung
_NEURAL_PATIENCE = 10  # times that: a model may have to be downloaded, and is slower than real time on some CPUs
_MOST_PARTS = 16  # under way. Each takes memory, and the main process cannot keep up with more.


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
) -> Iterator[list[Finished]]:
    """The numbered calls' results, a task's at a time, as they finish. `calls` is read only as the workers need it."""
    waiting, size, usual_patience, began = iter(calls), 1, _patience(), time.monotonic()
    again, under_way = deque[list[Numbered]](), dict[Future[Outcome], list[Numbered]]()
    while True:
        room, seconds = pool.room(), min(max(_TASK_SHARE * (time.monotonic() - began), _SHORTEST_TASK), _LONGEST_TASK)
        while len(under_way) < room and (some := again.popleft() if again else list(islice(waiting, size))):
            task = pickle.dumps((_packed, (work, [call for _, call in some], settings, seconds)))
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
            yield [(number, call, result) for (number, call), result in zip(some, results, strict=False)]


def _packed(work: Work, calls: list[Call], settings: Settings, seconds: float, on_progress: Progress) -> list[Packed]:
    return list(map(Packed.of, work(calls, settings, seconds, on_progress=on_progress)))


def _results(some: list[Numbered], outcome: Outcome) -> list[Packed]:
    first = some[0][1]
    if outcome.result is None and len(some) == 1:
        return [Packed.of(unmeasured(first, outcome.losses[-1]))]
    for loss in outcome.losses:
        log.warning("The task that began with %s is done again, as %s.", first.file or first.id, loss)
    return pickle.loads(outcome.result) if outcome.result else []


def in_order(work: Callable[[P], T], parts: Iterable[P], pool: Pool) -> Iterator[T]:
    """What `work` makes of each part. One that a worker fails at is done here, where a fault of its own is raised."""
    waiting, under_way = iter(parts), deque[tuple[P, Future[Outcome]]]()
    pickled, patience = pickle.dumps(work), _patience() * _NEURAL_PATIENCE  # it may run the text encoder
    while True:
        for part in islice(waiting, max(min(pool.room(), _MOST_PARTS) - len(under_way), 0)):
            under_way.append((part, pool.submit(pickle.dumps((_worked, (pickled, part))), patience, 1)))
        if not under_way:
            return
        if wait([under_way[0][1]], timeout=1).done:
            part, future = under_way.popleft()
            if (outcome := future.result()).result is None:
                result = work(part)
                log.warning("Some calls were scored by the main process, after a worker failed: %s.", *outcome.losses)
            yield result if outcome.result is None else pickle.loads(outcome.result)


def _worked(work: bytes, part: object, on_progress: Progress) -> object:
    return _unpickled(work)(part)


@lru_cache(maxsize=1)
def _unpickled(work: bytes) -> Any:
    """Once for all parts, so that what it works out from its model is kept."""
    return pickle.loads(work)


def _patience() -> float:
    given = os.environ.get("TURNJUDGE_PATIENCE") or PATIENCE
    try:
        seconds = float(given)
    except ValueError:
        seconds = math.nan
    if not seconds > 0:
        raise TurnjudgeError(f"TURNJUDGE_PATIENCE is '{given}'. Give a number of seconds, such as 300.")
    return seconds
