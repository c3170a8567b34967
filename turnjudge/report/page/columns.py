"""The user's own facts about each call, such as its queue or date, by which the page filters and compares."""

import re
from typing import Any

import numpy as np
import pandas as pd

from turnjudge.schema.columns import PATH_COLUMNS, TURN_COLUMNS, is_feature

_NOT_OWN = (TURN_COLUMNS | {"evidence", "url", *PATH_COLUMNS}) - {"speaker", "call_rating"}
_TIME_OF_DAY = re.compile(r"[T ]\d\d?:\d\d.*")
_DATE_FORMATS = ("%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y")


class CallColumns:
    """Collects the columns that have one value in each call."""

    def __init__(self) -> None:
        self._parts: list[pd.DataFrame] = []
        self._varying: set[str] = set()

    def add(self, scored: pd.DataFrame) -> None:
        names = [name for name in scored if name not in _NOT_OWN | self._varying and not is_feature(name)]
        own = scored[names]
        if "speaker" in own:
            own = own.assign(speaker=own["speaker"].where(scored["role"] == "customer"))
        by_call = own.groupby(scored["call"], sort=False)
        self._varying.update(name for name in names if (by_call[name].nunique() > 1).any())
        self._parts.append(by_call.first().drop(columns=list(self._varying), errors="ignore"))

    def table(self) -> pd.DataFrame:
        return pd.concat(self._parts).drop(columns=list(self._varying), errors="ignore")


def page_columns(table: pd.DataFrame) -> list[dict[str, Any]]:
    """Each column's name, its kind, its distinct values as text, and for each call a place among them, or -1."""
    columns = []
    for name, values in table.dropna(axis="columns", how="all").items():
        codes, distinct = pd.factorize(values)
        texts = pd.Series(distinct).astype("str")
        if values.dtype.kind == "f":
            texts = texts.str.removesuffix(".0")
        kind = "text" if name == "speaker" else _kind(texts)
        if (days := _days(texts)) is not None:
            day_codes, days = pd.factorize(days)
            kind, codes, texts = "date", np.where(codes < 0, -1, day_codes[codes]), days
        columns.append({"name": str(name), "kind": kind, "values": texts.tolist(), "codes": codes.tolist()})
    return columns


def _kind(texts: pd.Series) -> str:
    """Versions such as 1.1 and 1.10, and ids such as 007, are not numbers."""
    numbers = pd.to_numeric(texts, errors="coerce").astype(float)
    is_number = np.isfinite(numbers).all() and numbers.is_unique and not texts.str.match(r"0\d|\+").any()
    return "number" if is_number else "text"


def _days(texts: pd.Series) -> pd.Series | None:
    """The values as ISO days, if exactly one reading fits them all: 03/04/2026 alone might be March or April."""
    if not texts.str.match(r"\d{1,4}[-/.]\d\d?[-/.]\d").all():
        return None
    dates = texts.str.replace(_TIME_OF_DAY, "", regex=True)
    readings = [pd.to_datetime(dates, format=form, errors="coerce") for form in _DATE_FORMATS]
    fitting = [reading for reading in readings if reading.notna().all()]
    return fitting[0].dt.strftime("%Y-%m-%d") if len(fitting) == 1 else None
