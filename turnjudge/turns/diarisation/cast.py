"""Who is heard in each island of speech between a mono call's waits.

Each island is divided by itself where that is possible, and its voices are then matched with those of the others. The
voices make up two parties. A party with several voices is the agents', and an island with none of them is played.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import chain

import numpy as np

from turnjudge.turns.diarisation.clustering import Division, divide
from turnjudge.turns.diarisation.identity import apart, change_of_voice, moments, seconds
from turnjudge.turns.diarisation.pieces import Pieces
from turnjudge.turns.diarisation.strangers import NEW_AGENT, announcement_at_edge
from turnjudge.turns.diarisation.two_voices import are_two_voices, is_lively

# In seconds of speech:
_LEAST_DIVIDED = 4.0
_LEAST_PRESENT = 0.8
_LONGEST_ASIDE = 10.0  # that one party says between two waits, with no answer
_LEAST_TERM = 6.0  # of an agent who comes or goes without a hold
_LONGEST_SOLO = 15.0  # after which two others may be talking, whom the division took for one

# In log odds of another voice:
_SUDDEN_CHANGE = 4.0  # where no hold suggests one
_KNOWN, _SURELY_KNOWN = -1.0, -3.0
_MAYBE_TWO = 2.0
_A_CHOICE, _MOST_CHOICES = 0.5, 8  # what picking a piece's voice freely gains by chance, and for how many pieces

_FEWEST_RUNS = 3
_MOST_STRANGERS = 3  # in a row at one edge
NOBODY = -1


@dataclass
class Island:
    numbers: np.ndarray  # of its pieces
    division: Division | None = None  # of those, if they are two voices that take turns
    is_clear: bool = True  # where an announcement at its start ends
    follows_wait: bool = False

    @property
    def runs(self) -> int:
        return self.division.runs if self.division else 0

    def is_lively(self, pieces: Pieces) -> bool:
        return self.division is not None and is_lively(pieces.take(self.numbers), self.division)


@dataclass
class Cast:
    """Each piece's voice and the log odds of that, and each voice's party, which is 1 or -1."""

    voices: np.ndarray
    margins: np.ndarray
    islands: list[Island]  # in order, without the announcements at their edges
    parties: list[int] = field(default_factory=lambda: [1, -1])
    doubts: list[float] = field(default_factory=list)  # when islands begin that may be talk, but of nobody knows whom

    @property
    def sides(self) -> np.ndarray:
        return np.array([*self.parties, 0])[self.voices]

    def pair_in(self, island: Island) -> tuple[int, int]:
        """Each party's voice there, or its first if it does not speak."""
        own = {self.parties[voice]: int(voice) for voice in np.unique(self.voices[island.numbers])}
        return own.get(1, 0), own.get(-1, 1)


def find_cast(pieces: Pieces, island: np.ndarray, by_wait: np.ndarray) -> Cast | None:
    """`island` numbers each piece's, and `by_wait` says of each island's start and end whether a wait is there.

    None if no two voices take turns.
    """
    rows, numbers = moments(pieces), np.unique(island)
    wholes = [(np.flatnonzero(island == number), by_wait[number]) for number in numbers]
    parts = [_trimmed(pieces, whole, *ends) for whole, ends in wholes]
    if len(parts) > 1 and (surest := max(chain(*parts), key=partial(_sureness, pieces))).division:
        for at, (whole, ends) in enumerate(wholes):
            if len(near := _near(pieces, rows, whole, _sums(rows, surest), ends)) < len(whole):
                parts[at] = _trimmed(pieces, near, *ends)
    islands = [part for own in chain(*parts) for part in _cut(pieces, rows, own)]
    if len(parts) > 1 and not any(own.division for own in islands):
        islands = list(_divided_as_one(pieces, island, by_wait[numbers[0]][0]))
    if not any(own.division for own in islands):
        return None
    cast = Cast(np.full(len(rows), NOBODY), np.zeros(len(rows)), islands)
    for own in sorted(islands, key=partial(_sureness, pieces), reverse=True):
        most = NEW_AGENT if own.is_lively(pieces) else _KNOWN  # an announcer and a singer are two voices too
        if not own.division:
            _recognise(cast, pieces, rows, own.numbers)
        elif voices := _matched(cast, rows, _sums(rows, own), most) if cast.margins.any() else [0, 1]:
            cast.voices[own.numbers] = np.where(own.division.sides > 0, *voices)
            cast.margins[own.numbers] = own.division.margins
        elif own.is_lively(pieces) or own is islands[-1]:
            cast.doubts.append(pieces.spans[own.numbers[0]][0])
    return cast


def _sureness(pieces: Pieces, island: Island) -> tuple[bool, bool, bool, int]:
    """How surely its two voices are the call's. Once the waiting is over, the call's last are."""
    lively = island.is_lively(pieces)
    return lively, island.division is not None, lively and island.numbers[-1] == len(pieces.spans) - 1, island.runs


def _divided(pieces: Pieces, numbers: np.ndarray, expected: bool = False) -> tuple[Division | None, bool]:
    """The best division, and whether it is one of two voices that take turns."""
    if len(numbers) < 2 or pieces.heard[numbers].sum() < _LEAST_DIVIDED:
        return None, False
    division = divide(own := pieces.take(numbers))
    return division, are_two_voices(own, division, expected=expected) and division.runs >= _FEWEST_RUNS


def _trimmed(pieces: Pieces, numbers: np.ndarray, follows_wait: bool, precedes_wait: bool) -> list[Island]:
    """The island without announcements at its edges. The end of a call keeps all, as an outburst may sound strange."""
    expected = follows_wait and not precedes_wait
    (division, is_two), rivals = _divided(pieces, numbers, expected), numbers[:0]
    for at_end, by_wait in ((False, follows_wait), (True, True))[: 1 + precedes_wait]:
        for _ in range(_MOST_STRANGERS):
            edge = division and announcement_at_edge(
                pieces.take(numbers), division.sides, at_end=at_end, by_wait=by_wait
            )
            if not edge or not edge.pieces:
                rivals = np.r_[rivals, numbers[list(edge.rivals)]] if edge and not at_end else rivals
                break
            early, late = np.split(numbers, [-edge.pieces if at_end else edge.pieces])
            if _divided(pieces, late if at_end else early, expected=True)[1]:  # no announcement, but other speakers
                return [*_trimmed(pieces, early, follows_wait, False), *_trimmed(pieces, late, False, precedes_wait)]
            numbers, rivals = (early, rivals) if at_end else (late, numbers[list(edge.rivals)])
            division, is_two = _divided(pieces, numbers, expected)
    is_clear = not len(rivals)
    if division and not is_clear:  # it matters only if another cut would let the other speaker open
        rows = moments(pieces)
        nearest = apart(rows[rivals, None], _sums(rows, Island(numbers, division))).argmin(axis=1)
        is_clear = bool((1 - 2 * nearest == division.sides[0]).all())
    return [Island(numbers, division if is_two else None, is_clear, follows_wait)]


def _solos(pieces: Pieces, numbers: np.ndarray, sides: np.ndarray) -> list[int]:
    """The pieces with which a long opening run of one side is over, and a long closing one begins."""
    edges = np.flatnonzero(np.diff(sides)) + 1
    solos = ((numbers[: edges[0]], numbers[edges[0]]), (numbers[edges[-1] :], numbers[edges[-1]]))
    return [cut for solo, cut in solos if pieces.heard[solo].sum() > _LONGEST_SOLO]


def _near(pieces: Pieces, rows: np.ndarray, numbers: np.ndarray, known: np.ndarray, by_wait: np.ndarray) -> np.ndarray:
    """An island without its long edges in which no `known` voice is heard, such as singing. Some seconds of them stay,
    as they may be another agent's."""
    is_strange = apart(rows[numbers, None], known).min(axis=1).clip(_SURELY_KNOWN, _A_CHOICE)
    keep = np.ones(len(numbers), bool)
    for order in np.array([np.arange(len(numbers)), np.arange(len(numbers))[::-1]])[by_wait]:
        edge = order[: np.cumulative_sum(is_strange[order], include_initial=True).argmax()][::-1]
        if pieces.heard[numbers[edge]].sum() > _LONGEST_SOLO and len(edge) < len(numbers):
            keep[edge[pieces.heard[numbers[edge]].cumsum() > _LONGEST_ASIDE]] = False
    whole = numbers[~np.isin(pieces.stretch[numbers], pieces.stretch[numbers[~keep]])]
    return whole if len(whole) else numbers


def _cut(pieces: Pieces, rows: np.ndarray, island: Island) -> list[Island]:
    """Two islands in place of one, if one voice stays while another takes the place of the other."""
    if not island.division:
        return [island]
    numbers, sides = island.numbers, island.division.sides
    changes = [(own, *change_of_voice(rows[own], _LEAST_TERM)) for own in (numbers[sides > 0], numbers[sides < 0])]
    cuts = [own[at] for own, at, odds in sorted(changes, key=lambda change: -change[2]) if odds > _SUDDEN_CHANGE]
    cuts += _solos(pieces, numbers, sides)
    for cut in cuts:
        early = pieces.stretch[numbers] < pieces.stretch[cut]
        parts = [(own, *_divided(pieces, own)) for own in (numbers[early], numbers[~early])]
        if all(is_two for _, _, is_two in parts):
            first, second = (Island(own, division, island.is_clear) for own, division, _ in parts)
            odds = apart(_sums(rows, first)[:, None], _sums(rows, second))
            stays = np.unravel_index(odds.argmin(), odds.shape)
            # An announcement at the very end also changes one side, but not from its first words on.
            newcomer = second.numbers[parts[1][1].sides == (1 if stays[1] else -1)]  # type: ignore[union-attr]
            opens = apart(rows[newcomer[: len(newcomer) // 2 + 1]].sum(axis=0), _sums(rows, first)[1 - stays[0]])
            if odds[stays] < 0 < opens and odds[1 - stays[0], 1 - stays[1]] > _SUDDEN_CHANGE:
                first.follows_wait = island.follows_wait
                return [*_cut(pieces, rows, first), *_cut(pieces, rows, second)]
    return [island]


def _divided_as_one(pieces: Pieces, island: np.ndarray, follows_wait: bool) -> Iterator[Island]:
    """Islands that are each too short may show their voices together."""
    for whole in _trimmed(pieces, np.arange(len(island)), follows_wait, False):
        for number in np.unique(island[whole.numbers]):
            own = island[whole.numbers] == number
            part = Island(whole.numbers[own], whole.division and whole.division.take(own), whole.is_clear, True)
            yield part if part.runs >= _FEWEST_RUNS else Island(part.numbers, follows_wait=True)


def _sums(rows: np.ndarray, island: Island) -> np.ndarray:
    assert island.division
    return np.array([rows[island.numbers[island.division.sides == side]].sum(axis=0) for side in (1, -1)])


def _known(cast: Cast, rows: np.ndarray) -> np.ndarray:
    return np.array([rows[cast.voices == voice].sum(axis=0) for voice in range(len(cast.parties))])


def _voice_of(cast: Cast, odds: np.ndarray, party: int) -> int:
    """The party's voice that is least `odds` apart, or a new one."""
    odds = np.where(np.array(cast.parties) == party, odds, np.inf)
    if odds.min() <= NEW_AGENT:
        return int(odds.argmin())
    cast.parties.append(party)
    return len(cast.parties) - 1


def _matched(cast: Cast, rows: np.ndarray, sums: np.ndarray, most: float = _KNOWN) -> list[int]:
    """The voices of two sets of pieces, if either is known. The closest pair settles the parties."""
    odds = apart(sums[:, None], _known(cast, rows))
    here, known = np.unravel_index(odds.argmin(), odds.shape)
    if odds[here, known] > most:
        return []
    other = _voice_of(cast, odds[1 - here], -cast.parties[known])
    return [other, int(known)] if here else [int(known), other]


def _recognise(cast: Cast, pieces: Pieces, rows: np.ndarray, numbers: np.ndarray) -> None:
    """An island that does not show two voices by itself may still hold one that is known, alone or with another."""
    known, own = _known(cast, rows), rows[numbers]
    odds, alone = apart(own[:, None], known), apart(own.sum(axis=0), known)
    division = _divided(pieces, numbers)[0]
    halves = [odds.argmin(axis=1) == voice for voice in range(len(known))] + [odds.min(axis=1) < 0]
    halves += [division.sides > 0] if division else []
    sums = np.array([[own[half].sum(axis=0), own[~half].sum(axis=0)] for half in halves])
    fits = apart(sums[:, :, None], known).min(axis=2)
    gains = apart(sums[:, 0], sums[:, 1]) - np.minimum(fits, 0).sum(axis=1) + min(alone.min(), 0)
    gains -= _A_CHOICE * min(len(numbers), _MOST_CHOICES)
    if division:  # it knows more of what is chance
        gains[-1] = max(gains[-1], division.evidence - _MAYBE_TWO)
    gains[(fits.min(axis=1) > _KNOWN) | (seconds(sums).min(axis=1) < _LEAST_PRESENT)] = -np.inf
    if gains.max() > 0:
        half = halves[gains.argmax()]
        voices = _matched(cast, rows, sums[gains.argmax()])
        cast.voices[numbers] = np.where(half, *voices)
        means = _known(cast, rows)[voices] - own[:, None] * np.column_stack([half, ~half])[..., None]
        leanings = np.diff(apart(own[:, None], means)).ravel()
        if division and (half == halves[-1]).all():
            leanings += division.sides * division.margins
        cast.voices[numbers], cast.margins[numbers] = np.where(leanings > 0, *voices), abs(leanings)
    elif alone.min() < _SURELY_KNOWN and seconds(own.sum(axis=0)) < _LONGEST_ASIDE:
        cast.voices[numbers], cast.margins[numbers] = alone.argmin(), -odds[:, alone.argmin()].clip(max=0)
    elif division and seconds(own.sum(axis=0)) >= _LONGEST_ASIDE:
        is_talk = is_lively(pieces.take(numbers), division) and division.evidence > _MAYBE_TWO
        cast.doubts += [pieces.spans[numbers[0]][0]] * bool(is_talk or alone.min() < _KNOWN)
