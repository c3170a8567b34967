"""`score`: judge every customer turn and every call."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import cast

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from turnjudge.acoustics.measure import Settings
from turnjudge.batch.assemble import PROBLEM_COLUMNS, turn_rows
from turnjudge.batch.receipt import Receipt
from turnjudge.batch.run import PART_TURNS, Batch, NothingMeasured, Problem, log_problems
from turnjudge.batch.store import digest
from turnjudge.batch.workspace import claim, keep_words_outside, store_in
from turnjudge.choices import DEFAULT_ENGINE, AnnotationKind, EngineName, check_choices
from turnjudge.errors import log
from turnjudge.jobs.inputs import Place, is_audio, open_table
from turnjudge.limits import REPORT_AUDIO_MB
from turnjudge.model.model import Model
from turnjudge.model.storage import load_model, model_json
from turnjudge.report.privacy import without_words
from turnjudge.report.writer import ReportWriter
from turnjudge.scores.fit import check_fit
from turnjudge.scores.folder import Folder, Scores
from turnjudge.scores.tables import score_calls, worst_first
from turnjudge.scores.unknown import Unknown
from turnjudge.tables.load import ColumnMap, Table, name_of
from turnjudge.turns.plan import plan_calls

Judge = Callable[[pd.DataFrame], tuple[pd.DataFrame, pd.DataFrame]]


def score(
    source: Table,
    model: Model | Place = "model.json",
    *,
    turns: Table | None = None,
    ratings: Table | None = None,
    customer: str | None = None,
    columns: ColumnMap = None,
    engine: EngineName = DEFAULT_ENGINE,
    causal: bool = False,
    annotations: AnnotationKind | None = None,
    private: bool = False,
    audio_mb: float = REPORT_AUDIO_MB,
    jobs: int | None = None,
    scheduler: str | None = None,
    output: Place | None = None,
) -> Scores:
    """Score recordings or a turn table with a model, the path of one, or "starter".

    With `output`, the tables and the report are written to that folder, and the next run on it measures only new and
    changed calls. The other arguments are the options of `turnjudge score`.
    """
    check_choices(engine=engine, annotations=annotations)
    inputs: list[object] = [source, model, turns, ratings]
    model = model if isinstance(model, Model) else load_model(model)
    log.info("%s", model.description)
    if is_audio(source):
        plan = plan_calls(cast(Place, source), turns=turns, ratings=ratings, customer=customer, columns=columns)
        settings, inputs = _settings(model, engine), inputs + plan.inputs
        table = turn_rows([], plan, settings).reindex([0]).assign(band=settings.band)  # shows the columns to come
    else:
        plan, table = None, open_table(source, ratings, columns)
    check_fit(table, model, name_of(source))
    judge = partial(_judge, model=model, unknown=Unknown(model), causal=causal, private=private)
    with ExitStack() as stack:
        folder = None
        if output is not None:
            report = partial(ReportWriter, Path(output), model, private=private, audio_mb=audio_mb, jobs=jobs)
            folder = Folder(Path(output), annotations, report)
            folder.check(inputs)
            stack.enter_context(claim(*folder.outputs))
            if private:
                keep_words_outside(folder.path, more_to_come=bool(plan and plan.has_transcripts))
        if plan is None:
            return _scores(_table_parts(table), [], judge, folder)
        store = stack.enter_context(store_in(folder.path if folder else None))
        batch = Batch(plan, settings, store, jobs=jobs, scheduler=scheduler)
        if folder:
            request = digest(batch.fingerprint, model_json(model), causal, annotations, private, float(audio_mb))
            scores = _kept_scores(batch, judge, folder, Receipt(store, request, folder.outputs))
        else:
            scores = _scores(batch.parts(), batch.problems, judge, None)
    log_problems(scores.problems["problem"].tolist(), folder.path / "problems.csv" if folder else None)
    return scores


def _settings(model: Model, engine: EngineName) -> Settings:
    """At least the extended set is measured. It costs little more, and the next model may read it."""
    return Settings(
        model.band or "telephone", "neural" if model.feature_set == "neural" else "extended", engine, model.encoder
    )


def _judge(part: pd.DataFrame, model: Model, unknown: Unknown, causal: bool, private: bool) -> tuple[pd.DataFrame, pd.DataFrame]:
    with threadpool_limits(1):
        scored, calls = score_calls(part, model, unknown, causal=causal)
    return without_words(scored) if private else scored, calls


def _kept_scores(batch: Batch, judge: Judge, folder: Folder, receipt: Receipt) -> Scores:
    if tables := receipt.tables():
        log.info("Nothing has changed since %s was written.", folder.path)
        return Scores(tables[0], tables[1], folder.read_turns)
    try:
        scores = _scores(batch.parts(), batch.problems, judge, folder)
    except NothingMeasured:
        folder.write_problems(pd.DataFrame(batch.problems, columns=PROBLEM_COLUMNS))
        raise
    receipt.keep([scores.calls, scores.problems])
    return scores


def _scores(parts: Iterable[pd.DataFrame], problems: list[Problem], judge: Judge, folder: Folder | None) -> Scores:
    """`problems` is complete once `parts` has been read."""
    of_parts = []

    def scored_parts() -> Iterator[pd.DataFrame]:
        for scored, calls in map(judge, parts):
            of_parts.append(calls)
            yield scored

    def summary() -> tuple[pd.DataFrame, pd.DataFrame]:
        calls = pd.concat(of_parts, ignore_index=True)
        failed = sorted({problem["call"] for problem in problems} - set(calls["call"]))
        return worst_first(calls, failed), pd.DataFrame(problems, columns=PROBLEM_COLUMNS, dtype="str")

    if folder:
        return folder.write(scored_parts(), summary)
    turns = pd.concat(scored_parts(), ignore_index=True)
    return Scores(*summary(), lambda: turns)


def _table_parts(table: pd.DataFrame) -> Iterator[pd.DataFrame]:
    firsts = np.flatnonzero(~table["call"].duplicated())
    starts = firsts[np.unique(firsts // PART_TURNS, return_index=True)[1]]
    for start, end in pairwise([*starts, len(table)]):
        yield table.iloc[start:end].reset_index(drop=True)
