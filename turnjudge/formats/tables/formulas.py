"""Keeping text as text in CSV cells that a spreadsheet would run as formulas."""

import pandas as pd

_FORMULA = r"'*(?:[=+\-@\t\r]|\s+[=+\-@])"
_NUMBER = r"[+-]?\d+(?:\.\d*)?(?:[eE][+-]?\d+)?"
_KEPT_AS_TEXT = r'^="([^"]*)"$'  # how exports keep a spreadsheet from dropping an id's zeros


def guard(cells: pd.Series) -> pd.Series:
    """Put an apostrophe before text that starts like a formula."""
    risky = cells.str.match(_FORMULA, na=False) & ~cells.str.fullmatch(_NUMBER, na=False)
    return cells.mask(risky, "'" + cells) if risky.any() else cells


def unguard(cells: pd.Series) -> pd.Series:
    """Undo `guard`, and the `="007"` of other programs."""
    if not cells.str.match("['=]", na=False).any():
        return cells
    cells = cells.str.replace(_KEPT_AS_TEXT, r"\1", regex=True)
    return cells.mask(cells.str.match("'" + _FORMULA, na=False), cells.str[1:])
