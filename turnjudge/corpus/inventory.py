"""The calls that a folder holds: one for each recording, or for each pair of files with a side each."""

import math
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

import pandas as pd

from turnjudge.audio.discover import Listing, printable
from turnjudge.errors import TurnjudgeError, examples, log
from turnjudge.formats.ids import CallIndex
from turnjudge.formats.tables.typed import Table
from turnjudge.schema.call import Call
from turnjudge.schema.location import File, Url

_ASTERISK_SIDE = re.compile(r"(.*[^/])-in", re.IGNORECASE | re.DOTALL)


def calls_in(listing: Listing, sheet: pd.DataFrame | None, source: Table | None) -> dict[str, Call]:
    """The calls by id, in order. Files that the rating sheet pairs, or else Asterisk's names, make one call."""
    calls = {} if sheet is None or "customer_file" not in sheet else _paired_by_sheet(sheet, listing, source)
    if sheet is not None and "agent_file" in sheet and "customer_file" not in sheet:
        raise TurnjudgeError("The ratings have an `agent_file` column and no `customer_file`. Add that column.")
    taken = {file for call in calls.values() for file in call.files}
    single = {name: file for name, file in listing.recordings.items() if not taken or file not in taken}
    for name in [name for name in single if name[-3:].lower() == "-in"]:
        side = _ASTERISK_SIDE.fullmatch(name)
        if side and (other := side[1] + ("-OUT" if name.endswith("IN") else "-out")) in single:
            calls.setdefault(side[1], Call(side[1], single.pop(name), other_file=single.pop(other)))
    # A recording with the id of a pair is the mix of those two sides, which adds nothing.
    calls |= {name: Call(name, file) for name, file in single.items() if name not in calls}
    return dict(sorted(calls.items()))


def index_of(calls: Mapping[str, Call]) -> CallIndex:
    return CallIndex(calls, {name: call.file for name, call in calls.items()})


def _paired_by_sheet(sheet: pd.DataFrame, listing: Listing, source: Table | None) -> dict[str, Call]:
    rows = sheet.reindex(columns=["call", "customer_file", "agent_file"]).dropna(subset="customer_file")
    named = [file for column in ("customer_file", "agent_file") for file in rows[column].dropna().tolist()]
    paths = on_disk(named, listing, source)
    calls = {}
    for call, customer, agent in zip(*(rows[column].tolist() for column in rows), strict=True):
        other = None if isinstance(agent, float) and math.isnan(agent) else paths[agent]
        if other == paths[customer]:
            raise TurnjudgeError(f"The ratings give {other} as both sides of call {call}. Give each side its own file.")
        calls[call] = Call(call, paths[customer], "left" if other else "only", other_file=other)
    return calls


def on_disk(files: Iterable[str], listing: Listing, source: Table | None) -> dict[str, File]:
    """Where the files that a table names really are.

    One that is not where the table says is looked for among the recordings: the table may have been moved, or
    spell the name in the other Unicode form, in other letter case or without its extension.
    """
    table_folder = Path() if source is None or isinstance(source, pd.DataFrame) else Path(source).parent
    if isinstance(listing.folder, Url):  # the table is a local file, so its paths count from the remote folder
        paths: dict[str, File] = {
            file: listing.folder / Path(os.path.relpath(file, table_folder)).as_posix() for file in files
        }
        lost = [file for file, path in paths.items() if path not in listing.stamps]
    else:
        listed = {str(file): file for file in listing.recordings.values()}
        paths = {file: listed.get(file) or Path(file) for file in files}
        lost = [file for file in paths if file not in listed and not _is_file(file)]
    if not lost:
        return paths
    taken = set(paths.values())
    spelt = {file: printable(os.path.relpath(file, table_folder)) for file in lost}
    matches = CallIndex(listing.recordings, listing.recordings).match(spelt.values())
    moved: dict[str, File] = {}
    for file in lost:
        found = matches[spelt[file]]
        if len(found) == 1 and listing.recordings[found[0]] not in taken:
            moved[file] = listing.recordings[found[0]]
    if moved:
        log.info(
            "%d files of the table were found by name in %s: %s.",
            len(moved),
            listing.folder,
            examples(path.name for path in moved.values()),
        )
    return paths | moved


def _is_file(path: str) -> bool:
    return os.path.isfile(path)  # noqa: PTH113 - which, unlike pathlib, never raises on an impossible name
