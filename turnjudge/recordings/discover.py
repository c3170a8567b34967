"""Listing the recordings below a folder, and naming their calls."""

import os
from collections import Counter
from pathlib import Path

from turnjudge.errors import TurnjudgeError
from turnjudge.recordings.decode import AUDIO_SUFFIXES


def find_recordings(audio: Path) -> dict[str, Path]:
    """Recordings by call id, in order. The id is the path below `audio` without its extension."""
    if audio.is_file():
        return {audio.stem: audio}
    if not audio.is_dir():
        raise TurnjudgeError(f"{audio}: no such file or folder. Give a recording or a folder of recordings.")
    names = []
    for folder, _, files in os.walk(audio):
        below = Path(folder).relative_to(audio)
        names += [below / name for name in files if _is_audio(name)]
    if not names:
        raise TurnjudgeError(f"{audio}: holds no recordings. These are read: {' '.join(sorted(AUDIO_SUFFIXES))}")
    stems = [name.with_suffix("").as_posix() for name in names]
    uses = Counter(stems)
    calls = {
        stem if uses[stem] == 1 else name.as_posix(): audio / name for stem, name in zip(stems, names, strict=True)
    }
    return dict(sorted(calls.items()))


def _is_audio(name: str) -> bool:
    return not name.startswith(".") and Path(name).suffix.lower() in AUDIO_SUFFIXES
