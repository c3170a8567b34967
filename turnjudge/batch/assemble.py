"""Turning measured calls into rows of the turn table."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from turnjudge.acoustics.measure import Settings
from turnjudge.batch.packed import Columns, Packed
from turnjudge.batch.task import Measured
from turnjudge.corpus.order import in_time_order
from turnjudge.corpus.plan import Share
from turnjudge.corpus.ratings import with_ratings
from turnjudge.schema.call import Call
from turnjudge.schema.columns import PHASE_COLUMNS


@dataclass(frozen=True)
class StoredPart:
    """Some whole calls as the store has them, with all that another process needs to make their rows."""

    calls: list[tuple[Call, Packed, Columns]]
    share: Share
    settings: Settings

    def rows(self) -> pd.DataFrame:
        results = [packed.unpacked(call, columns) for call, packed, columns in self.calls]
        return turn_rows(results, self.share, self.settings)


def turn_rows(results: Sequence[Measured], share: Share, settings: Settings) -> pd.DataFrame:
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
    if share.has_pairs:
        rows["file_offset"] = np.array([turn.file_offset for turn in turns])
    if (recogniser := share.recogniser) or share.has_transcripts:
        rows["text"] = _text([turn.text for turn in turns])
    if recogniser:
        rows["recogniser"] = _text([recogniser if turn.heard_language else "" for turn in turns])
        rows["heard_language"] = _text([turn.heard_language for turn in turns])
    added = {"band": settings.band, "status": _text([status for result in results for status in result.statuses])}
    if settings.encoder:
        added["encoder"] = settings.encoder
    if share.turns is not None:
        # Among recordings with a bot's logs, one that lacks its log has no rows.
        numbers = [row for result in results for row in share.rows[result.call.id] or [-1] * len(result.turns)]
        given = share.turns.reindex(numbers).reset_index(drop=True)
        if "text" in rows and "text" in given:
            rows["text"] = given["text"].fillna(rows["text"])
        rows = pd.concat([rows, given.drop(columns=[*rows.columns, *added, *settings.names], errors="ignore")], axis=1)
    if share.has_phases:
        for name in PHASE_COLUMNS:
            if name not in rows:  # a table's own stays
                rows[name] = np.array([getattr(turn, name) for turn in turns])
    if share.ratings is not None:
        rows = with_ratings(rows, share.ratings.reindex(rows["call"].unique()))
    values = np.concatenate([result.features for result in results] or [np.empty((0, len(settings.names)))])
    rows = pd.concat([rows.assign(**added), pd.DataFrame(values, columns=list(settings.names))], axis=1)
    return rows if share.turns is None else in_time_order(rows)


def problem_rows(call: Call, problems: Sequence[str]) -> list[dict[str, str]]:
    return [{"call": call.id, "file": _storable(str(call.file or "")), "problem": _storable(one)} for one in problems]


def _storable(text: str) -> str:
    """A file's name may hold bytes that are not UTF-8, which no table can."""
    return text.encode(errors="surrogateescape").decode(errors="backslashreplace")


def _text(values: list[str]) -> pd.Series:
    return pd.Series([value or None for value in values], dtype="str")
