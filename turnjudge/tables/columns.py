"""The columns that have a meaning, and the values they may hold."""

import pandas as pd

from turnjudge.acoustics.catalogue import is_acoustic

ROLES = {
    "customer": "customer",
    "user": "customer",
    "caller": "customer",
    "agent": "agent",
    "system": "agent",
    "bot": "agent",
}
CHANNELS = {"left": "left", "right": "right"}
LABELS = {"satisfied": "satisfied", "dissatisfied": "dissatisfied"}
TEXT_COLUMNS = ("call", "file", "speaker", "act", "text", "customer", "band", "encoder", "status")
NUMBER_COLUMNS = ("start", "end", "file_offset", "rating", "call_rating")


def is_feature(column: str) -> bool:
    """True for acoustic features and the user's own `x_*` columns."""
    return column.startswith("x_") or is_acoustic(column)


def feature_columns(turns: pd.DataFrame) -> list[str]:
    return [column for column in turns.columns if is_feature(column)]
