"""Writing files whole or not at all, and never over an input."""

import glob
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from turnjudge.errors import TurnjudgeError

HIDDEN = ".turnjudge"  # beside an output, with the store and the locks
_SCRATCH = re.compile(r"^(?:\.part-\d+-)+")
_HEAD = 2**20  # bytes
_URL = re.compile(r"[a-z][a-z0-9+]+:/")  # a Path keeps one slash of the two


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """Yield a scratch path with the same extension, which takes the place of `path` if all goes well."""
    scratch = path.with_name(f".part-{os.getpid()}-{path.name}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield scratch
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise unwritable(path.with_name(_SCRATCH.sub("", path.name)), error) from None


def unwritable(place: object, error: Exception) -> TurnjudgeError:
    reason = getattr(error, "strerror", None) or error
    return TurnjudgeError(f"{place}: cannot be written ({reason}). Make room there, or choose another place with -o.")


def remove_scratch(path: Path) -> None:
    """Remove what killed runs left of a file, or of the files in a folder. The caller must be its only writer."""
    beside = path.parent.glob(f".part-*{glob.escape(path.name)}")
    left = [file for file in beside if _SCRATCH.sub("", file.name) == path.name]
    for file in [*left, *(path.rglob(".part-*") if path.is_dir() else [])]:
        if _SCRATCH.match(file.name):
            with suppress(OSError):
                file.unlink()


def refuse_overwrite(outputs: Iterable[Path], inputs: Iterable[object]) -> None:
    """Stop before any work if an output is a URL or one of the inputs. Inputs that are not paths are passed over."""
    outputs = list(outputs)
    if remote := next((output for output in outputs if _URL.match(output.as_posix())), None):
        raise TurnjudgeError(
            f"{remote}: results are written to this machine only. Give -o a path, and upload it after."
        )
    taken = {identity: output for output in outputs if (identity := _identity(output))}
    for source in inputs if taken else ():
        if isinstance(source, str | os.PathLike) and (output := taken.get(_identity(source) or (0, 0))):
            raise TurnjudgeError(f"{output}: is an input and would be overwritten. Choose another place with -o.")


def refuse_foreign(path: Path, ours: str) -> None:
    """The user did not name this file, so it is replaced only if its beginning matches `ours`."""
    if path.is_file():
        with path.open("rb") as file:
            head = file.read(_HEAD).decode(errors="replace")
        if head and not re.match(ours, head):
            raise TurnjudgeError(
                f"{path}: was not written by turnjudge, or has other columns now. "
                "Move it, or choose another place with -o."
            )


def _identity(path: str | os.PathLike[str]) -> tuple[int, int] | None:
    try:
        state = os.stat(path)  # noqa: PTH116 - an archive has too many inputs to make a Path of each
    except (OSError, ValueError):
        return None
    return state.st_dev, state.st_ino
