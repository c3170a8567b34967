"""Working out which calls there are, from the recordings, their transcripts, a turn table and a rating sheet."""

import math
import os
from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, pairwise
from pathlib import Path

import pandas as pd

from turnjudge.audio.decode import decode
from turnjudge.audio.discover import Listing, list_files, printable
from turnjudge.audio.recording import Recording
from turnjudge.audio.remote import local_copy
from turnjudge.corpus.bot_logs import logs_for, with_logged_turns, with_recordings
from turnjudge.corpus.given import id_of, place_rows, with_turns
from turnjudge.corpus.inventory import calls_in, index_of
from turnjudge.corpus.labels import OF_FILE, with_labels
from turnjudge.corpus.order import without_repeats
from turnjudge.corpus.paths import path_columns
from turnjudge.corpus.ratings import Sheets, load_ratings, match_ratings, sheets_in
from turnjudge.corpus.speakers import with_roles
from turnjudge.corpus.two_files import PAIR_HINT
from turnjudge.corpus.word_table import is_word_table, words_to_turns
from turnjudge.errors import TurnjudgeError, examples, log
from turnjudge.formats.options import DEFAULTS, ReadOptions
from turnjudge.formats.tables.formats import TABLE_FORMATS, format_of
from turnjudge.formats.tables.load import load_turns
from turnjudge.formats.tables.typed import Table, name_of
from turnjudge.formats.transcripts.beside import Transcripts, look_alikes
from turnjudge.formats.transcripts.read import TRANSCRIPT_SUFFIXES, read_transcript
from turnjudge.schema.call import CUSTOMER_HINT, KEYWORDS, Call, Turn, keyword
from turnjudge.schema.location import File, as_file
from turnjudge.schema.parties import is_label

LONGEST_UTTERANCE = 20.0  # seconds
_PAIR_SIDES = {"in": "left", "out": "right"}


@dataclass(frozen=True)
class Share:
    """What a plan adds to the rows of some calls. Their columns follow from all calls, so every part has the same."""

    recogniser: str
    has_transcripts: bool
    has_pairs: bool
    has_phases: bool
    turns: pd.DataFrame | None
    rows: dict[str, range]  # of each call, in `turns`
    ratings: pd.DataFrame | None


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

    def share(self, calls: Sequence[Call]) -> Share:
        ids, turns, rows, ratings = [call.id for call in calls], self.turns, {}, self.ratings
        if turns is not None:
            rows = {call: self.rows[call] for call in ids}
            turns = turns.loc[[row for own in rows.values() for row in own]]
        if ratings is not None:
            ratings = ratings.iloc[(places := ratings.index.get_indexer(ids))[places >= 0]]
        recogniser = self.calls[0].wording.recogniser
        return Share(recogniser, self.has_transcripts, self.has_pairs, self.has_phases, turns, rows, ratings)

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

    @cached_property
    def has_phases(self) -> bool:
        """Lone utterances have no queue or hold."""
        return any(len(call.turns) != 1 for call in self.calls)


def plan_calls(
    audio: str | os.PathLike[str],
    *,
    turns: Table | None = None,
    ratings: Sheets | None = None,
    customer: str | None = None,
    options: ReadOptions = DEFAULTS,
) -> Plan:
    """List the calls below `audio`, with whatever is known of their turns and of who the customer is."""
    listing = list_files(as_file(audio))
    with ExitStack() as copies:
        if turns is None and not listing.one_file and (name := _default_table(listing)):
            turns = copies.enter_context(local_copy(listing.folder / name))
            del listing.others[printable(name)]
        return _plan(listing, turns, sheets_in(ratings), customer or "", options)


def _plan(listing: Listing, turns: Table | None, sheets: list[Table], customer: str, options: ReadOptions) -> Plan:
    sheet = load_ratings(sheets, options) if sheets else None
    stored = calls_in(listing, sheet, sheets[0] if sheets else None)
    plan = Plan([], listing, tables=sheets if turns is None else [turns, *sheets])
    if logs := logs_for(listing, turns, options):
        logs, plan.turns, calls = with_recordings(logs, stored, one_file=listing.one_file)
        plan.calls = _with_transcripts(calls, listing, options.encoding)
        sheet = None if sheet is None else logs.rated(sheet)
    elif turns is None:
        plan.calls = _with_transcripts(list(stored.values()), listing, options.encoding)
    elif not isinstance(turns, pd.DataFrame) and _is_transcript(Path(turns), options.encoding):
        plan.calls = _sharing(Path(turns), stored, options.encoding)
    else:
        given = without_repeats(load_turns(turns, options), name_of(turns))
        given = words_to_turns(given) if is_word_table(given) else given
        plan.turns, plan.calls, files = place_rows(given, stored, listing, turns, one_file=listing.one_file)
    options.check_columns()
    if sheet is not None:
        plan.ratings = match_ratings(sheet, {call.id: call.file for call in plan.calls})
    _name_customers(plan, customer)
    if logs and plan.turns is not None:
        plan.calls = with_logged_turns(plan.calls, plan.turns)
    elif plan.turns is not None:
        plan.calls = with_turns(_with_roles(plan), plan.turns, files)
    elif not any(call.customer for call in plan.calls):
        plan.calls = _as_utterances(plan.calls, or_refuse=not plan.has_transcripts)
    (_label_calls if logs or plan.turns is None else _label_rows)(plan, options)
    _report_unused(plan, listing)
    return plan


def _label_calls(plan: Plan, options: ReadOptions) -> None:
    """Add what the recordings' paths say to the ratings, where those are silent, and settle the labels."""
    ids = pd.Index([call.id for call in plan.calls], dtype="str", name="call")
    rows = (pd.DataFrame() if plan.ratings is None else plan.ratings).reindex(ids).reset_index()
    if options.from_path:
        found = _from_paths([call.file for call in plan.calls], plan.listing, options.from_path)
        rows = rows.assign(**{name: _filled(rows.get(name, own), own) for name, own in found.items()})

    def are_utterances() -> bool:
        return all(
            len(call.turns) == 1 or (call.customer == "only" and call.file and not _why_a_call(call.file))
            for call in plan.calls
        )

    rows = with_labels(rows, options, str(plan.listing.folder), are_utterances).set_index("call")
    plan.ratings = rows.dropna(how="all") if len(rows.columns) else None


def _label_rows(plan: Plan, options: ReadOptions) -> None:
    """The same for a turn table, whose own values give way to those of the paths."""
    assert plan.turns is not None
    rows, customer = plan.turns, plan.turns["role"] == "customer"
    owners = rows["call"]  # of the labels
    if options.from_path:
        files = [turn.file if turn.role == "customer" else None for call in plan.calls for turn in call.turns]
        found = _from_paths(files, plan.listing, options.from_path).set_axis(rows.index)
        rows = rows.assign(**{name: _filled(own, rows.get(name, own)) for name, own in found.items()})
        owners = pd.Series(files, rows.index) if OF_FILE in found else owners
    if plan.ratings is not None and OF_FILE in plan.ratings:
        of_calls, owners = rows["call"].map(plan.ratings.pop(OF_FILE)), rows["call"]
        rows = rows.assign(**{OF_FILE: _filled(of_calls, rows.get(OF_FILE, of_calls))})
    plan.turns = with_labels(rows, options, name_of(plan.tables[0]), lambda: owners[customer].is_unique)


def _from_paths(files: list[File | None], listing: Listing, pattern: str) -> pd.DataFrame:
    if listing.one_file:  # no folder was given, so the pattern says how many count
        for _ in range(pattern.count("/")):
            listing = replace(listing, folder=listing.folder / os.pardir)
    paths = {file: id_of(file, listing) for file in set(files) if file}
    return path_columns([paths[file] if file else None for file in files], pattern)


def _filled(first: pd.Series, second: pd.Series) -> pd.Series:
    return first.fillna(second) if first.dtype == second.dtype else first.astype(object).fillna(second)


def _with_roles(plan: Plan) -> list[Call]:
    """Give the plan's rows their roles. A call whose roles are in doubt is refused alone, unless all are."""
    assert plan.turns is not None
    customers = {call.id: (call.customer, call.name) for call in plan.calls}
    plan.turns, doubts = with_roles(plan.turns, customers.__getitem__)
    refusals = {call: f"{name_of(plan.tables[0])}: call {call} {doubt}" for call, doubt in doubts.items()}
    if len(refusals) == len(plan.calls):
        raise TurnjudgeError(refusals[plan.calls[0].id])
    return [replace(call, refusal=refusals[call.id]) if call.id in refusals else call for call in plan.calls]


def _default_table(listing: Listing) -> str | None:
    names = {name.lower(): name for name in listing.others if "/" not in name}
    tables = (f"turns{suffix}{packed}" for suffix in TABLE_FORMATS for packed in ("", ".gz"))
    return next((names[table] for table in tables if table in names), None)


def _is_transcript(path: Path, encoding: str) -> bool:
    if format_of(path) or path.suffix.lower() not in TRANSCRIPT_SUFFIXES:
        return False
    return (
        path.suffix.lower() != ".txt" or read_transcript(path, encoding) is not None
    )  # Excel saves tables as .txt too


def _with_transcripts(calls: list[Call], listing: Listing, encoding: str) -> list[Call]:
    beside = Transcripts(listing.others, listing.recordings)
    ids = (
        {file: name for name, file in listing.recordings.items()}
        if any(call.customer or call.other_file for call in calls)
        else {}
    )

    def of(call: Call) -> Call:
        stems = [ids.get(file, call.id) for file in call.files] if ids else [call.id]
        files = tuple(listing.folder / name for stem in stems for name in beside.of(stem))
        return replace(call, transcripts=files, encoding=encoding) if files else call

    return [of(call) for call in calls]


def _sharing(path: Path, stored: dict[str, Call], encoding: str) -> list[Call]:
    """The calls that one transcript covers: an RTTM or STM file may name many recordings."""
    if not (cues := read_transcript(path, encoding)):
        raise TurnjudgeError(f"{path}: is no transcript in a known format, or an empty one. Give a turn table instead.")
    by_name = defaultdict(list)
    for cue in cues:
        by_name[cue.recording].append(cue)
    matches, calls, unused = index_of(stored).match(name or printable(path.stem) for name in by_name), [], []
    for (name, own), found in zip(by_name.items(), matches.values(), strict=True):
        found = list(stored) if len(stored) == len(by_name) == 1 else found
        if len(found) == 1 and not stored[found[0]].other_file:
            calls.append(replace(stored[found[0]], transcripts=(path.absolute(),), cues=tuple(own)))
        else:
            unused.append(name)
    if calls and unused:
        log.warning("%s: the cues of %d recordings match no call: %s.", path, len(unused), examples(unused))
    if not calls:
        raise TurnjudgeError(
            f"{path}: is about {examples(name or path.stem for name in by_name)}, but the recordings are "
            f"{examples(stored)}. Name them alike, or give the one recording that it belongs to."
        )
    return sorted({call.id: call for call in calls}.values(), key=lambda call: call.id)


def _name_customers(plan: Plan, option: str) -> None:
    """What the sheet says of a call goes before the option.

    Survey tools have a `Customer` column of people's names. That is carried along, and picks a speaker of that name.
    """
    sheet = (pd.DataFrame() if plan.ratings is None else plan.ratings).reindex(columns=["customer", "agent_offset"])
    named, offsets = (sheet[column].dropna().to_dict() for column in sheet)
    people = {}
    if named and not any(name.lower() in KEYWORDS or is_label(name) for name in named.values()):
        assert plan.ratings is not None
        log.info("The ratings' `customer` column names no side, so it is carried along as `sheet_customer`.")
        plan.ratings = plan.ratings.assign(sheet_customer=sheet["customer"]).drop(columns="customer")
        named, people = {}, named if plan.has_transcripts or plan.turns is not None else {}

    def of(call: Call) -> Call:
        who = keyword(named.get(call.id, call.customer or option))
        if call.other_file:
            who = call.customer or _PAIR_SIDES.get(who, who)
            return replace(call, customer=who, agent_offset=offsets.get(call.id, math.nan))
        return replace(call, customer=who, name=people.get(call.id, "")) if who or people else call

    plan.calls = [of(call) for call in plan.calls]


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
    has_turns = plan.turns is not None or bool(plan.calls[0].cues)
    if left_out := [name for name, file in listing.recordings.items() if str(file) not in used]:
        why = "the turns do not name them" if has_turns else "their sides are used"
        log.info("%d recordings are left out, as %s: %s.", len(left_out), why, examples(left_out))
    others = [key for key, name in listing.others.items() if str(listing.folder / name) not in used]
    if alike := look_alikes(others, listing.recordings):
        why = "as the turns are given" if has_turns else "because of their name, place or format"
        log.warning("%d files look like transcripts and are not read, %s: %s.", len(alike), why, examples(alike))
    others = sorted({*others} - {*alike})
    if (others or listing.hidden) and not listing.one_file:
        shown = ", ".join(filter(None, [examples(others), f"{listing.hidden} hidden" if listing.hidden else ""]))
        log.info("%d other files are passed over: %s.", len(others) + listing.hidden, shown)
