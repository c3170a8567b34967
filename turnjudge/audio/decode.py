"""Decoding an audio file into blocks of samples."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np
import soundfile

from turnjudge.audio.remote import downloaded
from turnjudge.audio.stream import BLOCK_FRAMES, Stream, truncated
from turnjudge.audio.suffixes import BARE_SUFFIXES, FFMPEG_SUFFIXES, HEADERLESS
from turnjudge.errors import TurnjudgeError
from turnjudge.schema.location import File

# libsndfile reads what is left of a file without complaint, and notes the loss in its log.
_SHORT_CHUNK = re.compile(r"^ *(?:data|SSND|Data Size|riff) *: (\d+) \(should be (\d+)\)", re.MULTILINE)
_CUT_OGG = re.compile(r"lacks an end-of-stream bit.*Junk after the last page", re.DOTALL)
_SPHERE_COUNT = re.compile(rb"sample_count -i (\d+)")
_LENGTH_UNKNOWN = 0x7F000000  # and above: what recorders put in a header that they cannot go back to
_HEADER_SLACK = 256  # bytes; some writers count the header as audio
_FRAMES_UNKNOWN = 2**62


@contextmanager
def decode(path: File, on_download: Callable[[], object] = lambda: None) -> Iterator[Stream]:
    """Open `path` for one pass from start to end. All reading of audio goes through here."""
    try:
        if isinstance(path, Path) and not path.is_file():
            raise TurnjudgeError(f"{path}: no such file. Paths in a table are relative to that table.")
        with path.open("rb") if isinstance(path, Path) else downloaded(path, on_download) as content:
            head = content.read(1024)
            content.seek(0)
            if file := _open(path, content, head):
                with file:
                    if _is_cut_short(file, head):
                        raise truncated(path, file.frames / file.samplerate)
                    yield Stream(file.samplerate, file.channels, file.frames / file.samplerate, _blocks(path, file))
            else:
                from turnjudge.audio.ffmpeg import decode_with_ffmpeg

                with decode_with_ffmpeg(path, content) as stream:
                    yield stream
    except OSError as error:
        raise TurnjudgeError(f"{path}: cannot be read ({error.strerror or error}). Check the file and disk.") from None


def _open(path: File, content: BinaryIO, head: bytes) -> soundfile.SoundFile | None:
    """The file opened by libsndfile, which is the quicker; None if it is one for FFmpeg."""
    suffix, source = path.suffix.lower(), path if isinstance(path, Path) else content
    if not head:
        raise TurnjudgeError(f"{path}: is empty, so it holds no audio. Export it again.")
    if suffix in BARE_SUFFIXES:
        raise TurnjudgeError(
            f"{path}: a {suffix} file does not state its rate and channels. Convert it to WAV with them, as in "
            "`sox -t raw -e signed -b 16 -r 8000 -c 2 IN.raw OUT.wav` for Asterisk's stereo."
        )
    if suffix in FFMPEG_SUFFIXES or (head.startswith(b"OggS") and _has_gaps(content)):
        return None
    try:
        if suffix in HEADERLESS and not head.startswith(b"RIFF"):
            coding, rate = HEADERLESS[suffix]
            return soundfile.SoundFile(source, "r", rate, 1, coding, "LITTLE" if coding == "PCM_16" else None, "RAW")
        file = soundfile.SoundFile(source, "r")
    except (soundfile.LibsndfileError, UnicodeError):
        return None
    if 0 < file.frames < _FRAMES_UNKNOWN and file.format != "MP3":
        return file
    file.close()
    return None


def _has_gaps(content: BinaryIO) -> bool:
    """libsndfile closes the gaps that a recorder leaves in Ogg, and so moves all later speech."""
    from turnjudge.audio.ffmpeg import has_gaps

    return has_gaps(content)


def _is_cut_short(file: soundfile.SoundFile, head: bytes) -> bool:
    if file.format == "NIST":
        count = _SPHERE_COUNT.search(head)
        return bool(count and int(count[1]) > file.frames * file.channels)
    notes = file.extra_info
    sizes = [(int(stated), int(found)) for stated, found in _SHORT_CHUNK.findall(notes)]
    return any(found + _HEADER_SLACK < stated < _LENGTH_UNKNOWN for stated, found in sizes) or bool(
        _CUT_OGG.search(notes)
    )


def _blocks(path: File, file: soundfile.SoundFile) -> Iterator[np.ndarray]:
    done = 0
    while done < file.frames:
        try:
            block = file.read(min(BLOCK_FRAMES, file.frames - done), dtype="float32", always_2d=True)
        except soundfile.LibsndfileError:
            raise TurnjudgeError(f"{path}: is truncated or damaged. Copy it again.") from None
        if not len(block):
            raise truncated(path, done / file.samplerate)
        done += len(block)
        yield block
