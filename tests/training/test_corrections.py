"""Which turn a mark lands on, and what `train` says about those that it cannot simply add."""

import numpy as np
import pandas as pd
import pytest

from tests.moods import moody_calls
from turnjudge.training.corrections import with_corrections
from turnjudge.training.dataset import CORRECTION, Recipe, dataset_of

TURNS = pd.DataFrame(
    [("agent", 0, 2), ("customer", 3, 3.4), ("customer", 5, 7), ("customer", 7.5, 10.5), ("customer", 20, 40)],
    columns=["role", "start", "end"],
).assign(call="a")


def corrected(*marks):
    table = pd.DataFrame(marks, columns=["start", "end", "turn", "label"]).assign(call="a")
    return with_corrections(TURNS, table)[CORRECTION].dropna().to_dict()


@pytest.mark.parametrize(
    ("start", "end", "number", "row"),
    [
        pytest.param(3.1, 3.25, 4, 1, id="a short turn, with margins now"),
        pytest.param(5, 10.5, 2, 3, id="split in two"),
        pytest.param(20, 28, 4, 4, id="joined to the next"),
        pytest.param(np.nan, np.nan, 3, 2, id="no times"),
        pytest.param(6.8, 7.7, 3, None, id="between two"),
        pytest.param(21, 22, 5, None, id="a word in a long turn"),
        pytest.param(0, 2, 1, None, id="the agent's"),
    ],
)
def test_a_mark_finds_its_turn_or_is_named(start, end, number, row, caplog):
    found = corrected((start, end, number, "satisfied"), (3, 3.4, 2, "satisfied"))
    assert found.keys() == {1, row} - {None}
    assert ("1 marks match no customer's turn" in caplog.text) == (row is None)


def test_the_later_of_two_contrary_marks_counts_and_is_named(caplog):
    assert corrected((5, 7, 3, "satisfied"), (4.9, 7.1, 3, "dissatisfied")) == {2: "dissatisfied"}
    assert "1 marks overrule an earlier one" in caplog.text


def test_a_correction_replaces_a_label_and_leaves_one_that_it_agrees_with(caplog):
    table = moody_calls(20)
    marks = table.query("label == 'satisfied'")[:3][["call", "start", "end"]]
    table = with_corrections(table, marks.assign(label=["dissatisfied", "dissatisfied", "satisfied"]))
    supervision = dataset_of(table, Recipe(), "table").supervision
    assert supervision.label[supervision.picked].tolist() == [1, 1]
    assert supervision.sampled.sum() == table["label"].count() - 2
    assert "3 corrections are on labelled turns: 2 replace the label" in caplog.text
