"""`compare`: set groups or periods of scored calls side by side."""

import os
from typing import TYPE_CHECKING, NamedTuple, Unpack

import numpy as np
import pandas as pd

from turnjudge.errors import TurnjudgeError, examples, log
from turnjudge.evaluation.comparisons.cautions import on_opinions, on_ratings
from turnjudge.evaluation.comparisons.changes import changes, latest_week
from turnjudge.evaluation.comparisons.columns import Column, own_names
from turnjudge.evaluation.comparisons.contrasts import Contrasts, Rows, members, side_by_side
from turnjudge.evaluation.comparisons.groups import Grouping, grouping, split, ways_to_group
from turnjudge.evaluation.comparisons.outcomes import figures_of, outcomes_of
from turnjudge.evaluation.comparisons.results import Comparison, names_in
from turnjudge.evaluation.comparisons.table import ScoredCalls, as_typed, having
from turnjudge.formats.tables.typed import Table
from turnjudge.jobs.options import DEFAULT_SCORES, CompareOptions, takes
from turnjudge.limits import MOST_COMPARED_GROUPS
from turnjudge.schema.parties import plain

if TYPE_CHECKING:
    from turnjudge.report.folder import Scores

_NO_KIND_OF_CALL = ("speaker", "call_rating")


class _Compared(NamedTuple):
    table: pd.DataFrame
    groups: dict[str, Rows]  # the calls of each group, or of each period
    baseline: str | None
    by: str | None = None
    week: str | None = None


@takes(CompareOptions)
def compare(scores: "Scores | Table" = DEFAULT_SCORES, **options: Unpack[CompareOptions]) -> Comparison:
    """Compare the groups of the column `by`, or without one the latest week with the weeks before.

    `scores` is what `score` returned, its folder, or its table of calls. The other arguments are the options of
    `turnjudge compare`; `where` maps columns to a value or to several.
    """
    needless = ("baseline", "per", "split") if options["by"] is None else ("date",)
    if name := next((name for name in needless if options.get(name) is not None), None):
        raise TurnjudgeError(f"--{name} has no use {'with' if name == 'date' else 'without'} --by. Leave one out.")
    calls = ScoredCalls(scores if isinstance(scores, pd.DataFrame | str | os.PathLike) else scores.calls)
    figures = figures_of(calls.table)
    outcomes = outcomes_of(calls.table, figures)
    if not (outcome := outcomes.get(options["of"])):
        raise TurnjudgeError(
            f"{calls.source}: has no figures for --of {options['of']}. Choose among {', '.join(outcomes) or 'none'}."
        )
    contrasts, selected = Contrasts(outcome, figures), calls.where(options["where"] or {})
    if options["by"] is None:
        found = _changes(calls, contrasts, selected, options["date"])
    else:
        found = _groups(calls, contrasts, selected, calls.column(options["by"]), options)
    notes = [*calls.notes, *on_opinions(found.table, names_in(found.table), outcome, figures)]
    if outcome.is_surveyed:
        notes += on_ratings(calls.table, figures, outcomes.get("predicted"), found.groups)
    for note in notes:
        log.warning("%s", note)
    return Comparison(found.table, outcome, found.by, found.baseline, found.week, options["trust_model"], notes)


def _counted(calls: ScoredCalls, contrasts: Contrasts, groups: dict[str, Rows]) -> dict[str, Rows]:
    """The groups' calls that have a value. The others may be what went wrong, so the note says whose they are."""
    kept = {name: rows[contrasts.has_value[rows]] for name, rows in groups.items()}
    lost = pd.Series({name: len(groups[name]) - len(rows) for name, rows in kept.items()}, dtype=int)
    calls.count(
        lost.sum(),
        f"have {contrasts.outcome.lack}",
        (f"{count:,} of the {len(groups[name]):,} in {name}" for name, count in lost[lost > 0].nlargest(5).items()),
    )
    return {name: rows for name, rows in kept.items() if len(rows)}


def _groups(
    calls: ScoredCalls, contrasts: Contrasts, selected: np.ndarray, column: Column, options: CompareOptions
) -> _Compared:
    if column.name == "call_rating" and contrasts.outcome.is_surveyed:
        raise TurnjudgeError("--by call_rating: would compare the survey with itself. Add --of predicted.")
    baseline = None if options["baseline"] is None else as_typed(options["baseline"])
    division = _division(column, selected, baseline, options["per"], options["split"])
    codes = division.groups_of(column.codes)
    calls.count((selected & (codes < 0)).sum(), f"have no `{column.name}`")
    groups = _counted(calls, contrasts, {division.names[code]: rows for code, rows in members(codes, selected).items()})
    if len(groups) < 2:
        found = f"all fall in the group '{examples(groups)}'" if groups else "are in no group"
        raise TurnjudgeError(f"{calls.source}: by `{column.name}`, the calls {found}, so there is nothing to compare.")
    if len(groups) > MOST_COMPARED_GROUPS:
        raise TurnjudgeError(
            f"{calls.source}: `{column.name}` makes {len(groups):,} groups, and the limit is "
            f"{MOST_COMPARED_GROUPS:,}. Choose another column, or fewer calls with --where."
        )
    if baseline is None:
        is_sequence = options["split"] is not None or column.is_sequence(list(groups))
        baseline = next(iter(groups)) if len(groups) == 2 and is_sequence else None
    elif baseline not in groups:
        named = {division.names[code] for code in np.unique(codes[having(column, baseline)]) if code >= 0}
        if len(named) != 1 or not named <= groups.keys():
            raise TurnjudgeError(f"--baseline {baseline}: is not one of the groups {examples(groups, 12)}.")
        (baseline,) = named
    return _Compared(side_by_side(contrasts, groups, baseline), groups, baseline, by=column.name)


def _division(column: Column, selected: np.ndarray, baseline: str | None, per: str | None, at: object) -> Grouping:
    if at is not None:
        if per is not None:
            raise TurnjudgeError("--split makes two groups, so --per has no use. Leave one out.")
        return split(column, as_typed(at))
    ways = ways_to_group(column, selected)
    if per not in (None, *ways):
        why = column.doubt or f"`{column.name}` holds {'text' if column.kind == 'text' else column.kind + 's'}."
        raise TurnjudgeError(f"--per {per}: does not fit. {why} Choose among {', '.join(ways)}.")
    divisions = (grouping(column, way) for way in ([per] if per else ways))
    # A baseline such as 411 means that value, and not a range that would hold the next release too.
    finest = grouping(column, per or ("day" if column.kind == "date" else "value"))
    return next((division for division in divisions if baseline in (None, *division.names)), finest)


def _changes(calls: ScoredCalls, contrasts: Contrasts, selected: np.ndarray, date: str | None) -> _Compared:
    columns = [Column.of(calls.table[name]) for name in own_names(calls.table) if name not in _NO_KIND_OF_CALL]
    dates = _dates(calls, [calls.column(date)] if date else columns)
    calls.notes += [column.doubt for column in columns if column.doubt not in ("", *calls.notes)]
    calls.count((selected & (dates.codes < 0)).sum(), f"have no `{dates.name}`")
    if not (selected := selected & (dates.codes >= 0)).any():
        raise TurnjudgeError(f"{calls.source}: none of the selected calls has a `{dates.name}`. Select more calls.")
    latest, before = latest_week(dates, selected)
    periods = _counted(calls, contrasts, {str(period): period.rows for period in (before, latest)})
    for period in map(str, (latest, before)):
        if period not in periods or not contrasts.has_enough(periods[period]):
            raise TurnjudgeError(
                f"{calls.source}: has too few callers from {period}, to set the week up to its latest call against "
                f"those before. Compare days with --by {dates.name}; or if {latest.last} is a mistake, correct it or "
                f"end the week earlier with --where {dates.name}=..DAY."
            )
    others = (column for column in columns if column.kind != "date" and column.values)
    table = changes(contrasts, others, periods[str(latest)], periods[str(before)])
    return _Compared(table, periods, str(before), week=str(latest))


def _dates(calls: ScoredCalls, columns: list[Column]) -> Column:
    dates = [column for column in columns if column.kind == "date"]
    if not dates:
        doubts = "".join(f" {column.doubt}" for column in columns if column.doubt)
        raise TurnjudgeError(
            f"{calls.source}: has no dates in {examples((column.name for column in columns), 12) or 'any column'}, to "
            f"tell the weeks by.{doubts} Score again with a sheet that has them, or compare groups with --by COLUMN."
        )
    if len(dates := [column for column in dates if plain(column.name) == "date"] or dates) > 1:
        raise TurnjudgeError(
            f"{calls.source}: has dates in {examples((column.name for column in dates), 8)}. "
            "Name the calls' own with --date COLUMN."
        )
    return dates[0]
