from math import log

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from turnjudge.evaluation.higashinaka.criteria import (
    beaten,
    common_span,
    criteria,
    divergence,
    fill_forward,
    steel_dwass,
)
from turnjudge.evaluation.higashinaka.folds import ratings_of_path


def from_paper(*sequences):
    return pd.DataFrame(dict(enumerate(sequences))).replace(0, np.nan)


def to_paper(ratings):
    return pd.DataFrame(ratings).fillna(0).T.to_numpy().tolist()


def test_the_state_sequences_of_section_3():
    def ratings(states):  # the paper numbers states from 1, two to a rating
        return ratings_of_path((np.array(states) - 1) // 2, np.array([1.0, 2.0]))

    assert to_paper(ratings([4, 2, 1, 3, 2])) == [[2, 1, 1, 2, 1]]
    assert to_paper(ratings([1, 4, 5, 6, 2])) == [[1, 2, 0, 0, 1]]
    assert to_paper(fill_forward(pd.DataFrame(ratings([1, 4, 5, 6, 2])), np.zeros(5))) == [[1, 2, 2, 2, 1]]
    assert to_paper(ratings([7, 8, 3])) == [[0, 0, 2]]  # doubled common states


def test_the_cropping_of_section_4_3():
    filled = fill_forward(from_paper([0, 5, 6, 0, 4], [0, 0, 1, 2, 0], [1, 2, 3, 4, 5]), np.zeros(5))
    assert to_paper(filled) == [[0, 5, 6, 6, 4], [0, 0, 1, 2, 2], [1, 2, 3, 4, 5]]
    assert to_paper(filled[common_span(filled)]) == [[6, 6, 4], [1, 2, 2], [3, 4, 5]]


def test_filling_stops_at_the_end_of_a_dialogue():
    assert to_paper(fill_forward(from_paper([3, 0, 0, 2]), np.array([0, 0, 1, 1]))) == [[3, 3, 0, 2]]


def test_each_criterion_worked_out_on_paper():
    reference, hypothesis = np.array([1, 1, 1, 3, 3, 1]), np.array([1, 2, 1, 1, 3, 3])
    found = criteria(reference, hypothesis, np.array([0, 0, 0, 0, 1, 1]), np.array([1, 2, 3]))
    assert found == pytest.approx(
        {
            "mr": (2 / 4 + 1 / 2) / 2,
            "mae": (3 / 4 + 2 / 2) / 2,  # pooled, it would be 5 / 6
            "kl": (3.5 * log(3.5 / 4.5) + 1.5 * log(1.5 / 0.5) + 2.5 * log(2.5 / 2.5)) / 7.5,
            "mr_per_rating": (2 / 4 + 1 / 2) / 2,  # the reference has no 2
            "mae_per_rating": (3 / 4 + 2 / 2) / 2,
        }
    )


def test_a_constant_gains_nothing_per_rating():
    found = criteria(np.array([3, 3, 3, 1, 4]), np.full(5, 3), np.array([0, 0, 0, 0, 1]), np.arange(1, 6))
    assert (found["mr"], found["mae"]) == (3 / 8, 3 / 4)
    assert (found["mr_per_rating"], found["mae_per_rating"]) == (1 / 3, 1)


@given(st.lists(st.tuples(st.integers(0, 6), st.integers(0, 6)), min_size=1, max_size=40))
def test_divergence_equals_scipys(pairs):
    reference, hypothesis = np.array(pairs).T
    counts = [np.bincount(ratings, minlength=7) + 0.5 for ratings in (hypothesis, reference)]
    assert divergence(reference, hypothesis, np.arange(7)) == pytest.approx(stats.entropy(*counts))


def test_steel_dwass_of_two_samples_is_the_rank_sum_test():
    samples = pd.DataFrame(np.random.default_rng(0).integers(5, size=(30, 2)) + np.array([0, 1]), columns=["b", "a"])
    wanted = stats.mannwhitneyu(samples["a"], samples["b"], use_continuity=False, method="asymptotic").pvalue
    assert steel_dwass(samples).loc["a", "b"] == pytest.approx(wanted)


def test_only_clear_differences_are_marked():
    base = np.linspace(0, 1, 40)
    lucky = np.r_[base[:-1] - 1, 1000]  # the highest mean, and the lowest ranks
    figures = pd.DataFrame({"low": base, "near": base + 0.01, "high": base + 1, "lucky": lucky})
    assert beaten(figures, steel_dwass(figures)) == {"low": [], "near": [], "high": ["low", "near"], "lucky": []}


def test_samples_without_spread_do_not_differ():
    assert (steel_dwass(pd.DataFrame({"a": [1.0] * 5, "b": [1.0] * 5})) == 1).all(axis=None)


@pytest.mark.parametrize("seed", range(3))
def test_steel_dwass_equals_that_of_scikit_posthocs(seed):
    posthocs = pytest.importorskip("scikit_posthocs", reason="needs the test extra")
    samples = pd.DataFrame(
        np.random.default_rng(seed).integers(6, size=(25, 4)) + np.array([0, 0, 1, 2]), columns=list("abcd")
    )
    theirs = posthocs.posthoc_dscf(samples.melt(), val_col="value", group_col="variable")
    np.testing.assert_allclose(steel_dwass(samples), theirs, rtol=1e-6, atol=1e-12)
