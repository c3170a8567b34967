"""The files that a page loads.

Each is named after its content or its source, so a new run never changes a file that the old page uses.
"""

import hashlib
import re
from contextlib import suppress
from pathlib import Path

from turnjudge.audio.suffixes import REPORT_FOLDER
from turnjudge.files import whole_file

_OURS = re.compile(r"(\.part-\d+-)?(turns-[0-9a-f]{24}\.js|audio-[0-9a-f]{24}\.flac)")


class PageFiles:
    def __init__(self, beside: Path) -> None:
        self.folder = beside / REPORT_FOLDER
        self._there_before = self._listed()

    def audio_path(self, fingerprint: str) -> Path:
        return self.folder / f"audio-{_digest(fingerprint.encode())}.flac"

    def keep_script(self, script: bytes) -> str:
        """Store it, and return its name."""
        path = self.folder / f"turns-{_digest(script)}.js"
        if not path.is_file() or path.stat().st_size != len(script):
            with whole_file(path) as scratch:
                scratch.write_bytes(script)
        return path.name

    def keep_only(self, names: set[str]) -> None:
        """Remove our other files, those of killed runs too. Whatever else lies in the folder stays."""
        for name in self._listed() - names:
            (self.folder / name).unlink(missing_ok=True)
        with suppress(OSError):
            self.folder.rmdir()

    def undo(self) -> None:
        self.keep_only(self._there_before)

    def _listed(self) -> set[str]:
        return {path.name for path in self.folder.glob("*") if _OURS.fullmatch(path.name)}


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:24]
