"""Masking long numbers and e-mail addresses in a table."""

import re

import pandas as pd

from turnjudge.schema.columns import PATH_COLUMNS, TURN_COLUMNS
from turnjudge.schema.cue import UNSPACED
from turnjudge.schema.masked_text import MASKS, masked, masked_by_party

_CARD = re.compile(
    r"(?<![\w.,:-])(?:(?:[3-6]\d|2[2-7])\d\d([ .-]?)\d{4}\1\d{4}\1\d{4}|3[47]\d\d([ .-]?)\d{6}\2\d{5})(?![.,:-]?\w)"
)
_WORD = re.compile(r"(?![A-Z]{3,4}\b)\b[^\W\d_]{2,}\b")  # not a currency or a time zone
_UNSPACED = re.compile(f"[{UNSPACED}]")
_REDACTED = r"(?i:\[(?:pii|redacted|(?:\w+_)?(?:number|phone|email|cvv|pin|ssn)(?:_\w+)?)\])"  # by a transcript's maker
_CALENDAR = """
    monday tuesday wednesday thursday friday saturday sunday january february march april may june july august september
    october november december
"""
_OF_DATES = {"am", "pm", "at", "utc", "gmt", *(name[:length] for name in _CALENDAR.split() for length in (3, None))}
_WORTH_A_LOOK = rf"\s|[{UNSPACED}]|(?:^|[^\d.,])\d{{4}}[.-]?\d{{4}}"  # a table may have millions of ids and decimals
_NOT_FREE_TEXT = (TURN_COLUMNS | {*PATH_COLUMNS, "url"}) - {"act", "word"}


def masked_table(turns: pd.DataFrame) -> pd.DataFrame:
    """A turn table of whole calls. In the user's own columns, sentences and card numbers are masked, not ids."""
    changed = {}
    for name in (name for name, dtype in turns.dtypes.items() if dtype.kind == "O" and name not in _NOT_FREE_TEXT):
        values = turns[name].astype("str")
        cells = (values.dropna() if name == "act" else values[values.str.contains(_WORTH_A_LOOK)]).unique().tolist()
        if hidden := {cell: new for cell in cells if (new := masked(cell) if name == "act" else _cell(cell)) != cell}:
            changed[name] = values.mask(values.isin(hidden), values.map(hidden))
    if "text" in turns:
        said = turns["text"].astype("str").fillna("").tolist()
        parties = turns.reindex(columns=["call", "role"]).astype("str").fillna("")
        texts = masked_by_party(said, zip(parties["call"].tolist(), parties["role"].tolist(), strict=True))
        if texts != said:
            changed["text"] = pd.Series(texts, turns.index, "str").where(turns["text"].notna())
    return turns.assign(**changed) if changed else turns


def changed_columns(given: pd.DataFrame, hidden: pd.DataFrame) -> list[str]:
    """Where `masked_table` found anything."""
    return [] if hidden is given else [name for name in given if not given[name].equals(hidden[name])]


def is_masked(texts: pd.Series) -> pd.Series:
    return texts.astype("str").str.contains("|".join([*map(re.escape, MASKS), _REDACTED]), na=False)


def _cell(cell: str) -> str:
    is_prose = len(cell.split()) > 1 and any(word.casefold() not in _OF_DATES for word in _WORD.findall(cell))
    return masked(cell) if is_prose or _UNSPACED.search(cell) or any(map(_is_card, _CARD.finditer(cell))) else cell


def _is_card(found: re.Match[str]) -> bool:
    """By its spaces, or else by Luhn's check digit."""
    digits = [int(digit) for digit in reversed(found[0]) if digit.isdigit()]
    return " " in found[0] or not (sum(digits[::2]) + sum(2 * own - 9 * (own > 4) for own in digits[1::2])) % 10
