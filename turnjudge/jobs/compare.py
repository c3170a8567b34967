"""`compare`: set groups or periods of scored calls side by side."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

import numpy as np
import pandas as pd

from turnjudge.errors import TurnjudgeError, examples, log
from turnjudge.evaluation.comparisons.changes import changes, latest_week
from turnjudge.evaluation.comparisons.columns import Column, own_names
from turnjudge.evaluation.comparisons.contrasts import MODEL, Contrasts, members, side_by_side, unlike_the_rated
from turnjudge.evaluation.comparisons.estimates import FEWEST_CALLERS
from turnjudge.evaluation.comparisons.groups import Grouping, grouping, split, ways_to_group
from turnjudge.evaluation.comparisons.outcomes import FEWEST_RATINGS, Outcome, figures_of, outcomes_of
from turnjudge.evaluation.comparisons.results import Comparison
from turnjudge.formats.options import DEFAULTS
from turnjudge.formats.tables.typed import Table, as_text, name_of, typed_table
from turnjudge.jobs.options import DEFAULT_SCORES, CompareOptions, takes
from turnjudge.limits import MOST_COMPARED_GROUPS
from turnjudge.schema.call_columns import NUMBERS
from turnjudge.schema.parties import plain
from turnjudge.schema.statuses import FAILED

if TYPE_CHECKING:
    from turnjudge.report.folder import Scores

_NO_KIND_OF_CALL = ("speaker", "call_rating")


@takes(CompareOptions)
def compare(scores: "Scores | Table" = DEFAULT_SCORES, **options: Unpack[CompareOptions]) -> Comparison:
    """Compare the groups of the column `by`, or without one the latest week with the weeks before.

    `scores` is what `score` returned, its folder, or its table of calls. The other arguments are the options of
    `turnjudge compare`; `where` maps columns to a value or to several.
    """
    needless = ("baseline", "per", "split") if options["by"] is None else ("date",)
    if name := next((name for name in needless if options.get(name) is not None), None):
        raise TurnjudgeError(f"--{name} has no use {'with' if name == 'date' else 'without'} --by. Leave one out.")
    calls = _Calls(scores if isinstance(scores, pd.DataFrame | str | os.PathLike) else scores.calls)
    figures = figures_of(calls.table)
    outcomes = outcomes_of(calls.table, figures)
    if not (outcome := outcomes.get(options["of"])):
        raise TurnjudgeError(
            f"{calls.source}: has no figures for --of {options['of']}. Choose among {', '.join(outcomes) or 'none'}."
        )
    contrasts, selected = Contrasts(outcome, figures), calls.where(options["where"] or {})
    calls.count(selected & ~contrasts.has_value, f"have no {outcome.title.lower()}")
    selected &= contrasts.has_value
    if options["by"] is None:
        by, (table, baseline, week) = None, _changes(calls, contrasts, selected, options["date"])
    else:
        column = calls.column(options["by"])
        by, week, (table, baseline) = column.name, None, _groups(calls, contrasts, selected, column, options)
    notes = [*calls.notes, *_on_the_survey(table, outcome, figures[selected], outcomes.get("predicted"))]
    for note in notes:
        log.warning("%s", note)
    return Comparison(table, outcome, by, baseline, week, options["trust_model"], notes)


class _Calls:
    """A table of calls, its columns by the names that the user types, and notes on what is left out."""

    def __init__(self, scores: Table) -> None:
        if not isinstance(scores, pd.DataFrame):
            scores = Path(scores) / "calls.csv" if Path(scores).is_dir() else Path(scores)
            if not scores.is_file():
                raise TurnjudgeError(f"{scores}: is not there. Give the folder that `turnjudge score` wrote.")
        self.source, self.notes = name_of(scores), list[str]()
        self.table = typed_table(scores, DEFAULTS, NUMBERS, sheet=False).reset_index(drop=True)
        if "role" in self.table or not {"predicted_call_rating", "p_dissatisfied"} & set(self.table):
            raise TurnjudgeError(f"{self.source}: is no table of scored calls. Give the folder that `score` wrote.")
        if "status" in self.table:
            self.count(failed := self.table["status"] == FAILED, "could not be scored")
            self.table = self.table[~failed].reset_index(drop=True)

    def count(self, left_out: np.ndarray, why: str) -> None:
        if left_out.any():
            self.notes.append(f"{left_out.sum():,} calls {why}, and are left out.")

    def column(self, typed: str) -> Column:
        """The user's own `duration` is meant before the one that `score` measured."""
        names = {plain(name): name for name in self.table}
        name = names.get(f"sheet_{plain(typed)}") or (typed if typed in self.table else names.get(plain(typed)))
        if name is None or not (column := Column.of(self.table[name])).values:
            raise TurnjudgeError(f"{self.source}: has no {'values in' if name else 'column'} `{typed}`. {self.cure()}")
        if column.doubt and column.doubt not in self.notes:
            self.notes.append(column.doubt)
        return column

    def cure(self) -> str:
        own = [name for name in own_names(self.table) if name != "call_rating"]
        again = "score again with a sheet that has it (--ratings FILE), and with --keep if the folder is private."
        return f"Choose among {examples(own, 12)}, or {again}" if own else again[0].upper() + again[1:]

    def where(self, conditions: Mapping[str, object]) -> np.ndarray:
        """The calls that have, in each column, one of its values."""
        selected = np.ones(len(self.table), bool)
        for name, values in conditions.items():
            column = self.column(name)
            several = values if isinstance(values, Iterable) and not isinstance(values, str) else [values]
            selected &= np.any([_having(column, _text(value)) for value in several], axis=0)
        return selected


def _text(value: object) -> str:
    """A value from Python, as the command line would give it."""
    return as_text(pd.Series([value])).fillna("").iloc[0]


def _having(column: Column, value: str) -> np.ndarray:
    """A value that no call has is an error, so that a slip of the pen lets no release pass."""
    if value in column.values or not value:
        calls = column.codes == (column.values.index(value) if value else -1)
    else:
        first, dots, last = value.partition("..")
        calls = column.within(first, last if dots else first)
    if not calls.any():
        raise TurnjudgeError(f"No call has the `{column.name}` '{value}'. There are {examples(column.values, 12)}.")
    return calls


def _groups(
    calls: _Calls, contrasts: Contrasts, selected: np.ndarray, column: Column, options: CompareOptions
) -> tuple[pd.DataFrame, str | None]:
    division = _division(column, options["per"], options["split"])
    codes = division.groups_of(column.codes)
    calls.count(selected & (codes < 0), f"have no `{column.name}`")
    groups = {division.names[group]: rows for group, rows in members(codes, selected).items()}
    if len(groups) < 2:
        found = f"all fall in the group '{examples(groups)}'" if groups else "are none"
        raise TurnjudgeError(f"{calls.source}: the calls to compare by `{column.name}` {found}. Select more calls.")
    if len(groups) > MOST_COMPARED_GROUPS:
        raise TurnjudgeError(
            f"{calls.source}: `{column.name}` makes {len(groups):,} groups, and the limit is "
            f"{MOST_COMPARED_GROUPS:,}. Choose another column, or fewer calls with --where."
        )
    is_sequence = options["split"] is not None or column.is_sequence(list(groups))
    baseline = next(iter(groups)) if len(groups) == 2 and is_sequence else None
    if options["baseline"] is not None and (baseline := _text(options["baseline"])) not in groups:
        named = {division.names[group] for group in np.unique(codes[_having(column, str(baseline))]) if group >= 0}
        if len(named) != 1 or not named <= groups.keys():
            raise TurnjudgeError(f"--baseline {baseline}: is not one of the groups {examples(groups, 12)}.")
        (baseline,) = named
    return side_by_side(contrasts, groups, baseline), baseline


def _division(column: Column, per: str | None, at: object) -> Grouping:
    ways = ways_to_group(column)
    if at is not None and per is not None:
        raise TurnjudgeError("--split makes two groups, so --per has no use. Leave one out.")
    if per not in (None, *ways):
        why = column.doubt or f"`{column.name}` holds {'text' if column.kind == 'text' else column.kind + 's'}."
        raise TurnjudgeError(f"--per {per}: does not fit. {why} Choose among {', '.join(ways)}.")
    return grouping(column, per or ways[0]) if at is None else split(column, _text(at))


def _changes(
    calls: _Calls, contrasts: Contrasts, selected: np.ndarray, date: str | None
) -> tuple[pd.DataFrame, str | None, str | None]:
    columns = [Column.of(calls.table[name]) for name in own_names(calls.table) if name not in _NO_KIND_OF_CALL]
    dates = [column for column in ([calls.column(date)] if date else columns) if column.kind == "date"]
    doubts = [column.doubt for column in columns if column.doubt]
    if not dates:
        raise TurnjudgeError(
            " ".join([f"{calls.source}: has no dates{f' in `{date}`' if date else ''} to tell the weeks by.", *doubts])
            + f" To compare groups instead, give --by COLUMN. {calls.cure()}"
        )
    dates = [column for column in dates if plain(column.name) == "date"] or dates
    if len(dates) > 1:
        raise TurnjudgeError(
            f"{calls.source}: has dates in {examples((column.name for column in dates), 8)}. "
            "Name the calls' own with --date COLUMN."
        )
    calls.notes += [doubt for doubt in doubts if doubt not in calls.notes]
    calls.count(selected & (dates[0].codes < 0), f"have no `{dates[0].name}`")
    if not (selected := selected & (dates[0].codes >= 0)).any():
        raise TurnjudgeError(f"{calls.source}: none of the selected calls has a `{dates[0].name}`. Select more calls.")
    latest, before = latest_week(dates[0], selected)
    if not before.holds.any():
        raise TurnjudgeError(
            f"{calls.source}: has no calls from {before}, to set against those of {latest}. Compare days with "
            f"--by {dates[0].name}, or choose an earlier week with --where {dates[0].name}=..DAY."
        )
    others = (column for column in columns if column.kind != "date" and column.values)
    return changes(contrasts, others, latest.holds, before.holds), str(before), str(latest)


def _on_the_survey(
    table: pd.DataFrame, outcome: Outcome, figures: pd.DataFrame, predicted: Outcome | None
) -> Iterator[str]:
    if (table["verdict_basis"] == MODEL).any() and outcome.key != "predicted":
        yield (
            f"The survey backs a verdict where both sides have {FEWEST_RATINGS} ratings, of {FEWEST_CALLERS} callers. "
            "Elsewhere it is the model's opinion alone, and a change of wording may mislead the model."
        )
    if not (outcome.opinion and outcome.answer and predicted):
        return
    if unseen := (figures["held_out"].isna() & figures["prediction"].notna()).sum():
        yield (
            f"The model may have learnt from {unseen:,} of the rated calls, and kept no held-out predictions of them, "
            "so it does not narrow their intervals. Train it again."
        )
    yield from filter(None, [unlike_the_rated(figures, predicted)])
