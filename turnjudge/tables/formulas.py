"""Keeping text as text in CSV cells that a spreadsheet would run as formulas."""

import pandas as pd

_FORMULA = r"'*(?:[=+\-@\t\r]|\s+[=+\-@])"
_NUMBER = r"[+-]?\d+(?:\.\d*)?(?:[eE][+-]?\d+)?"


def guard(cells: pd.Series) -> pd.Series:
    """Put an apostrophe before text that starts like a formula."""
    risky = cells.str.match(_FORMULA, na=False) & ~cells.str.fullmatch(_NUMBER, na=False)
    return cells.mask(risky, "'" + cells) if risky.any() else cells


def unguard(cells: pd.Series) -> pd.Series:
    """Undo `guard`."""
    guarded = cells.str.match("'" + _FORMULA, na=False)
    return cells.mask(guarded, cells.str[1:]) if guarded.any() else cells
