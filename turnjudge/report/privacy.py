"""Taking out what was said."""

import pandas as pd

_QUOTING_PIECE = r"(?:[^;\s][^;]*)?“.*?”[^;]*"
_MOST_WORDS = 3  # in the name of a category


def without_words(turns: pd.DataFrame) -> pd.DataFrame:
    """Scored turns without their text, and with evidence that quotes none of it."""
    evidence = turns["evidence"].astype("str").str.replace(_QUOTING_PIECE, "the words", regex=True)
    evidence = evidence.str.replace(r"the words(.*); the words", r"the words\1", regex=True)
    return turns.drop(columns=["text", "word"], errors="ignore").assign(evidence=evidence)


def is_category(values: pd.Series) -> bool:
    """Whether a column holds short names that calls share, such as queues, rather than comments or summaries."""
    distinct = values.dropna().drop_duplicates()
    short = (distinct.str.split().str.len() <= _MOST_WORDS).all()
    return bool(short and 2 * len(distinct) <= values.count())
