"""The work on one call, as a worker does it, in stages: find its turns, give them words, and measure the customer's."""

import math
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace

import numpy as np

from turnjudge.acoustics.measure import Settings, measure_turn
from turnjudge.audio.bandwidth import is_narrow
from turnjudge.audio.recording import Progress, Recording, Recordings, unheeded
from turnjudge.audio.remote import Archived, ReadError
from turnjudge.audio.track import Track
from turnjudge.corpus.locate import locate_turns
from turnjudge.errors import TurnjudgeError, log
from turnjudge.limits import LONGEST_TURN_SECONDS
from turnjudge.pretrained.hub import UnusableModel
from turnjudge.schema.call import SIDES, Call, Turn
from turnjudge.schema.location import File
from turnjudge.schema.masked_text import masked_message, masked_turns
from turnjudge.schema.statuses import NOT_MEASURED, OVERLAPPED, SILENT, TOO_SHORT
from turnjudge.transcription.roles import SwappedRoles, check_roles

NARROW, ARCHIVED = "narrow", "archived"  # the wide band was asked of telephone audio; it lies in cold storage
SWAPPED = "swapped"  # its customer talks like the agent
OVERSHOOT = 0.5  # seconds by which a turn's end may pass the end of its recording; transcripts round generously


@dataclass
class Measured:
    """One call's result. A call that failed has no turns."""

    call: Call
    located: list[Turn] = field(default_factory=list)  # with their words
    turns: list[Turn] = field(default_factory=list)  # with the times that were measured
    features: np.ndarray = field(default_factory=lambda: np.empty((0, 0)))  # a row for each turn
    statuses: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    notes: list[tuple[str, str]] = field(default_factory=list)  # of what was left out: each one's kind and message
    cause: str = ""  # NARROW, ARCHIVED or SWAPPED, if it failed for that
    transient: bool = False  # it failed for a reason that may be gone on the next run


class _NarrowAudio(TurnjudgeError):
    pass


_CAUSES = {_NarrowAudio: NARROW, Archived: ARCHIVED, SwappedRoles: SWAPPED}


class _BadTurn(TurnjudgeError):
    """Spoils one turn and leaves the rest of its call usable."""


def measure_some(calls: list[Call], settings: Settings, seconds: float, on_progress: Progress) -> list[Measured]:
    """The results of the first calls: one at least, and as many as `seconds` leave time for."""
    results, began = list[Measured](), time.monotonic()
    for call in calls:
        on_progress(0)
        results.append(measure_call(call, settings, on_progress))
        if time.monotonic() - began > seconds:
            break
    return results


def measure_call(call: Call, settings: Settings, on_progress: Progress = unheeded) -> Measured:
    """Never raises on bad input: what went wrong is in the result's `problems`, and its warnings are its `notes`."""
    located: list[Turn] = []
    with _warnings() as notes, closing(Recordings(settings.rate, on_progress)) as recordings:
        try:
            located += call.located or _with_words(call, locate_turns(call, recordings), settings, recordings)
            check_roles(call, located)
            result = measure_turns(call, located, settings, recordings)
        except TurnjudgeError as error:
            cause = _CAUSES.get(type(error), "")
            is_outside = isinstance(error, ReadError | UnusableModel) or isinstance(
                error.__context__, OSError | ImportError
            )
            result = Measured(call, problems=[str(error)], cause=cause, transient=is_outside and not cause)
        except Exception as error:  # one bad recording never stops a batch
            result = unmeasured(call, f"{type(error).__name__}: {error}")
    result.located = located
    if result.problems or notes:  # they may quote a transcript
        names = [call.id, *(name for file in call.files for name in (str(file), file.name, file.stem))]
        result.problems = [masked_message(problem, names) for problem in result.problems]
        result.notes = [(kind, masked_message(note, names)) for kind, note in notes]
    return result


def _with_words(call: Call, turns: list[Turn], settings: Settings, recordings: Recordings) -> list[Turn]:
    if call.wording.recogniser:
        from turnjudge.transcription.turns import transcribed  # other runs never pay for its imports

        first = next((turn for turn in turns if turn.role == "customer"), None)
        if settings.band == "wide" and first and first.file:  # before the long work, which would be thrown away
            _require_wide(recording := recordings.get(first.file), _track_of(first, recording))
        turns = transcribed(turns, call.wording, recordings)
    return turns if call.wording.keeps_numbers or not any(turn.text for turn in turns) else masked_turns(turns)


@contextmanager
def _warnings() -> Iterator[dict[tuple[str, str], None]]:
    notes: dict[tuple[str, str], None] = {}
    log.addFilter(keep := lambda record: bool(notes.setdefault((record.msg, record.getMessage()))))
    try:
        yield notes
    finally:
        log.removeFilter(keep)


def unmeasured(call: Call, reason: str) -> Measured:
    """The result of a call that failed for no known fault of its own."""
    problem = f"{call.file or call.id}: could not be measured ({reason}). The next run tries it again."
    return Measured(call, problems=[problem], transient=True)


def measure_turns(call: Call, located: list[Turn], settings: Settings, recordings: Recordings) -> Measured:
    turns = list(located)
    result = Measured(
        call, located, turns, np.full((len(turns), len(settings.names)), np.nan), [turn.status for turn in turns]
    )
    known_wide: set[Track] = set()
    agents = {} if call.customer == "only" else _agents_speech(turns)
    for number, turn in enumerate(turns):
        if turn.role != "customer" or turn.status:  # agents' voices are never measured
            continue
        try:
            if turn.file is None:
                raise _BadTurn(f"Call {call.id}: turn {number + 1} is the customer's and has no `file`. Add it.")
            recording = recordings.get(turn.file)
            track = _track_of(turn, recording)
            if settings.band == "wide" and track not in known_wide:
                _require_wide(recording, track)
                known_wide.add(track)
            turns[number] = turn = _within(turn, recording)
            overlaps = _overlaps(turn, recording, agents)
            recordings.on_progress(turn.end - turn.start)
            try:
                values, status = measure_turn(track.cut(turn.start, turn.end), settings, overlaps)
            except TurnjudgeError as error:
                raise UnusableModel(str(error)) from None
            result.features[number] = values
            result.statuses[number] = OVERLAPPED if status == SILENT and overlaps is not None else status
        except _BadTurn as error:
            result.statuses[number] = NOT_MEASURED
            result.problems.append(str(error))
    most = max(sum(turn.role == "customer" for turn in turns) / 2, 1)
    if result.statuses.count(TOO_SHORT) > most:
        raise TurnjudgeError(
            f"{call.file}: most of the customer's turns last under 0.07 s. Give their times in seconds."
        )
    if result.statuses.count(OVERLAPPED) > most:
        raise TurnjudgeError(
            f"{call.file}: both parties are given the same times, so the customer is hardly ever heard alone. Its "
            "transcript or table may have been made from one mix in two channels. Use one with a diariser's speakers."
        )
    if len(result.problems) > 1:  # a transcript in the wrong units spoils every turn in the same way
        result.problems = [f"{result.problems[0]} {len(result.problems) - 1} more of its turns were not measured."]
    if result.problems and not np.isfinite(result.features).any():
        return Measured(call, problems=result.problems)
    return result


def _agents_speech(turns: list[Turn]) -> dict[tuple[File | None, str], np.ndarray]:
    """When agents speak, by file and channel."""
    speech: dict[tuple[File | None, str], list[tuple[float, float]]] = {}
    # A row without a file lies in the call's one recording, but not among files that are an utterance each.
    files = {turn.file for turn in turns if turn.file}
    home = files.pop() if len(files) == 1 and all(turn.end >= turn.start for turn in turns if turn.file) else None
    for turn in turns:
        if turn.role != "customer" and turn.end > turn.start:
            speech.setdefault((turn.file or home, turn.channel), []).append((turn.start, turn.end))
    return {place: np.array(spans) for place, spans in speech.items()}


def _overlaps(turn: Turn, recording: Recording, agents: dict[tuple[File | None, str], np.ndarray]) -> np.ndarray | None:
    """When an agent speaks on the same track, in seconds from the turn's start."""
    channels = ("", *SIDES) if recording.is_mono else (turn.channel,)
    heard = [agents[turn.file, channel] for channel in channels if (turn.file, channel) in agents]
    if not heard:
        return None
    spans = np.concatenate(heard)
    spans = spans[(spans[:, 0] < turn.end) & (spans[:, 1] > turn.start)]
    return spans - turn.start if len(spans) else None


def _track_of(turn: Turn, recording: Recording) -> Track:
    if not turn.channel and not recording.is_mono:
        raise TurnjudgeError(
            f"{recording.path}: has two channels, and nothing says which is the customer's. "
            "Use --customer left or right, or add a `channel` column."
        )
    return recording.track(turn.channel)


def _require_wide(recording: Recording, track: Track) -> None:
    if is_narrow(recording, track):
        raise _NarrowAudio(
            f"{recording.path}: is telephone audio, too narrow for the wide band. "
            "Use --band telephone, and a model trained in that band."
        )


def _within(turn: Turn, recording: Recording) -> Turn:
    start = 0.0 if math.isnan(turn.start) else turn.start
    end = recording.seconds if math.isnan(turn.end) else turn.end
    where = f"{recording.path}: the turn from {start:g} to {end:g} s"
    if start >= recording.seconds or end > recording.seconds + OVERSHOOT:
        raise _BadTurn(f"{where} lies outside the recording's {recording.seconds:.2f} s. Check its times and units.")
    if end - start > LONGEST_TURN_SECONDS:
        raise _BadTurn(f"{where} is longer than the limit of {LONGEST_TURN_SECONDS} s. Split it.")
    return turn if (start, end) == (turn.start, turn.end) else replace(turn, start=start, end=end)
