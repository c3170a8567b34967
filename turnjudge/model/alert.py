"""When a run of dissatisfied turns is worth an alert. A run weighs the sum of its turns' probabilities."""

from dataclasses import dataclass

from turnjudge.arrays import Number, require


@dataclass(frozen=True)
class Alert:
    threshold: Number = 1.0  # which no single turn can pass
    summary: str = ""  # how it did on held-out calls, if `train` set it

    def __post_init__(self) -> None:
        require(self.threshold >= 0, "needs an alert threshold of 0 or more")


def run_weight(before: float, p: float, dissatisfied: bool) -> float:
    """That of the run up to a turn, from that up to the turn before."""
    return before + p if dissatisfied else 0.0
