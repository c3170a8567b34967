"""The turns that a table or log gives, checked against the recording, and given its times where they have none."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

import numpy as np

from turnjudge.audio.recording import Recording, Recordings
from turnjudge.errors import TurnjudgeError, examples, log
from turnjudge.schema.call import SIDES, Turn
from turnjudge.schema.statuses import NOT_MEASURED, SILENT
from turnjudge.turns.channels import Channels
from turnjudge.turns.finding import Span

_SLACK = 0.2  # seconds by which a logged turn may miss its sound
_FAR = 2.0  # seconds between a logged time and that of the turn that was found for it
_LEAST_MATCHED = 0.8  # of a log's turns and of the speech, for a shift between their clocks to be the true one
_LATENCY = 1.5  # seconds by which a log may stamp a turn early or late
_OPENING = 5  # turns, among which the log and the recording have one in common
_MOST_PAIRS = 1_000_000  # of logged and found turns that are compared
_MOST_ASTRAY = 0.25  # of the customer's time, that may lie where only the other channel sounds
_CONTRAST = 0.3  # by which more of the agent's time must sound than of the customer's, for a file to be the agent's


def lacks_times(turns: Sequence[Turn]) -> bool:
    """Whether the customer's turns share a recording with others, and none says where in it it lies."""
    return any(map(_is_adrift(turns), turns)) and not any(_is_timed(turn) for turn in turns if turn.role == "customer")


def _is_timed(turn: Turn) -> bool:
    return turn.end >= turn.start


def _is_adrift(turns: Sequence[Turn]) -> Callable[[Turn], bool]:
    sharing = Counter((turn.file, turn.channel) for turn in turns)
    return lambda turn: (
        turn.role == "customer" and not _is_timed(turn) and bool(turn.file) and sharing[turn.file, turn.channel] > 1
    )


def aligned(turns: Sequence[Turn], found: Sequence[Turn], *, has_log: bool = False) -> list[Turn]:
    """The logged `turns` with the times of those `found` in the audio, if their order or a log's clock settles that.

    If neither does, a table is refused. A bot's log is enough without audio, so with it the call keeps its words.
    """
    has_both = all(len({turn.role for turn in side}) == 2 for side in (turns, found))
    has_both &= len({turn.file for turn in found}) == 1 or not math.isnan(found[0].file_offset)
    numbers = [number for number, turn in enumerate(turns) if has_both or turn.role == "customer"]
    logged = _runs([turns[number] for number in numbers])
    heard = _runs([turn for turn in found if has_both or turn.role == "customer"])
    result = []
    if len(logged) == len(heard):
        result = [turn for own, other in zip(logged, heard, strict=True) for turn in _placed(own, other)]
    timed = dict(zip(numbers, result, strict=False))
    is_off = (
        abs(turns[at].start - own.start) > _FAR or abs(turns[at].end - own.end) > _FAR for at, own in timed.items()
    )
    if len(result) < len(numbers) or any(is_off):
        timed = dict(zip(numbers, _by_stamps([turns[number] for number in numbers], heard), strict=False))
    if not timed and has_log:
        message = "%s: its log does not fit the speech, so only the words are judged. Check --customer."
        log.warning(message, found[0].file)
        return [_unheard(turn, math.nan) for turn in turns]
    if not timed:
        counts = [sum(turn.role == "customer" for turn in side) for side in (turns, found)]
        raise TurnjudgeError(
            f"{found[0].file}: the table's turns lack times, and their order does not fit the speech: it has "
            f"{counts[0]} of the customer, and {counts[1]} were found. Add `start` and `end`, and check --customer."
        )
    return [timed.get(number, turn) for number, turn in enumerate(turns)]


def _runs(turns: Sequence[Turn]) -> list[list[Turn]]:
    """Runs of one role, beginning and ending with the agent's, though those two may be empty."""
    runs = [list(run) for _, run in groupby(turns, lambda turn: turn.role)]
    return [*[[]] * (runs[0][0].role == "customer"), *runs, *[[]] * (runs[-1][0].role == "customer")]


def _placed(turns: list[Turn], found: list[Turn]) -> list[Turn]:
    """One run's turns at their times; none if those are not settled. Only an agent's speech is divided evenly."""
    if not turns or not found or (len(turns) not in (1, len(found)) and turns[0].role == "customer"):
        return []
    return shared_out(len(turns), found)


def _unheard(turn: Turn, time: float) -> Turn:
    return replace(turn, start=time, end=time, status=NOT_MEASURED if turn.role == "customer" else "")


def shared_out(count: int, found: list[Turn]) -> list[Turn]:
    """A run of one party's speech as so many turns."""
    if count == len(found):
        return found
    spans = pairwise(np.linspace(found[0].start, found[-1].end, count + 1).round(2).tolist())
    return [replace(found[0], start=start, end=end) for start, end in spans]


def _by_stamps(turns: list[Turn], runs: list[list[Turn]]) -> list[Turn]:
    """The turns of a log whose clock began at another time than the recording; none if no shift makes the two agree.

    Some logs stamp the customer's turn as it begins, and some as its words arrive.
    """
    runs, stamps = list(filter(None, runs)), np.array([turn.start for turn in turns])
    found = [turn for run in runs for turn in run]
    if np.isnan(stamps).any() or len(turns) * len(found) > _MOST_PAIRS:
        return []
    is_own = np.equal.outer([turn.role for turn in turns], [turn.role for turn in found])

    def distances(edges: list[float], shift: float) -> np.ndarray:
        return np.where(is_own, np.abs(np.subtract.outer(stamps + shift, edges)).clip(max=_LATENCY), _LATENCY)

    readings = [turn.start for turn in found], [turn.end if turn.role == "customer" else turn.start for turn in found]
    tried = [(edges, edge - stamp) for edges in readings for edge in edges[:_OPENING] for stamp in stamps[:_OPENING]]
    edges, shift = min(tried, key=lambda one: np.square(distances(*one).min(axis=1)).mean())
    apart = distances(edges, shift)
    is_heard = apart.min(axis=1) < _LATENCY
    run_of = np.repeat(np.arange(len(runs)), list(map(len, runs)))[apart.argmin(axis=1)]
    lengths = np.array([run[-1].end - run[0].start for run in runs])
    if min(is_heard.mean(), lengths[np.unique(run_of[is_heard])].sum() / lengths.sum()) < _LEAST_MATCHED:
        return []
    times = (stamps + shift).clip(min=0).round(2).tolist()
    placed = list(map(_unheard, turns, times))
    if left_out := [f"{run[0].start:.1f}" for at, run in enumerate(runs) if at not in run_of[is_heard]]:
        log.warning("%s: the speech at %s s is in no logged turn, and is left out.", found[0].file, examples(left_out))
    for number in np.unique(run_of[is_heard]):
        own = np.flatnonzero(is_heard & (run_of == number))
        for at, turn in zip(own, shared_out(len(own), runs[number]), strict=True):
            placed[at] = turn
    return placed


def on_their_channels(turns: Sequence[Turn], who: str, recordings: Recordings) -> list[Turn]:
    """With the channel of each turn. Raises if their times contradict who is said to be the customer."""
    is_adrift = _is_adrift(turns)
    if adrift := [number for number, turn in enumerate(turns, 1) if is_adrift(turn)]:
        log.warning("%s: its turns %s lack times, and are not measured.", turns[adrift[0] - 1].file, examples(adrift))
    turns = [replace(turn, status=NOT_MEASURED) if is_adrift(turn) else turn for turn in turns]
    side = who if who in SIDES else ""
    files = {turn.file for turn in turns if turn.file and turn.role == "customer"}
    if len(files) == 1 and (speech := _speech(turns))["customer"]:
        recording = recordings.get(files.pop())
        if not recording.is_mono:
            return _in_stereo(turns, side, speech, recording)
        if speech["agent"]:
            _check_file(speech, recording)
    return _with_side(turns, side)


def _speech(turns: Sequence[Turn]) -> dict[str, list[Span]]:
    timed = [turn for turn in turns if turn.end > turn.start]
    return {role: [(turn.start, turn.end) for turn in timed if turn.role == role] for role in ("customer", "agent")}


def _with_side(turns: Sequence[Turn], side: str) -> list[Turn]:
    channels = {"customer": side, "agent": SIDES[side == "left"]}
    return [turn if turn.channel or not side else replace(turn, channel=channels[turn.role]) for turn in turns]


def _in_stereo(turns: Sequence[Turn], side: str, speech: dict[str, list[Span]], recording: Recording) -> list[Turn]:
    channels = Channels(recording)
    if not side and speech["agent"]:
        sides = channels.of_speakers(speech)
        side = sides["customer"] if sides["customer"] != sides["agent"] else ""
    turns = _with_side(turns, side)
    own = [at for at, turn in enumerate(turns) if turn.role == "customer" and turn.end > turn.start]
    sounding = channels.alone(speech["customer"], _SLACK)
    astray = [
        at for at, channel in zip(own, sounding, strict=True) if channel and turns[at].channel not in ("", channel)
    ]
    lengths = [turn.end - turn.start for turn in turns]
    if sum(lengths[at] for at in astray) > _MOST_ASTRAY * sum(lengths[at] for at in own):
        raise TurnjudgeError(
            f"{recording.path}: in {len(astray)} of the {len(own)} turns that the table gives the customer, the "
            f"{turns[astray[0]].channel} channel is silent and the other speaks. Correct --customer or `channel`, "
            "or the table's roles and times."
        )
    if astray:
        message = "%s: only the agent's channel sounds in the customer's turns %s, so their voice is not measured."
        log.warning(message, recording.path, examples(at + 1 for at in astray))
    theirs = turns[own[0]].channel
    if theirs and (count := channels.alone(speech["agent"], _SLACK).count(theirs)):
        log.warning(
            "%s: %d of the agent's turns in the table sound only on the customer's channel.", recording.path, count
        )
    if theirs:
        channels.report_unclaimed([turn for turn in turns if turn.channel == theirs], recording.path)
    return [replace(turn, status=SILENT) if at in astray else turn for at, turn in enumerate(turns)]


def _check_file(speech: dict[str, list[Span]], recording: Recording) -> None:
    channels = Channels(recording)
    customer, agent = (channels.sounding(spans).sum() / np.diff(spans).sum() for spans in speech.values())
    if agent > 2 * customer + _CONTRAST:
        raise TurnjudgeError(
            f"{recording.path}: is silent in the customer's turns and speaks in the agent's, so it seems to be the "
            "agent's side. Correct --customer, or the table's roles and times."
        )
