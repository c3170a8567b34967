"""Dates as spreadsheets and phone systems write them, in any locale's order."""

import re
import unicodedata
from contextlib import suppress
from datetime import date

import pandas as pd

# English, German, Dutch, French, Spanish, Portuguese and Italian, without accents. Any start of three letters counts.
_MONTHS = (
    "january januar januari janner janvier enero janeiro gennaio",
    "february februar februari fevrier febrero fevereiro febbraio",
    "march marz mrz maart mrt mars marzo marco",
    "april avril abril aprile",
    "may mai mei mayo maio maggio",
    "june juni juin junio junho giugno",
    "july juli juillet julio julho luglio",
    "august augustus aout agosto",
    "september septembre septiembre setembro settembre",
    "october oktober octobre octubre outubro ottobre",
    "november novembre noviembre novembro",
    "december dezember decembre diciembre dezembro dicembre",
)
_MONTH_OF = {
    name[:length]: number
    for number, names in enumerate(_MONTHS, 1)
    for name in names.split()
    for length in range(3, len(name) + 1)
}
_TIME_OF_DAY = r"(?i)(?:T|,? )\d\d?[:h]\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]\.? ?m\.?)?(?: ?Z| ?[+-]\d\d:?\d{0,2})?"
_IN_DIGITS = re.compile(r"(?:[a-z]+\.?,? )?(\d{1,4})([-/.年년]) ?(\d\d?)[-/.月월] ?(\d{1,4})(?!\d)\D*")
_COMPACT = re.compile(r"(20\d\d)(\d\d)(\d\d)(?:t?\d{6}z?)?")
_DAY_FIRST, _MONTH_FIRST, _YEAR_FIRST = "dmy", "mdy", "ymd"
_CENTURY_TURNS = 69  # a year of two digits from here on is in the 1900s, as in POSIX


def date_readings(cells: pd.Series) -> list[pd.Series]:
    """The cells as ISO days, and missing where they are none, in the order of day, month and year that they show.

    There are two readings if they show no order, as 03/04/2026 alone might be in March or in April, or show both.
    """
    cells = cells.str.replace("[\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}]", " ", regex=True)
    cells = cells.str.replace(_TIME_OF_DAY, " ", regex=True)
    found = {cell: _days(cell) for cell in cells.dropna().unique().tolist()}
    orders = {
        order: {cell: days[order] for cell, days in found.items() if order in days}
        for order in (_DAY_FIRST, _MONTH_FIRST, _YEAR_FIRST)
    }
    fitting = [days.keys() for days in orders.values()]
    orders = {order: days for order, days in orders.items() if days and not any(days.keys() < own for own in fitting)}
    if _YEAR_FIRST in orders and len(orders) > 1:
        # 26-03-15 fits both ways, and the wrong one scatters a month's calls over many years.
        spans = {order: max(days.values()) - min(days.values()) for order, days in orders.items()}
        year_first = spans.pop(_YEAR_FIRST) < min(spans.values())
        orders = {order: days for order, days in orders.items() if (order == _YEAR_FIRST) == year_first}
    readings = [days for place, days in enumerate(orders.values()) if days not in list(orders.values())[:place]]
    return [cells.map({cell: day.isoformat() for cell, day in days.items()}).astype("str") for days in readings]


def _days(cell: str) -> dict[str, date]:
    """The day that a cell is in each order that fits it. One that shows its own order fits all."""
    text = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", cell)).casefold().strip()
    text = unicodedata.normalize("NFC", text)
    if digits := _IN_DIGITS.fullmatch(text):
        first, separator, second, third = digits.groups()
        parts = {_DAY_FIRST: (third, second, first), _MONTH_FIRST: (third, first, second)}
        parts[_YEAR_FIRST] = first, second, third
        if len(first) == 4:
            parts = dict.fromkeys(parts, parts[_YEAR_FIRST])
        elif separator == ".":  # no locale puts the month first with dots, and 1.2.10 is a version
            parts = dict.fromkeys(parts, parts[_DAY_FIRST]) if len(first + second + third) >= 6 else {}
    else:
        compact = _COMPACT.fullmatch(text)
        worded = (compact[1], compact[2], compact[3]) if compact else _in_words(text)
        parts = dict.fromkeys((_DAY_FIRST, _MONTH_FIRST, _YEAR_FIRST), worded) if worded else {}
    return {order: day for order, (year, month, of_month) in parts.items() if (day := _date(year, month, of_month))}


def _in_words(text: str) -> tuple[str, str, str] | None:
    """Year, month and day. The month is the last such word, as Tuesday is `mar` too in Romance languages."""
    months = [_MONTH_OF[word] for word in re.findall("[a-z]+", text) if word in _MONTH_OF]
    numbers = re.findall(r"\d+", text)
    if not months or len(numbers) != 2:
        return None
    day, year = numbers[::-1] if len(numbers[0]) == 4 else numbers
    return year, str(months[-1]), day


def _date(year: str, month: str, day: str) -> date | None:
    if len(year) in (2, 4) and len(day) <= 2:
        century = 0 if len(year) == 4 else 1900 if int(year) >= _CENTURY_TURNS else 2000
        with suppress(ValueError):
            return date(century + int(year), int(month), int(day)) if century or year[:2] in ("19", "20") else None
    return None
