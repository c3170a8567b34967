"""`extract`: the turn table of some recordings, with features on the customer's rows."""

import os
from dataclasses import replace
from pathlib import Path

import pandas as pd

from turnjudge.acoustics.measure import Settings, encoder_name
from turnjudge.batch.assemble import PROBLEM_COLUMNS, problem_rows, turn_rows
from turnjudge.batch.progress import with_progress
from turnjudge.batch.task import Measured
from turnjudge.batch.workers import measure_calls
from turnjudge.choices import DEFAULT_ENGINE, BandChoice, EngineName, FeatureSetName
from turnjudge.errors import TurnjudgeError, log
from turnjudge.files import refuse_overwrite
from turnjudge.tables.load import ColumnMap, Table
from turnjudge.tables.write import check_format, write_table
from turnjudge.turns.plan import Plan, plan_calls


def extract(
    audio: str | os.PathLike[str],
    *,
    turns: Table | None = None,
    ratings: Table | None = None,
    customer: str | None = None,
    columns: ColumnMap = None,
    band: BandChoice = "auto",
    features: FeatureSetName = "paper",
    encoder: str | None = None,
    engine: EngineName = DEFAULT_ENGINE,
    jobs: int | None = None,
    output: str | os.PathLike[str] | None = None,
) -> pd.DataFrame:
    """Measure every customer turn of the recordings in `audio`, a file or a folder.

    Returns the turn table, and writes it if `output` is given. Recordings that failed are logged and listed in the
    table's `attrs["problems"]`, and in `problems.csv` beside `output`. The other arguments are the options of
    `turnjudge extract`.
    """
    plan = plan_calls(audio, turns=turns, ratings=ratings, customer=customer, columns=columns)
    if output is not None:
        check_format(output)
        refuse_overwrite([Path(output), Path(output).with_name("problems.csv")], plan.inputs)
    settings = Settings("wide" if band == "auto" else band, features, engine, encoder_name(features, encoder))
    results = _measure(plan, settings, jobs, give_up_on_narrow=band == "auto")
    if results is None:
        settings = replace(settings, band="telephone")
        results = _measure(plan, settings, jobs, give_up_on_narrow=False) or []
    table, problems = turn_rows(results, plan, settings), problem_rows(results)
    if table.empty:
        raise TurnjudgeError(f"No recording could be measured. {problems[0]['problem']}")
    for problem in problems:
        log.warning("%s", problem["problem"])
    customers = (table["role"] == "customer").sum()
    log.info(
        "Measured %d customer turns of %d calls in the %s band.", customers, table["call"].nunique(), settings.band
    )
    if output is not None:
        write_table(table, output)
        listing = Path(output).with_name("problems.csv")
        if problems or listing.exists():
            write_table(pd.DataFrame(problems, columns=PROBLEM_COLUMNS), listing)
    table.attrs["problems"] = problems
    return table


def _measure(plan: Plan, settings: Settings, jobs: int | None, *, give_up_on_narrow: bool) -> list[Measured] | None:
    results = []
    for result in with_progress(measure_calls(plan.calls, settings, jobs), len(plan.calls), "Measuring"):
        if result.narrow and give_up_on_narrow:
            return None
        results.append(result)
    return results
