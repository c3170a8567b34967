"""Giving each turn its call: ids, order, and the call's row of the rating sheet."""

from collections.abc import Collection
from pathlib import Path

import numpy as np
import pandas as pd

from turnjudge.errors import TurnjudgeError, examples, log


def match_ratings(ratings: pd.DataFrame, calls: Collection[str]) -> pd.DataFrame:
    """The sheet's rows that belong to `calls`, indexed by call id. The others are reported."""
    known = ratings["call"].isin(list(calls))
    if not known.any():
        raise TurnjudgeError(
            f"No row of the ratings matches a call. They name {examples(ratings['call'])}; "
            f"the calls are {examples(calls)}. Use the same ids in both."
        )
    if not known.all():
        log.warning("%d ratings match no call: %s.", (~known).sum(), examples(ratings["call"][~known]))
    return ratings[known].set_index("call")


def with_ratings(turns: pd.DataFrame, ratings: pd.DataFrame) -> pd.DataFrame:
    """Copy matched ratings onto the turns. The sheet's `speaker` is the customer's, so agents' rows keep theirs."""
    sheet = ratings.drop(columns="customer", errors="ignore").reindex(turns["call"]).set_axis(turns.index)
    if "speaker" in sheet:
        sheet["speaker"] = sheet["speaker"].where(turns["role"] == "customer")
    for column in sheet.columns.intersection(turns.columns):
        sheet[column] = sheet[column].where(sheet[column].notna(), turns[column])
    return pd.concat([turns.drop(columns=sheet.columns, errors="ignore"), sheet], axis=1)


def in_calls(turns: pd.DataFrame) -> pd.DataFrame:
    """The table with each call's rows together, in their order. Without ids, each file or else each row is a call."""
    if "call" not in turns:
        if "file" in turns and turns["file"].notna().all():
            ids = turns["file"].map(lambda file: Path(file).with_suffix("").as_posix())
        else:
            ids = turns.index.astype("str")
        turns = turns.assign(call=ids)
    return turns.iloc[np.argsort(pd.factorize(turns["call"])[0], kind="stable")].reset_index(drop=True)
