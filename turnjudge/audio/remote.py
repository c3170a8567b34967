"""Reaching a file, on this machine or behind a URL: its state, its neighbours and its content."""

import posixpath
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any, BinaryIO, cast

from turnjudge.errors import TurnjudgeError
from turnjudge.schema.location import File, Url

_CHUNK = 8 * 2**20  # bytes
_VERSION_FIELDS = ("size", "ETag", "etag", "generation", "mtime", "last_modified")  # each service has its own


class ReadError(TurnjudgeError):
    """A file could not be read. The cause may lie outside the file, so a later run tries again."""


class Archived(TurnjudgeError):
    """An object lies in cold storage. It is not asked for again until `is_restored`."""


def stamp_of(file: File) -> str:
    """Text that changes whenever the file does. Empty if the file cannot be reached."""
    try:
        if isinstance(file, Url):
            with _reaching(file) as (system, path):
                return _remote_stamp(system.info(path))
        state = file.stat()
    except (OSError, ValueError):
        return ""
    # Redaction rewrites a recording at the same size and may put its time back, which only the inode's time shows.
    return f"{state.st_size} {state.st_mtime_ns} {state.st_ctime_ns}"


def is_gone(file: File) -> bool:
    """Whether the file is known not to exist, as opposed to being out of reach."""
    try:
        if isinstance(file, Url):
            with _reaching(file) as (system, path):
                return not system.exists(path)
        file.stat()
    except (OSError, ValueError) as error:
        return isinstance(error, FileNotFoundError)
    return False


def is_restored(file: File) -> bool:
    """Whether an object that was archived can be read again, by its metadata alone."""
    with suppress(TurnjudgeError), _reaching(cast(Url, file)) as (system, path):
        bucket, key, _ = system.split_path(path)
        head = system.call_s3("head_object", Bucket=bucket, Key=key)
        is_cold = head.get("StorageClass") in ("GLACIER", "DEEP_ARCHIVE") or "ArchiveStatus" in head
        return not is_cold or 'ongoing-request="false"' in head.get("Restore", "")
    return False


def list_remote(url: Url) -> tuple[bool, dict[str, str]]:
    """Whether `url` is one file, and the stamps by name of the files below it, or else beside it."""
    with _reaching(url) as (system, path):
        if one_file := system.isfile(path):
            folder = posixpath.dirname(path)
            found = {entry["name"]: entry for entry in system.ls(folder, detail=True)}
        else:
            folder, found = path, system.find(path, detail=True)
            if not found:
                system.ls(path)  # `find` passes over refusals in silence
    files = {name.removeprefix(folder).lstrip("/"): entry for name, entry in found.items() if entry["type"] == "file"}
    return one_file, {name: _remote_stamp(entry) for name, entry in files.items()}


@contextmanager
def downloaded(url: Url, on_progress: Callable[[], object]) -> Iterator[BinaryIO]:
    """The content in a temporary file without a name, so that no audio is left behind by a killed process."""
    with TemporaryFile() as copy:
        with _reaching(url) as (system, path), system.open(path, block_size=_CHUNK) as remote:
            while chunk := remote.read(_CHUNK):
                copy.write(chunk)
                on_progress()
        copy.seek(0)
        yield cast(BinaryIO, copy)


@contextmanager
def local_copy(file: File) -> Iterator[Path]:
    """A path for readers that need one. Their messages name the URL."""
    if not isinstance(file, Url):
        yield file
        return
    with TemporaryDirectory(prefix="turnjudge-") as folder:
        copy = Path(folder, file.name)
        with _reaching(file) as (system, path):
            system.get_file(path, str(copy))
        try:
            yield copy
        except TurnjudgeError as error:
            raise TurnjudgeError(str(error).replace(str(copy), str(file))) from None


@contextmanager
def _reaching(url: Url) -> Iterator[tuple[Any, str]]:
    """The URL's file system and its path there. Each service's client has exceptions of its own."""
    try:
        from fsspec.core import url_to_fs

        address, *rest = url.address.partition("::")  # to fsspec a chain of URLs, but here a part of a file's name
        system, path = url_to_fs(address)
    except ImportError as error:
        raise ReadError(f"{url}: needs another package ({error}). Install turnjudge's `s3` extra for s3://.") from None
    except Exception as error:
        raise ReadError(f"{url}: cannot be reached ({error}). Check the URL.") from None
    try:
        system.invalidate_cache()
        yield system, path + "".join(rest)
    except FileNotFoundError:
        raise ReadError(f"{url}: no such file or folder. Check the URL.") from None
    except Exception as error:
        if getattr(error.__cause__, "response", {}).get("Error", {}).get("Code") == "InvalidObjectState":
            raise Archived(f"{url}: is archived in cold storage. Restore it, and the next run reads it.") from None
        reason = str(error).rstrip(".") or type(error).__name__
        raise ReadError(f"{url}: cannot be read ({reason}). Check the connection and credentials.") from None


def _remote_stamp(entry: dict[str, Any]) -> str:
    return " ".join(str(entry[field]) for field in _VERSION_FIELDS if entry.get(field) is not None)
