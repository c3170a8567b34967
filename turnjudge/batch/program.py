"""Telling one build of turnjudge from another. Installs from different commits share a version number."""

import hashlib
from functools import cache
from pathlib import Path

from turnjudge import __version__

_CODE = (".py", ".html", ".js", ".css")


@cache
def build() -> str:
    """The version, and a digest of the code that is the same on every system."""
    files = sorted((path for path in Path(__file__).parents[1].rglob("*") if path.suffix in _CODE), key=Path.as_posix)
    code = hashlib.sha256(b"".join(path.read_bytes().replace(b"\r\n", b"\n") for path in files))
    return f"{__version__}+{code.hexdigest()[:12]}"
