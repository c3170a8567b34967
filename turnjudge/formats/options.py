"""How the user's tables and transcripts are to be read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from turnjudge.errors import TurnjudgeError

ColumnMap = Mapping[str, str] | None  # our name -> the user's header
Answers = str | Sequence[str] | None  # a survey's worded answers, worst first; as one string, with commas between


@dataclass(frozen=True)
class ReadOptions:
    columns: Mapping[str, str] = field(default_factory=dict)
    encoding: str = ""  # of text that is not Unicode; empty to have it detected
    answers: tuple[str, ...] = ()
    has_sheets: bool = False  # if not, the answers are those of the turn table's own `call_rating`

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
        return cls(columns or {}, encoding or "", given, rest.get("ratings") is not None)


DEFAULTS = ReadOptions()


def listed(names: str | Sequence[str]) -> tuple[str, ...]:
    """A list, or one string with commas between its parts."""
    return tuple(str(name).strip() for name in (names.split(",") if isinstance(names, str) else names))
