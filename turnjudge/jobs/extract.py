"""`extract`: the turn table of some recordings, with features on the customer's rows."""

from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Unpack

import pandas as pd

from turnjudge.acoustics.measure import Settings, encoder_name
from turnjudge.batch.assemble import turn_rows
from turnjudge.batch.run import Batch, NothingMeasured, log_problems
from turnjudge.batch.workspace import claim, store_in
from turnjudge.corpus.bot_logs import is_logs
from turnjudge.errors import TurnjudgeError, log
from turnjudge.files import refuse_foreign, refuse_overwrite
from turnjudge.formats.options import ReadOptions
from turnjudge.formats.tables.write import check_format, for_writing, write_table
from turnjudge.jobs.inputs import inputs_of, open_plan, open_table
from turnjudge.jobs.options import ExtractOptions, Place, takes
from turnjudge.jobs.wording import with_wording
from turnjudge.schema.columns import PROBLEM_COLUMNS, PROBLEMS_HEADER
from turnjudge.schema.masking import masked_table


@takes(ExtractOptions)
def extract(
    audio: Place,
    *,
    output: Place | None = None,
    store: Place | None = None,
    return_rows: bool = True,
    **options: Unpack[ExtractOptions],
) -> pd.DataFrame:
    """Measure every customer turn of the recordings in `audio`: a file, a folder or a URL.

    Returns the turn table, and writes it if `output` is given. Without `return_rows` the table comes back empty, and an
    archive needs little memory. Recordings that failed are logged and listed in the table's `attrs["problems"]`, and
    in `problems.csv` beside `output`. Measurements are kept for the next run in the folder `store`, by default that of
    `output`. The other arguments are the options of `turnjudge extract`.
    """
    plan = None if is_logs(audio, ReadOptions.of(**options)) else with_wording(open_plan(audio, options), options)
    band, features = options["band"], options["features"]
    path = None if output is None else Path(output)
    if path:
        check_format(path)
        refuse_overwrite([path, _listing(path)], plan.inputs if plan else inputs_of(audio, options))
        if _listing(path) == path:
            raise TurnjudgeError(f"{path}: is the name of the list of failed recordings. Choose another with -o.")
        if path.name in ("turns.csv", "calls.csv") and path.exists() and path.with_name("report.html").exists():
            raise TurnjudgeError(f"{path}: holds the results of `score`. Choose another name or folder with -o.")
        refuse_foreign(_listing(path), PROBLEMS_HEADER)
    if plan is None:
        return _logged_turns(audio, path, options)
    settings = Settings(
        "wide" if band == "auto" else band, features, options["engine"], encoder_name(features, options["encoder"])
    )
    folder = Path(store) if store is not None else path.parent if path else None
    with claim(path) if path else nullcontext(), store_in(folder) as kept:
        batch = Batch(
            plan, settings, kept, jobs=options["jobs"], scheduler=options["scheduler"], auto_band=band == "auto"
        )
        parts: Iterable[pd.DataFrame] = _counted(batch)
        parts = parts if options["keep_numbers"] else map(masked_table, parts)
        try:
            parts = list(parts) if return_rows or not path else parts
            if path:
                write_table((for_writing(part, path.parent) for part in parts), path)
        except NothingMeasured:
            _list_problems(batch.problems, path)
            raise
        _list_problems(batch.problems, path)
    log_problems([problem["problem"] for problem in batch.problems], path and _listing(path))
    table = pd.concat(parts, ignore_index=True) if return_rows else turn_rows([], plan.share([]), batch.settings)
    table.attrs["problems"] = batch.problems
    return table


def _logged_turns(logs: Place, path: Path | None, options: ExtractOptions) -> pd.DataFrame:
    problems: list[dict[str, str]] = []
    table = open_table(logs, options, on_problem=problems.append)
    if path:
        write_table(for_writing(table, path.parent), path)
    _list_problems(problems, path)
    log_problems([problem["problem"] for problem in problems], path and _listing(path))
    log.info("There are no recordings, so the table has the logs' %d turns and no features.", len(table))
    table.attrs["problems"] = problems
    return table


def _counted(batch: Batch) -> Iterator[pd.DataFrame]:
    customers = calls = 0
    for part in batch.parts():
        customers, calls = customers + (part["role"] == "customer").sum(), calls + part["call"].nunique()
        yield part
    for note in batch.notes:
        log.warning("%s", note)
    if batch.gone:
        log.warning("%d recordings that were measured before are gone, and have no rows.", batch.gone)
    log.info("Measured %d customer turns of %d calls in the %s band.", customers, calls, batch.settings.band)


def _listing(output: Path) -> Path:
    return output.with_name("problems.csv")


def _list_problems(problems: list[dict[str, str]], output: Path | None) -> None:
    if output and (problems or _listing(output).exists()):
        write_table(for_writing(pd.DataFrame(problems, columns=PROBLEM_COLUMNS), output.parent), _listing(output))
