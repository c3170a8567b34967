"""Voices that come and go: an announcement at the edge of a conversation, and another agent after a hold."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from turnjudge.audio.track import Track
from turnjudge.turns.diarisation.clustering import divide
from turnjudge.turns.diarisation.frames import analyse
from turnjudge.turns.diarisation.identity import apart, moments, seconds, stranger_at_start
from turnjudge.turns.diarisation.pieces import Pieces, cut_pieces
from turnjudge.turns.diarisation.stretches import join_touching
from turnjudge.turns.played.music import best_runs
from turnjudge.turns.spans import Span, covered, gaps, total

DEAD_AIR = 8.0  # seconds in which nobody speaks

# In seconds of speech:
SHORTEST_ANNOUNCEMENT = 2.7  # a lively hello also sounds unlike the rest
_LEAST_CONVERSATION = 8.0  # that is left, for its whole opening to be doubted
_LONG_SOLO = 15.0
_LEAST_REST = 3.0  # that an announcement is compared with
_LEAST_AGENT = 3.0
_SAMPLE = 30.0

# In log odds:
_STRANGER, _STRANGER_BY_A_WAIT = 2.0, 1.0
_MAYBE_STRANGER = -1.0
_CLEAR_CUT = 2.0
_A_PAUSE, _PAUSES = 1.0, (0.1, 1.5)  # for each unit of the logarithm of the pause at a cut, between these seconds
_SURE = 8.0
NEW_AGENT = 0.5


class Edge(NamedTuple):
    pieces: int = 0  # in a stranger's voice
    rivals: Sequence[int] = ()  # other numbers that are nearly as likely


def announcement_at_edge(pieces: Pieces, sides: np.ndarray, *, at_end: bool, by_wait: bool) -> Edge:
    """The whole stretches at one end whose voice is none of the rest."""
    order = slice(None, None, -1 if at_end else 1)
    rows, sides, heard = moments(pieces)[order], sides[order], pieces.heard[order].cumsum()
    firsts = np.flatnonzero(np.diff(pieces.stretch[order])) + 1
    cuts = firsts[heard[-1] - heard[firsts - 1] >= _LEAST_CONVERSATION]
    if not len(cuts):
        return Edge()
    fits, all_odds = stranger_at_start(rows, sides, cuts)
    spans = np.array(pieces.spans)
    fits += _A_PAUSE * np.log((spans[1:, 0] - spans[:-1, 1])[order][cuts - 1].clip(*_PAUSES))
    cut, odds = int(cuts[fits.argmax()]), all_odds[fits.argmax()]
    if heard[cut - 1] < SHORTEST_ANNOUNCEMENT or odds < (_MAYBE_STRANGER if by_wait else _STRANGER):
        return Edge()
    # The two speakers' greetings together also sound like neither, but then one of the stretches is a later voice.
    stretches = np.add.reduceat(rows[:cut], np.r_[0, firsts[firsts < cut]])
    later = np.array([rows[cut:][sides[cut:] == side].sum(axis=0) for side in np.unique(sides[cut:])])
    if apart(stretches[:, None], later[later[:, 0] >= later[:, 0].max() / 4]).min() < -_STRANGER:
        return Edge()
    if odds < _STRANGER_BY_A_WAIT:
        return Edge(0, [cut])
    return Edge(cut, cuts[(fits > fits.max() - _CLEAR_CUT) & (cuts != cut)].tolist())


def is_stranger(track: Track, suspect: Sequence[Span], speech: Sequence[Span], *, if_alone: bool) -> bool:
    """Whether the voice of the `suspect` stretches is neither of the one or two in the other `speech`."""
    if total(speech) < _LEAST_REST:
        return if_alone
    own = _sample(join_touching(suspect))
    nearest = sorted(_sample(sorted(join_touching(speech), key=lambda span: abs(span[0] - own[0][0]))))
    pieces = cut_pieces([analyse(track, stretch) for stretch in (*own, *nearest)])
    rows, known = moments(pieces), np.flatnonzero(pieces.stretch >= len(own))
    sides = divide(pieces.take(known)).sides if len(known) > 1 else np.ones(1)
    voices = np.array([rows[known[sides == side]].sum(axis=0) for side in np.unique(sides)])
    return bool(apart(rows[: known[0]].sum(axis=0), voices[seconds(voices) >= seconds(voices).max() / 4]).min() > 0)


def unanswered_strangers(
    track: Track, speech: Sequence[Span], other: Sequence[Span], by_wait: Sequence[bool], *, is_agent: bool, whole: bool
) -> list[Span]:
    """What a channel says in a conversation, in another voice than the one that the `other` channel answers.

    That is looked for at the start and before a wait; `by_wait` is of both ends. On an agent's channel, it also is in
    a long solo and in dead air. Unless the `whole` opening may go, its last stretch stays, and so does who is first.
    """
    stretches = join_touching(speech)
    (starts, ends), lengths = np.array(stretches).T, np.diff(stretches).ravel()
    solo = np.searchsorted([sum(span) for span in other], starts + ends)
    follows_reply, precedes_reply = np.diff(solo, prepend=0) > 0, np.diff(solo, append=len(other)) > 0
    dead_air = [gap for gap in gaps([*stretches, *other], 0)[1:] if gap[1] - gap[0] >= DEAD_AIR]
    lone = [(a, b) for (_, a), (b, _) in pairwise(dead_air) if not covered([(a, b)], other)[0]]
    is_lone = is_agent & (covered(stretches, lone) > 0)
    is_long = is_agent & (np.bincount(solo, lengths)[solo] >= _LONG_SOLO)
    is_open = np.select(
        [solo == 0, solo == len(other)],
        [(whole and lengths[solo > 0].sum() >= _LEAST_CONVERSATION) | ~precedes_reply, by_wait[1]],
        is_lone | (is_long & ~follows_reply & ~precedes_reply),
    )
    if lengths[is_open].sum() < SHORTEST_ANNOUNCEMENT or lengths[~is_open].sum() < _LEAST_REST:
        return []
    suspects, answered = ([stretches[at] for at in np.flatnonzero(own)] for own in (is_open, ~is_open & ~is_long))
    pieces = cut_pieces([analyse(track, stretch) for stretch in (*suspects, *_sample(answered))])
    rows = np.add.reduceat(moments(pieces), np.unique(pieces.stretch, return_index=True)[1])
    voice, found = rows[len(suspects) :].sum(axis=0), []
    for number in np.unique(solo[is_open]):
        own = np.flatnonzero(solo[is_open] == number)
        odds = apart(rows[own], voice)
        # An announcement reaches to the conversation's edge.
        edges = [np.array([_SURE * (number == edge)]) for edge in (0, len(other))]
        is_strange = best_runs(np.r_[edges[0], odds, edges[1]], _SURE)[1:-1] | is_lone[is_open][own]
        stranger = rows[own[is_strange]].sum(axis=0)
        # Several announcers together may sound like anyone, so they also count one stretch at a time.
        evidence = max(apart(stranger, voice), (odds[is_strange] - _STRANGER_BY_A_WAIT).sum())
        least = _STRANGER if number == 0 and not by_wait[0] else _STRANGER_BY_A_WAIT
        if seconds(stranger) >= SHORTEST_ANNOUNCEMENT and evidence > least:
            found += [suspects[at] for at in own[is_strange]]
    return found


def transfers_at(holds: Sequence[Span], track: Track, speech: Sequence[Span]) -> list[float]:
    """When another voice takes over the agents' `speech`, which is looked for after each hold."""
    stretches = join_touching(sorted(speech)) if holds else []
    part = np.searchsorted([end for _, end in holds], [sum(span) / 2 for span in stretches])
    parts = [[stretches[at] for at in np.flatnonzero(part == number)] for number in np.unique(part)]
    transfers, agents = [], list[Span]()
    for own in (own for own in parts if total(own) >= _LEAST_AGENT):
        if before := _sample(agents[::-1]):
            pieces = cut_pieces([analyse(track, stretch) for stretch in (*before, *_sample(own))])
            if apart(*np.add.reduceat(moments(pieces), np.searchsorted(pieces.stretch, [0, len(before)]))) > NEW_AGENT:
                transfers.append(own[0][0])
                agents = []
        agents += own
    return transfers


def _sample(stretches: Sequence[Span]) -> list[Span]:
    lengths = np.diff(np.reshape(stretches, (-1, 2))).ravel()
    return list(stretches[: int(np.searchsorted(lengths.cumsum(), _SAMPLE)) + 1])
