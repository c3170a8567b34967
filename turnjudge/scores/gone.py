"""The results of calls whose recordings are gone. The tables of the last run are all that is left of them."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path

import pandas as pd

from turnjudge.errors import TurnjudgeError, examples, log
from turnjudge.recordings.discover import Listing
from turnjudge.recordings.places import Url
from turnjudge.report.privacy import without_words
from turnjudge.scores.tables import FAILED, GONE
from turnjudge.tables.formulas import unguard

_ROWS_AT_ONCE = 50_000


def gone_calls(
    folder: Path, scored: Collection[str], listing: Listing | None, *, forget: bool
) -> tuple[pd.DataFrame, pd.DataFrame] | None:
    """The rows of `calls.csv` and `turns.csv` that must outlast this run, which has `scored` some calls.

    Those are the calls that were gone already, and those with a recording that `listing`'s folder no longer has.
    """
    if not (folder / "calls.csv").is_file() or not (folder / "turns.csv").is_file():
        return None
    calls = pd.concat(_chunks(folder / "calls.csv"))
    calls = calls[(calls["status"] != FAILED) & ~calls["call"].isin(scored)]
    if calls.empty:
        return None
    turns = pd.concat(part[part["call"].isin(calls["call"])] for part in _chunks(folder / "turns.csv"))
    gone = calls["status"] == GONE
    if "file" in turns:
        paths = turns["file"].map(lambda file: os.path.normpath(folder.absolute() / file), na_action="ignore")
        turns["file"] = (turns.pop("url").fillna(paths) if "url" in turns else paths).astype("str")
        if listing and not listing.one_file:
            missing = _missing(turns["file"].dropna().unique().tolist(), listing)
            gone |= calls["call"].isin(turns["call"][turns["file"].isin(missing)])
    if len(others := calls["call"][~gone]):
        log.warning("%d calls of the last run have no scores in this one: %s.", len(others), examples(others))
    if forget and gone.any():
        log.info("The results of %d calls whose recordings are gone are dropped.", gone.sum())
    if forget or not gone.any():
        return None
    calls = calls[gone].assign(status=GONE)
    figures = calls.columns.drop(["call", "status"])
    calls = calls.astype(dict.fromkeys(figures, float))
    return calls, without_words(turns[turns["call"].isin(calls["call"])]).reset_index(drop=True)


def like(turns: pd.DataFrame, model: pd.DataFrame) -> pd.DataFrame:
    """Turns that were read back as text, with the columns of `model` and their types."""
    turns = turns.reindex(columns=model.columns)
    for name, dtype in model.dtypes.items():
        numbers = pd.to_numeric(turns[name], errors="coerce") if dtype.kind in "fiu" else None
        is_number = numbers is not None and numbers.count() == turns[name].count()
        turns[name] = turns[name].astype(float if is_number else "str")
    return turns


def _missing(files: list[str], listing: Listing) -> list[str]:
    below, listed = str(listing.folder / "x")[:-1], set(map(str, listing.recordings.values()))
    unlisted = [file for file in files if file.startswith(below) and file not in listed]
    return unlisted if isinstance(listing.folder, Url) else [file for file in unlisted if not os.path.isfile(file)]  # noqa: PTH113


def _chunks(path: Path) -> Iterator[pd.DataFrame]:
    try:
        with pd.read_csv(path, dtype="str", keep_default_na=False, na_values=[""], chunksize=_ROWS_AT_ONCE) as parts:
            for part in parts:
                yield part.apply(unguard).set_axis(unguard(part.columns.to_series()), axis=1)
    except ValueError as error:
        raise TurnjudgeError(f"{path}: is damaged ({error}). Move it, or choose another place with -o.") from None
