"""Working out which calls there are, from the recordings, a turn table and a rating sheet."""

import math
import os
from collections.abc import Iterable
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

from turnjudge.errors import TurnjudgeError, log
from turnjudge.recordings.decode import decode
from turnjudge.recordings.discover import find_recordings
from turnjudge.recordings.recording import Recording
from turnjudge.tables.join import in_calls, match_ratings
from turnjudge.tables.load import ColumnMap, Table, load_ratings, load_turns, name_of
from turnjudge.turns.call import Call, Turn
from turnjudge.turns.locate import CUSTOMER_HINT

LONGEST_UTTERANCE = 20.0  # seconds


@dataclass
class Plan:
    """The calls to measure, and the user's tables to be joined to the results."""

    calls: list[Call]
    turns: pd.DataFrame | None = None  # the rows behind the calls' `turns`, in the same order
    ratings: pd.DataFrame | None = None  # indexed by call
    tables: list[Table] = field(default_factory=list)  # where those two came from

    @property
    def inputs(self) -> list[object]:
        """Everything that is read, and so must not be overwritten."""
        return [*self.tables, *(file for call in self.calls for file in call.files)]


def plan_calls(
    audio: str | os.PathLike[str],
    *,
    turns: Table | None = None,
    ratings: Table | None = None,
    customer: str | None = None,
    columns: ColumnMap = None,
) -> Plan:
    """List the calls below `audio`, with whatever is known of their turns and of who the customer is."""
    folder = Path(os.path.normpath(Path(audio).absolute()))
    recordings = find_recordings(folder)
    if turns is None and (folder / "turns.csv").is_file():
        turns = folder / "turns.csv"
    if turns is None:
        plan = Plan([Call(call, file) for call, file in recordings.items()])
    else:
        rows = _with_files_and_calls(load_turns(turns, columns=columns), recordings, folder, name_of(turns))
        plan = Plan(_calls_of(rows), rows, tables=[turns])
    who: dict[str, str] = {}
    if ratings is not None:
        plan.ratings = match_ratings(load_ratings(ratings, columns=columns), [call.id for call in plan.calls])
        plan.tables.append(ratings)
        if "customer" in plan.ratings:
            who = plan.ratings["customer"].dropna().to_dict()
    if customer or who:
        plan.calls = [replace(call, customer=who.get(call.id, customer or "")) for call in plan.calls]
    elif turns is None:
        _require_utterances(recordings.values())
        log.info("Each of the %d files is taken as a single utterance of a customer.", len(recordings))
        plan.calls = [replace(call, turns=(Turn(call.file),)) for call in plan.calls]
    return plan


def _with_files_and_calls(turns: pd.DataFrame, recordings: dict[str, Path], audio: Path, source: str) -> pd.DataFrame:
    if "file" not in turns:
        if "call" in turns and not audio.is_file():
            turns["file"] = [str(recordings.get(call, audio / call)) for call in turns["call"]]
        elif len(recordings) == 1:
            turns["file"] = str(next(iter(recordings.values())))
        else:
            raise TurnjudgeError(f"{source}: does not say which recording a turn is in. Add a `file` or `call` column.")
    if "call" not in turns:
        if turns["file"].isna().any():
            raise TurnjudgeError(f"{source}, line {turns['file'].isna().idxmax()}: has no `file`. Add it, or a `call`.")
        ids = {str(file): call for call, file in recordings.items()}
        turns["call"] = [ids.get(file) or _id_of(file, audio) for file in turns["file"]]
    return in_calls(turns)


def _id_of(file: str, audio: Path) -> str:
    return Path(os.path.relpath(file, audio if audio.is_dir() else audio.parent)).with_suffix("").as_posix()


def _calls_of(rows: pd.DataFrame) -> list[Call]:
    def column(name: str, blank: object) -> list:
        return rows[name].astype(object).fillna(blank).tolist() if name in rows else [blank] * len(rows)

    paths = {file: Path(file) for file in rows["file"].dropna().unique()}
    fields = (column("start", math.nan), column("end", math.nan), column("role", ""), column("channel", ""))
    turns = [Turn(paths.get(file), *values) for file, *values in zip(column("file", ""), *fields, strict=True)]
    ids = rows["call"].tolist()
    edges = [*np.flatnonzero(~rows["call"].duplicated()), len(rows)]
    return [Call(ids[a], turns[a].file, turns=tuple(turns[a:b])) for a, b in zip(edges, edges[1:], strict=False)]


def _require_utterances(files: Iterable[Path]) -> None:
    for file in files:
        if reason := _why_a_call(file):
            raise TurnjudgeError(f"{file}: is {reason}, so these files are calls. {CUSTOMER_HINT}")


def _why_a_call(file: Path) -> str:
    with suppress(TurnjudgeError):  # an unreadable file is reported when its turn comes
        with decode(file) as stream:
            if stream.seconds > LONGEST_UTTERANCE:
                return f"longer than {LONGEST_UTTERANCE:.0f} s"
        if stream.channels > 1:
            with closing(Recording(file, stream.rate)) as recording:
                return "" if recording.is_mono else "stereo"
    return ""
