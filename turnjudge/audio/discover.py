"""Listing the files below a folder, and naming the recordings' calls."""

import os
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from turnjudge.audio.remote import list_remote
from turnjudge.audio.suffixes import AUDIO_SUFFIXES, BARE_SUFFIXES, REPORT_FOLDER
from turnjudge.errors import TurnjudgeError, log
from turnjudge.schema.location import File, Url


@dataclass(frozen=True)
class Listing:
    """What a folder holds. The keys are paths below it, as `printable` gives them."""

    folder: File
    recordings: dict[str, File]  # by call id, in order: the path without its extension, unless two share that
    others: dict[str, str]  # the names of the other files, as they are on disk
    hidden: int  # files such as `._call.wav`, which macOS leaves beside the real ones
    one_file: bool = False  # a single recording was asked for
    stamps: dict[File, str] = field(default_factory=dict)  # of remote files, as their listing gave them


def list_files(audio: File) -> Listing:
    """The recordings in `audio` and the files around them. One recording comes with the others of its folder."""
    if isinstance(audio, Url):
        return _list_url(audio)
    if audio.is_file():
        return _one_recording(audio, _names_in(audio.parent))
    if not audio.is_dir():
        raise TurnjudgeError(f"{audio}: no such file or folder. Give a recording or a folder of recordings.")
    return _folder(audio, list(_walk(audio, _unreadable)))


def has_recordings(folder: Path) -> bool:
    return any(_is_audio(name) and not _is_hidden(name) for name in _walk(folder, lambda _: None))


def files_below(folder: Path) -> dict[str, Path]:
    """By their paths below it, as `printable` gives them."""
    return {printable(name): folder / name for name in sorted(_walk(folder, _unreadable)) if not _is_hidden(name)}


def _list_url(audio: Url) -> Listing:
    one_file, stamps = list_remote(audio)
    entered = [name for name in stamps if all(map(_is_entered, name.split("/")[:-1]))]
    names = [name for name in entered if not _is_hidden(name)]
    listing = _one_recording(audio, sorted(names)) if one_file else _folder(audio, entered)
    listing.stamps.update((listing.folder / name, stamps[name]) for name in names)
    return listing


def _one_recording(audio: File, beside: list[str]) -> Listing:
    others = {printable(name): name for name in beside if not name.startswith(".") and not _is_audio(name)}
    return Listing(audio.parent, {printable(audio.stem): audio}, others, 0, one_file=True)


def _folder(audio: File, listed: list[str]) -> Listing:
    names = [name for name in listed if not _is_hidden(name)]
    bare = {name for name in names if name[name.rfind(".") :].lower() in BARE_SUFFIXES}
    readable = {name.rpartition(".")[0] for name in names if name not in bare and _is_audio(name)} if bare else ()
    converted = {name for name in bare if name.rpartition(".")[0] in readable}
    sounds = [name for name in names if _is_audio(name) and name not in converted]
    found = {printable(name): name for name in sounds}
    if not found:
        raise TurnjudgeError(
            f"{audio}: holds no recordings. These are read: {' '.join(sorted(AUDIO_SUFFIXES - BARE_SUFFIXES))}"
        )
    if len(found) < len(sounds):
        twin = next(name for name in sounds if found[printable(name)] != name)
        raise TurnjudgeError(f"{audio}: holds '{printable(twin)}' twice, in two Unicode forms. Rename or remove one.")
    stems = [name.rpartition(".")[0] for name in found]
    uses = Counter(stems)
    ids = [stem if uses[stem] == 1 and stem not in found else name for stem, name in zip(stems, found, strict=True)]
    recordings = {call: audio / name for call, name in sorted(zip(ids, found.values(), strict=True))}
    others = {printable(name): name for name in sorted({*names} - {*sounds})}
    return Listing(audio, recordings, others, len(listed) - len(names))


def printable(name: str) -> str:
    """A file's name in one Unicode form, with any byte that is not UTF-8 written out."""
    if name.isascii():
        return name
    return unicodedata.normalize("NFC", name.encode(errors="surrogateescape").decode(errors="backslashreplace"))


def _is_audio(name: str) -> bool:
    return name[name.rfind(".") :].lower() in AUDIO_SUFFIXES


def _is_hidden(name: str) -> bool:
    return name.rpartition("/")[2].startswith(".")


def _is_entered(folder: str) -> bool:
    return not folder.startswith(".") and folder not in ("$RECYCLE.BIN", REPORT_FOLDER)


def _names_in(folder: Path) -> list[str]:
    try:
        return sorted(os.listdir(folder))  # noqa: PTH208 - names are all that is needed, and much quicker
    except OSError:
        return []


def _unreadable(error: OSError) -> None:
    log.warning("%s: cannot be listed (%s), so its recordings are left out.", error.filename, error.strerror)


def _walk(audio: Path, on_error: Callable[[OSError], None]) -> Iterator[str]:
    """Linked folders are followed, each folder once. Hidden ones, such as a recycle bin, are not entered."""
    seen = set()
    for folder, inner, files in os.walk(audio, onerror=on_error, followlinks=True):
        if (real := os.path.realpath(folder)) in seen:
            inner.clear()
            continue
        seen.add(real)
        inner[:] = sorted(filter(_is_entered, inner))
        below = "" if Path(folder) == audio else Path(folder).relative_to(audio).as_posix() + "/"
        yield from (below + name for name in files)
