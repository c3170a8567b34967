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
from turnjudge.schema.call_columns import NUMBERS, RESULTS
from turnjudge.schema.parties import plain

Kind = Literal["text", "number", "date"]
FEW_VALUES = 12  # a column of numbers with more is grouped by ranges
_MOST_STRAYS = 0.1  # the share of a column's cells that may be something else than its dates or numbers
_SAMPLE = 50  # cells that are tried first, so that a column of comments costs nothing
_NO_TEXT = r"(?i)#?n/a|null|nan|\\N|[-–—]+"  # noqa: RUF001 - `NA` and `none` may be a region and a plan
_NAMES_VERSIONS = re.compile(r"(?<!con)(?<!di)vers(ion|ie|ión|ão|ao)|(^|_)(ver|release|build|rev)(_|$)")
_PRERELEASE = r"(?<=\d)[-._ ]?(?=(?:alpha|beta|rc|dev|pre|preview)(?![a-z]))"
_MOST_MAJORS = 4  # with more, 12.50 beside 3.5 is a price that somebody typed
_PLAIN_NUMBER = r"-?\d+(\.\d+)?"
_UNIT = r"^[€$£¥]\s?|\s?[€$£¥%]$"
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
        values = as_text(pd.Series(distinct))
        if kind == "number":  # 2.0 and 1.20 stay as they were typed
            values = (
                texts.where(texts.str.fullmatch(_PLAIN_NUMBER))
                .groupby(codes)
                .first()
                .reindex(values.index)
                .fillna(values)
            )
        codes = np.r_[np.argsort(order), -1][codes]
        return cls(name, kind, values[order].tolist(), codes, doubt and f"`{name}` {doubt}.")

    def place_of(self, typed: str, side: Literal["left", "right"]) -> int:
        """How many values come before one that the user typed. With `side` "right", an equal one counts too."""
        if self.kind == "text":
            value = replace(self, values=[typed])
        elif self.kind == "date" and re.fullmatch(r"\d{4}-\d\d", typed):  # a whole month
            value = replace(self, values=[f"{typed}-{'01' if side == 'left' else '31'}"])
        else:
            value = Column.of(pd.Series([typed], name=self.name))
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
        shapes = {re.sub(r"\d[\d.]*", "0", re.split(_PRERELEASE, value.casefold())[0]) for value in values}
        return self.kind != "text" or (len(shapes) == 1 and not self.doubt)


def own_names(calls: pd.DataFrame) -> list[str]:
    """The columns of a table of calls that say what kind of call it was, rather than how it went."""
    return [name for name in calls if (name not in RESULTS or name == "topic") and calls[name].notna().any()]


def _keys(values: pd.Series, kind: Kind) -> np.ndarray:
    """What puts values in order. In text, digits count as numbers: 1.9, 1.10-rc1, 1.10, 1.10.1."""
    if kind == "number":
        return values.to_numpy(float)
    texts = values.astype("str").str.casefold().str.replace(re.compile(_PRERELEASE), "\1", regex=True) + "\2"
    return texts.str.replace(r"\d+", lambda run: run[0].zfill(20), regex=True).to_numpy()


def _read(texts: pd.Series, name: str) -> tuple[Kind, pd.Series, str]:
    if name == "speaker":
        return "text", texts, ""
    if name in ("call_rating", *NUMBERS):
        return "number", texts.astype(float), ""
    given, doubt = texts.mask(texts.str.fullmatch(NOTHING)), ""
    sample = given.dropna()[:: given.count() // _SAMPLE + 1]
    is_version = _NAMES_VERSIONS.search(plain(name)) and "date" not in plain(name)
    for kind, read in () if is_version or sample.empty else _READERS:
        if not any(2 * reading.count() >= len(sample) for reading in read(sample)):
            continue
        if not (readings := read(given)):
            break
        strays = given[readings[0].isna()].dropna()
        if why := _ambiguity(given, kind, readings):
            doubt = f"is taken as text, since {why}"
        elif len(strays) > max(_MOST_STRAYS * given.count(), 1) or 2 * len(strays) >= given.count():
            doubt = f"is taken as text, since {len(strays):,} values are no {kind}s: {examples(strays.unique())}"
        else:
            empty = f"has {len(strays):,} values that are no {kind}s, and count as empty: {examples(strays.unique())}"
            return kind, readings[0], empty if len(strays) else ""
        break
    return "text", _in_one_case(texts.mask(texts.str.fullmatch(_NO_TEXT))), doubt


def _ambiguity(given: pd.Series, kind: Kind, readings: list[pd.Series]) -> str | None:
    """Why the cells cannot be trusted to mean what the first reading says, with the cure."""
    first, last = readings[0], readings[-1]
    if len(only := given[first.isna() & last.notna()]):
        return f"it holds both {given[first.notna() & last.isna()].iloc[0]} and {only.iloc[0]}. {_CURES[kind]}"
    if len(either := given[first.notna() & (first != last)]):
        return f"{either.iloc[0]} can be read in two ways. {_CURES[kind]}"
    distinct = given[first.sort_values().dropna().drop_duplicates().index]
    if kind == "number" and len(distinct) <= FEW_VALUES and distinct.str.fullmatch(r"\d+\.\d+").all():
        keys = _keys(distinct, "text")
        for place in np.flatnonzero(keys[1:] < keys[:-1]):
            return (
                f"{distinct.iloc[place]} may be a later version than {distinct.iloc[place + 1]}, or a smaller number. "
                "Put `version` in its header, or give all its numbers as many decimals"
            )
    return None


def _in_one_case(texts: pd.Series) -> pd.Series:
    """`billing`, `Billing` and `BILLING` get their commonest spelling. Ids such as `500aB` and `500Ab` stay apart."""
    if texts.str.lower().nunique() == texts.nunique():
        return texts
    spellings = texts.value_counts(sort=False).sort_index().sort_values(ascending=False, kind="stable").index
    typed = [text for text in spellings if text in (text.lower(), text.upper(), text.capitalize(), capwords(text))]
    usual = {text.lower(): text for text in reversed(typed)}
    return texts.map({text: usual[text.lower()] for text in typed}).astype("str").fillna(texts)


def _number_readings(cells: pd.Series) -> list[pd.Series]:
    """None for ids such as 007, and for versions: no number is 2.1.1, and no one format writes 1.9 and 1.10."""
    major, minor, patch = (part for _, part in cells.str.extract(r"^(\d+)\.(\d+)(\.\d\d?(?!\d).*|)$").dropna().items())
    is_version = (patch != "").any() or (minor.str.len().nunique() > 1 and minor.str.match(r"\d+0$").any())
    if (is_version and major.nunique() <= _MOST_MAJORS) or cells.str.match(_LIKE_AN_ID).any():
        return []
    tidy = tidy_numbers(cells.str.replace(_UNIT, "", regex=True), time=False)
    notation = Notation.of([tidy], "")
    if not tidy.str.contains(",", regex=False).any() and tidy.str.isdigit().any():  # 1.200 beside 999 may be larger
        notation = replace(notation, comma=True)
    numbers, ambiguous = parse_numbers(tidy, notation, time=False)
    numbers = numbers.where(np.isfinite(numbers))
    return [numbers, numbers.mask(ambiguous)] if ambiguous.any() else [numbers]


_READERS: tuple[tuple[Kind, Callable[[pd.Series], list[pd.Series]]], ...] = (
    ("date", date_readings),
    ("number", _number_readings),
)
_CURES = {"date": "Write its dates as 2026-03-15", "number": "Write its numbers without thousands marks"}
