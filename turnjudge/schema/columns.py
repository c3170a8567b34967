"""The columns that have a meaning, and the values they may hold."""

from __future__ import annotations

from typing import TYPE_CHECKING

from turnjudge.schema.features import is_acoustic

if TYPE_CHECKING:  # workers read these names, and do without pandas
    import pandas as pd

CHANNELS = {"left": "left", "l": "left", "a": "left", "right": "right", "r": "right", "b": "right"}
LABELS = {
    **dict.fromkeys(("satisfied", "sat"), "satisfied"),
    **dict.fromkeys(("dissatisfied", "unsatisfied", "not_satisfied", "dsat"), "dissatisfied"),
}
PATH_COLUMNS = ("file", "customer_file", "agent_file")
_METHODS = ("band", "encoder", "recogniser")
TEXT_COLUMNS = ("call", "speaker", "act", "text", "word", "customer", *_METHODS, "status", "judgment")
# A call's division, on its own clock. The first two stand on each of its rows, and a hold on the last turn before it.
_PHASE_TIMES = ("recording_end", "queue_end", "hold_start", "hold_end")
PHASE_COLUMNS = (*_PHASE_TIMES, "transfers_so_far")
TIME_COLUMNS = ("start", "end", "duration", "file_offset", "agent_offset", *_PHASE_TIMES)
RATING_TOP = "call_rating_top"  # of the call ratings' scale, where their sheet states one that is not 5
RATING_COLUMNS = ("rating", "call_rating")
_SCORES = ("p_voice", "p_dissatisfied", "predicted_rating")
NUMBER_COLUMNS = (*TIME_COLUMNS, "transfers_so_far", *RATING_COLUMNS, RATING_TOP, *_SCORES)
TURN_COLUMNS = frozenset({"file", "channel", "role", "label", *TEXT_COLUMNS, *NUMBER_COLUMNS}) - {"agent_offset"}
SHEET_COLUMNS = frozenset({"call", "call_rating", "speaker", "customer", "customer_file", "agent_file", "agent_offset"})
PROBLEM_COLUMNS = ["call", "file", "problem"]
PROBLEMS_HEADER = rf"{','.join(PROBLEM_COLUMNS)}(,url)?\n"


def is_feature(column: str) -> bool:
    """True for acoustic features and the user's own `x_*` columns."""
    return column.startswith("x_") or is_acoustic(column)


def feature_columns(turns: pd.DataFrame) -> list[str]:
    return [column for column in turns.columns if is_feature(column)]


def recorded(turns: pd.DataFrame, column: str) -> str | None:
    """What a table records of its `band`, `encoder` or `recogniser`."""
    return next(iter(turns[column].dropna()), None) if column in turns else None


def band_of(turns: pd.DataFrame) -> str:
    """The band that a table records. In one made by another program, only the wide band has a fifth formant."""
    return recorded(turns, "band") or ("wide" if "f5_mean" in turns and turns["f5_mean"].notna().any() else "telephone")
