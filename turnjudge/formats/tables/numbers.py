"""Numbers and times as people type and read them."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal, localcontext

import numpy as np
import pandas as pd
import pyarrow as pa

NOTHING = (
    r"(?i)[-–—.?]*|#?n[/.]?a\.?|nan|nat|null|none|<na>|\\N|\(?blank\)?|missing|unknown|skipped|declined|refused"  # noqa: RUF001
    r"|un(rated|answered|offered)|no (answer|response|rating|survey)|not (rated|answered|applicable|available)"
)
_PLAIN = r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?"
_WITH_COMMA = r"[+-]?([0-9]*|[1-9][0-9]{0,2}(\.[0-9]{3})+),[0-9]+([eE][+-]?[0-9]+)?"
_WITH_POINT = r"[+-]?([0-9]*|[1-9][0-9]{0,2}(,[0-9]{3})+)\.[0-9]+([eE][+-]?[0-9]+)?"
_COMMA_GROUPS = r"[+-]?[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]+)?"
_EITHER = r"[+-]?[1-9][0-9]{0,2}%s[0-9]{3}"  # a thousand and more, or one and a bit
_CLOCK = r"^(-)?(?:([0-9]+) days?,? )?(?:([0-9]+):)?([0-9]+):([0-5][0-9](?:[.,][0-9]+)?)$"


@dataclass(frozen=True)
class Notation:
    """Which decimal marks a table is seen to use, in numbers that can be read only one way."""

    comma: bool
    point: bool
    semicolons: bool  # as separators: spreadsheets use them where the comma is the decimal mark

    @classmethod
    def of(cls, columns: Iterable[pd.Series], separator: str) -> "Notation":
        comma = point = False
        for cells in columns:
            if not comma and cells.str.contains(",", regex=False).any():
                comma = (cells.str.fullmatch(_WITH_COMMA) & ~cells.str.fullmatch(_EITHER % ",")).any()
            point = point or (cells.str.fullmatch(_WITH_POINT) & ~cells.str.fullmatch(_EITHER % r"\.")).any()
        return cls(bool(comma), bool(point), separator == ";")


def tidy_numbers(cells: pd.Series, *, time: bool) -> pd.Series:
    """The cells without what surrounds their numbers. Ways of saying that there is none become missing."""
    if (cells.isna() | cells.str.fullmatch(_PLAIN)).all():
        return cells
    if not cells.dropna().str.isascii().all():
        cells = cells.str.normalize("NFKC").str.replace("\N{MINUS SIGN}", "-")
    cells = cells.mask(cells.str.fullmatch(NOTHING))
    spaced = cells.str.fullmatch(r"[+-]?[0-9]{1,3}([ '][0-9]{3})+([.,][0-9]+)?")
    cells = cells.mask(spaced, cells.str.replace("[ ']", "", regex=True))
    return cells.str.replace(r"^([0-9.,]+) ?(?:s|secs?|seconds)$", r"\1", regex=True) if time else cells


def parse_numbers(cells: pd.Series, notation: Notation, *, time: bool) -> tuple[pd.Series, pd.Series]:
    """Floats from tidy cells, NaN where a cell holds none; and which cells could be read in two ways."""
    ambiguous = cells.str.fullmatch(_EITHER % r"\.") & (notation.comma and not notation.point)
    if cells.str.contains(",", regex=False).any():
        either = cells.str.fullmatch(_EITHER % ",")
        is_decimal = (notation.comma or notation.semicolons) and not notation.point
        ambiguous |= either & (not is_decimal and notation.comma == notation.point)
        decimal = cells.str.fullmatch(_WITH_COMMA) & (~either | is_decimal)
        cells = cells.mask(decimal, cells.str.replace(".", "", regex=False).str.replace(",", ".", regex=False))
        cells = cells.mask(cells.str.fullmatch(_COMMA_GROUPS), cells.str.replace(",", "", regex=False))
    numbers = _floats(cells.where(cells.str.fullmatch(_PLAIN)))
    if time and (clocks := cells.str.contains(":", regex=False)).any():
        parts = cells[clocks].str.extract(_CLOCK)
        days, hours, minutes, seconds = (_floats(parts[at].str.replace(",", ".")) for at in range(1, 5))
        total = (days.fillna(0) * 86400 + hours.fillna(0) * 3600 + minutes * 60 + seconds).round(9)
        numbers[clocks] = total.where(parts[0].isna(), -total)
    return numbers, ambiguous


def rounded(value: float, decimals: int) -> str:
    """Halves go away from zero, as in the report and in spreadsheets. Python's own formats send them to the even."""
    with localcontext(rounding=ROUND_HALF_UP):
        return f"{Decimal(value):z.{decimals}f}"


def _floats(cells: pd.Series) -> pd.Series:
    """By Arrow, whose parsing is exact to the last digit; that of pandas is not."""
    values = pa.array(cells, pa.large_string()).cast(pa.float64()).to_numpy(zero_copy_only=False)
    return pd.Series(np.array(values), cells.index)
