"""Listing the files below a folder, and naming the recordings' calls."""

import os
import unicodedata
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from turnjudge.errors import TurnjudgeError, log
from turnjudge.recordings.suffixes import AUDIO_SUFFIXES, REPORT_FOLDER


@dataclass(frozen=True)
class Listing:
    """What a folder holds. The keys are paths below it, as `printable` gives them."""

    folder: Path
    recordings: dict[str, Path]  # by call id, in order: the path without its extension, unless two share that
    others: dict[str, str]  # the names of the other files, as they are on disk
    hidden: int  # files such as `._call.wav`, which macOS leaves beside the real ones


def list_files(audio: Path) -> Listing:
    """The recordings in `audio` and the files around them. One recording comes with the others of its folder."""
    if audio.is_file():
        around = [name for name in _names_in(audio.parent) if not name.startswith(".") and not _is_audio(name)]
        return Listing(audio.parent, {printable(audio.stem): audio}, {printable(name): name for name in around}, 0)
    if not audio.is_dir():
        raise TurnjudgeError(f"{audio}: no such file or folder. Give a recording or a folder of recordings.")
    names, hidden = _walk(audio)
    found = {printable(name): name for name in names if _is_audio(name)}
    if not found:
        raise TurnjudgeError(f"{audio}: holds no recordings. These are read: {' '.join(sorted(AUDIO_SUFFIXES))}")
    if len(found) < sum(map(_is_audio, names)):
        twin = next(name for name in names if _is_audio(name) and found[printable(name)] != name)
        raise TurnjudgeError(f"{audio}: holds '{printable(twin)}' twice, in two Unicode forms. Rename or remove one.")
    stems = [name.rpartition(".")[0] for name in found]
    uses = Counter(stems)
    ids = [stem if uses[stem] == 1 and stem not in found else name for stem, name in zip(stems, found, strict=True)]
    recordings = {call: audio / name for call, name in sorted(zip(ids, found.values(), strict=True))}
    return Listing(audio, recordings, {printable(name): name for name in sorted(names) if not _is_audio(name)}, hidden)


def printable(name: str) -> str:
    """A file's name in one Unicode form, with any byte that is not UTF-8 written out."""
    if name.isascii():
        return name
    return unicodedata.normalize("NFC", name.encode(errors="surrogateescape").decode(errors="backslashreplace"))


def _is_audio(name: str) -> bool:
    return name[name.rfind(".") :].lower() in AUDIO_SUFFIXES


def _names_in(folder: Path) -> list[str]:
    try:
        return sorted(os.listdir(folder))  # noqa: PTH208 - names are all that is needed, and much quicker
    except OSError:
        return []


def _walk(audio: Path) -> tuple[list[str], int]:
    """Linked folders are followed, each folder once. Hidden ones, such as a recycle bin, are not entered."""

    def unreadable(error: OSError) -> None:
        log.warning("%s: cannot be listed (%s), so its recordings are left out.", error.filename, error.strerror)

    names, hidden, seen = [], 0, set()
    for folder, inner, files in os.walk(audio, onerror=unreadable, followlinks=True):
        if (real := os.path.realpath(folder)) in seen:
            inner.clear()
            continue
        seen.add(real)
        inner[:] = sorted(
            name for name in inner if not name.startswith(".") and name not in ("$RECYCLE.BIN", REPORT_FOLDER)
        )
        below = "" if Path(folder) == audio else Path(folder).relative_to(audio).as_posix() + "/"
        visible = [below + name for name in files if not name.startswith(".")]
        names += visible
        hidden += len(files) - len(visible)
    return names, hidden
