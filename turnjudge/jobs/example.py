"""`write_example`: the packaged synthetic calls, as files to try the other jobs on."""

import os
import shutil
from pathlib import Path

from turnjudge.arguments import typed
from turnjudge.errors import TurnjudgeError, examples
from turnjudge.files import whole_file

_EXAMPLE = Path(__file__).parents[1] / "example"
_MARK = "ABOUT.txt"
_RESULTS = ("model.json", "scores")  # what the demo goes on to write


@typed
def write_example(folder: str | os.PathLike[str] = "turnjudge-demo") -> Path:
    """Put the calls, corpora and tables that the manual uses into `folder`, and return it. No file is ever replaced."""
    folder, mark = Path(folder), Path(folder, _MARK)
    if not (mark.is_file() and _title(mark) == _title(_EXAMPLE / _MARK)):
        names = sorted([*(path.name for path in _EXAMPLE.iterdir()), *_RESULTS])
        if taken := [name for name in names if (folder / name).exists()]:
            raise TurnjudgeError(f"{folder}: already holds {examples(taken)}. Give the demo a new folder.")
    for source in sorted(_EXAMPLE.rglob("*.*")):  # the mark comes first, so an interrupted copy can go on
        if not (target := folder / source.relative_to(_EXAMPLE)).exists():
            with whole_file(target) as scratch:
                shutil.copyfile(source, scratch)
    return folder


def _title(mark: Path) -> bytes:
    """Its first line, which is the same in every release."""
    return mark.read_bytes().partition(b"\n")[0]
