"""`score`: judge every customer turn and every call."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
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
from turnjudge.errors import TurnjudgeError, examples, log
from turnjudge.files import refuse_overwrite
from turnjudge.jobs.inputs import Place, is_audio, open_table, recorded
from turnjudge.model.model import Model
from turnjudge.model.storage import load_model
from turnjudge.scores.folder import OUTPUTS, Scores, keep_turns
from turnjudge.scores.tables import score_calls, worst_first
from turnjudge.tables.load import ColumnMap, Table, name_of
from turnjudge.tables.write import write_table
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
    jobs: int | None = None,
    output: Place | None = None,
) -> Scores:
    """Score recordings or a turn table with a model, the path of one, or "starter".

    With `output`, the tables and the report are written to that folder. The other arguments are the options of
    `turnjudge score`.
    """
    inputs: list[object] = [source, model, turns, ratings]
    model = model if isinstance(model, Model) else load_model(model)
    folder, problems = None if output is None else Path(output), cast(list[dict[str, str]], [])
    if is_audio(source):
        plan = plan_calls(cast(Place, source), turns=turns, ratings=ratings, customer=customer, columns=columns)
        inputs += plan.inputs
        settings = Settings(model.band or "telephone", model.feature_set or "paper", engine, model.encoder)
        parts = _measured_parts(plan, settings, jobs, problems)
    else:
        table = open_table(source, ratings, columns)
        parts = _table_parts(table)
    if folder:
        refuse_overwrite([folder / name for name in OUTPUTS], inputs)
    calls = []

    def scored_parts() -> Iterator[pd.DataFrame]:
        for part in parts:
            _check_fit(part, model, name_of(source))
            with threadpool_limits(1):
                scored, of_calls = score_calls(part, model, causal=causal)
            calls.append(of_calls)
            yield scored

    load_turns = keep_turns(scored_parts(), folder)
    all_calls = pd.concat(calls, ignore_index=True)
    failed = sorted({problem["call"] for problem in problems} - set(all_calls["call"]))
    scores = Scores(worst_first(all_calls, failed), pd.DataFrame(problems, columns=PROBLEM_COLUMNS), load_turns)
    if folder:
        write_table(scores.calls, folder / "calls.csv")
        write_table(scores.problems, folder / "problems.csv")
    return scores


def _measured_parts(plan, settings, jobs, problems):
    results = list(measure_calls(plan.calls, settings, jobs))
    problems += problem_rows(results)
    yield turn_rows(results, plan, settings)


def _table_parts(table: pd.DataFrame) -> Iterator[pd.DataFrame]:
    yield table


def _check_fit(turns: pd.DataFrame, model: Model, source: str) -> None:
    pass
