"""Ratings find their calls, and only theirs."""

import pandas as pd
import pytest

from turnjudge.errors import TurnjudgeError
from turnjudge.tables.join import in_calls, match_ratings, with_ratings

CALLS = ["007", "1700000000.42", "jan/a", "feb/a", "jan/Zoë", "abc_20240105T10:15_UTC"]


@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("007.WAV", "007"),
        ("1700000000.42", "1700000000.42"),
        ("feb\\a.wav", "feb/a"),
        ("D:/export/jan/a.mp3", "jan/a"),
        ("zoe\u0308", "jan/Zoë"),
        ("abc", "abc_20240105T10:15_UTC"),
    ],
)
def test_id_spellings(name, call):
    assert match_ratings(pd.DataFrame({"call": [name]}), CALLS).index.tolist() == [call]


def test_strays_and_doubles_are_reported(caplog):
    names = ["7", "a", "mar/a", "1700000000.43", "007", "007.wav"]
    matched = match_ratings(pd.DataFrame({"call": names, "call_rating": [1, 1, 1, 1, 4, 5]}), CALLS)
    assert matched["call_rating"].to_dict() == {"007": 4.5}
    assert "3 ratings match no call: 7, mar/a, 1700000000.43" in caplog.text
    assert "a (jan/a, feb/a)" in caplog.text and "rated twice" in caplog.text


def test_no_match_shows_both_kinds_of_id():
    with pytest.raises(TurnjudgeError, match="They name x; the calls are 007"):
        match_ratings(pd.DataFrame({"call": ["x"]}), CALLS)


def test_the_sheet_names_only_the_customer():
    turns = in_calls(pd.DataFrame({"call": ["a", "b", "a"], "role": ["agent", "customer", "customer"]}))
    joined = with_ratings(turns, pd.DataFrame({"speaker": ["Ann"], "customer": ["left"]}, ["a"]))
    assert joined.fillna("").to_numpy().tolist() == [
        ["a", "agent", ""],
        ["a", "customer", "Ann"],
        ["b", "customer", ""],
    ]
