"""What the page takes from the scored turns of some whole calls. A worker can make it."""

from dataclasses import dataclass

import pandas as pd

from turnjudge.report.page.precursors import Steps, steps_of
from turnjudge.report.page.silences import Silences, add_silences
from turnjudge.report.page.turns import call_lines, page_turns, turns_script
from turnjudge.report.privacy import without_words
from turnjudge.report.tables import turning_points
from turnjudge.schema.columns import feature_columns


@dataclass(frozen=True)
class PagePart:
    script: bytes  # each part has its own, so that a call opens quickly
    lines: pd.DataFrame  # a row for each call
    has_words: bool
    steps: Steps | None
    silences: Silences

    @classmethod
    def of(cls, scored: pd.DataFrame, *, private: bool) -> "PagePart":
        """Each call's rows must lie together."""
        scored, silences = scored.drop(columns=feature_columns(scored)).reset_index(drop=True), Silences()
        add_silences(silences, scored)
        shown = without_words(scored) if private else scored
        turns = page_turns(shown)
        lines = call_lines(turns, turning_points(scored)["turn"])
        return cls(turns_script(turns), lines, bool(turns["text"].notna().any()), steps_of(shown), silences)
