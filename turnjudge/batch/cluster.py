"""A Dask cluster as a pool of workers. Each of its threads supervises one worker process, as a local thread does."""

import asyncio
import time
from concurrent.futures import Future
from uuid import uuid4

import dask
import distributed

from turnjudge.batch.program import build
from turnjudge.batch.supervisor import Outcome, supervised
from turnjudge.errors import TurnjudgeError, log

_TASKS_A_THREAD = 4  # enough to hide the way to the scheduler and back
_QUIET = {"distributed.admin.large-graph-warning-threshold": "1TB"}  # a part to score is some megabytes
_FEWEST_TASKS = 16  # under way, so that a cluster which grows with its load sees some
_RECOUNT_SECONDS = 2
_WAIT_FOR_WORKERS = 10  # times the patience: a cluster may take minutes to start machines


def _on_worker(clients_build: str, task: bytes, patience: float, attempts: int) -> Outcome:
    if clients_build != build():  # other code may measure other numbers, and the store would keep them
        raise TurnjudgeError(
            f"A Dask worker has turnjudge {build()}, and this is {clients_build}. Install one on all, and restart them."
        )
    return supervised(task, patience, attempts)


async def _running_loop() -> asyncio.AbstractEventLoop:
    return asyncio.get_running_loop()


class Cluster:
    def __init__(self, address: str, patience: float) -> None:
        self._address, self._patience = address, patience
        try:
            self._client = distributed.Client(address, set_as_default=False)
        except (OSError, ValueError, RuntimeError) as error:
            raise TurnjudgeError(
                f"--scheduler {address}: cannot be reached ({error}). Give the address that `dask scheduler` prints."
            ) from None
        self._loop = self._client.sync(_running_loop)
        self._threads, self._counted, self._staffed = -1, -float("inf"), time.monotonic()

    def submit(self, task: bytes, patience: float, attempts: int) -> Future[Outcome]:
        try:
            with dask.config.set(_QUIET):
                remote = self._client.submit(
                    _on_worker, build(), task, patience, attempts, key=f"turnjudge-{uuid4().hex}"
                )
            return asyncio.run_coroutine_threadsafe(self._outcome(remote), self._loop)
        except Exception as error:
            raise self._broken(error) from None

    async def _outcome(self, remote: distributed.Future) -> Outcome:
        """Awaited on the client's own loop. A thread that waits for a result as the client closes waits for ever."""
        try:
            return await remote
        except distributed.KilledWorker:
            return Outcome(None, ["its Dask workers died"])
        except TurnjudgeError:
            raise
        except (Exception, asyncio.CancelledError) as error:
            raise self._broken(error) from None

    def room(self) -> int:
        if (now := time.monotonic()) - self._counted > _RECOUNT_SECONDS:
            try:
                threads = sum(self._client.nthreads(callback_timeout=self._patience).values())
            except Exception as error:
                raise self._broken(error) from None
            if threads:
                self._staffed = now
            elif self._threads:
                log.warning("The cluster at %s has no workers. Waiting for some.", self._address)
            elif now - self._staffed > _WAIT_FOR_WORKERS * self._patience:
                raise TurnjudgeError(f"--scheduler {self._address}: has no workers. Start some, and run this again.")
            self._threads, self._counted = threads, now
        return max(_TASKS_A_THREAD * self._threads, _FEWEST_TASKS)

    def close(self) -> None:
        self._client.close()

    def _broken(self, error: BaseException) -> TurnjudgeError:
        return TurnjudgeError(
            f"--scheduler {self._address}: the cluster failed ({type(error).__name__}: {error}). Check that it runs, "
            "and that the scheduler and every worker have turnjudge. Then run this again: finished calls are kept."
        )
