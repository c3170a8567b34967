"""Running tasks on worker processes."""

from collections.abc import Iterator, Sequence

import joblib

from turnjudge.acoustics.measure import Settings
from turnjudge.batch.task import Measured, measure_call
from turnjudge.turns.call import Call


def measure_calls(calls: Sequence[Call], settings: Settings, jobs: int | None) -> Iterator[Measured]:
    """Each call's result, in order."""
    workers = min(jobs or joblib.cpu_count(), len(calls))
    tasks = (joblib.delayed(measure_call)(call, settings) for call in calls)
    return joblib.Parallel(workers, return_as="generator")(tasks)
