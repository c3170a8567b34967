"""What a source of evidence is. To add one, subclass `Source` and name the class in `registry.py`."""

from collections.abc import Iterable
from typing import Any, ClassVar, Protocol

import numpy as np
import pandas as pd

from turnjudge.evidence.exchanges import Exchanges
from turnjudge.evidence.learning import Learner

MOST_PIECES = 3  # in an explanation
Piece = tuple[float, str]  # a part of a turn's score, and what to call it


class Source(Protocol):
    """A frozen dataclass of fitted values, which a model stores as JSON. Its scores rise with dissatisfaction."""

    title: ClassVar[str]  # as in "It judges by the words"
    needs: ClassVar[str]  # as in "The table has no `text`"
    carries_mood: ClassVar[bool] = False  # so that it lasts over turns, and counts against the caller's usual
    marks_events: ClassVar[bool] = False  # so that it shows the other sources where in a call the trouble lies
    repeats: ClassVar[str] = ""  # the name of a source that says most of what this one does
    is_pretrained: ClassVar[bool] = False  # so that it is used only when asked for

    @classmethod
    def observe(cls, exchanges: Exchanges) -> Any:
        """Its inputs: one for each customer turn, in anything that an array of turns can index."""

    @classmethod
    def learner(cls, inputs: Any, call: np.ndarray, caller: np.ndarray) -> Learner | None:
        """What fits it, if there is anything to learn from."""

    def continued(self, inputs: Any, call: np.ndarray, caller: np.ndarray) -> Learner | None:
        """What fits it further, with bases whose `start` is this source. None if it does not suit the inputs."""
        return None

    @classmethod
    def without_future(cls, inputs: Any) -> Any:
        """The inputs less what only later turns show, if causal scoring needs weights of its own for that."""
        return None

    def is_in(self, turns: pd.DataFrame) -> bool:
        """Whether a turn table has the columns that it reads."""

    def scores(self, inputs: Any) -> np.ndarray:
        """Log odds, but for a constant. NaN for a turn of which it knows nothing."""

    def explain(self, inputs: Any, turns: np.ndarray, call: np.ndarray, causal: bool) -> Iterable[list[Piece]]:
        """The weightiest parts of the score of each of `turns`."""

    def gaps(self, inputs: Any, missing: np.ndarray) -> np.ndarray:
        """The turns that lack something that it reads, given those whose score is `missing`."""
        return missing

    def readable(self, turns: pd.DataFrame, causal: bool) -> pd.DataFrame:
        """The turn table, made fit for `observe`."""
        return turns

    @classmethod
    def stored_as(cls) -> Any:
        return cls

    @property
    def is_weak(self) -> bool:
        """Whether it only adds to other sources, and must not judge a turn in their place."""
        return False
