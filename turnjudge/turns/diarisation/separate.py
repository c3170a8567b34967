"""The turns of the two parties of a mono recording, or the reason why they cannot be given."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache, partial
from itertools import compress, pairwise
from typing import NamedTuple

import numpy as np

from turnjudge.audio.track import Track
from turnjudge.errors import TurnjudgeError
from turnjudge.turns.course import Parties, conversations, course_of, extent, runs_of, within
from turnjudge.turns.diarisation.cast import NOBODY, Cast, Island, find_cast
from turnjudge.turns.diarisation.clustering import Division
from turnjudge.turns.diarisation.frames import STEP, Frames, analyse, frame_count
from turnjudge.turns.diarisation.identity import apart, moments
from turnjudge.turns.diarisation.pieces import Pieces, cut_pieces
from turnjudge.turns.diarisation.smoothing import smooth
from turnjudge.turns.diarisation.stretches import Pause, join_touching, pauses_between, sample
from turnjudge.turns.diarisation.voices import Voices
from turnjudge.turns.finding import TURN_MARGIN, join_pauses
from turnjudge.turns.played.signs import live_speech
from turnjudge.turns.spans import Span, gaps, outside, total

# In natural log odds:
_STRANGER = 3.0
_SURE_PIECE = 1.0  # a less sure piece is not learnt from
_STRONGEST_PIECE = 4.0  # a piece may hold both voices, so its frames must be able to overrule it
_SURE_FRAME = 2.0
_SURE_OPENING = 3.5
_NO_MOOD = 4.0  # that two voices are two people, beyond what a change of mood usually gives

# In seconds:
_LEAST_SPEECH = 6.0
_OPENING = 0.4
_SHORTEST_TURN = 0.2
_LONGEST_ANNOUNCEMENT = 20.0  # more speech may be a conversation of two like voices
_LAST_WORDS = 1.5

_FEWEST_TURNS = 2  # of each speaker; a voice that never returns may be an announcement or a mood
_FRAME_WEIGHTS = np.array([0.05, 0.1])  # of the two judges; neighbouring frames are far from independent
_CHANGE_WITHIN_STRETCH = 0.002  # chance a frame

CURE = "Give its turns with --turns or a diarised transcript, or record each side on a channel of its own."
_IF_ALONE = "If the customer alone is recorded, use --customer only."


class OneVoice(TurnjudgeError):
    pass


class _Part(NamedTuple):
    """An island with its frames judged. Pairs are of party 1 and party -1."""

    island: Island
    voices: tuple[int, int]
    stretches: list[Span]
    opening: float  # the log odds that party 1 has its first moment
    turns: list[list[Span]]


def separate_speakers(track: Track, announced: Sequence[Span] = ()) -> Parties:
    """The turns of whoever speaks first in the conversation, and the other party's. Doubtful speech is in neither.

    Both are empty if the call never leaves the queue. Raises TurnjudgeError, without the file's name, unless there are
    two distinct voices and it is clear which opens. `announced` is what its words show to be an announcement.
    """
    (speech,), played = live_speech([track], [announced])
    waits = played.anywhere
    stretches, places = join_touching(speech), gaps(waits, track.seconds)
    islands = [within([stretches], place)[0] for place in places]
    by_wait = np.array([(start > 0, end < track.seconds) for start, end in places])
    cast, seconds = None, total(stretches)
    if stretches:
        fitted = [(n, own[at]) for n, own in enumerate(islands) if own for at in sample(own)]
        frames = {stretch: analyse(track, stretch) for _, stretch in fitted}
        pieces = cut_pieces(list(frames.values()))
        island = np.array([number for number, _ in fitted])[pieces.stretch]
        cast = find_cast(pieces, island, by_wait) if seconds >= _LEAST_SPEECH else None
    if cast and cast.doubts:
        start = cast.doubts[0]
        raise TurnjudgeError(f"does not show whether the customer speaks in its part from {start:.1f} s. {CURE}")
    if cast:
        parts = list(_parts(track, stretches, waits, frames, pieces, cast))
        dropped = set(stretches).difference(*(part.stretches for part in parts))
        return _parties(parts, pieces, cast, waits, [*waits, *dropped], track.seconds)
    if waits and (not stretches or _ends_in_queue(islands, by_wait[-1, 1], pieces, island)):
        return Parties([[], []], course_of([], waits, track.seconds))
    if seconds < _LEAST_SPEECH:
        needs = f"telling two voices apart takes {_LEAST_SPEECH:.0f} s or more"
        raise OneVoice(f"holds {seconds:.1f} s of speech, and {needs}. {CURE} {_IF_ALONE}")
    raise OneVoice(f"holds one voice, or two that cannot be told apart. {CURE} {_IF_ALONE}")


def _ends_in_queue(islands: list[list[Span]], ends_in_wait: bool, pieces: Pieces, island: np.ndarray) -> bool:
    """Whether speech in which no two voices take turns is all announcements. The last may be an agent's greeting."""
    if max(map(total, islands)) > _LONGEST_ANNOUNCEMENT:
        return False
    if ends_in_wait or total(islands[-1]) < _LAST_WORDS:
        return True
    *earlier, last = np.add.reduceat(moments(pieces), np.unique(island, return_index=True)[1])
    return any(apart(own, last) < 0 for own in earlier)


def _parts(
    track: Track, stretches: list[Span], waits: list[Span], frames: dict[Span, Frames], pieces: Pieces, cast: Cast
) -> Iterator[_Part]:
    fitted, judge_of = list(frames), cache(partial(_judge, track, frames, pieces, cast))
    islands = [own for own in cast.islands if (cast.voices[own.numbers] != NOBODY).all()]
    for island in islands:
        # Of a long island only a sample was fitted, so it reaches to the next piece or wait.
        first, last = pieces.stretch[island.numbers[[0, -1]]]
        start = fitted[first][0]
        end = min([fitted[last + 1][0] if last + 1 < len(fitted) else np.inf, *(a for a, _ in waits if a > start)])
        (own,), voices = within([stretches], (start, end)), cast.pair_in(island)
        division = next(one.division for one in (island, *islands) if one.division)
        odds = _in_context(np.concatenate(list(map(judge_of(voices), own))), own, division)
        opening = float(odds[0][: round(_OPENING / STEP)].mean())
        yield _Part(island, voices, own, opening, [_turns(own, odds, party) for party in (1, -1)])


def _parties(
    parts: list[_Part], pieces: Pieces, cast: Cast, waits: list[Span], played: list[Span], seconds: float
) -> Parties:
    def turns_of(voices: Collection[int]) -> list[list[Span]]:
        return [[turn for part in parts if part.voices[at] in voices for turn in part.turns[at]] for at in (0, 1)]

    turns, divided = turns_of(range(len(cast.parties))), [part for part in parts if part.island.division]
    sure = {voice for part in divided for voice in part.voices}
    known = [part.stretches[0] for part in parts if set(part.voices) <= sure]
    places = conversations(turns, waits, seconds, lambda place, _: bool(within([known], place)[0]))
    if sum(runs_of(within(turns, place)) for place in places) < 2 * _FEWEST_TURNS:
        raise OneVoice(f"has no two voices that take turns, at least {_FEWEST_TURNS} each. {CURE} {_IF_ALONE}")
    if places[-1][1] < seconds and not any(part.island.is_lively(pieces) for part in divided):
        raise TurnjudgeError(f"does not show whether its two voices converse or are announcements. {CURE}")
    talking = [part for part in parts if not outside(part.stretches[:1], places)]
    sign = _first_party(talking[0])
    talks = [extent(within([part.stretches for part in talking], place)) for place in places]
    changes = [_changes(cast, pieces, [part.island for part in talking], party) for party in (sign, -sign)]
    return Parties(
        # During a wait, a voice that never converses is an announcer's, whichever party it was put with.
        turns_of({voice for part in talking for voice in part.voices})[::sign],
        course_of(talks, played, seconds),
        [list(own) for own in changes],
        [any(own.values()) for own in changes],
    )


def _first_party(part: _Part) -> int:
    island, stretch = part.island, part.stretches[0]
    if not island.is_clear or (island.division and island.division.stranger > _STRANGER):
        raise _unclear_opening(stretch, "sounds like neither of its two speakers, and may be an announcement")
    if abs(part.opening) < _SURE_OPENING:
        raise _unclear_opening(stretch, "could be either of its two speakers")
    sign = 1 if part.opening > 0 else -1
    first, second = part.turns[::sign]
    if not first or (second and second[0] < first[0]):
        raise _unclear_opening(stretch, "is too short to place")
    if second and second[0][0] - first[0][0] > _LONGEST_ANNOUNCEMENT:
        raise _unclear_opening(stretch, "gets no answer for a long time, and may be an announcement")
    return sign


def _unclear_opening(stretch: Span, reason: str) -> TurnjudgeError:
    return TurnjudgeError(f"does not show who speaks first: the voice at {stretch[0]:.1f} s {reason}. {CURE}")


def _changes(cast: Cast, pieces: Pieces, islands: Sequence[Island], party: int) -> dict[float, bool]:
    """When another voice takes over a party, and whether it is surely another person."""
    rows, changes = moments(pieces), {}
    terms = [(own, island) for island in islands if len(own := island.numbers[cast.sides[island.numbers] == party])]
    for (before, _), (after, island) in pairwise(terms):
        if (old := cast.voices[before[0]]) != (new := cast.voices[after[0]]):
            odds = apart(rows[cast.voices == old].sum(axis=0), rows[cast.voices == new].sum(axis=0))
            changes[pieces.spans[after[0]][0]] = bool(island.follows_wait and odds > _NO_MOOD)
    return changes


def _judge(
    track: Track, frames: dict[Span, Frames], pieces: Pieces, cast: Cast, pair: tuple[int, int]
) -> Callable[[Span], np.ndarray]:
    """What gives each frame of a stretch its evidence for the voice of party 1, against the other of the `pair`."""
    is_here = np.isin(cast.voices, pair)
    learnt = pieces.take(np.flatnonzero(np.isin(pieces.stretch, pieces.stretch[is_here])))
    fitted = dict(compress(frames.items(), np.isin(range(len(frames)), learnt.stretch)))
    sides, margins = ((own * is_here)[np.isin(pieces.stretch, learnt.stretch)] for own in (cast.sides, cast.margins))

    def by_frame(values: np.ndarray) -> dict[Span, np.ndarray]:
        ends = np.cumsum([len(own.values) for own in fitted.values()])
        return dict(zip(fitted, np.split(np.repeat(values, learnt.frames), ends[:-1]), strict=True))

    sure = by_frame(sides * (margins > _SURE_PIECE))
    leanings = by_frame(sides * np.minimum(margins, _STRONGEST_PIECE) / learnt.frames)
    voices = Voices(list(fitted.values()), list(sure.values()))
    return lambda stretch: (
        _FRAME_WEIGHTS @ voices.judge(fitted[stretch], sure[stretch]) + leanings[stretch]
        if stretch in fitted
        else _FRAME_WEIGHTS @ voices.judge(analyse(track, stretch))
    )


def _in_context(evidence: np.ndarray, stretches: Sequence[Span], division: Division) -> list[np.ndarray]:
    """For each frame of each stretch, the log odds that party 1 has it."""
    openings = np.cumsum([frame_count(stretch) for stretch in stretches], dtype=int)[:-1]
    chances, pauses = np.full(len(evidence), _CHANGE_WITHIN_STRETCH), pauses_between(stretches)
    chances[openings] = np.where(pauses == Pause.NONE, _CHANGE_WITHIN_STRETCH, division.change_chances[pauses])
    return np.split(smooth(evidence, chances), openings)


def _turns(stretches: Sequence[Span], odds: Sequence[np.ndarray], party: int) -> list[Span]:
    """The turns of one party. No turn reaches across speech that may be the other's."""
    turns: list[Span] = []
    unbroken: list[Span] = []
    margins = np.r_[0, np.minimum(np.diff(np.ravel(stretches))[1::2] / 2, TURN_MARGIN), 0]
    for (start, end), frames, (before, after) in zip(stretches, odds, pairwise(margins), strict=True):
        sure = party * frames > _SURE_FRAME
        cuts = np.r_[0, np.flatnonzero(np.diff(sure)) + 1, len(sure)]
        times = np.r_[start - before, np.linspace(start, end, len(sure) + 1)[1:-1], end + after][cuts].round(3).tolist()
        for own, span in zip(sure[cuts[:-1]], pairwise(times), strict=True):
            if own:
                unbroken.append(span)
            else:
                turns += join_pauses(unbroken, [])
                unbroken = []
    return [(start, end) for start, end in turns + join_pauses(unbroken, []) if end - start >= _SHORTEST_TURN]
