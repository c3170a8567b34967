"""Calls whose turns a bot's logs give: finding the logs, and any recording of each call."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from turnjudge.audio.discover import Listing, files_below, has_recordings, printable
from turnjudge.audio.remote import local_copy
from turnjudge.corpus.given import with_turns
from turnjudge.corpus.inventory import index_of
from turnjudge.errors import TurnjudgeError, examples, log
from turnjudge.formats.ids import CallIndex
from turnjudge.formats.options import ReadOptions
from turnjudge.formats.tables.read import is_table
from turnjudge.formats.tables.typed import Table
from turnjudge.formats.transcripts.beside import stems_of
from turnjudge.formats.transcripts.logs import LOG_SUFFIX, is_json, is_log, log_table, named_calls, read_log
from turnjudge.formats.transcripts.messages import CallLog
from turnjudge.progress import with_progress
from turnjudge.schema.call import Call, Turn
from turnjudge.schema.location import File, as_file
from turnjudge.schema.statuses import NOT_MEASURED

_SAMPLE = (
    8  # files that are opened to see whether the JSON among recordings is logs, which may be a million transcripts
)
_SHORTEST_ID = 8  # letters; a shorter one begins other names by chance
_BOTH_SIDES = re.compile(r"stereo|multi.?channel", re.IGNORECASE)


@dataclass
class Logs:
    """The calls in some files, by name."""

    calls: dict[str, CallLog]
    places: dict[str, str]  # each call's file below the folder, without its extension
    files: dict[str, File]  # those that were read as logs, or could not be read
    problems: list[dict[str, str]]
    options: ReadOptions

    def rated(self, sheet: pd.DataFrame) -> pd.DataFrame:
        """The ratings with the calls' names, where they name a call's log by its file or by the id within it."""
        others = [(self.places[name], name) for name in self.calls]
        others += [(call.id, name) for name, call in self.calls.items() if call.id]
        aliases = dict(pd.DataFrame(sorted({*others})).drop_duplicates(0, keep=False).to_numpy())
        own, other = CallIndex(self.calls), CallIndex(aliases)

        def named(given: str) -> str:
            found = [] if own.find(given) else other.find(LOG_SUFFIX.sub("", given))
            return aliases[found[0]] if len(found) == 1 else given

        return sheet.assign(call=sheet["call"].map(named))


def is_logs(source: Table, options: ReadOptions) -> bool:
    """Whether it is a log, or a folder that has JSON and no recordings."""
    if isinstance(source, pd.DataFrame):
        return False
    if not Path(source).is_dir():
        return is_log(Path(source), options) if is_table(Path(source)) else is_json(Path(source))
    return not has_recordings(Path(source)) and any(map(LOG_SUFFIX.search, files_below(Path(source))))


def open_logs(source: Path, options: ReadOptions) -> Logs:
    """Those of one file or of a folder."""
    files: Mapping[str, File] = {printable(source.name): source} if source.is_file() else files_below(source)
    logs = _read({name: file for name, file in files.items() if LOG_SUFFIX.search(name)}, options)
    if not logs.calls:
        raise TurnjudgeError(
            f"{source}: holds no recordings, and no log in which anyone speaks. Logs are read from Vapi, Retell, "
            "LiveKit Agents, Pipecat and Rasa, and as lists of chat messages with a `role` and a `content`."
            + "".join(f" {problem['problem']}" for problem in logs.problems[:1])
        )
    if others := sorted(files.keys() - logs.files.keys()):
        log.info("%d other files are no logs, and are passed over: %s.", len(others), examples(others))
    return logs


def _read(files: Mapping[str, File], options: ReadOptions) -> Logs:
    found, problems = dict[str, list[CallLog]](), dict[str, dict[str, str]]()
    for name, file in with_progress(files.items(), len(files), "Reading logs"):
        try:
            if calls := _calls_in(file, options.encoding):
                found[name] = calls
        except TurnjudgeError as error:
            problems[name] = {"call": LOG_SUFFIX.sub("", name), "file": printable(str(file)), "problem": str(error)}
    named = named_calls(found)
    return Logs(
        {name: call for name, (_, call) in named.items()},
        {name: place for name, (place, _) in named.items()},
        {name: files[name] for name in (*found, *problems)},
        list(problems.values()),
        options,
    )


def _calls_in(file: File, encoding: str) -> list[CallLog]:
    with local_copy(file) as path:
        return read_log(path, encoding)


def logs_for(listing: Listing, turns: Table | None, options: ReadOptions) -> Logs | None:
    """The logs that --turns names, or else those among the recordings. They are taken out of the listing."""
    if turns is not None:
        is_given = not isinstance(turns, pd.DataFrame) and (Path(turns).is_dir() or is_log(Path(turns), options))
        logs = open_logs(Path(str(as_file(str(turns)))), options) if is_given else None
    else:
        files = {key: listing.folder / name for key, name in listing.others.items() if LOG_SUFFIX.search(key)}
        if listing.one_file:
            files = {key: file for key, file in files.items() if listing.recordings.keys() & set(stems_of(key))}
        sample = list(files.values())[:: math.ceil(len(files) / _SAMPLE) or 1]
        logs = _read(files, options) if any(_is_log(file, options.encoding) for file in sample) else None
    if not logs or not logs.calls:
        return None
    read = set(logs.files.values())
    for key in [key for key, name in listing.others.items() if listing.folder / name in read]:
        del listing.others[key]
    return logs


def _is_log(file: File, encoding: str) -> bool:
    with suppress(TurnjudgeError):
        return bool(_calls_in(file, encoding))
    return False


def with_recordings(logs: Logs, stored: Mapping[str, Call], *, one_file: bool) -> tuple[Logs, pd.DataFrame, list[Call]]:
    """The logs under the names of their recordings, their rows, and every call that has a log or a recording."""
    found = _recordings_of(logs, stored)
    if not found:
        log.warning("No log has the name or id of a recording: %s, against %s.", examples(logs.calls), examples(stored))
    elif not one_file and (alone := sorted(logs.calls.keys() - found.keys())):
        log.warning("%d logs have no recording, so only their words count: %s.", len(alone), examples(alone))
    names = {name: found[name][0] if name in found else name for name in logs.calls if name in found or not one_file}
    names = dict(sorted((new, name) for name, new in names.items()))
    logs = replace(
        logs,
        calls={new: logs.calls[name] for new, name in names.items()},
        places={new: logs.places[name] for new, name in names.items()},
    )
    spare = {other for own in found.values() for other in own[1:]}
    calls = {name: Call(name, None) for name in names} | {name: stored[name] for name in stored.keys() - spare}
    for problem in logs.problems:
        if (name := problem["call"]) not in names:
            calls[name] = replace(calls.get(name) or Call(name, None), refusal=problem["problem"])
    return logs, log_table(logs.calls, logs.options, stored), [calls[name] for name in sorted(calls)]


def _recordings_of(logs: Logs, stored: Mapping[str, Call]) -> dict[str, list[str]]:
    """By call, the best first: those with its file's name or its id, or else the only one beside it."""
    index, by_id = index_of(stored), _beginning_with((call.id for call in logs.calls.values()), stored)
    folders: dict[str, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for side, places in enumerate((logs.places, {name: name for name in stored})):
        for name, place in places.items():
            folders[place.rpartition("/")[0]][side].append(name)
    found, claims = {}, defaultdict(list)
    for name, call in logs.calls.items():
        place = logs.places[name]
        named = (index.find(stem) for stem in (*stems_of(f"{place}.json"), name))
        own, beside = folders[place.rpartition("/")[0]]
        alone = beside if len(own) == len(beside) == 1 else list(stored) if len(stored) == len(logs.calls) == 1 else []
        if recordings := next((one for one in named if len(one) == 1), None) or by_id.get(call.id) or alone:
            found[name] = sorted(recordings, key=lambda one: not _BOTH_SIDES.search(one))
            claims[found[name][0]].append(name)
    return {name: own for name, own in found.items() if len(claims[own[0]]) == 1}


def _beginning_with(ids: Iterable[str], recordings: Iterable[str]) -> dict[str, list[str]]:
    """Vapi begins the names of a call's recordings with its id, and Retell keeps them in a folder of that name."""
    wanted, found = {name for name in ids if len(name) >= _SHORTEST_ID}, defaultdict(list)
    for recording in recordings:
        for part in recording.split("/"):
            for name in wanted.intersection(part[: edge.start()] for edge in re.finditer(r"[ ._-]|$", part)):
                found[name].append(recording)
    return found


def with_logged_turns(calls: list[Call], rows: pd.DataFrame) -> list[Call]:
    """`calls` with the turns of `rows`. One without a recording has nothing to measure, and one without rows stays."""
    counts = rows["call"].value_counts().to_dict()
    own = [call for call in calls if call.id in counts]
    files = [None if call.other_file else call.file for call in own for _ in range(counts[call.id])]
    logged = {call.id: replace(call, transcripts=(), has_log=True) for call in with_turns(own, rows, files)}

    def unmeasured(turn: Turn) -> Turn:
        return replace(turn, status=NOT_MEASURED) if turn.role == "customer" else turn

    calls = [logged.get(call.id, call) for call in calls]
    return [call if call.file else replace(call, turns=tuple(map(unmeasured, call.turns))) for call in calls]
