"""Praat's TextGrids, in the long or the short text form, read by Praat itself."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from turnjudge.errors import log
from turnjudge.formats.transcripts.names import with_labels_as_speakers
from turnjudge.schema.cue import WORDLESS, Cue, Malformed
from turnjudge.schema.parties import plain, role_of

# Tiers that are named after what they hold and not after who speaks, the most useful first.
_SPEAKER_TIERS = ("speaker", "role")
_TEXT_TIERS = ("turn", "utterance", "sentence", "phrase", "transcript", "transcription", "text", "ort", "word", "phone")
_OTHER_TIERS = ("judgment", "note", "comment", "noise", "event", "silence", "syllable", "emotion", "label", "act")
_KINDS = (*_SPEAKER_TIERS, *_TEXT_TIERS, *_OTHER_TIERS)
_MAUS = re.compile(r"(?P<words>ORT)(-MAU)?|(KAN|KAS|MRP|POS)(-MAU)?|MAU|MAS|TRN")  # the tiers of WebMAUS
_OF_A_PERSON = re.compile(r"(.+?)\s*[-_ :/.]\s*(\w+)")  # as the Montreal Forced Aligner's `Ann - words`
_MOSTLY = 0.6
_HEADER = re.compile(r'File type = "ooTextFile( short)?"\s+(Object class = )?"TextGrid"')
_PAUSE = re.compile(r"[-#_*~]*|sil|sp|<p:>|silent|silence", re.IGNORECASE)


def read_textgrid(text: str) -> list[Cue]:
    """A tier for each speaker, a tier of speakers' names, or one tier of words."""
    tiers = _interval_tiers(text)
    by_owner: dict[str, dict[str, list[Cue]]] = {}
    for name, cues in tiers:
        owner, kind = _owner_and_kind(name)
        own = by_owner.setdefault(owner, {})
        own[kind] = own.get(kind, []) + cues if owner else own.get(kind, cues)
    shared = by_owner.pop("", {})
    words = _first_of(shared, _TEXT_TIERS)
    if names := _first_of(shared, _SPEAKER_TIERS):
        return [cue._replace(speaker=cue.text, text="") for cue in names] + words
    people = _taking_turns(
        {name: cues for name, own in by_owner.items() if (cues := _first_of(own, ("", *_TEXT_TIERS)))}
    )
    if len(people) > 1 or any(map(role_of, people)):
        return [cue._replace(speaker=name) for name, cues in people.items() for cue in cues]
    name, cues = next(iter(people.items())) if people and not words else ("", words)
    return [cue._replace(speaker=cue.speaker or name) for cue in with_labels_as_speakers(cues)]


def _owner_and_kind(tier: str) -> tuple[str, str]:
    """Whose a tier is, and what it holds. Either may be empty."""
    if maus := _MAUS.fullmatch(tier):
        return "", "ort" if maus["words"] else "label"
    if _kind(tier) in _KINDS:
        return "", _kind(tier)
    if (parts := _OF_A_PERSON.fullmatch(tier)) and _kind(parts[2]) in (*_TEXT_TIERS, *_OTHER_TIERS):
        return parts[1], _kind(parts[2])
    return tier, ""


def _first_of(tiers: dict[str, list[Cue]], kinds: tuple[str, ...]) -> list[Cue]:
    return next((tiers[kind] for kind in kinds if tiers.get(kind)), [])


def _taking_turns(people: dict[str, list[Cue]]) -> dict[str, list[Cue]]:
    """Without the tiers that run alongside the others' speech, as one of topics or moods does."""
    while len(people) > 2:
        shared = {
            name: sum(_overlap(cues, other) for other in people.values()) - _overlap(cues, cues)
            for name, cues in people.items()
        }
        length = {name: _overlap(cues, cues) for name, cues in people.items()}
        least = {name: _MOSTLY * min(own, sum(length.values()) - own) for name, own in length.items()}
        alongside = [name for name in people if shared[name] > least[name] and not role_of(name)]
        if not alongside:
            break
        del people[name := max(reversed(alongside), key=lambda name: round(shared[name], 3))]
        log.warning("The TextGrid's tier '%s' runs alongside the others, so it is not taken for a speaker.", name)
    return people


def _overlap(cues: list[Cue], others: list[Cue]) -> float:
    """The seconds in which both tiers have a label."""
    edges = np.array(sorted(cue[:2] for cue in others)).ravel()
    labelled = np.r_[0, np.cumsum(np.diff(edges) * (np.arange(len(edges) - 1) % 2 == 0))]
    return float(np.diff(np.interp([cue[:2] for cue in cues], edges, labelled)).sum())


def _interval_tiers(text: str) -> list[tuple[str, list[Cue]]]:
    import parselmouth  # which only a TextGrid is worth loading

    call = parselmouth.praat.call
    if not _HEADER.match(text := text.lstrip()):  # Praat would open any other kind of file it knows, too
        raise Malformed("it does not begin as those do that Praat saves with 'Save as text file'")
    with TemporaryDirectory() as folder:
        copy = Path(folder, "copy.TextGrid")
        copy.write_text(text + "\n", encoding="utf-8")
        try:
            grid = parselmouth.read(str(copy))
        except parselmouth.PraatError as error:
            raise Malformed(str(error).splitlines()[0].rstrip(".")) from None
    tiers = [tier for tier in range(1, call(grid, "Get number of tiers") + 1) if call(grid, "Is interval tier", tier)]
    return [(call(grid, "Get tier name", tier), list(_labelled(call, grid, tier))) for tier in tiers]


def _labelled(call: Callable[..., Any], grid: object, tier: int) -> Iterator[Cue]:
    for interval in range(1, call(grid, "Get number of intervals", tier) + 1):
        if not _PAUSE.fullmatch(label := call(grid, "Get label of interval", tier, interval).strip()):
            start, end = (call(grid, f"Get {edge} time of interval", tier, interval) for edge in ("start", "end"))
            yield Cue(start, end, "" if label == WORDLESS else label)


def _kind(name: str) -> str:
    return plain(name).removesuffix("s")
