"""The hidden folder beside an output, with the store and the lock that keeps a second run out."""

import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from turnjudge.batch.store import Store, digest, open_store
from turnjudge.errors import TurnjudgeError
from turnjudge.files import HIDDEN, remove_scratch, unwritable

_STORE = "store.sqlite"


@contextmanager
def claim(output: Path, *others: Path) -> Iterator[None]:
    """Be the only run that writes `output` and what goes with it. The lock is freed however the process ends."""
    folder = _made(output.parent / HIDDEN)
    try:
        lock = FileLock(folder / f"{digest(output.name).hex()[:8]}.lock").acquire(blocking=False)
    except Timeout:
        raise TurnjudgeError(f"{output}: another run is writing it. Wait, or choose another place with -o.") from None
    except OSError as error:
        raise unwritable(folder, error) from None
    with lock:
        for written in (output, *others):
            remove_scratch(written)
        yield


def store_in(folder: Path | None) -> AbstractContextManager[Store]:
    """The store of a folder of outputs. Without one, it is temporary."""
    if folder is None:
        return open_store(None)
    outside = _outside(folder) / _STORE
    return open_store(outside if outside.exists() else _made(folder / HIDDEN) / _STORE)


def stores_in(*folders: Path) -> list[Path]:
    """Those that there are."""
    return [store for folder in folders if (store := folder / HIDDEN / _STORE).is_file()]


def keep_store_outside(folder: Path) -> None:
    """A private folder is made to be passed on, so the store, with its words and paths, moves out of it for good."""
    inside, outside = folder / HIDDEN / _STORE, _made(_outside(folder)) / _STORE
    try:
        if inside.exists():
            with open_store(inside):  # which takes in what a killed run left beside it
                pass
            shutil.move(inside, outside)
        outside.touch()
    except OSError as error:
        raise unwritable(outside, error) from None


def _outside(folder: Path) -> Path:
    folder = folder.resolve()
    return folder.parent / f"{HIDDEN}-{folder.name}"


def _made(folder: Path) -> Path:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if not (ignore := folder / ".gitignore").exists() or not ignore.stat().st_size:
            ignore.write_text("*\n")  # callers' data must not be committed along with a model
    except OSError as error:
        raise unwritable(folder, error) from None
    return folder
