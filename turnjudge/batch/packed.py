"""A call's result as text and bytes. Workers pack and unpack it, and the main process only stores and passes it on."""

import json
import math
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields, replace
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from turnjudge.batch.task import Measured
from turnjudge.schema.call import Call, Turn

_BESIDE_FILE = attrgetter(*(field.name for field in fields(Turn)[1:]))


class Packed(NamedTuple):
    located: str  # JSON: the turns with their words, and the notes
    outcome: str  # JSON: each turn's status, and the problems
    numbers: bytes  # a row for each of the customer's turns: its start, its end and its features
    cause: str = ""
    transient: bool = False

    @classmethod
    def of(cls, result: Measured) -> "Packed":
        files = {file: number for number, file in enumerate(result.call.files)}
        turns = [[turn.file and files[turn.file], *_BESIDE_FILE(turn)] for turn in result.located]
        times = np.reshape([(turn.start, turn.end) for turn in result.turns], (-1, 2))
        numbers = np.hstack([times, result.features])[_customers(result.turns)].astype("<f8").tobytes()
        outcome = json.dumps([result.statuses, result.problems])
        return cls(json.dumps([turns, result.notes]), outcome, numbers, result.cause, result.transient)

    def outline(self, call: Call) -> tuple[int, list[str], list[tuple[str, str]]]:
        """The number of rows, the problems and the notes. Most calls have no notes, and then no turn is parsed."""
        with _reading(call):
            statuses, problems = json.loads(self.outcome)
            return len(statuses), problems, [] if self.located.endswith(", []]") else json.loads(self.located)[1]

    def unpacked(self, call: Call, columns: "Columns") -> Measured:
        """All that the rows of a call that did not fail are made from."""
        with _reading(call):
            turns, statuses = turns_in(self.located, call), json.loads(self.outcome)[0]
            numbers, customers = np.frombuffer(self.numbers, "<f8").reshape(-1, columns.width), _customers(turns)
            features = np.full((len(statuses), len(columns.wanted)), np.nan)
            for at, (start, end) in zip(customers, numbers[:, :2].tolist(), strict=True):
                if math.isnan(turns[at].end - turns[at].start):  # it is its whole file
                    turns[at] = replace(turns[at], start=start, end=end)
            features[customers] = numbers[:, columns.wanted]
            return Measured(call, turns=turns, features=features, statuses=statuses)


class Columns(NamedTuple):
    """Where some features lie among the `numbers`, which may hold a larger set."""

    width: int
    wanted: np.ndarray


def turns_in(located: str, call: Call) -> list[Turn]:
    files = call.files
    with _reading(call):
        return [Turn(None if file is None else files[file], *rest) for file, *rest in json.loads(located)[0]]


@contextmanager
def _reading(call: Call) -> Iterator[None]:
    try:
        yield
    except (ValueError, LookupError, TypeError):
        raise sqlite3.DatabaseError(f"the row of call {call.id} cannot be read") from None


def _customers(turns: list[Turn]) -> list[int]:
    return [number for number, turn in enumerate(turns) if turn.role == "customer"]
