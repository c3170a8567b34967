"""What an evaluation counts: labelled turns or, where those are too few, rated calls."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from turnjudge.evaluation import metrics
from turnjudge.evaluation.turns.folds import OutOfFold
from turnjudge.training.supervision import Supervision

FEWEST = 10  # labelled turns of each class, or rated calls, that a verdict needs


@dataclass(frozen=True)
class Units:
    """One entry a customer turn, or one a call; NaN where nothing is given."""

    name: str  # "turns" or "calls"
    labels: np.ndarray
    ratings: np.ndarray
    group: np.ndarray
    cross_validated: bool = True  # if not, no model has learnt from any of them

    @classmethod
    def turns(cls, truth: Supervision) -> "Units":
        return cls("turns", np.where(truth.sampled, truth.label, np.nan), truth.rating, truth.group)

    @classmethod
    def calls(cls, truth: Supervision) -> "Units":
        return cls("calls", *(values[truth.firsts] for values in (truth.call_label, truth.call_rating, truth.group)))

    @classmethod
    def chosen(cls, truth: Supervision, *, by_turns: bool) -> "Units":
        """The turns if they are asked for, unless only the calls are enough for a verdict."""
        turns, calls = cls.turns(truth), cls.calls(truth)
        return turns if by_turns and (not turns.shortage() or calls.shortage()) else calls

    @property
    def labelled(self) -> np.ndarray:
        return ~np.isnan(self.labels)

    @property
    def counted(self) -> np.ndarray:
        return self.labelled if self.name == "turns" else ~np.isnan(self.ratings)

    def shortage(self) -> str | None:
        """Why these are too few for a verdict, if they are."""
        if self.name == "turns":
            satisfied, dissatisfied = np.bincount(self.labels[self.labelled].astype(int), minlength=2)
            if min(satisfied, dissatisfied) < FEWEST:
                return f"{dissatisfied:,} dissatisfied and {satisfied:,} satisfied, where {FEWEST} of each are needed"
        elif (rated := self.counted.sum()) < FEWEST:
            return f"{rated}, where {FEWEST} are needed"
        elif not np.ptp(self.ratings[self.counted]):
            return "all have the same rating"
        return "all are of one speaker or call" if len(np.unique(self.group[self.counted])) < 2 else None

    def widened(self, value: float, interval: list[float], chance: float) -> list[float]:
        return metrics.widened_near_chance(value, interval, chance) if self.cross_validated else interval

    def rows(self, predicted: OutOfFold) -> pd.DataFrame:
        return predicted.turns if self.name == "turns" else predicted.calls

    def confusion(self, flagged: np.ndarray) -> np.ndarray:
        """(groups, 2, 2), as `metrics.confusion` gives it; all zero without labels."""
        return metrics.confusion(self.labels, flagged, self.group)

    def baselines(self) -> dict[str, float]:
        """How often each baseline flags. They know the classes' shares among all units: those of a fold's training
        part run against its held-out part, which would make them easy to beat.
        """
        share = float(self.labels[self.labelled].mean()) if self.labelled.any() else 0.0
        return {"majority": float(share > 0.5), "chance": share}
