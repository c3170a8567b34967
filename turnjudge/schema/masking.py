"""Masking long numbers and e-mail addresses in a table."""

import re

import pandas as pd

from turnjudge.schema.columns import PATH_COLUMNS, TURN_COLUMNS
from turnjudge.schema.masked_text import MASKS, NUMBER, masked, masked_by_party

_CARD = re.compile(r"[2-6](?:[ -]?\d){14,15}")
_NOT_FREE_TEXT = (TURN_COLUMNS | {*PATH_COLUMNS, "url"}) - {"act", "word"}


def masked_table(turns: pd.DataFrame) -> pd.DataFrame:
    """A turn table of whole calls. In the user's own columns, sentences and card numbers are masked, not ids."""
    changed = {}
    for name in (name for name, dtype in turns.dtypes.items() if dtype.kind == "O" and name not in _NOT_FREE_TEXT):
        cells = turns[name].dropna().unique().tolist() if pd.api.types.is_string_dtype(turns[name].dropna()) else []
        if hidden := {cell: new for cell in cells if (new := masked(cell) if name == "act" else _cell(cell)) != cell}:
            changed[name] = turns[name].mask(turns[name].isin(hidden), turns[name].map(hidden))
    if "text" in turns:
        said = turns["text"].astype("str").fillna("").tolist()
        parties = turns.reindex(columns=["call", "role"]).astype("str").fillna("")
        texts = masked_by_party(said, zip(parties["call"].tolist(), parties["role"].tolist(), strict=True))
        if texts != said:
            changed["text"] = pd.Series(texts, turns.index, "str").where(turns["text"].notna())
    return turns.assign(**changed) if changed else turns


def is_masked(texts: pd.Series) -> pd.Series:
    return texts.astype("str").str.contains("|".join(map(re.escape, MASKS)), na=False)


def _cell(cell: str) -> str:
    if _CARD.fullmatch(cell.strip()):
        digits = [int(digit) for digit in reversed(cell) if digit.isdigit()]
        luhn = sum(digits[::2]) + sum(2 * digit - 9 * (digit > 4) for digit in digits[1::2])
        return cell if luhn % 10 else NUMBER
    return masked(cell) if sum(word.strip(".,:;!?").isalpha() for word in cell.split()) > 1 else cell
