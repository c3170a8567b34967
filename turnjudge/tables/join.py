"""Giving each turn its call: ids, order, and the call's row of the rating sheet."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from turnjudge.errors import TurnjudgeError, examples, log
from turnjudge.tables.ids import CallIndex, without_extension
from turnjudge.tables.load import one_row_a_call

_READING_COLUMNS = ["customer", "customer_file", "agent_file", "agent_offset"]  # they only say how to read the audio


def match_ratings(ratings: pd.DataFrame, calls: Collection[str]) -> pd.DataFrame:
    """The sheet's rows that belong to `calls`, indexed by call id. The others are reported."""
    index, names = CallIndex(calls), ratings["call"].tolist()
    found = [index.find(name) for name in names]
    if ambiguous := [f"{name} ({examples(ids)})" for name, ids in zip(names, found, strict=True) if len(ids) > 1]:
        log.warning("%d ratings fit several calls, so add the folder: %s.", len(ambiguous), examples(ambiguous))
    known = [len(ids) == 1 for ids in found]
    if not any(known):
        raise TurnjudgeError(
            f"No row of the ratings matches a call. They name {examples(names) or 'none'}; "
            f"the calls are {examples(calls)}. Use the same ids in both, or point to them with --column call=HEADER."
        )
    if strays := [name for name, ids in zip(names, found, strict=True) if not ids]:
        log.warning("%d ratings match no call: %s. The calls are %s.", len(strays), examples(strays), examples(calls))
    matched = ratings[known].assign(call=[ids[0] for ids in found if len(ids) == 1])
    return one_row_a_call(matched, "The ratings").set_index("call")


def with_ratings(turns: pd.DataFrame, ratings: pd.DataFrame) -> pd.DataFrame:
    """Copy matched ratings onto the turns. The sheet's `speaker` is the customer's, so agents' rows keep theirs."""
    sheet = ratings.drop(columns=_READING_COLUMNS, errors="ignore").reindex(turns["call"]).set_axis(turns.index)
    if "speaker" in sheet:
        sheet["speaker"] = sheet["speaker"].where(turns["role"] == "customer")
    for column in sheet.columns.intersection(turns.columns):
        sheet[column] = sheet[column].where(sheet[column].notna(), turns[column])
    return pd.concat([turns.drop(columns=sheet.columns, errors="ignore"), sheet], axis=1)


def in_calls(turns: pd.DataFrame) -> pd.DataFrame:
    """The table with each call's rows together, in their order. Without ids, each file or else each row is a call."""
    if "call" not in turns:
        if "file" in turns and turns["file"].notna().all():
            ids = turns["file"].map({file: without_extension(file) for file in turns["file"].unique().tolist()})
        else:
            ids = turns.index.astype("str")
        turns = turns.assign(call=ids)
    calls = pd.factorize(turns["call"])[0]
    if (np.diff(calls) < 0).any():  # only then is a large table copied
        turns = turns.iloc[np.argsort(calls, kind="stable")]
    return turns.reset_index(drop=True)
