"""Finding each recording's transcripts among the files of its folder."""

import re
from collections.abc import Mapping

from turnjudge.tables.ids import without_extension
from turnjudge.transcripts.read import TRANSCRIPT_SUFFIXES

# Contact Lens keeps its analysis in another folder than the recording. Both names begin with the contact id.
_CONTACT_ID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_ANALYSIS = re.compile(rf"({_CONTACT_ID})_analysis_[^/]*$")
_CONTACT = re.compile(rf"({_CONTACT_ID})_[^/]*$")


class Transcripts:
    """The files that may be transcripts, by stem. What they really hold shows only when they are read."""

    def __init__(self, files: Mapping[str, str]) -> None:
        """`files` maps paths below the folder, in one Unicode form, to their names on disk."""
        self._by_stem: dict[str, list[str]] = {}
        self._by_contact: dict[str, list[str]] = {}
        for key, name in files.items():
            stem, dot, extension = key.rpartition(".")
            if (dot + extension).lower() in TRANSCRIPT_SUFFIXES:
                self._by_stem.setdefault(without_extension(stem), []).append(name)  # `a.json` or `a.wav.json`
                if analysis := _ANALYSIS.search(stem):
                    self._by_contact.setdefault(analysis[1], []).append(name)

    def of(self, call: str) -> list[str]:
        """The names on disk, the most exact format first."""
        names = self._by_stem.get(without_extension(call), [])
        if self._by_contact and (contact := _CONTACT.search(call)):
            names = [*names, *self._by_contact.get(contact[1], [])]
        return sorted(names, key=lambda name: TRANSCRIPT_SUFFIXES.index(name[name.rfind(".") :].lower()))
