"""What the page needs to know of some whole calls: their turns, and a line about each call."""

from pathlib import Path

import numpy as np
import pandas as pd

from turnjudge.schema.masking import is_masked
from turnjudge.turns.timing import phases, timeline, timing_flags, waits

CURVE_POINTS = 24
_LONGEST_QUOTE = 90  # characters
_LEVELS = np.array(list("0123456789abcdefghijklmnopqrstuvwxyz"))


def page_turns(scored: pd.DataFrame) -> pd.DataFrame:
    """A row a turn, with the same columns whatever the table had. Times are on the call's clock."""
    given = scored.reindex(columns=["file", "file_offset", "text", "act", "rating"])
    times, calls = timeline(scored), scored["call"]
    file, phase = given["file"].astype("str"), phases(scored)
    flags = timing_flags(scored)
    is_new_file = file.notna() & ~pd.concat([calls, file], axis=1).duplicated()
    return pd.DataFrame(
        {
            "call": calls,
            "file": file,
            "aligned": times["aligned"],
            "customer": (scored["role"] == "customer").astype(int),
            "start": times["start"],
            "end": times["end"],
            "offset": given["file_offset"],
            "recording": (is_new_file.groupby(calls, sort=False).cumsum() - 1)
            .groupby([calls, file], sort=False)
            .transform("first")
            .astype("Int64"),
            "bytes": file[is_new_file].map(_size).astype("Int64"),
            "holdStart": phase["hold_start"],
            "holdEnd": phase["hold_end"],
            "until": np.fmax(times["end"].where(times["aligned"]), phase["recording_end"]),
            "silence": waits(scored).where(flags["long wait"]),
            "interrupts": _ones(flags["interruption"]),
            "transfer": _ones(flags["transfer"]),
            "p": scored["p_dissatisfied"],
            "rating": scored["predicted_rating"],
            "flagged": (scored["judgment"] == "dissatisfied").astype(int),
            "evidence": scored["evidence"],
            "status": scored["status"].replace("ok", None),
            "silenced": _ones(is_masked(given["text"])),
            "given": given["rating"],
            "act": given["act"].astype("str"),
            "text": given["text"].astype("str"),
        }
    )


def _size(recording: str) -> int | None:
    """By this a mark knows its recording from another of the same name, wherever that is moved. None for a URL."""
    try:
        return Path(recording).stat().st_size
    except (OSError, ValueError):
        return None


def _ones(holds: pd.Series) -> pd.Series:
    """Missing where it does not hold, which takes least room."""
    return pd.Series(1, holds.index, "Int8").where(holds)


def turns_script(turns: pd.DataFrame) -> bytes:
    """A script that hands the turns to the page, a list for each column that holds anything."""
    shown = turns.drop(columns=["call", "file", "aligned", "until"]).dropna(axis="columns", how="all")
    shown = shown.round(dict.fromkeys(shown.columns.difference(["p", "rating"]), 3))  # those two as in turns.csv
    lists = (f'"{name}":{_array(values)}' for name, values in shown.items())
    return f"document.currentScript.turns={{{','.join(lists)}}};\n".encode()


def _array(values: pd.Series) -> str:
    """Most turns lack most numbers, and in a script a gap in a list can stay empty."""
    text = values.to_json(orient="values", double_precision=6)
    return text.replace("null", "") if values.dtype.kind in "fi" else text


def call_lines(turns: pd.DataFrame, turning_turn: pd.Series) -> pd.DataFrame:
    """Per call: where its rows lie among `turns`, its length, its recordings, its small curve and a quote."""
    by_call = turns.assign(row=np.arange(len(turns))).groupby("call", sort=False)
    lines = by_call.agg(
        first=("row", "first"), count=("row", "size"), length=("until", "max"), timed=("aligned", "all")
    )
    recordings: dict[str, list[str]] = {}
    for call, file in turns[["call", "file"]].dropna().drop_duplicates().itertuples(index=False):
        recordings.setdefault(call, []).append(file)
    judged = turns[turns["p"].notna()]
    p = judged["p"].to_numpy(float)
    curves = {call: _curve(p[rows]) for call, rows in judged.groupby("call", sort=False).indices.items()}
    turning_row = lines["first"] + turning_turn.astype(float).reindex(lines.index) - 1
    turning = turns[["text", "evidence"]].astype("str").reset_index(drop=True).reindex(turning_row)
    return lines.assign(
        quote=_shortened(turning["text"]).array,
        evidence=_shortened(turning["evidence"].where(turning["text"].isna())).array,
        timed=lines["timed"].astype(int),
        recordings=[recordings.get(call, []) for call in lines.index],
        curve=[curves.get(call, "") for call in lines.index],
    )


def _shortened(texts: pd.Series) -> pd.Series:
    return texts.mask(texts.str.len() > _LONGEST_QUOTE, texts.str[:_LONGEST_QUOTE] + "…")


def _curve(p: np.ndarray) -> str:
    """A base-36 digit a turn. In a long call a digit stands for the worst of several turns, so that no dip is lost."""
    if len(p) > CURVE_POINTS:
        p = np.maximum.reduceat(p, np.arange(CURVE_POINTS) * len(p) // CURVE_POINTS)
    return "".join(_LEVELS[np.rint(p * (len(_LEVELS) - 1)).astype(int)])
