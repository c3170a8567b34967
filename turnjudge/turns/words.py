"""Giving turns their text from a transcript's timed words."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate

from turnjudge.transcripts.cue import Cue
from turnjudge.turns.call import Turn

_REACH = 0.5  # seconds; recognisers' times are this far off


def with_words(turns: Sequence[Turn], cues: Iterable[Cue]) -> list[Turn]:
    """Each cue's text goes to the turn that it overlaps most. `turns` are in order of their start."""
    starts, reached = [turn.start for turn in turns], list(accumulate((turn.end for turn in turns), max))
    words: list[list[str]] = [[turn.text] for turn in turns]
    for cue in cues:
        near = range(bisect_left(reached, cue.start - _REACH), bisect_left(starts, cue.end + _REACH))
        if cue.text and near:
            words[max(near, key=lambda at: min(cue.end, turns[at].end) - max(cue.start, starts[at]))].append(cue.text)
    return [replace(turn, text=" ".join(own).strip()) for turn, own in zip(turns, words, strict=True)]
