"""Giving turns their text from a transcript's timed words."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate

from turnjudge.errors import examples, log
from turnjudge.schema.call import Turn
from turnjudge.schema.cue import Cue, joined
from turnjudge.turns.played.announcements import is_announcement
from turnjudge.turns.spans import Span

REACH = 0.5  # seconds; recognisers' times are this far off


def with_words(turns: Sequence[Turn], cues: Iterable[Cue], source: object, waits: Sequence[Span] = ()) -> list[Turn]:
    """Each cue's text goes to the turn that it overlaps most. `turns` are in order of their start.

    During the `waits`, a cue that lies mostly outside the turns is the phone system's.
    """
    starts, reached = [turn.start for turn in turns], list(accumulate((turn.end for turn in turns), max))
    words: list[list[str]] = [[turn.text] for turn in turns]
    lost, mixed = [], []
    for cue in (cue for cue in cues if cue.text):
        near = range(bisect_left(reached, cue.start - REACH), bisect_left(starts, cue.end + REACH))
        overlaps = {at: min(cue.end, turns[at].end) - max(cue.start, starts[at]) for at in near}
        is_waiting = any(start <= (cue.start + cue.end) / 2 < end for start, end in waits)
        if is_waiting and (2 * max(overlaps.values(), default=-1) < cue.end - cue.start or is_announcement(cue.text)):
            continue
        if not near:
            lost.append(cue)
        elif len(near) > 1 and _spans_both(overlaps, turns, cue):
            mixed.append(cue)
        else:
            words[max(near, key=overlaps.__getitem__)].append(cue.text)
    report_cues("%s: %d cues lie where no turn is, and their words are left out: at %s.", source, lost)
    report_cues("%s: %d cues span both parties' turns, and their words are left out: at %s.", source, mixed)
    return [replace(turn, text=joined(own)) for turn, own in zip(turns, words, strict=True)]


def _spans_both(overlaps: dict[int, float], turns: Sequence[Turn], cue: Cue) -> bool:
    """Whether the cue reaches well into the turns of both parties, beyond where they speak at once."""
    own = max(overlaps, key=overlaps.__getitem__)
    beyond = max(turns[own].start - cue.start, 0) + max(cue.end - turns[own].end, 0)
    others = sum(max(seconds, 0) for at, seconds in overlaps.items() if turns[at].role != turns[own].role)
    return min(beyond, others) > max(2 * REACH, overlaps[own] / 3)


def report_cues(message: str, source: object, cues: Sequence[Cue]) -> None:
    """`message` takes the source, their number and their times. It never quotes them."""
    if cues:
        log.warning(message, source, len(cues), examples(f"{cue.start:g}-{cue.end:g} s" for cue in sorted(cues)))
