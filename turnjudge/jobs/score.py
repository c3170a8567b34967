"""`score`: judge every customer turn and every call."""

from collections.abc import Iterator
from contextlib import nullcontext
from itertools import pairwise
from pathlib import Path
from typing import cast

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from turnjudge.acoustics.measure import Settings
from turnjudge.batch.assemble import PROBLEM_COLUMNS, problem_rows, turn_rows
from turnjudge.batch.progress import with_progress
from turnjudge.batch.task import Measured
from turnjudge.batch.workers import measure_calls
from turnjudge.choices import DEFAULT_ENGINE, AnnotationKind, EngineName
from turnjudge.errors import TurnjudgeError, log
from turnjudge.files import refuse_overwrite
from turnjudge.jobs.inputs import Place, is_audio, open_table
from turnjudge.limits import REPORT_AUDIO_MB
from turnjudge.model.model import Model
from turnjudge.model.storage import load_model
from turnjudge.report.privacy import without_words
from turnjudge.report.writer import ReportWriter
from turnjudge.scores.fit import check_fit
from turnjudge.scores.folder import OUTPUTS, Scores, keep_turns
from turnjudge.scores.tables import score_calls, worst_first
from turnjudge.tables.load import ColumnMap, Table, name_of
from turnjudge.tables.write import write_table
from turnjudge.transcripts.write import write_annotations
from turnjudge.turns.plan import Plan, plan_calls

PART_TURNS = 4000  # calls are scored and written in parts of about this many rows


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
    output: Place | None = None,
) -> Scores:
    """Score recordings or a turn table with a model, the path of one, or "starter".

    With `output`, the tables and the report are written to that folder. The other arguments are the options of
    `turnjudge score`.
    """
    inputs: list[object] = [source, model, turns, ratings]
    model = model if isinstance(model, Model) else load_model(model)
    log.info("%s", model.description)
    folder, problems = None if output is None else Path(output), cast(list[dict[str, str]], [])
    if is_audio(source):
        plan = plan_calls(cast(Place, source), turns=turns, ratings=ratings, customer=customer, columns=columns)
        inputs += plan.inputs
        settings = Settings(model.band or "telephone", model.feature_set or "paper", engine, model.encoder)
        table, parts = None, _measured_parts(plan, settings, jobs, problems)
    else:
        table = open_table(source, ratings, columns)
        parts = _table_parts(table)
    if folder:
        refuse_overwrite([folder / name for name in OUTPUTS], inputs)
    report = folder and ReportWriter(folder, model, private=private, audio_mb=audio_mb, jobs=jobs)
    calls = []

    def scored_parts() -> Iterator[pd.DataFrame]:
        for number, part in enumerate(parts):
            if number == 0:
                check_fit(part if table is None else table, model, name_of(source))
            with threadpool_limits(1):
                scored, of_calls = score_calls(part, model, causal=causal)
            if private:
                scored = without_words(scored)
            if report:
                report.add(scored)
            if folder and annotations:
                write_annotations(scored, folder / "annotations", annotations)
            calls.append(of_calls)
            yield scored

    with report or nullcontext():
        load_turns = keep_turns(scored_parts(), folder)
        all_calls = pd.concat(calls, ignore_index=True)
        failed = sorted({problem["call"] for problem in problems} - set(all_calls["call"]))
        scores = Scores(worst_first(all_calls, failed), pd.DataFrame(problems, columns=PROBLEM_COLUMNS), load_turns)
        for problem in problems:
            log.warning("%s", problem["problem"])
        if folder and report:
            report.finish(scores.calls, scores.problems)
            write_table(scores.calls, folder / "calls.csv")
            write_table(scores.problems, folder / "problems.csv")
    return scores


def _measured_parts(
    plan: Plan, settings: Settings, jobs: int | None, problems: list[dict[str, str]]
) -> Iterator[pd.DataFrame]:
    """The turns of the calls that could be measured. The others are added to `problems`."""
    waiting: list[Measured] = []
    rows = total = 0
    for result in with_progress(measure_calls(plan.calls, settings, jobs), len(plan.calls), "Scoring"):
        problems += problem_rows([result])
        waiting.append(result)
        rows, total = rows + len(result.turns), total + len(result.turns)
        if rows >= PART_TURNS:
            yield turn_rows(waiting, plan, settings)
            waiting, rows = [], 0
    if not total:
        raise TurnjudgeError(f"No recording could be scored. {problems[0]['problem']}")
    if rows:
        yield turn_rows(waiting, plan, settings)


def _table_parts(table: pd.DataFrame) -> Iterator[pd.DataFrame]:
    firsts = np.flatnonzero(~table["call"].duplicated())
    starts = firsts[np.unique(firsts // PART_TURNS, return_index=True)[1]]
    for start, end in pairwise([*starts, len(table)]):
        yield table.iloc[start:end].reset_index(drop=True)
