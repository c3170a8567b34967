"""Where a file is: on this machine, or behind an fsspec URL such as `s3://bucket/calls/0412.wav`."""

import os
import re
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import TypeAlias

from turnjudge.errors import TurnjudgeError

URL_PATTERN = r"[A-Za-z][A-Za-z0-9+]+://"
_SECRET = re.compile(rf"{URL_PATTERN}[^/]*:[^/]*@|https?://.*\?")


@dataclass(frozen=True, slots=True)
class Url:
    """A remote file or folder, with the few ways of a Path that need no network."""

    address: str

    def __str__(self) -> str:
        return self.address

    def __truediv__(self, name: str) -> "Url":
        return Url(self.address + name if self.address.endswith("/") else f"{self.address}/{name}")

    @property
    def parent(self) -> "Url":
        return Url(self.address.rpartition("/")[0])

    @property
    def name(self) -> str:
        return self.address.rpartition("/")[2]

    @property
    def stem(self) -> str:
        return PurePosixPath(self.name).stem

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix


File: TypeAlias = Path | Url


def as_file(place: str | os.PathLike[str] | Url) -> File:
    """A URL as it is, and anything else as an absolute path."""
    text = str(place) if isinstance(place, Url) else os.fspath(place)
    if not re.match(URL_PATTERN, text):
        return Path(os.path.normpath(Path(text).absolute()))
    if _SECRET.match(text):
        raise TurnjudgeError(
            "The URL holds a password or a query, which would be written into the results. "
            "Give credentials through the environment or fsspec's configuration."
        )
    return Url(text.rstrip("/"))
