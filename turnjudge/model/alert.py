"""When a run of trouble is worth an alert. A run weighs the sum of its dissatisfied turns' probabilities."""

from dataclasses import dataclass

from turnjudge.arrays import Number, require

_ENDING_TURNS = 2  # satisfied ones in a row; a caller answers calmly between a bot's stumbles


@dataclass(frozen=True)
class Alert:
    threshold: Number = 1.0  # which no single turn can pass
    summary: str = ""  # how it did on held-out calls, if `train` set it

    def __post_init__(self) -> None:
        require(self.threshold >= 0, "needs an alert threshold of 0 or more")


@dataclass(frozen=True)
class Run:
    """The run of trouble that a call is in. Its weight is 0 if there is none."""

    weight: float = 0.0
    calm_turns: int = 0

    def then(self, p: float, dissatisfied: bool) -> "Run":
        if dissatisfied:
            return Run(self.weight + p)
        return Run(self.weight, self.calm_turns + 1) if self.calm_turns + 1 < _ENDING_TURNS else Run()
