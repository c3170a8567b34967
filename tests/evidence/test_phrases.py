import numpy as np
import pandas as pd
import pytest

from turnjudge.evidence.features import Features, Scaling
from turnjudge.evidence.phrases import in_plain_words
from turnjudge.evidence.quotes import quoted, weightiest_phrase

USUAL = {"intensity_mean": 60, "pitch_mean": 200, "syllable_rate": 4, "duration": 2, "mfcc3_mean": 0}


def sound(*turns, at=-1, causal=False):
    table = pd.DataFrame([USUAL | turn for turn in turns], dtype=float)
    scaling = Scaling(("mfcc3_mean",), np.zeros(1), np.ones(1))
    features, call = Features(table.columns, table.to_numpy()), np.zeros(len(table), int)
    ((piece,),) = in_plain_words(np.ones((1, 1)), scaling, features, np.arange(len(table))[[at]], call, causal)
    return piece[1]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"intensity_mean": 66, "pitch_mean": 240, "syllable_rate": 6}, "spoke louder, higher and faster than before"),
        ({"intensity_mean": 55, "pitch_mean": np.nan}, "spoke more quietly than before"),
        ({"intensity_mean": 62, "pitch_mean": 215, "mfcc3_mean": 9}, "the voice, though it is much as before"),
        ({"syllable_rate": 8, "duration": 0.9}, "the voice, though it is much as before"),
    ],
)
def test_only_differences_that_can_be_heard_are_named(change, words):
    assert sound({}, {}, change, {"intensity_mean": 90}, at=2) == words


def test_a_first_turn_is_compared_with_later_ones_unless_those_are_unknown():
    assert sound({"pitch_mean": 300}, {}, at=0) == "spoke higher than later in the call"
    assert "no other turn" in sound({"pitch_mean": 300}, {}, at=0, causal=True)


def test_a_quote_is_a_clause_and_never_a_filler():
    weights = {"the": 3, "well": 9, "third": 1, "third time": 1}
    assert weightiest_phrase("Well, it's the third time! Fix the line.", weights) == "it's the third time!"
    assert weightiest_phrase("Well, okay.", weights) == ""
    assert weightiest_phrase("one two " * 9 + "third time " + "ten " * 9, weights).count("third time") == 1
    assert quoted("a; “b” | " + "word " * 50, 20) == '“a, "b" / word word…”'
