"""How the user's tables and transcripts are to be read."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from turnjudge.errors import TurnjudgeError, examples, log
from turnjudge.schema.columns import LABELS
from turnjudge.schema.parties import plain

ColumnMap = Mapping[str, str] | None  # our name -> the user's header
Answers = str | Sequence[str] | None  # a survey's worded answers, worst first; as one string, with commas between
Labels = str | int | Sequence[str | int] | None  # the user's own, of one class; as one string, with commas between


@dataclass(frozen=True)
class ReadOptions:
    columns: Mapping[str, str] = field(default_factory=dict)
    encoding: str = ""  # of text that is not Unicode; empty to have it detected
    answers: tuple[str, ...] = ()
    has_sheets: bool = False  # if not, the answers are those of the turn table's own `call_rating`
    from_path: str = ""
    dissatisfied: tuple[str, ...] = ()
    satisfied: tuple[str, ...] = ()
    several_tables: bool = False  # so that those labels need not be of this one, if it has classes already
    # For each of `columns`, what each table that was read lacks; None once a table had it. See `check_columns`.
    lacking: dict[str, list[str] | None] = field(default_factory=dict, compare=False)

    @classmethod
    def of(cls, columns: ColumnMap = None, encoding: str | None = None, answers: Answers = None, **rest: Any) -> Self:
        """From the keywords of a public function."""
        try:
            " ".encode(encoding or "utf-8")
        except LookupError:
            raise TurnjudgeError(f"--encoding {encoding}: is not known. Use a name such as cp1253 or gbk.") from None
        given = listed(answers or ())
        if given and len({answer.casefold() for answer in given if answer}) < max(len(given), 2):
            raise TurnjudgeError(f"--answers {','.join(given)}: needs two or more that differ, such as 'Bad,Good'.")
        bad, good = (tuple(filter(None, listed(rest.get(name)))) for name in ("dissatisfied", "satisfied"))
        if both := [name for name in bad if label_key(name) in map(label_key, good)]:
            raise TurnjudgeError(
                f"--dissatisfied and --satisfied both name {examples(both)}. Give it to one of them; if it means "
                "different things in two corpora, give each corpus's options to its own `extract`."
            )
        has_sheets = rest.get("ratings") is not None
        return cls(columns or {}, encoding or "", given, has_sheets, rest.get("from_path") or "", bad, good)

    @property
    def names_classes(self) -> bool:
        return bool(self.dissatisfied or self.satisfied)

    def class_of(self, label: str) -> str | None:
        """A class for which the user names no labels has its own name as its label."""
        key, named = label_key(label), {"dissatisfied": self.dissatisfied, "satisfied": self.satisfied}
        found = (name for name, labels in named.items() if key in map(label_key, labels))
        return next(found, key if key in named and not named[key] else None)

    def check_columns(self) -> None:
        """Call it once all tables are read: one mapping serves them all, so each header need be in only one."""
        for name, header in self.columns.items():
            if lacks := self.lacking.get(name):
                raise TurnjudgeError(f"--column {name}={header}: {'; '.join(lacks[:3])}. Correct it, or leave it out.")
            if name not in self.lacking:
                log.warning("--column %s=%s has no use, as no table is read that could have `%s`.", name, header, name)


DEFAULTS = ReadOptions()


def listed(names: object) -> tuple[str, ...]:
    """A list, or one string with commas between its parts."""
    if not isinstance(names, Iterable):
        return () if names is None else (str(names),)
    return tuple(str(name).strip() for name in (names.split(",") if isinstance(names, str) else names))


def label_key(label: str) -> str:
    """The same for all ways of writing one label: `Angry` and `angry`, `1` and `1.0`, `DSAT` and `dissatisfied`."""
    if whole := re.fullmatch(r"(-?[0-9]+)[.,]0+", label):
        return whole[1]
    return LABELS.get(plain(label.casefold())) or LABELS.get(plain(label)) or label.casefold()
