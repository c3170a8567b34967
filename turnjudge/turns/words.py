"""Giving turns their text from a transcript's timed words."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate

from turnjudge.errors import examples, log
from turnjudge.transcripts.cue import Cue, joined
from turnjudge.turns.call import Turn

REACH = 0.5  # seconds; recognisers' times are this far off


def with_words(turns: Sequence[Turn], cues: Iterable[Cue], source: object) -> list[Turn]:
    """Each cue's text goes to the turn that it overlaps most. `turns` are in order of their start."""
    starts, reached = [turn.start for turn in turns], list(accumulate((turn.end for turn in turns), max))
    words: list[list[str]] = [[turn.text] for turn in turns]
    lost = []
    for cue in cues:
        near = range(bisect_left(reached, cue.start - REACH), bisect_left(starts, cue.end + REACH))
        if cue.text and near:
            words[max(near, key=lambda at: min(cue.end, turns[at].end) - max(cue.start, starts[at]))].append(cue.text)
        elif cue.text:
            lost.append(cue)
    report_cues("%s: %d cues lie where no turn is, and their words are left out: at %s.", source, lost)
    return [replace(turn, text=joined(own)) for turn, own in zip(turns, words, strict=True)]


def report_cues(message: str, source: object, cues: Sequence[Cue]) -> None:
    """`message` takes the source, their number and their times. It never quotes them."""
    if cues:
        log.warning(message, source, len(cues), examples(f"{cue.start:g}-{cue.end:g} s" for cue in sorted(cues)))
