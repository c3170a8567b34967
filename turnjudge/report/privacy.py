"""Taking out what was said, who called, and where the files lie."""

import re
from collections.abc import Sequence
from pathlib import PurePath

import pandas as pd

from turnjudge.errors import TurnjudgeError, examples
from turnjudge.evidence.prompts import PROMPT
from turnjudge.schema.columns import TURN_COLUMNS
from turnjudge.schema.features import is_acoustic
from turnjudge.schema.parties import plain

WITHHELD = "The reason is withheld from a private folder. `score` prints it."
_WORDS = ["text", "word", PROMPT]  # an agent may repeat what a caller said
_PUBLIC = (TURN_COLUMNS | {"evidence", "url"}) - {*_WORDS, "speaker", "customer", "encoder", "recogniser"}
_QUOTING_PIECE = r"(?:[^;\s][^;]*)?“.*?”[^;]*"
_LEADING_FOLDERS = re.compile(r"^(?:/|[A-Za-z]:\\)(?:(?!: ).)*[/\\]")  # a message begins with its file and a colon


def without_words(turns: pd.DataFrame) -> pd.DataFrame:
    """Scored turns without their text, and with evidence that quotes none of it."""
    evidence = turns["evidence"].astype("str").str.replace(_QUOTING_PIECE, "the words", regex=True)
    evidence = evidence.str.replace(r"the words(.*); the words", r"the words\1", regex=True)
    return turns.drop(columns=_WORDS, errors="ignore").assign(evidence=evidence)


def private_columns(table: pd.DataFrame, keep: Sequence[str]) -> list[str]:
    """The columns that a private folder does without: the words, callers' ids and the user's own."""
    return [name for name in table if name not in _PUBLIC and name not in keep and not is_acoustic(name)]


def columns_to_keep(table: pd.DataFrame, asked: Sequence[str]) -> list[str]:
    """The table's names for the headers that the user typed."""
    names = {plain(name): name for name in table if name not in _WORDS}
    found = [names.get(f"sheet_{plain(header)}") or names.get(plain(header)) for header in asked]
    if None in found:
        raise TurnjudgeError(
            f"--keep {asked[found.index(None)]}: is no column that can stay. "
            f"Choose among {examples(private_columns(table, _WORDS), 12) or 'none'}."
        )
    return list(filter(None, found))


def without_folders(message: str, file: str) -> str:
    """A message about `file` that names files without saying where they lie."""
    path, message = PurePath(file), _LEADING_FOLDERS.sub("", message)
    for folder in list(path.parents)[:-1] if path.is_absolute() else []:
        message = re.sub(rf"(?<![^\s'(]){re.escape(str(folder))}[/\\]", "", message)
    return message
