"""Working out which calls there are, from the recordings, their transcripts, a turn table and a rating sheet."""

import math
import os
from collections import defaultdict
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, pairwise
from pathlib import Path

import pandas as pd

from turnjudge.errors import TurnjudgeError, examples, log
from turnjudge.recordings.decode import decode
from turnjudge.recordings.discover import Listing, list_files, printable
from turnjudge.recordings.places import File, as_file, local_copy
from turnjudge.recordings.recording import Recording
from turnjudge.tables.formats import TABLE_FORMATS, format_of
from turnjudge.tables.ids import CallIndex
from turnjudge.tables.join import match_ratings
from turnjudge.tables.load import ColumnMap, Table, load_given_turns, load_ratings, name_of
from turnjudge.transcripts.beside import Transcripts
from turnjudge.transcripts.read import TRANSCRIPT_SUFFIXES, read_transcript
from turnjudge.turns.call import CUSTOMER_HINT, ORDER, SIDES, Call, Turn
from turnjudge.turns.given import place_rows, with_roles, with_turns
from turnjudge.turns.inventory import calls_in
from turnjudge.turns.two_files import PAIR_HINT
from turnjudge.turns.word_table import is_word_table, words_to_turns

LONGEST_UTTERANCE = 20.0  # seconds
_KEYWORDS = (*SIDES, *ORDER, "only", "in", "out")
_PAIR_SIDES = {"in": "left", "out": "right"}


@dataclass
class Plan:
    """The calls to measure, and the user's tables to be joined to the results."""

    calls: list[Call]
    listing: Listing
    turns: pd.DataFrame | None = None  # the rows behind the calls' `turns`, in the same order
    ratings: pd.DataFrame | None = None  # indexed by call
    tables: list[Table] = field(default_factory=list)  # where those two came from

    @property
    def inputs(self) -> list[object]:
        """Everything that is read, and so must not be overwritten."""
        return [*self.tables, *(file for call in self.calls for file in call.files)]

    @cached_property
    def rows(self) -> dict[str, range]:
        """Where each call's rows lie in `turns`."""
        edges = pairwise(accumulate((len(call.turns) for call in self.calls), initial=0))
        return {call.id: range(*edge) for call, edge in zip(self.calls, edges, strict=True)}

    @cached_property
    def has_transcripts(self) -> bool:
        return any(call.transcripts for call in self.calls)

    @cached_property
    def has_pairs(self) -> bool:
        return any(call.other_file for call in self.calls)


def plan_calls(
    audio: str | os.PathLike[str],
    *,
    turns: Table | None = None,
    ratings: Table | None = None,
    customer: str | None = None,
    columns: ColumnMap = None,
) -> Plan:
    """List the calls below `audio`, with whatever is known of their turns and of who the customer is."""
    listing = list_files(as_file(audio))
    with ExitStack() as copies:
        if turns is None and not listing.one_file and (name := _default_table(listing)):
            turns = copies.enter_context(local_copy(listing.folder / name))
            del listing.others[printable(name)]
        return _plan(listing, turns, ratings, customer, columns)


def _plan(
    listing: Listing, turns: Table | None, ratings: Table | None, customer: str | None, columns: ColumnMap
) -> Plan:
    sheet = None if ratings is None else load_ratings(ratings, columns=columns)
    stored = calls_in(listing, sheet, ratings)
    plan = Plan([], listing, tables=[table for table in (turns, ratings) if table is not None])
    if turns is None:
        plan.calls = _with_transcripts(list(stored.values()), listing)
    elif not isinstance(turns, pd.DataFrame) and _is_transcript(Path(turns)):
        plan.calls = _sharing(Path(turns), stored)
    else:
        given = load_given_turns(turns, columns=columns)
        given = words_to_turns(given) if is_word_table(given) else given
        plan.turns, plan.calls, files = place_rows(given, stored, listing, turns, one_file=listing.one_file)
    if sheet is not None:
        plan.ratings = _customers_names_aside(match_ratings(sheet, [call.id for call in plan.calls]), plan)
    plan.calls = _with_customers(plan.calls, customer or "", plan.ratings)
    if plan.turns is not None:
        plan.turns = with_roles(plan.turns, plan.calls, name_of(plan.tables[0]))
        plan.calls = with_turns(plan.calls, plan.turns, files)
    elif not any(call.customer for call in plan.calls):
        plan.calls = _as_utterances(plan.calls, or_refuse=not plan.has_transcripts)
    if not listing.one_file:
        _report_unused(plan, listing)
    return plan


def _default_table(listing: Listing) -> str | None:
    names = {name.lower(): name for name in listing.others if "/" not in name}
    tables = (f"turns{suffix}{packed}" for suffix in TABLE_FORMATS for packed in ("", ".gz"))
    return next((names[table] for table in tables if table in names), None)


def _is_transcript(path: Path) -> bool:
    if format_of(path) or path.suffix.lower() not in TRANSCRIPT_SUFFIXES:
        return False
    return path.suffix.lower() != ".txt" or read_transcript(path) is not None  # Excel saves tables as .txt too


def _with_transcripts(calls: list[Call], listing: Listing) -> list[Call]:
    beside = Transcripts(listing.others)
    ids = (
        {file: name for name, file in listing.recordings.items()}
        if any(call.customer or call.other_file for call in calls)
        else {}
    )

    def of(call: Call) -> Call:
        stems = [ids.get(file, call.id) for file in call.files] if ids else [call.id]
        names = [name for stem in stems for name in beside.of(stem)]
        return replace(call, transcripts=tuple(listing.folder / name for name in names)) if names else call

    return [of(call) for call in calls]


def _sharing(path: Path, stored: dict[str, Call]) -> list[Call]:
    """The calls that one transcript covers: an RTTM or STM file may name many recordings."""
    if not (cues := read_transcript(path)):
        raise TurnjudgeError(f"{path}: is no transcript in a known format, or an empty one. Give a turn table instead.")
    by_name = defaultdict(list)
    for cue in cues:
        by_name[cue.recording].append(cue)
    index, calls = CallIndex(stored), []
    for name, own in by_name.items():
        found = list(stored) if len(stored) == len(by_name) == 1 else index.find(name or printable(path.stem))
        if len(found) == 1 and not stored[found[0]].other_file:
            calls.append(replace(stored[found[0]], transcripts=(path.absolute(),), cues=tuple(own)))
    if not calls:
        raise TurnjudgeError(
            f"{path}: is about {examples(name or path.stem for name in by_name)}, but the recordings are "
            f"{examples(stored)}. Name them alike, or give the one recording that it belongs to."
        )
    return sorted({call.id: call for call in calls}.values(), key=lambda call: call.id)


def _customers_names_aside(ratings: pd.DataFrame, plan: Plan) -> pd.DataFrame:
    """Survey tools have a `Customer` column of people's names. Where there are no speakers, it cannot pick one."""
    has_speakers = plan.has_transcripts or (plan.turns is not None and "role" not in plan.turns)
    if "customer" not in ratings or has_speakers or ratings["customer"].str.lower().isin(_KEYWORDS).any():
        return ratings
    log.info("The ratings' `customer` column names no side, so it is only carried along, as `sheet_customer`.")
    return ratings.drop(columns="sheet_customer", errors="ignore").rename(columns={"customer": "sheet_customer"})


def _with_customers(calls: list[Call], default: str, ratings: pd.DataFrame | None) -> list[Call]:
    """What the sheet says of a call goes before the option."""
    sheet = (pd.DataFrame() if ratings is None else ratings).reindex(columns=["customer", "agent_offset"])
    named, offsets = sheet["customer"].dropna().to_dict(), sheet["agent_offset"].dropna().to_dict()

    def of(call: Call) -> Call:
        who = named.get(call.id, call.customer or default).strip()
        who = who.lower() if who.lower() in _KEYWORDS else who
        if call.other_file:
            who = call.customer or _PAIR_SIDES.get(who, who)
            return replace(call, customer=who, agent_offset=offsets.get(call.id, math.nan))
        return replace(call, customer=who) if who else call

    return [of(call) for call in calls]


def _as_utterances(calls: list[Call], *, or_refuse: bool) -> list[Call]:
    """Each file as one turn, if they are all short and mono. If not, only transcripts can show the customer."""
    for call in calls:
        assert call.file is not None
        if call.other_file and or_refuse:
            raise TurnjudgeError(f"{call.file} and {call.other_file.name}: are the two sides of one call. {PAIR_HINT}")
        if call.other_file or (reason := _why_a_call(call.file)):
            if or_refuse:
                raise TurnjudgeError(f"{call.file}: is {reason}, so these files are calls. {CUSTOMER_HINT}")
            return calls
    unless = "" if or_refuse else ", unless its transcript names speakers"
    log.info("Each of the %d files is taken as a single utterance of a customer%s.", len(calls), unless)
    return [replace(call, turns=(Turn(call.file),)) for call in calls]


def _why_a_call(file: File) -> str:
    with suppress(TurnjudgeError):  # an unreadable file is reported when its turn comes
        with decode(file) as stream:
            seconds, frames = stream.seconds, 0
            if math.isnan(seconds):
                for block in stream.blocks:
                    frames += len(block)
                    if (seconds := frames / stream.rate) > LONGEST_UTTERANCE:
                        break
        if seconds > LONGEST_UTTERANCE:
            return f"longer than {LONGEST_UTTERANCE:.0f} s"
        if stream.channels > 1:
            with closing(Recording(file, stream.rate)) as recording:
                return "" if recording.is_mono else "stereo"
    return ""


def _report_unused(plan: Plan, listing: Listing) -> None:
    tables = {str(Path(table).absolute()) for table in plan.tables if not isinstance(table, pd.DataFrame)}
    used = tables | {str(file) for call in plan.calls for file in call.files}
    if left_out := [name for name, file in listing.recordings.items() if str(file) not in used]:
        why = "the turns do not name them" if plan.turns is not None or plan.calls[0].cues else "their sides are used"
        log.info("%d recordings are left out, as %s: %s.", len(left_out), why, examples(left_out))
    others = [key for key, name in listing.others.items() if str(listing.folder / name) not in used]
    if others or listing.hidden:
        shown = ", ".join(filter(None, [examples(others), f"{listing.hidden} hidden" if listing.hidden else ""]))
        log.info("%d other files are passed over: %s.", len(others) + listing.hidden, shown)
