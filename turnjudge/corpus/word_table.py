"""Turns from a table that has one row for each word."""

import numpy as np
import pandas as pd

from turnjudge.errors import log
from turnjudge.schema.cue import joined
from turnjudge.turns.finding import join_pauses


def is_word_table(rows: pd.DataFrame) -> bool:
    return {"word", "start", "end"} <= set(rows) and "text" not in rows and (rows["end"] >= rows["start"]).any()


def words_to_turns(words: pd.DataFrame) -> pd.DataFrame:
    """Each turn keeps the other cells of its first word."""
    if (untimed := words["start"].isna() | words["end"].isna()).any():  # such a word joins the one before it
        log.warning("%d words have no times, and are put beside the word before them.", untimed.sum())
        reached = words["end"].fillna(words["start"]).groupby(_groups(words, ["call", "file"]))
        beside = reached.ffill().fillna(reached.bfill()).fillna(0)
        words = words.assign(start=words["start"].fillna(beside), end=words["end"].fillna(beside))
    words = words.sort_values("start", kind="stable")
    calls, parties = (_groups(words, keys) for keys in (["call", "file"], ["role", "speaker", "channel"]))
    times, opener = words[["start", "end"]].to_numpy(), np.arange(len(words))
    for rows in pd.Series(calls).groupby(calls).indices.values():
        for party in np.unique(parties[rows]):
            own, others = rows[parties[rows] == party], rows[parties[rows] != party]
            starts = [start for start, _ in join_pauses(times[own].tolist(), times[others].tolist())]
            firsts = own[np.searchsorted(times[own, 0], starts)]
            opener[own] = firsts[np.searchsorted(starts, times[own, 0], "right") - 1]
    turns = words.assign(word=words["word"].fillna("").astype("str")).groupby(opener)
    whole = {"end": turns["end"].max().to_numpy(), "text": turns["word"].agg(joined).to_numpy()}
    return words.iloc[np.unique(opener)].drop(columns="word").assign(**whole).sort_index()


def _groups(words: pd.DataFrame, keys: list[str]) -> np.ndarray:
    present = [key for key in keys if key in words]
    return words.groupby(present, dropna=False).ngroup().to_numpy() if present else np.zeros(len(words), int)
