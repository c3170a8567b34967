"""A comparison, as `compare` returns it."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from turnjudge.errors import examples
from turnjudge.evaluation.comparisons.contrasts import BETTER, MODEL, TOO_FEW, WORSE
from turnjudge.evaluation.comparisons.estimates import FEWEST_CALLERS
from turnjudge.evaluation.comparisons.outcomes import Outcome


@dataclass(frozen=True)
class Comparison:
    """Groups of calls side by side, or the changes of the latest week."""

    groups: pd.DataFrame  # a row a group, with its mean, its difference and a verdict
    outcome: Outcome
    by: str | None  # None for the latest week's changes
    baseline: str | None  # a group, or the weeks before the latest; None for all the other calls
    week: str | None
    trust_model: bool
    notes: list[str]  # sentences on what was left out, and on what the figures rest on

    @property
    def worse(self) -> list[str]:
        """The groups that fail a release. The model's opinion alone fails none, unless it is trusted."""
        return self._names(WORSE, backed=True) + (self._names(WORSE, backed=False) if self.trust_model else [])

    @property
    def summary(self) -> str:
        """The verdicts in plain words."""
        found = [
            f"{verdict.capitalize()}{opinion}: {examples(names, 8)}."
            for verdict in (WORSE, BETTER)
            for backed, opinion in ((True, ""), (False, ", in the model's opinion alone"))
            if (names := self._names(verdict, backed=backed))
        ]
        if self._names(WORSE, backed=False) and not self.trust_model:
            found.append("The model's opinion fails a release only with --trust-model.")
        judged = self.groups[self.groups["verdict_basis"].notna() & (self.groups["verdict"] != TOO_FEW)]
        if judged.empty:
            return f"There are too few callers to tell: both sides need {FEWEST_CALLERS}."
        opinion = ", in the model's opinion alone" if (judged["verdict_basis"] == MODEL).all() else ""
        return " ".join(found) or f"{'No group clearly differs' if self.by else 'Nothing clearly changed'}{opinion}."

    def to_dict(self) -> dict[str, Any]:
        """As plain values, which `compare --json` prints."""
        return {
            "of": self.outcome.key,
            "title": self.outcome.title,
            "by": self.by,
            "week": self.week,
            "baseline": self.baseline,
            "groups": self.groups.astype(object).where(self.groups.notna(), None).to_dict("records"),
            "worse": self.worse,
            "summary": self.summary,
            "notes": self.notes,
        }

    def _names(self, verdict: str, *, backed: bool) -> list[str]:
        rows = self.groups[(self.groups["verdict"] == verdict) & ((self.groups["verdict_basis"] != MODEL) == backed)]
        return names_in(rows).tolist()


def names_in(groups: pd.DataFrame) -> pd.Series:
    """Among the changes of all columns, a group is named as `--where` would select it."""
    return (groups["column"] + "=" + groups["group"]).fillna(groups["group"]) if "column" in groups else groups["group"]
