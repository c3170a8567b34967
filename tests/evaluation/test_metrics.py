import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr
from sklearn.metrics import balanced_accuracy_score, f1_score, roc_auc_score

from turnjudge.evaluation import metrics


@given(st.integers(0, 999))
def test_figures_equal_scikit_learns_and_scipys(seed):
    rng = np.random.default_rng(seed)
    labels, scores = np.r_[0, 1, rng.integers(2, size=40)], rng.integers(6, size=42) * 1.0
    counts = metrics.confusion(labels, (scores > 2) * 1.0, rng.integers(4, size=42)).sum(axis=0)
    assert metrics.uaf(counts) == pytest.approx(f1_score(labels, scores > 2, average="macro"))
    assert metrics.uar(counts) == pytest.approx(balanced_accuracy_score(labels, scores > 2))
    assert metrics.auc(labels, scores) == pytest.approx(roc_auc_score(labels, scores))
    assert metrics.spearman(scores, labels * 1.0) == pytest.approx(spearmanr(scores, labels).statistic, abs=1e-12)


def test_guessing_at_the_class_frequencies_gives_a_half():
    labels = np.array([1] + [0] * 9)
    assert metrics.uaf(metrics.confusion(labels, np.full(10, 0.1), np.zeros(10, int))[0]) == pytest.approx(0.5)


def test_the_interval_is_wider_where_errors_belong_to_speakers():
    labels, turn = np.arange(400) % 2, np.arange(400)
    flagged = np.where(turn < 100, 1 - labels, labels) * 1.0
    spread, bunched = (metrics.uaf_interval(metrics.confusion(labels, flagged, g)) for g in (turn // 2 % 8, turn // 50))
    assert bunched[0] < spread[0] <= 0.75 <= spread[1] < bunched[1]


def test_faultless_results_of_few_units_leave_doubt():
    labels = np.arange(20.0) % 2
    assert 0.8 < metrics.uaf_interval(metrics.confusion(labels, labels, np.arange(20) // 2))[0] < 0.9
    assert metrics.spearman_interval(np.arange(10.0), np.arange(10.0), np.arange(10))[0] < 0.9


def test_only_an_interval_near_chance_is_widened():
    assert metrics.widened_near_chance(0.6, [0.4, 0.75], 0.0) == [0.4, 0.75]
    assert metrics.widened_near_chance(0.05, [0.01, 0.09], 0.0) == pytest.approx([-0.0066, 0.1065], abs=1e-3)
    assert metrics.widened_near_chance(0.46, [0.43, 0.49], 0.5) == pytest.approx([0.4177, 0.5025], abs=1e-3)
