"""The results of calls whose recordings are gone. The tables of the last run are all that is left of them."""

import os
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from turnjudge.audio.discover import Listing
from turnjudge.errors import TurnjudgeError, examples, log
from turnjudge.formats.tables.formulas import unguard
from turnjudge.report.privacy import without_words
from turnjudge.schema.call_columns import NUMBERS
from turnjudge.schema.location import Url
from turnjudge.schema.statuses import FAILED, GONE

_ROWS_AT_ONCE = 50_000


def gone_calls(
    folder: Path, scored: pd.DataFrame, listing: Listing | None, *, forget: bool
) -> tuple[pd.DataFrame, pd.DataFrame] | None:
    """The rows of `calls.csv` and `turns.csv` that must outlast this run, which has `scored` some calls.

    Those are the calls that were gone already, and those whose recording is missing from the same archive.
    """
    if not (folder / "turns.csv").is_file():
        return None
    earlier = pd.concat(_chunks(folder / "calls.csv")) if (folder / "calls.csv").is_file() else scored[:0]
    ids = pd.concat(part["call"] for part in _chunks(folder / "turns.csv", ["call"])).drop_duplicates()
    if not len(absent := ids[~ids.isin(scored["call"])]):
        return None
    turns = pd.concat(part[part["call"].isin(absent)] for part in _chunks(folder / "turns.csv"))
    calls = earlier[earlier["call"].isin(absent) & (earlier["status"] != FAILED)]
    # The user's columns come back with the turns.
    calls = calls.filter(["call", *NUMBERS, "status", "judgment"])
    calls = calls.astype(dict.fromkeys(calls.columns.intersection(NUMBERS), float))
    gone = calls["status"] == GONE
    if "file" in turns:
        paths = turns["file"].map(lambda file: os.path.normpath(folder.absolute() / file), na_action="ignore")
        turns["file"] = (turns.pop("url").fillna(paths) if "url" in turns else paths).astype("str")
        if listing and not listing.one_file:
            missing = _missing(turns["file"].dropna().unique().tolist(), listing, has_moved=len(absent) < len(ids))
            gone |= calls["call"].isin(turns["call"][turns["file"].isin(missing)])
    gone &= ~_signatures(calls).isin(_signatures(scored))  # it only lies in another subfolder now
    if len(others := absent[~absent.isin(calls["call"][gone])]):
        log.warning("%d calls of the last run have no scores in this one: %s.", len(others), examples(others))
    if forget and gone.any():
        log.info("The results of %d calls whose recordings are gone are dropped.", gone.sum())
    if forget or not gone.any():
        return None
    calls = calls[gone].assign(status=GONE)
    return calls, without_words(turns[turns["call"].isin(calls["call"])]).reset_index(drop=True)


def like(turns: pd.DataFrame, model: pd.DataFrame) -> pd.DataFrame:
    """Turns that were read back as text, with the columns of `model` and their types."""
    turns = turns.reindex(columns=model.columns)
    for name, dtype in model.dtypes.items():
        numbers = pd.to_numeric(turns[name], errors="coerce") if dtype.kind in "fiu" else None
        is_number = numbers is not None and numbers.count() == turns[name].count()
        turns[name] = turns[name].astype(float if is_number else "str")
    return turns


def _signatures(calls: pd.DataFrame) -> pd.Series:
    talk = (calls[name].astype(float).round(2).astype("str").fillna("") for name in ("customer_talk", "agent_talk"))
    return calls["call"].astype("str").str.replace(".*/", "", regex=True).str.cat(list(talk), sep=" ")


def _missing(files: list[str], listing: Listing, *, has_moved: bool) -> list[str]:
    """Those that are deleted or emptied. They must have lain in the listed folder, unless the archive `has_moved`."""
    below, listed = str(listing.folder / "x")[:-1], set(map(str, listing.recordings.values()))
    own = [file for file in files if has_moved or file.startswith(below)]
    if isinstance(listing.folder, Url):
        return [file for file in own if file not in listed]
    return [file for file in own if not (os.path.isfile(file) and os.path.getsize(file))]  # noqa: PTH113, PTH202


def _chunks(path: Path, columns: list[str] | None = None) -> Iterator[pd.DataFrame]:
    try:
        with pd.read_csv(
            path, usecols=columns, dtype="str", keep_default_na=False, na_values=[""], chunksize=_ROWS_AT_ONCE
        ) as parts:
            for part in parts:
                yield part.apply(unguard).set_axis(unguard(part.columns.to_series()), axis=1)
    except ValueError as error:
        raise TurnjudgeError(f"{path}: is damaged ({error}). Move it, or choose another place with -o.") from None
