"""Calls whose turns a turn table gives."""

import math
import os
from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from turnjudge.audio.discover import Listing, printable
from turnjudge.corpus.inventory import index_of, on_disk
from turnjudge.corpus.order import in_calls
from turnjudge.errors import TurnjudgeError, examples, log
from turnjudge.formats.ids import without_extension
from turnjudge.formats.tables.typed import Table, name_of
from turnjudge.schema.call import Call, Turn
from turnjudge.schema.location import File


def place_rows(
    rows: pd.DataFrame, stored: Mapping[str, Call], listing: Listing, source: Table, *, one_file: bool
) -> tuple[pd.DataFrame, list[Call], list[File | None]]:
    """The rows with a `call` each and in calls; those calls, still without turns; and each row's file.

    `stored` are the calls in the folder. If the audio is `one_file`, rows of other recordings are left out.
    """
    if "file" in rows and rows["file"].notna().any():
        paths = on_disk(rows["file"].dropna().unique().tolist(), listing, source)
        owners = {file: call for call in stored.values() for file in call.files}
        if "call" not in rows:
            if rows["file"].isna().any():
                row = rows["file"].isna().idxmax()
                raise TurnjudgeError(f"{name_of(source)}, row {row}: has no `file`. Add it, or a `call` column.")
            ids = {name: owners[path].id if path in owners else id_of(path, listing) for name, path in paths.items()}
            rows = rows.assign(call=rows["file"].map(ids))
        named = rows.dropna(subset="file").drop_duplicates("call")
        files = {call: paths[name] for call, name in zip(named["call"].tolist(), named["file"].tolist(), strict=True)}
        homes = {call: _home(file, owners.get(file), call) for call, file in files.items()}
        inside = [call for call, file in files.items() if file in owners]
    else:
        rows, homes = _by_id(rows, stored, name_of(source))
        paths, inside = {}, list(homes)
    if one_file and inside and (others := ~rows["call"].isin(inside)).any():
        log.info("%s: %d rows are of other recordings, and are left out.", name_of(source), others.sum())
        rows = rows[~others]
    rows = in_calls(rows)
    ids_in_order = rows["call"].unique().tolist()
    if paths:
        calls = [homes.get(call) or Call(call, None) for call in ids_in_order]
        return rows, calls, [paths.get(name) for name in rows["file"].tolist()]
    calls = [homes.get(call) or Call(call, listing.folder / call) for call in ids_in_order]
    own = {call.id: None if call.other_file else call.file for call in calls}
    return rows, calls, [own[call] for call in rows["call"].tolist()]


def id_of(file: File, listing: Listing) -> str:
    """The path below the folder, without its extension."""
    return without_extension(printable(Path(os.path.relpath(str(file), str(listing.folder))).as_posix()))


def _home(file: File, owner: Call | None, call: str) -> Call:
    """The table says which file each turn is in, so a pair matters only if the sheet says how its sides align."""
    return replace(owner, id=call) if owner and owner.other_file and owner.customer else Call(call, file)


def _by_id(rows: pd.DataFrame, stored: Mapping[str, Call], source: str) -> tuple[pd.DataFrame, dict[str, Call]]:
    if "call" not in rows:
        if len(stored) > 1:
            raise TurnjudgeError(f"{source}: does not say which recording a turn is in. Add a `file` or `call` column.")
        rows = rows.assign(call=next(iter(stored)))
    ids = rows["call"].unique().tolist()
    found = index_of(stored).match(ids)
    if len(stored) == len(ids) == 1 and not found[ids[0]]:
        log.warning("%s: its one call, %s, is taken for the one recording, %s.", source, ids[0], *stored)
        found = {ids[0]: list(stored)}
    if ambiguous := next((call for call, names in found.items() if len(names) > 1), None):
        raise TurnjudgeError(f"{source}: call '{ambiguous}' could be {examples(found[ambiguous])}. Add its folder.")
    homes = {call: replace(stored[names[0]], id=call) for call, names in found.items() if names}
    if not homes:
        raise TurnjudgeError(
            f"{source}: names the calls {examples(ids)}, but the recordings are {examples(stored)}. "
            "Use the same ids, or add a `file` column."
        )
    return rows, homes


def with_turns(calls: list[Call], rows: pd.DataFrame, files: list[File | None]) -> list[Call]:
    def column(name: str, blank: object) -> list:
        return rows[name].astype(object).fillna(blank).tolist() if name in rows else [blank] * len(rows)

    times = [column(name, math.nan) for name in ("start", "end", "file_offset")]
    turns = [
        Turn(file, start, end, role, channel, file_offset=offset)
        for file, start, end, offset, role, channel in zip(
            files, *times, column("role", ""), column("channel", ""), strict=True
        )
    ]
    edges = pairwise([*np.flatnonzero(~rows["call"].duplicated()), len(rows)])
    return [replace(call, turns=tuple(turns[a:b])) for call, (a, b) in zip(calls, edges, strict=True)]
