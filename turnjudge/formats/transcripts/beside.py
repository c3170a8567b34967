"""Finding each recording's transcripts among the files of its folder."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

from turnjudge.formats.ids import contact_of, is_ivr_leg, without_extension
from turnjudge.formats.transcripts.read import TRANSCRIPT_SUFFIXES

# What services add to a recording's name: `a.transcript.vtt`, `a_diarized.json`, `a.en-US.srt`, `redacted-a.json`.
_ENDING = re.compile(
    r"(?i:[ ._-](transcript|transcription|captions?|subtitles?|diari[sz]ed|redacted))$|\.[a-z]{2}(-[A-Z]{2})?$"
)
_REDACTED = re.compile(r"(?<![^/])redacted[-_]", re.IGNORECASE)
_OTHER_KINDS = (
    ".docx",
    ".doc",
    ".rtf",
    ".eaf",
    ".ctm",
    ".trs",
    ".cha",
    ".ass",
    ".ttml",
    ".sbv",
    ".lrc",
    ".jsonl",
    ".xml",
)


def stems_of(name: str) -> Iterator[str]:
    """The ids of the recordings that a transcript may belong to, the likeliest first."""
    stem = name.rpartition(".")[0]
    yield stem
    while (shorter := without_extension(stem)) != stem or (shorter := _REDACTED.sub("", _ENDING.sub("", stem))) != stem:
        yield (stem := shorter)


class Transcripts:
    """The files that may be transcripts, by recording. What they really hold shows only when they are read."""

    def __init__(self, files: Mapping[str, str], recordings: Collection[str]) -> None:
        """`files` maps paths below the folder, in one Unicode form, to their names on disk."""
        ids = {without_extension(call).casefold() for call in recordings}
        self._by_stem, self._by_contact = defaultdict(list), defaultdict(list)
        for key, name in files.items():
            if _suffix(key) in TRANSCRIPT_SUFFIXES:
                stems = [stem.casefold() for stem in stems_of(key)]
                if found := next((stem for stem in stems if stem in ids), None):
                    self._by_stem[found].append((key, name))
                elif contact := contact_of(stems[0]):  # Contact Lens keeps its analysis in another folder
                    self._by_contact[contact, is_ivr_leg(key)].append(name)
        self._cased = set(map(without_extension, recordings))

    def of(self, call: str) -> list[str]:
        """The names on disk, the most exact format first. Where some are redacted, only those."""
        stem = without_extension(call)
        alike = [
            (name, self._cased.intersection(stems_of(key))) for key, name in self._by_stem.get(stem.casefold(), [])
        ]
        names = [name for name, exact in alike if stem in exact or not exact]
        names += self._by_contact.get((contact_of(stem.casefold()), is_ivr_leg(call)), []) if self._by_contact else []
        names = [name for name in names if "redacted" in name.rpartition("/")[2].lower()] or names
        return sorted(names, key=lambda name: TRANSCRIPT_SUFFIXES.index(_suffix(name)))


def look_alikes(files: Collection[str], recordings: Collection[str]) -> list[str]:
    """The files that have a transcript's extension, and a recording's name within their own."""
    stems = {without_extension(call).rpartition("/")[2].casefold() for call in recordings}

    def names_one(name: str) -> bool:
        edges = [mark.start() for mark in re.finditer(r"[ ._-]", name)]
        return any(name[start + 1 : end] in stems for start in [-1, *edges[:3]] for end in edges)

    kinds = (*TRANSCRIPT_SUFFIXES, *_OTHER_KINDS)
    return [key for key in files if _suffix(key) in kinds and names_one(key.rpartition("/")[2].casefold())]


def _suffix(name: str) -> str:
    return name[name.rfind(".") :].lower()
