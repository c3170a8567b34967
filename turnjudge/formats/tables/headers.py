"""Finding a table's header row, and what its headers mean."""

import re
from collections.abc import Collection, Iterable, Sequence

from turnjudge.errors import TurnjudgeError, examples, log
from turnjudge.formats.options import ReadOptions
from turnjudge.schema.columns import SHEET_COLUMNS, TIME_COLUMNS, TURN_COLUMNS, is_feature
from turnjudge.schema.features import is_acoustic
from turnjudge.schema.parties import plain

HEADER_ROWS = 50  # the header is looked for in this many rows

# Other spellings of our names, the likeliest first.
_CALL = "call_id callid contact_id conversation_id recording_id recording_sid call_sid uniqueid unique_id call_uuid"
_FILE = "file filename file_name path file_path filepath audio audio_file audio_path recording recording_file wav"
_CALL_RATING = "csat csat_score csat_rating overall_rating overall_satisfaction customer_satisfaction survey_score"
_TURN_SPELLINGS = {
    "call": f"{_CALL} dialogue_id dialog_id session_id conversation dialogue",
    "file": _FILE,
    "start": "start_time starttime begin begin_time onset tmin",
    "end": "end_time endtime stop stop_time tmax",
    "role": "speaker_role participant_role party",
    "speaker": "speaker_id customer_id caller_id user_id",
    "act": "acts dialogue_act dialog_act",
    "text": "transcript transcription human_transcript utterance words",
    "rating": "turn_rating",
    "call_rating": _CALL_RATING,
}
_SHEET_SPELLINGS = {
    "call": f"{_CALL} {_FILE} dialogue_id dialog_id session_id interaction_id uuid id",
    "call_rating": f"{_CALL_RATING} rating satisfaction satisfaction_score satisfaction_rating score stars nps",
    "speaker": "speaker_id customer_id caller_id user_id",
    "customer": "customer_channel customer_side",
}
_KNOWN = {*TURN_COLUMNS, *SHEET_COLUMNS, *" ".join([*_TURN_SPELLINGS.values(), *_SHEET_SPELLINGS.values()]).split()}
_UNIT = re.compile(r"(?<=.)(_in)?_(?:(?P<ms>ms|msec|millis|milliseconds)|s|secs?|seconds|\d+_(to_)?\d+)$")
_NUMBER = re.compile(r"\s*-?\d[\d.,:]*\s*")


def header_row(rows: Sequence[Sequence[str]], named: Collection[str] = ()) -> tuple[int, tuple[int, ...]]:
    """Which of a table's first rows is its header, below any title; and how strongly it looks like one.

    `named` are headers that the user has pointed to.
    """
    known = (_KNOWN | {_bare(header) for header in named}) - {"customer"}  # which is a common value, too

    def likeness(row: Sequence[str]) -> tuple[int, ...]:
        cells = [cell.strip() for cell in row if cell.strip()]
        hits = {cell for cell in cells if (is_feature(cell) or _bare(cell) in known) and not cell.endswith(":")}
        return len(hits), len(cells) > 1, bool(cells) and not any(map(_NUMBER.fullmatch, cells))

    scores = [likeness(row) for row in rows[:HEADER_ROWS]] or [(0, 0, 0)]
    return scores.index(max(scores)), max(scores)


def has_times(headers: Iterable[str]) -> bool:
    """Whether the headers give each row a start, and an end or a duration."""
    bare = set(map(_bare, headers))
    return all(bare & {*names, *_TURN_SPELLINGS[names[0]].split()} for names in (["start"], ["end", "duration"]))


def in_milliseconds(header: str) -> bool:
    unit = _UNIT.search(plain(header))
    return bool(unit and unit["ms"])


def our_names(headers: Sequence[str], options: ReadOptions, source: str, *, sheet: bool) -> list[str]:
    """The name of each column. The user's mapping of our names to their headers goes before any spelling."""
    ours, spellings = (SHEET_COLUMNS, _SHEET_SPELLINGS) if sheet else (TURN_COLUMNS, _TURN_SPELLINGS)
    names = _pointed_to(headers, options, source, sheet)
    bare = [_bare(header) for header in headers]
    asked = {"call_rating"} & options.columns.keys() if sheet else set()  # no other may stand in for that question
    for name in sorted(ours - set(names.values()) - asked):
        free = [place for place in range(len(headers)) if place not in names]
        found = [place for place in free if headers[place] == name]
        for spelling in (name, *spellings.get(name, "").split()):
            found = found or [place for place in free if bare[place] == spelling]
        if len(found) > 1:
            raise TurnjudgeError(
                f"{source}: has {len(found)} columns that could be `{name}`: {examples(headers[at] for at in found)}. "
                f"Rename one, or choose with --column {name}=HEADER."
            )
        if found:
            names[found[0]] = name
            if bare[found[0]] != name:
                log.info("%s: column '%s' is read as `%s`.", source, headers[found[0]], name)
    taken = set(names.values())
    for place, header in enumerate(headers):
        if place not in names:
            name = _own_name(header, sheet) or f"column_{place + 1}"
            while name in taken:
                name = f"{name}_{place + 1}"
            names[place] = name
            taken.add(name)
    return [names[place] for place in range(len(headers))]


def _pointed_to(headers: Sequence[str], options: ReadOptions, source: str, sheet: bool) -> dict[int, str]:
    names = {}
    for name, header in options.columns.items():
        if name not in TURN_COLUMNS | SHEET_COLUMNS and not is_feature(name):
            choices = ", ".join(sorted(TURN_COLUMNS | SHEET_COLUMNS))
            raise TurnjudgeError(f"--column {name}={header}: `{name}` is not a column's name. Use x_* or {choices}.")
        if sheet and not (name in SHEET_COLUMNS or name == "label" or name.startswith("x_")):
            continue
        found = [place for place, theirs in enumerate(headers) if theirs == header.strip()]
        found = found or [place for place, theirs in enumerate(headers) if plain(theirs) == plain(header)]
        if found:
            names[found[0]] = _own_name(name, sheet) if name == "label" else name
            options.lacking[name] = None
        elif (lacks := options.lacking.setdefault(name, [])) is not None:
            lacks.append(f"{source} has no column '{header}', only {examples(headers, 8)}")
    return names


def _own_name(header: str, sheet: bool) -> str:
    """The user's own columns keep their headers, unless a sheet's would pass for the turns' once copied onto them."""
    name = plain(header)
    if sheet and (_bare(header) in _KNOWN or is_acoustic(name)):
        return f"sheet_{name}"
    if is_feature(header):
        return header
    return name if is_acoustic(name) or header[:2].lower() in ("x_", "x ") else header


def _bare(header: str) -> str:
    """The plain header without a unit of time or a scale: `Start (ms)`, `CSAT (1-5)`."""
    name = plain(header)
    if (short := plain(header.partition("(")[0])) in _SHEET_SPELLINGS["call_rating"].split():
        return short
    bare = _UNIT.sub("", name)
    is_time = bare in TIME_COLUMNS or bare in f"{_TURN_SPELLINGS['start']} {_TURN_SPELLINGS['end']}".split()
    return bare if is_time or name[-1:].isdigit() else name
