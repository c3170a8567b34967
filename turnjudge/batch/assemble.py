"""Turning measured calls into rows of the turn table."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from turnjudge.acoustics.measure import Settings
from turnjudge.batch.task import Measured
from turnjudge.corpus.order import in_time_order
from turnjudge.corpus.plan import Plan
from turnjudge.corpus.ratings import with_ratings
from turnjudge.schema.columns import PHASE_COLUMNS


def turn_rows(results: Sequence[Measured], plan: Plan, settings: Settings) -> pd.DataFrame:
    """The turns of the calls that did not fail, with the user's columns and the features."""
    results = [result for result in results if result.turns]
    turns = [turn for result in results for turn in result.turns]
    rows = pd.DataFrame(
        {
            "call": _text([result.call.id for result in results for _ in result.turns]),
            "file": _text([_storable(str(turn.file or "")) for turn in turns]),
            "channel": _text([turn.channel for turn in turns]),
            "start": np.array([turn.start for turn in turns]),
            "end": np.array([turn.end for turn in turns]),
            "role": _text([turn.role for turn in turns]),
        }
    )
    # Which columns there are follows from the plan, so that every part of a batch has the same.
    if plan.has_pairs:
        rows["file_offset"] = np.array([turn.file_offset for turn in turns])
    if (recogniser := plan.calls[0].wording.recogniser) or plan.has_transcripts:
        rows["text"] = _text([turn.text for turn in turns])
    if recogniser:
        rows["recogniser"] = _text([recogniser if turn.heard_language else "" for turn in turns])
        rows["heard_language"] = _text([turn.heard_language for turn in turns])
    added = {"band": settings.band, "status": _text([status for result in results for status in result.statuses])}
    if settings.encoder:
        added["encoder"] = settings.encoder
    if plan.turns is not None:
        # Among recordings with a bot's logs, one that lacks its log has no rows.
        numbers = [row for result in results for row in plan.rows[result.call.id] or [-1] * len(result.turns)]
        given = plan.turns.reindex(numbers).reset_index(drop=True)
        if "text" in rows and "text" in given:
            rows["text"] = given["text"].fillna(rows["text"])
        rows = pd.concat([rows, given.drop(columns=[*rows.columns, *added, *settings.names], errors="ignore")], axis=1)
    if any(len(call.turns) != 1 for call in plan.calls):  # lone utterances have no queue, and a table's own one stays
        for name in PHASE_COLUMNS:
            if name not in rows:
                rows[name] = np.array([getattr(turn, name) for turn in turns])
    if plan.ratings is not None:
        rows = with_ratings(rows, plan.ratings.reindex(rows["call"].unique()))
    values = np.concatenate([result.features for result in results] or [np.empty((0, len(settings.names)))])
    rows = pd.concat([rows.assign(**added), pd.DataFrame(values, columns=list(settings.names))], axis=1)
    return rows if plan.turns is None else in_time_order(rows)


def problem_rows(results: Sequence[Measured]) -> list[dict[str, str]]:
    return [
        {"call": result.call.id, "file": _storable(str(result.call.file or "")), "problem": _storable(problem)}
        for result in results
        for problem in result.problems
    ]


def _storable(text: str) -> str:
    """A file's name may hold bytes that are not UTF-8, which no table can."""
    return text.encode(errors="surrogateescape").decode(errors="backslashreplace")


def _text(values: list[str]) -> pd.Series:
    return pd.Series([value or None for value in values], dtype="str")
