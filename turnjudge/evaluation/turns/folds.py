"""Out-of-fold predictions of every model that a dataset allows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import joblib
import numpy as np
import pandas as pd
from scipy.special import expit, logit
from threadpoolctl import threadpool_limits

from turnjudge.evidence.observations import Observations
from turnjudge.evidence.voice import LinearVoice
from turnjudge.model.fusion import call_means
from turnjudge.model.model import Judgments, Model
from turnjudge.progress import with_progress
from turnjudge.training.dataset import Dataset
from turnjudge.training.fit import fit_model, fit_paper

T = TypeVar("T")
_WORTH_WORKERS = 2000  # turns times folds; below that, starting processes takes longer than the work
_TURNS_IN_WORKERS = 450_000  # by default; a fit needs memory for each turn, so a large table gets fewer
_LARGE_TURNS, _FEW_WORKERS = 50_000, 2
_REFERENCE_TURNS = 3000  # about so many training turns give the centre and spread of a fold's log odds
_NEAR_ZERO = 1e-15
_NO_SPREAD = 1e-9


@dataclass(frozen=True)
class OutOfFold:
    """A row for each customer turn, and for each call, with `p_NAME`, `flag_NAME` and `score_NAME` for each model.

    Only scores may be ranked across folds. A fold's prior and its confidence both run against its held-out part,
    as the two parts make up one fixed table, so probabilities would give pure noise a negative rho.
    """

    turns: pd.DataFrame
    calls: pd.DataFrame
    paper_features: list[tuple[str, ...]]  # those that Engelbrecht's recipe kept, in each fold

    @property
    def models(self) -> list[str]:
        return [column.removeprefix("p_") for column in self.turns.columns if column.startswith("p_")]


def in_parallel(
    work: Callable[..., T], tasks: Sequence[tuple], jobs: int | None, description: str, *, threads: bool = False
) -> list[T]:
    """Results in order. Each task runs on one thread, so that its result is the same for any `jobs`."""
    workers = min(jobs or joblib.cpu_count(), len(tasks))
    with threadpool_limits(1):
        results = joblib.Parallel(workers, "threading" if threads else "loky", return_as="generator")(
            joblib.delayed(on_one_thread)(work, *task) for task in tasks
        )
        return list(with_progress(results, len(tasks), description))


def on_one_thread(work: Callable[..., T], *arguments: object) -> T:
    with threadpool_limits(1):
        return work(*arguments)


def predict_out_of_fold(
    dataset: Dataset,
    fold: np.ndarray,
    jobs: int | None,
    *,
    with_paper: bool = True,
    halved: bool = False,
    causal_table: pd.DataFrame | None = None,
) -> OutOfFold:
    """`fold` numbers the customer turns. If `halved`, each fold learns from half of its training groups.

    Given `causal_table`, the turn table of `dataset`, held-out turns are judged by the past alone.
    """
    supervision = dataset.supervision
    with_paper, tasks = with_paper and _allows_paper(dataset), []
    for number in np.unique(fold):
        held, train, rows = fold == number, np.flatnonzero(fold != number), None
        if halved:
            train = train[supervision.take(train).folds(2) == 0]
        if causal_table is not None:
            rows = causal_table[dataset.observed.calls_of(held)[pd.factorize(causal_table["call"])[0]]]
        tasks.append((dataset, train, held, with_paper, rows))
    jobs = jobs or min(joblib.cpu_count(), max(_TURNS_IN_WORKERS // len(fold), 1))
    doing = "Learning from half" if halved else "Evaluating"
    jobs = jobs if len(fold) * len(tasks) > _WORTH_WORKERS else 1
    # Threads need no start and no copy of the data, and the voice's fit seldom holds Python's lock.
    threads = len(fold) > _LARGE_TURNS or (jobs <= _FEW_WORKERS and len(dataset.observed.features.names) > 0)
    parts = in_parallel(_one_fold, tasks, jobs, doing, threads=threads)
    return OutOfFold(
        pd.concat([part.turns for part in parts]).sort_index().assign(fold=fold),
        pd.concat([part.calls for part in parts]).sort_index(),
        [features for part in parts for features in part.paper_features],
    )


def predict_other(dataset: Dataset, turns: pd.DataFrame, *, causal: bool) -> OutOfFold:
    """Learn from all of `dataset`, and judge another turn table as one fold."""
    everything = np.arange(len(dataset.observed.rows))
    part = on_one_thread(_predict, dataset, everything, turns, _allows_paper(dataset), causal)
    calls = np.unique(pd.factorize(turns["call"])[0][turns["role"] == "customer"])
    return replace(part, turns=part.turns.assign(fold=0), calls=part.calls.set_axis(calls))


def _allows_paper(dataset: Dataset) -> bool:
    return bool(dataset.supervision.sampled.any() and dataset.observed.features.filled)


def _one_fold(
    dataset: Dataset, train: np.ndarray, held: np.ndarray, with_paper: bool, causal_rows: pd.DataFrame | None
) -> OutOfFold:
    causal = causal_rows is not None
    part = _predict(dataset, train, causal_rows if causal else held, with_paper, causal)
    calls = np.unique(dataset.observed.call[held])
    return replace(part, turns=part.turns.set_axis(np.flatnonzero(held)), calls=part.calls.set_axis(calls))


def _predict(
    dataset: Dataset, train: np.ndarray, held: np.ndarray | pd.DataFrame, with_paper: bool, causal: bool
) -> OutOfFold:
    """`held` is a mask of the dataset's turns, or a turn table."""
    dataset, supervision = dataset.with_prompts(train), dataset.supervision.take(train)
    model, thresholds = fit_model(dataset, train, for_causal=causal)
    model = model.looking_back
    paper = None
    if with_paper:
        paper = fit_paper(dataset.observed, train[supervision.sampled], supervision.label[supervision.sampled])
    observed = dataset.observed.take(held) if isinstance(held, np.ndarray) else model.observe(held, causal)
    if paper and "voice" not in observed.inputs:  # the model itself reads no features
        observed.inputs.update(Observations.of(held, ["voice"], causal=causal).inputs)
    judged, reference = model.judge(observed), dataset.observed.take(_some_calls(train, supervision.call))
    of_reference = model.judge(reference)
    usual = _probabilities(model, paper, reference, of_reference)
    limits = thresholds | {"paper": (0.5, 0.5), "combined": (model.threshold, model.call_threshold)}
    turns: dict[str, np.ndarray] = {}
    calls: dict[str, np.ndarray] = {}
    for name, own in _probabilities(model, paper, observed, judged).items():
        for columns, p, usual_p, limit in zip((turns, calls), own, usual[name], limits[name], strict=True):
            score = standard_scores(_log_odds(p), _log_odds(usual_p))
            columns.update({f"p_{name}": p, f"flag_{name}": p > limit, f"score_{name}": score})
    calls["flag_combined"] = judged.call_dissatisfied
    calls["score_combined"] = standard_scores(judged.call_score, of_reference.call_score)
    rated = supervision.rated_calls[1]
    return OutOfFold(
        pd.DataFrame(turns | {"predicted_rating": judged.rating}).astype(float),
        pd.DataFrame(
            calls | {"predicted_call_rating": judged.call_rating, "constant": rated.mean() if len(rated) else np.nan}
        ).astype(float),
        [paper.scaling.features] if paper else [],
    )


def _probabilities(
    model: Model, paper: LinearVoice | None, observed: Observations, judged: Judgments
) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """By model, those of the turns and those of the calls."""
    parts = {name: np.where(np.isnan(p), model.dissatisfied_share, p) for name, p in judged.sources.items()}
    if paper:
        parts = {"paper": expit(paper.of_values(observed.features.columns(paper.scaling.features)))} | parts
    means, own = call_means(observed.call), expit(judged.own)
    return {name: (p, means @ p) for name, p in parts.items()} | {
        "without_hmm": (own, call_means(observed.call, judged.has_evidence) @ own),
        "combined": (judged.p, judged.call_p),
    }


def standard_scores(own: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """Among the `usual` scores, which the same model gave its training part."""
    return (own - usual.mean()) / usual.std() if usual.std() > _NO_SPREAD else np.zeros(len(own))


def _log_odds(p: np.ndarray) -> np.ndarray:
    return logit(p.clip(_NEAR_ZERO, 1 - _NEAR_ZERO))


def _some_calls(turns: np.ndarray, call: np.ndarray) -> np.ndarray:
    """Whole calls from all over `turns`, of which `call` has the calls."""
    number = np.unique(call, return_inverse=True)[1]
    return turns[number % max(min(len(turns) // _REFERENCE_TURNS, number.max() // 100), 1) == 0]
