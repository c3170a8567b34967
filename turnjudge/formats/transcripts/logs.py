"""From the files of a bot's logs to a turn table."""

import json
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import pandas as pd

from turnjudge.errors import TurnjudgeError, examples, log
from turnjudge.formats.options import DEFAULTS, ReadOptions
from turnjudge.formats.tables.formats import format_of
from turnjudge.formats.tables.headers import has_times
from turnjudge.formats.tables.load import load_turns
from turnjudge.formats.text import open_bytes, open_text
from turnjudge.formats.transcripts.messages import UNKNOWN_PARTY, CallLog, Message
from turnjudge.formats.transcripts.platforms import calls_of
from turnjudge.formats.transcripts.read import one_line
from turnjudge.limits import LARGEST_TRANSCRIPT_BYTES, LONGEST_CALL_HOURS
from turnjudge.schema.columns import TURN_COLUMNS, is_feature
from turnjudge.schema.parties import names_nobody

LOG_SUFFIX = re.compile(r"\.(?:json|jsonl|ndjson)(?:\.gz)?$", re.IGNORECASE)
_SPACE = re.compile(r"\s*")
_SWITCHBOARD = 0.25  # a number with a larger share of the calls is not one person's
_PLAUSIBLE_DATES = (1e9, 1e10)  # Unix times


def read_log(path: Path, encoding: str = "") -> list[CallLog]:
    """The calls in a file of JSON or JSON Lines; none if it is something else."""
    values = list(_json_values(path, encoding))
    if values and isinstance(values[0], dict) and {"band", "p_dissatisfied"} & values[0].keys():
        return []  # a table that turnjudge wrote
    try:
        return list(calls_of(values))
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError, RecursionError):
        raise TurnjudgeError(
            f"{path}: looks like a bot's log, but has a value of the wrong kind. Export it again, or remove it."
        ) from None


def is_json(path: Path) -> bool:
    return bool(LOG_SUFFIX.search(path.name)) and path.is_file()


def is_log(path: Path, options: ReadOptions) -> bool:
    """Whether a file that was named is a log. JSON Lines with a turn table's columns are that table."""
    if not is_json(path):
        return False
    if not format_of(path):
        return bool(read_log(path, options.encoding))
    with open_text(path, options.encoding) as file, suppress(ValueError, RecursionError):
        first = json.loads(next(filter(str.strip, file), ""))
        if not isinstance(first, dict) or "sender_id" in first or any(calls_of(first)):
            return bool(read_log(path, options.encoding))
        is_table = has_times(first) or options.columns.keys() & {"role", "text", "act"}
        return not is_table and bool(first.keys() & {"content", "event", "secondsFromStart"}) and "text" not in first
    return False


def _json_values(path: Path, encoding: str) -> Iterator[object]:
    with open_bytes(path) as file:
        if len(content := file.read(LARGEST_TRANSCRIPT_BYTES + 1)) > LARGEST_TRANSCRIPT_BYTES:
            raise TurnjudgeError(f"{path}: is larger than the limit of {LARGEST_TRANSCRIPT_BYTES >> 20} MB. Split it.")
    if (
        content.isascii() and b"\0" not in content
    ):  # as most are, and telling encodings apart takes longer than the rest
        text = content.decode()
    else:
        with open_text(path, encoding) as file:
            text = file.read()
    decoder, place = json.JSONDecoder(), 0
    while (place := _SPACE.match(text, place).end()) < len(text):  # type: ignore[union-attr]
        try:
            value, place = decoder.raw_decode(text, place)
        except (ValueError, RecursionError) as error:
            raise TurnjudgeError(f"{path}: cannot be read as JSON: {error}. Export it again, or remove it.") from None
        yield value


def named_calls(files: Mapping[str, list[CallLog]]) -> dict[str, tuple[str, CallLog]]:
    """The calls in which someone speaks, each with its file, by the id that its log states or else by that file.

    Webhooks report one call several times as it grows, and of such copies the fullest counts.
    """
    by_id: dict[str, list[tuple[str, CallLog]]] = defaultdict(list)
    silent, copies = [], []
    for file, calls in files.items():
        stem = LOG_SUFFIX.sub("", file)
        for number, call in enumerate(calls, 1):
            place = stem if len(calls) == 1 else f"{stem}#{number}"
            if not any(message.is_turn for message in call.messages):
                silent.append(call.id or place)
                continue
            others = by_id[call.id] if call.id else by_id[f"\0{file}#{number}"]
            twin = next((at for at, (_, other) in enumerate(others) if _is_same(call, other)), None)
            if twin is None:
                others.append((place, call))
            else:
                copies.append(call.id)
                others[twin] = max((place, call), others[twin], key=lambda own: _fullness(own[1]))
    named: dict[str, tuple[str, CallLog]] = {}
    for alike in by_id.values():
        for place, call in alike:
            name = call.id if call.id and len(alike) == 1 else place
            while name in named:
                name += "#2"
            named[name] = place, call
    if silent := [name for name in dict.fromkeys(silent) if name not in named]:
        log.info("In %d logged calls nobody speaks, so they are left out: %s.", len(silent), examples(silent))
    if copies:
        log.info("%d logs repeat a call, and the fullest of each counts: %s.", len(copies), examples(sorted({*copies})))
    return dict(sorted(named.items()))


def _said(call: CallLog) -> list[tuple[str, str]]:
    return [(message.role, message.text) for message in call.messages if message.is_turn]


def _fullness(call: CallLog) -> tuple[int, int]:
    return len(_said(call)), sum(map(bool, call.facts.values()))


def _is_same(one: CallLog, other: CallLog) -> bool:
    """Some ids are unique. Others name a sender, or are `default` for all, and then the words must agree as well."""
    if one.platform in ("Vapi", "Retell"):
        return one.platform == other.platform
    return all(a == b for a, b in zip(_said(one), _said(other), strict=False))


def log_table(
    calls: Mapping[str, CallLog], options: ReadOptions = DEFAULTS, recorded: Iterable[str] = ()
) -> pd.DataFrame:
    """A row for each message that is a turn. `recorded` calls have `end` only if their times are the recording's."""
    rows, facts, others, recorded = [], [], Counter[str](), set(recorded)
    for name, call in calls.items():
        turns = [message for message in call.messages if message.is_turn]
        others.update(message.role for message in call.messages if not message.is_turn)
        is_adrift = math.isnan(call.origin)
        origin = min((turn.start for turn in turns if turn.start >= 0), default=math.nan) if is_adrift else call.origin
        for turn in turns:
            start, end = _times(turn, origin)
            end = math.nan if is_adrift and name in recorded else end
            rows.append((name, start, end, turn.role, one_line(str(turn.act)), one_line(str(turn.text))))
        own = call.facts | {"date": _date(call.facts.get("date", origin))}
        facts.append({_column(key): one_line(str(value)) for key, value in own.items() if value not in (None, "")})
    platforms = Counter(call.platform for call in calls.values())
    log.info("Read the logs of %s.", ", ".join(f"{count:,} calls as {name}" for name, count in platforms.items()))
    if count := others.pop(UNKNOWN_PARTY, 0):
        log.warning("%d messages are left out, as their `role` is not known. Use `user` and `assistant`.", count)
    if others:
        kinds = (f"{count:,} {kind.replace('_', ' ')}" for kind, count in others.most_common())
        log.info("Their other entries are not turns: %s.", examples(kinds, 8))
    table = pd.DataFrame(rows, columns=["call", "start", "end", "role", "act", "text"])
    table = table.join(pd.DataFrame(facts, list(calls), dtype="str"), on="call")
    if callers := _callers(calls):
        table["speaker"] = table["call"].map(callers).where(table["role"] == "customer")
    table["file"] = None  # so that no field of the log is taken for it
    return load_turns(table, options).dropna(axis="columns", how="all").reset_index(drop=True)


def _callers(calls: Mapping[str, CallLog]) -> dict[str, str]:
    """By call, its caller. One is named by their first call, so that no phone number is written."""
    uses, firsts = Counter(call.caller for call in calls.values()), dict[str, str]()
    return {
        name: f"caller of {firsts.setdefault(call.caller, name)}"
        for name, call in calls.items()
        if call.caller and not names_nobody(call.caller) and uses[call.caller] <= max(_SWITCHBOARD * len(calls), 1)
    }


def _column(key: str) -> str:
    """A call's field must not pass for its turns' column."""
    key = one_line(key)
    return f"log_{key}" if key in TURN_COLUMNS - {"call_rating"} or is_feature(key) else key


def _times(turn: Message, origin: float) -> tuple[float, float]:
    """From the start of the call. A time that cannot be true is unknown."""
    start, end = round(turn.start - origin, 3), round(turn.end - origin, 3)
    if not -1 < start <= LONGEST_CALL_HOURS * 3600:
        return math.nan, math.nan
    return max(start, 0.0), end if max(start, 0.0) <= end <= LONGEST_CALL_HOURS * 3600 else math.nan


def _date(time: float | str) -> str | None:
    if isinstance(time, str):  # the user's own
        return time
    is_date = _PLAUSIBLE_DATES[0] < time < _PLAUSIBLE_DATES[1]
    return f"{datetime.fromtimestamp(time, UTC):%Y-%m-%d %H:%M:%S}" if is_date else None
