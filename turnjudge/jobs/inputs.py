"""Opening the recordings, the turn table or the bot's logs that a job is given."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from turnjudge.corpus.bot_logs import is_logs, open_logs
from turnjudge.corpus.labels import with_labels
from turnjudge.corpus.order import in_calls, in_time_order, without_repeats
from turnjudge.corpus.plan import Plan, plan_calls
from turnjudge.corpus.ratings import load_ratings, match_ratings, sheets_in, with_ratings
from turnjudge.corpus.speakers import with_roles
from turnjudge.errors import TurnjudgeError, examples, log
from turnjudge.formats.options import DEFAULTS, ReadOptions
from turnjudge.formats.tables.load import load_turns
from turnjudge.formats.tables.read import is_table
from turnjudge.formats.tables.typed import Table, name_of
from turnjudge.formats.transcripts.logs import log_table
from turnjudge.jobs.options import Audio, Place
from turnjudge.schema.call import keyword
from turnjudge.schema.masking import masked_table

OnProblem = Callable[[dict[str, str]], object]


def is_audio(source: Table) -> bool:
    """Whether it is recordings, and neither a turn table nor logs alone."""
    return not isinstance(source, pd.DataFrame) and not is_table(Path(source)) and not is_logs(source, DEFAULTS)


def warn_of(problem: dict[str, str]) -> None:
    log.warning("%s", problem["problem"])


def open_plan(audio: Place, options: Audio) -> Plan:
    turns, ratings, customer = options["turns"], options["ratings"], options["customer"]
    return plan_calls(audio, turns=turns, ratings=ratings, customer=customer, options=ReadOptions.of(**options))


def inputs_of(source: Table, options: Mapping[str, Any]) -> list[object]:
    """The files that a job is given, which it must not overwrite."""
    return [source, options.get("turns"), options.get("corrections"), *sheets_in(options["ratings"])]


def open_table(
    table: Table,
    options: Mapping[str, Any] = {},
    numeric: tuple[str, ...] = (),
    shared: ReadOptions | None = None,
    on_problem: OnProblem = warn_of,
) -> pd.DataFrame:
    """The checked table with each call's rows together and in order, with roles, and joined to the ratings.

    Long numbers are masked. A bot's logs count as one.
    `on_problem` gets the `call`, `file` and `problem` of each that cannot be read.
    A caller that opens several tables gives them `shared` options, and calls their `check_columns` at the end.
    """
    source, reading = name_of(table), shared or ReadOptions.of(**options)
    if is_audio(table) and Path(source).exists():
        raise TurnjudgeError(f"{table}: is not a table. Measure recordings first, with `turnjudge extract {table}`.")
    if options.get("turns") is not None:
        raise TurnjudgeError(
            f"{source}: is a turn table itself, so --turns has no use. Give recordings, or leave it out."
        )
    if options.get("transcribe"):
        raise TurnjudgeError(f"{source}: is not audio, so --transcribe has no use. Give the recordings, with --turns.")
    if reading.from_path:
        raise TurnjudgeError(f"{source}: is a turn table, and --from-path reads recordings. Give it to `extract`.")
    folder = None if isinstance(table, pd.DataFrame) else Path(table).parent
    if logs := open_logs(Path(source), reading) if is_logs(table, reading) else None:
        rows = log_table(logs.calls, reading)
        for problem in logs.problems:
            on_problem(problem)
    else:
        rows = load_turns(table, reading, numeric=numeric)
    rows = in_calls(without_repeats(rows, source), folder)
    rows, doubts = with_roles(rows, lambda _: (keyword(options.get("customer") or ""), ""))
    for call, doubt in doubts.items():
        raise TurnjudgeError(f"{source}: call {call} {doubt}")
    if (side := keyword(options.get("customer") or "")) in ("left", "right") and "channel" in rows:
        for call in rows["call"][(rows["role"] == "agent") & (rows["channel"] == side)][:1]:
            raise TurnjudgeError(f"{source}: call {call} has the agent on the {side}. Correct or leave out --customer.")
    rows = in_time_order(rows)
    if sheets := sheets_in(options.get("ratings")):
        files = (
            rows.reindex(columns=["call", "file"]).groupby("call", sort=False)["file"].first().astype("str").fillna("")
        )
        sheet = load_ratings(sheets, reading)
        rows = with_ratings(rows, match_ratings(logs.rated(sheet) if logs else sheet, files.to_dict()))
    if not shared:
        reading.check_columns()
    for column in ("band", "encoder"):
        if column in rows and rows[column].nunique() > 1:
            raise TurnjudgeError(
                f"{name_of(table)}: mixes the {column}s {examples(rows[column].dropna().unique())}. "
                f"Extract all of it with one --{column}."
            )
    rows = with_labels(rows, reading, source)
    return rows if options.get("keep_numbers") else masked_table(rows)
