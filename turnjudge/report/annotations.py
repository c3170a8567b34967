"""The folder `annotations/`. People correct its files, so only those that are unchanged are replaced."""

import hashlib
from pathlib import Path

import pandas as pd

from turnjudge.choices import AnnotationKind
from turnjudge.errors import examples, log
from turnjudge.files import unwritable, whole_file
from turnjudge.formats.transcripts.write import SUFFIXES, annotations_of

_LEDGER = ".written"  # a digest for each file that turnjudge wrote


class Annotations:
    """A kind that was asked for once is kept up to date, so that no word outlives its transcript."""

    def __init__(self, folder: Path, kind: AnnotationKind | None) -> None:
        self._folder, self._ledger, self._written = folder, folder / _LEDGER, dict[Path, str]()
        ours = set(self._ledger.read_text().split()) if self._ledger.is_file() else set()
        files = {path for path in folder.rglob("*") if path.suffix in SUFFIXES.values() and path.is_file()}
        self._unchanged = {path for path in files if self._digest(path, path.read_bytes()) in ours}
        self.corrected = files - self._unchanged
        suffixes = {path.suffix for path in self._unchanged}
        self._kinds = [name for name, suffix in SUFFIXES.items() if name == kind or suffix in suffixes]

    def add(self, scored: pd.DataFrame) -> None:
        texts = {
            self._folder / name: text.encode() for kind in self._kinds for name, text in annotations_of(scored, kind)
        }
        self.corrected -= {path for path in self.corrected & texts.keys() if path.read_bytes() == texts[path]}
        digests = {path: self._digest(path, text) for path, text in texts.items() if path not in self.corrected}
        if not digests:
            return
        try:  # the ledger goes first, so that a killed run leaves no file that passes for a correction
            self._folder.mkdir(parents=True, exist_ok=True)
            with self._ledger.open("a") as ledger:
                ledger.writelines(f"{digest}\n" for digest in digests.values())
        except OSError as error:
            raise unwritable(self._ledger, error) from None
        for path in digests:
            with whole_file(path) as scratch:
                scratch.write_bytes(texts[path])
        self._written |= digests

    def finish(self) -> None:
        """Remove our files of calls that are no longer scored."""
        for path in self._unchanged - self._written.keys():
            path.unlink(missing_ok=True)
        if self._kinds:
            with whole_file(self._ledger) as scratch:
                scratch.write_text("".join(f"{digest}\n" for digest in self._written.values()))
        if self.corrected:
            names = examples(path.name for path in sorted(self.corrected))
            message = "%s: %d files were changed by hand, and are left as they are, words and all: %s."
            log.warning(message, self._folder, len(self.corrected), names)

    def _digest(self, path: Path, content: bytes) -> str:
        return hashlib.sha256(ascii(path.relative_to(self._folder).parts).encode() + content).hexdigest()[:32]
