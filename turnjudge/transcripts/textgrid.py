"""Praat's TextGrids, in the long or the short text form, read by Praat itself."""

import re
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import parselmouth
from parselmouth.praat import call

from turnjudge.tables.vocabulary import plain, role_of
from turnjudge.transcripts.cue import WORDLESS, Cue, Malformed, with_labels_as_speakers

# Tiers that are named after what they hold and not after who speaks, the most useful first.
_SPEAKER_TIERS = ("speaker", "role")
_TEXT_TIERS = ("turn", "utterance", "sentence", "phrase", "transcript", "transcription", "text", "ort", "word", "phone")
_OTHER_TIERS = ("judgment", "note", "comment", "noise", "event", "silence", "syllable", "emotion", "label", "act")
_HEADER = re.compile(r'File type = "ooTextFile( short)?"\s+(Object class = )?"TextGrid"')
_PAUSES = frozenset({"", "sil", "sp", "<sil>", "<p:>", "silent"})


def read_textgrid(text: str) -> list[Cue]:
    """A tier for each speaker, a tier of speakers' names, or one tier of words."""
    tiers = _interval_tiers(text)
    by_kind = {_kind(name): cues for name, cues in reversed(tiers)}
    people = [(name, cues) for name, cues in tiers if _kind(name) not in (*_SPEAKER_TIERS, *_TEXT_TIERS, *_OTHER_TIERS)]
    words = next((by_kind[kind] for kind in _TEXT_TIERS if kind in by_kind), [])
    if names := next((by_kind[kind] for kind in _SPEAKER_TIERS if kind in by_kind), None):
        return [cue._replace(speaker=cue.text, text="") for cue in names] + words
    # The Montreal Forced Aligner writes `Ann - words` and `Ann - phones`.
    people = [(name.removesuffix(" - words"), cues) for name, cues in people if not name.endswith(" - phones")]
    if len(people) > 1 or any(role_of(name) for name, _ in people):
        return [cue._replace(speaker=name) for name, cues in people for cue in cues]
    name, cues = people[0] if people and not words else ("", words)
    return [cue._replace(speaker=cue.speaker or name) for cue in with_labels_as_speakers(cues)]


def _interval_tiers(text: str) -> list[tuple[str, list[Cue]]]:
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
    return [(call(grid, "Get tier name", tier), list(_labelled(grid, tier))) for tier in tiers]


def _labelled(grid: parselmouth.Data, tier: int) -> Iterator[Cue]:
    for interval in range(1, call(grid, "Get number of intervals", tier) + 1):
        if (label := call(grid, "Get label of interval", tier, interval).strip()) not in _PAUSES:
            start, end = (call(grid, f"Get {edge} time of interval", tier, interval) for edge in ("start", "end"))
            yield Cue(start, end, "" if label == WORDLESS else label)


def _kind(name: str) -> str:
    return plain(name).removesuffix("s")
