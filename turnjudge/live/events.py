"""What a live call reports, and when a run of its turns raises an alert."""

import json
from dataclasses import asdict, dataclass, replace
from typing import Literal

from turnjudge.model.alert import Run


@dataclass(frozen=True)
class Event:
    """A judgment of one of the customer's turns. What is not known is None.

    A later `turn` event with the same number replaces an earlier one. An `alert` repeats the turn that raised it.
    """

    kind: Literal["turn", "alert"]
    turn: int  # among the customer's, from 1
    start: float | None  # seconds into the call's audio
    end: float | None
    p_dissatisfied: float | None = None
    judgment: Literal["satisfied", "dissatisfied"] | None = None
    evidence: str | None = None

    def to_json(self, call: str) -> str:
        """One line, as the server sends it."""
        return json.dumps({"call": call, **asdict(self)})


class Alarm:
    """Raises one alert in each run of trouble that grows heavier than `threshold`."""

    def __init__(self, threshold: float) -> None:
        self._threshold = threshold
        self._turn = self._raised_at = 0
        self._before = self._run = Run()

    def alerts(self, event: Event) -> list[Event]:
        """For the latest turn, which may be given again when its words come late."""
        if event.turn != self._turn:
            self._turn, self._before = event.turn, self._run
        if event.p_dissatisfied is None:
            return []
        self._run = self._before.then(event.p_dissatisfied, event.judgment == "dissatisfied")
        if not self._run.weight and self._raised_at != event.turn:
            self._raised_at = 0
        if self._raised_at or self._run.weight <= self._threshold:
            return []
        self._raised_at = event.turn
        return [replace(event, kind="alert")]
