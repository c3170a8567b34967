"""Opening a table or a transcript as text."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, cast

from turnjudge.errors import TurnjudgeError, log

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
# Left to choose among all encodings, the detector takes a sheet with one accent for DOS or Mac text.
_CODE_PAGES = ("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp874")
_ENCODINGS = (*_UNICODE, *_CODE_PAGES, "cp932", "cp949", "gb18030", "big5")
_EXAMINED = 2**24  # bytes


@contextmanager
def open_bytes(path: Path) -> Iterator[BinaryIO]:
    """The file's bytes, unpacked if its name ends in `.gz`. Trouble while reading them names the file."""
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            yield cast(BinaryIO, file)
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise TurnjudgeError(f"{path}: cannot be read ({reason}). Check the file, or export it again.") from None


@contextmanager
def open_text(path: Path, encoding: str = "") -> Iterator[io.TextIOWrapper]:
    """The file's text, with every kind of line end left as it is. `encoding` is that of files that are not Unicode."""
    import chardet

    with open_bytes(path) as file:
        found = chardet.detect(file.read(_EXAMINED), max_bytes=_EXAMINED, include_encodings=_ENCODINGS)["encoding"]
        file.seek(0)
        if found and found.lower() in _UNICODE[1:]:
            encoding = found
        elif found and found != "ascii" and not encoding:
            log.warning("%s: is read as %s. If its letters come out wrong, give --encoding.", path, encoding := found)
        try:
            yield io.TextIOWrapper(file, encoding or "utf-8", newline="")
        except UnicodeError:
            raise TurnjudgeError(
                f"{path}: is not text in {encoding or 'a known encoding'}. Save it as UTF-8, or give --encoding."
            ) from None
