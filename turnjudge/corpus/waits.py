"""The queue and the holds of a call whose turns a transcript or a table gives."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from turnjudge.audio.recording import Recording, Recordings
from turnjudge.corpus.roles import Voice
from turnjudge.schema.call import SIDES, Turn
from turnjudge.schema.cue import Cue
from turnjudge.schema.parties import role_of
from turnjudge.turns.channels import levels_of
from turnjudge.turns.course import Course, conversations, course_of, extent, runs_of, within
from turnjudge.turns.diarisation.strangers import transfers_at
from turnjudge.turns.finding import find_speech
from turnjudge.turns.played.announcements import announced
from turnjudge.turns.played.signs import Played, find_played
from turnjudge.turns.spans import Span, covered, outside, union

_PAUSE = 0.3  # seconds; a shorter gap between two cues is part of the speech


def without_played(voices: Mapping[Voice, list[Cue]], recording: Recording) -> tuple[dict[Voice, list[Cue]], Course]:
    """Each speaker's cues without what the phone system plays, in order of who first converses; and the course."""
    sides = {voice: SIDES.index(voice.side) if voice.side and not recording.is_mono else 0 for voice in voices}
    by_side = [[cue for voice in voices if sides[voice] == side for cue in voices[voice]] for side in (0, 1)]
    told = [announced([cue._replace(speaker=cue.speaker or cue.channel) for cue in own]) for own in by_side]
    played = _played(recording, [[cue[:2] for cue in own] for own in by_side], told)
    if not played.anywhere:
        return dict(voices), Course(recording.seconds)
    has_own_channel = {voice: played.system == [1 - side] for voice, side in sides.items()}
    live = {voice: _outside(cues, played.spans[sides[voice]]) for voice, cues in voices.items()}
    places = conversations([[cue[:2] for cue in cues] for cues in live.values()], played.anywhere, recording.seconds)
    live = {voice: [] if _announces(voice, voices, places) else cues for voice, cues in live.items()}
    speech = [[cue[:2] for cue in cues] for cues in live.values()]
    places = conversations(speech, played.anywhere, recording.seconds)
    # Outside a conversation, only a channel of their own or their name shows that a speaker is no announcer.
    kept = {
        voice: cues if has_own_channel[voice] or role_of(voice.name) == "customer" else _inside(cues, places)
        for voice, cues in live.items()
    }
    dropped = {cue[:2] for voice, cues in voices.items() for cue in set(cues) - set(kept[voice])}
    course = course_of(
        [extent(within(speech, place)) for place in places], [*played.anywhere, *dropped], recording.seconds
    )
    opening = {voice: min(_outside(cues, course.waits), default=Cue(np.inf, 0)).start for voice, cues in kept.items()}
    return {voice: kept[voice] for voice in sorted(kept, key=opening.__getitem__) if kept[voice]}, course


def _announces(voice: Voice, voices: Mapping[Voice, list[Cue]], places: Sequence[Span]) -> bool:
    """Whether a diariser's speaker is heard during a wait, and otherwise only before or after two others converse."""
    if voice.is_person or not places or not _outside(voices[voice], places):
        return False
    others = [[cue[:2] for cue in cues] for other, cues in voices.items() if other != voice]
    talks = [within(others, place) for place in places]
    return all(runs_of(own) > 1 for own in talks) and not _inside(voices[voice], list(map(extent, talks)))


def _outside(cues: Sequence[Cue], spans: Sequence[Span]) -> list[Cue]:
    shares = covered([(cue.start, max(cue.end, cue.start + 0.01)) for cue in cues], spans)
    return [cue for cue, share in zip(cues, shares, strict=True) if share < 0.5]


def _inside(cues: Sequence[Cue], spans: Sequence[Span]) -> list[Cue]:
    others = set(_outside(cues, spans))
    return [cue for cue in cues if cue not in others]


def _played(
    recording: Recording, speech: Sequence[Sequence[Span]], told: Sequence[Sequence[Span]] = ((), ())
) -> Played:
    """The detector is asked only if something seems to be played, as that may be speech that was not written down."""
    tracks, levels = recording.tracks, list(levels_of(recording))
    given = [union(own, _PAUSE) for own in speech[: len(tracks)]]
    if not (played := find_played(tracks, levels, given, told)).anywhere:
        return played
    heard = [union([*own, *found], _PAUSE) for own, found in zip(given, find_speech(tracks), strict=True)]
    return find_played(tracks, levels, heard, told)


def handovers(agents: Mapping[Voice, Sequence[Cue]]) -> list[float]:
    """When an agent with a name of their own begins after the last words of another. A diariser's labels prove less."""
    terms = sorted(extent([[cue[:2] for cue in cues]]) for voice, cues in agents.items() if voice.is_person)
    return [start for (_, left), (start, _) in pairwise(terms) if start >= left]


def with_course(turns: Sequence[Turn], course: Course, recording: Recording, named: Sequence[float] = ()) -> list[Turn]:
    """Marked with the course and its transfers: those that are `named`, or else those that the agents' voices show."""
    agents = [turn for turn in turns if turn.role == "agent" and turn.end > turn.start]
    speech = outside([(turn.start, turn.end) for turn in agents], course.waits)
    if not named and speech and (recording.is_mono or agents[0].channel):
        named = transfers_at(course.holds, recording.track(agents[0].channel), speech)
    return replace(course, transfers=named).marked(turns)


def with_their_course(turns: list[Turn], recordings: Recordings) -> list[Turn]:
    """A table's turns, all of which stay. Its queue and holds are what is played where it has no conversation."""
    files = {turn.file for turn in turns if turn.file}
    timed = [turn for turn in turns if turn.end > turn.start]
    if len(files) != 1 or len({turn.role for turn in timed}) < 2:
        return turns
    recording = recordings.get(files.pop())
    is_right = [turn.channel == "right" and not recording.is_mono for turn in timed]
    spans = [(turn.start, turn.end) for turn in timed]
    played = _played(
        recording, [[span for span, own in zip(spans, is_right, strict=True) if own == side] for side in (0, 1)]
    )
    speech = [
        [span for span, turn in zip(spans, timed, strict=True) if turn.role == role] for role in ("customer", "agent")
    ]
    speech = [outside(own, played.anywhere) for own in speech]
    talks = [extent(within(speech, place)) for place in conversations(speech, played.anywhere, recording.seconds)]
    course = course_of(talks, played.anywhere, recording.seconds)
    offset = 0.0 if np.isnan(timed[0].file_offset) else timed[0].file_offset
    return turns if offset else with_course(turns, course, recording)
