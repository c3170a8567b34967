"""A column by which calls are filtered and grouped: whether it holds dates, numbers or text, and in what order."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from string import capwords
from typing import Literal

import numpy as np
import pandas as pd

from turnjudge.errors import TurnjudgeError, examples
from turnjudge.formats.tables.dates import date_readings
from turnjudge.formats.tables.numbers import NOTHING, Notation, parse_numbers, tidy_numbers
from turnjudge.formats.tables.typed import as_text
from turnjudge.schema.call_columns import RESULTS
from turnjudge.schema.parties import plain

Kind = Literal["text", "number", "date"]
_MOST_STRAYS = 0.1  # the share of a column's cells that may be something else than its dates or numbers
_SAMPLE = 50  # cells that are tried first, so that a column of comments costs nothing
_NO_TEXT = r"(?i)#?n/a|null|nan|\\N|[-–—]+"  # noqa: RUF001 - `NA` and `none` may be a region and a plan
_NAMES_VERSIONS = re.compile(r"(^|_)(versions?|versione?|versao|versión|versão|versie|ver|release|build|rev)(_|$)")
_MOST_MAJORS = 4  # with more, 12.50 beside 3.5 is a price that somebody typed
_LIKE_AN_ID = r"0\d|\+|\d{16}"


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    values: list[str]  # distinct and in order: days in ISO form, numbers with a point
    codes: np.ndarray  # for each call, its place among those, or -1
    doubt: str = ""  # for the user: what could not be read

    @classmethod
    def of(cls, cells: pd.Series) -> "Column":
        name, texts = str(cells.name), as_text(cells)
        kind, read, doubt = _read(texts, name)
        codes, distinct = pd.factorize(read)
        order = np.argsort(_keys(pd.Series(distinct), kind), kind="stable")
        values = as_text(pd.Series(distinct[order])).tolist()
        return cls(name, kind, values, np.r_[np.argsort(order), -1][codes], doubt and f"`{name}` {doubt}.")

    def place_of(self, typed: str, side: Literal["left", "right"]) -> int:
        """How many values come before one that the user typed. With `side` "right", an equal one counts too."""
        value = Column.of(pd.Series([typed], name=self.name)) if self.kind != "text" else replace(self, values=[typed])
        if value.kind != self.kind:
            wanted = "a day such as 2026-03-15" if self.kind == "date" else "a number"
            raise TurnjudgeError(f"'{typed}' is not {wanted}, which `{self.name}` holds.")
        keys, key = (_keys(pd.Series(own.values), self.kind) for own in (self, value))
        return int(np.searchsorted(keys, key[0], side))

    def within(self, first: str, last: str) -> np.ndarray:
        """The calls with a value from `first` to `last`. An empty one leaves that end open."""
        end = self.place_of(last, "right") if last else len(self.values)
        return (self.codes >= (self.place_of(first, "left") if first else 0)) & (self.codes < end)

    def is_sequence(self, values: list[str]) -> bool:
        """Whether these come one after another, as versions do. `new` and `old` are only in alphabetical order."""
        return self.kind != "text" or len({re.sub(r"\d[\d.]*", "0", value) for value in values}) == 1


def own_names(calls: pd.DataFrame) -> list[str]:
    """The columns of a table of calls that say what kind of call it was, rather than how it went."""
    return [name for name in calls if (name not in RESULTS or name == "topic") and calls[name].notna().any()]


def _keys(values: pd.Series, kind: Kind) -> np.ndarray:
    """What puts values in order. In text each run of digits counts as a number, so that 1.9 comes before 1.10."""
    if kind == "number":
        return values.to_numpy(float)
    return values.astype("str").str.casefold().str.replace(r"\d+", lambda run: run[0].zfill(20), regex=True).to_numpy()


def _read(texts: pd.Series, name: str) -> tuple[Kind, pd.Series, str]:
    if name == "speaker":
        return "text", texts, ""
    given, doubt = texts.mask(texts.str.fullmatch(NOTHING)), ""
    sample = given.dropna()[:: given.count() // _SAMPLE + 1]
    is_version = _NAMES_VERSIONS.search(plain(name)) and "date" not in plain(name)
    for kind, read in () if is_version or sample.empty else _READERS:
        if not any(2 * reading.count() >= len(sample) for reading in read(sample)):
            continue
        if not (readings := read(given)):
            break
        first, *others = readings
        strays = given[first.isna()].dropna()
        if others:
            either = given[first.notna() & (first != others[0])].iloc[0]
            doubt = f"is taken as text, since {either} can be read in two ways. {_CURES[kind]}"
        elif len(strays) > max(_MOST_STRAYS * given.count(), 1) or 2 * len(strays) >= given.count():
            doubt = f"is taken as text, since {len(strays):,} values are no {kind}s: {examples(strays.unique())}"
        else:
            empty = f"has {len(strays):,} values that are no {kind}s, and count as empty: {examples(strays.unique())}"
            return kind, first, empty if len(strays) else ""
        break
    return "text", _in_one_case(texts.mask(texts.str.fullmatch(_NO_TEXT))), doubt


def _in_one_case(texts: pd.Series) -> pd.Series:
    """`billing`, `Billing` and `BILLING` get their commonest spelling. Ids such as `500aB` and `500Ab` stay apart."""
    if texts.str.lower().nunique() == texts.nunique():
        return texts
    spellings = texts.value_counts(sort=False).sort_index().sort_values(ascending=False, kind="stable").index
    typed = [text for text in spellings if text in (text.lower(), text.upper(), text.capitalize(), capwords(text))]
    usual = {text.lower(): text for text in reversed(typed)}
    return texts.map({text: usual[text.lower()] for text in typed}).astype("str").fillna(texts)


def _number_readings(cells: pd.Series) -> list[pd.Series]:
    """None for ids such as 007, and for versions: no one format writes both 1.9 and 1.10."""
    major, minor = (part for _, part in cells.str.extract(r"^(\d+)\.(\d+)$").dropna().items())
    is_version = major.nunique() <= _MOST_MAJORS and minor.str.len().nunique() > 1 and minor.str.match(r"\d+0$").any()
    if is_version or cells.str.match(_LIKE_AN_ID).any():
        return []
    tidy = tidy_numbers(cells, time=False)
    numbers, ambiguous = parse_numbers(tidy, Notation.of([tidy], ""), time=False)
    numbers = numbers.where(np.isfinite(numbers))
    return [numbers, numbers.mask(ambiguous)] if ambiguous.any() else [numbers]


_READERS: tuple[tuple[Kind, Callable[[pd.Series], list[pd.Series]]], ...] = (
    ("date", date_readings),
    ("number", _number_readings),
)
_CURES = {"date": "Write its dates as 2026-03-15", "number": "Write its numbers without thousands marks"}
