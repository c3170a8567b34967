"""Writing files whole or not at all, and never over an input."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from turnjudge.errors import TurnjudgeError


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
        raise TurnjudgeError(
            f"{path}: cannot be written ({error.strerror or error}). Make room there, or choose another place with -o."
        ) from None


def refuse_overwrite(outputs: Iterable[Path], inputs: Iterable[object]) -> None:
    """Stop before any work if an output is one of the inputs. Inputs that are not paths are passed over."""
    sources = [Path(source) for source in inputs if isinstance(source, str | os.PathLike) and Path(source).exists()]
    for output in outputs:
        if output.exists() and any(output.samefile(source) for source in sources):
            raise TurnjudgeError(f"{output}: is an input and would be overwritten. Choose another place with -o.")
