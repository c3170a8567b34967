"""Out-of-fold predictions of every model that a dataset allows."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

import joblib
import numpy as np
import pandas as pd
from scipy.special import expit
from threadpoolctl import threadpool_limits

from turnjudge.model.fusion import call_means
from turnjudge.progress import with_progress
from turnjudge.training.dataset import Dataset
from turnjudge.training.fit import fit_model, fit_paper

T = TypeVar("T")
_WORTH_WORKERS = 2000  # turns times folds; below that, starting processes takes longer than the work
_TURNS_IN_WORKERS = 450_000  # by default; each worker holds about a whole table, so a large one gets fewer


@dataclass(frozen=True)
class OutOfFold:
    """A row for each customer turn, and for each call, with `p_NAME` and `flag_NAME` for each model."""

    turns: pd.DataFrame
    calls: pd.DataFrame
    paper_features: list[tuple[str, ...]]  # those that Engelbrecht's recipe kept, in each fold

    @property
    def models(self) -> list[str]:
        return [column.removeprefix("p_") for column in self.turns.columns if column.startswith("p_")]


def in_parallel(work: Callable[..., T], tasks: Sequence[tuple], jobs: int | None, description: str) -> Iterator[T]:
    """Results in order. Each task runs on one thread, so that its result is the same for any `jobs`."""
    workers = min(jobs or joblib.cpu_count(), len(tasks))
    results = joblib.Parallel(workers, return_as="generator")(
        joblib.delayed(on_one_thread)(work, *task) for task in tasks
    )
    return iter(with_progress(results, len(tasks), description))


def on_one_thread(work: Callable[..., T], *arguments: object) -> T:
    with threadpool_limits(1):
        return work(*arguments)


def predict_out_of_fold(dataset: Dataset, fold: np.ndarray, jobs: int | None, *, with_paper: bool = True) -> OutOfFold:
    """`fold` numbers the customer turns."""
    supervision = dataset.supervision
    with_paper = with_paper and bool(supervision.sampled.any() and len(dataset.observed.features.names))
    tasks = [(dataset, fold == number, with_paper) for number in np.unique(fold)]
    jobs = jobs or min(joblib.cpu_count(), max(_TURNS_IN_WORKERS // len(fold), 1))
    parts = list(in_parallel(_one_fold, tasks, jobs if len(fold) * len(tasks) > _WORTH_WORKERS else 1, "Evaluating"))
    return OutOfFold(
        pd.concat([part.turns for part in parts]).sort_index().assign(fold=fold),
        pd.concat([part.calls for part in parts]).sort_index(),
        [features for part in parts for features in part.paper_features],
    )


def _one_fold(dataset: Dataset, held: np.ndarray, with_paper: bool) -> OutOfFold:
    train = np.flatnonzero(~held)
    supervision, observed = dataset.supervision.take(train), dataset.observed.take(held)
    model, thresholds = fit_model(dataset, train)
    judged, share, means = model.judge(observed), model.dissatisfied_share, call_means(observed.call)
    call_share = supervision.call_share(share)
    turns, calls, kept = {}, {}, []

    def add(name: str, p: object, flag: object, call_p: object, call_flag: object) -> None:
        turns.update({f"p_{name}": p, f"flag_{name}": flag})
        calls.update({f"p_{name}": call_p, f"flag_{name}": call_flag})

    add("majority", 0.5, share > 0.5, 0.5, call_share > 0.5)
    add("chance", 0.5, share, 0.5, call_share)
    parts = {name: np.where(np.isnan(p), share, p) for name, p in judged.sources.items()}
    if with_paper:
        voice = fit_paper(dataset.observed, train[supervision.sampled], supervision.label[supervision.sampled])
        parts = {"paper": expit(voice.of_values(observed.features.columns(voice.scaling.features)))} | parts
        kept.append(voice.scaling.features)
    for name, p in parts.items():
        of_turns, of_calls = thresholds.get(name, (0.5, 0.5))
        add(name, p, p > of_turns, means @ p, means @ p > of_calls)
    add("combined", judged.p, judged.dissatisfied, judged.call_p, judged.call_dissatisfied)
    rated = supervision.rated_calls[1]
    return OutOfFold(
        pd.DataFrame(turns | {"predicted_rating": judged.rating}, index=np.flatnonzero(held)).astype(float),
        pd.DataFrame(
            calls | {"predicted_call_rating": judged.call_rating, "constant": rated.mean() if len(rated) else np.nan},
            index=np.unique(dataset.observed.call[held]),
        ).astype(float),
        kept,
    )
