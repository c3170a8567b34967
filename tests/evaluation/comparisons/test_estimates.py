"""The estimates, against ppi-python and SciPy, and against simulations whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import turnjudge
from tests.surveys import USUAL, mean_of, releases, surveyed
from turnjudge.evaluation.comparisons.contrasts import Contrasts, side_by_side
from turnjudge.evaluation.comparisons.estimates import difference, estimate
from turnjudge.evaluation.comparisons.outcomes import figures_of, outcomes_of

OPEN = (None, None)


def plain(values, callers, surprise=0.0):
    return estimate(np.asarray(values, float), np.zeros(len(values)), np.asarray(callers), (0, 0), surprise)


@pytest.mark.parametrize(
    ("count", "rated", "theirs", "wider"),
    [  # the mean and its interval by ppi-python 0.2.3, as `scripts/benchmark_compare.py --reference` prints them
        (300, 0.1, (4.459602, 4.217853, 4.701351), 1.4),
        (1000, 0.15, (4.512951, 4.376942, 4.648959), 1.1),
        (5000, 0.2, (4.449522, 4.395573, 4.503472), 1.02),
    ],
)
def test_means_are_those_of_ppi_python_and_intervals_a_little_wider(count, rated, theirs, wider):
    calls = releases(np.random.RandomState(count), count, rated, bias=-0.3)  # whose stream is frozen
    row, reach = turnjudge.compare(calls, by="bot").groups.iloc[1], (theirs[2] - theirs[1]) / 2
    assert row["mean"] == pytest.approx(theirs[0], abs=1e-6)
    assert reach < row["mean"] - row["low"] < wider * reach
    ratings, predicted = calls[count:][["call_rating", "predicted_call_rating"]].to_numpy().T
    bare = estimate(ratings, predicted, np.arange(count), (0, 1), 0)  # without what small groups need, they are equal
    assert stats.norm.ppf(0.975) * np.sqrt(bare.variance * (1 - 1 / bare.count)) == pytest.approx(reach, abs=2e-6)


def test_without_a_model_or_surprises_the_intervals_are_students_and_welchs():
    one, other = np.random.default_rng(0).normal(1, 3, size=12), np.random.default_rng(1).normal(size=30)
    first, second = plain(one, range(12)), plain(other, range(12, 42))
    assert first.interval(OPEN)[1:] == pytest.approx(stats.ttest_1samp(one, 0).confidence_interval())
    welch = stats.ttest_ind(one, other, equal_var=False).confidence_interval(0.99)
    assert difference(first, second, 0.01)[1:] == pytest.approx(welch)


def test_callers_count_and_not_their_calls():
    values = np.random.default_rng(0).normal(size=12)
    once, tenfold = plain(values, range(12)), plain(np.tile(values, 10), np.tile(range(12), 10))
    assert tenfold.interval(OPEN) == pytest.approx(once.interval(OPEN))
    assert np.isnan(plain(values, np.arange(12) % 4).interval(OPEN).low)
    change = difference(plain(values + 0.1, range(12)), once, 0.05)  # the same callers, so their own levels cancel
    assert change == pytest.approx([0.1] * 3, abs=1e-6)


def test_a_share_of_none_reaches_as_far_as_the_exact_interval():
    for count in (10, 40, 400):
        high = plain(np.zeros(count), range(count), surprise=1).interval((0, 1)).high
        assert high == pytest.approx(stats.binomtest(0, count, alternative="less").proportion_ci().high, rel=0.1)


@pytest.mark.parametrize(("count", "rated"), [(70, 0.2), (800, 0.05)])
def test_intervals_cover_the_truth_where_only_the_models_errors_differ(count, rated):
    rng, truth = np.random.default_rng(0), mean_of(USUAL)
    calls = surveyed(rng, 500 * count, rated)
    calls["predicted_call_rating"] += np.repeat(rng.normal(0, 0.5, 500), count)
    figures, covered = figures_of(calls), []
    surprise = outcomes_of(calls, figures)["rating"].surprises[1]
    for survey, predicted in figures[["survey", "prediction"]].to_numpy().reshape(500, count, 2).transpose(0, 2, 1):
        if (own := estimate(survey, predicted, np.arange(count), (0, 1), surprise)).count >= 10:
            covered.append(own.interval(OPEN).low <= truth <= own.interval(OPEN).high)
    assert len(covered) > 400 and np.mean(covered) >= 0.93


def test_a_lucky_group_of_skewed_ratings_is_seldom_called_better():
    rng, surprise = np.random.default_rng(0), 11.0
    others = plain(rng.permutation(np.repeat([1, 5], [400, 3600])), range(4000), surprise)
    groups = (plain(rng.choice([1, 5], 150, p=[0.1, 0.9]), range(4000, 4150), surprise) for _ in range(2000))
    assert (
        sum(difference(group, others, 0.005).low > 0 for group in groups) <= 8
    )  # 5 are due; Welch's variance alone gives 19


def test_forty_random_groups_of_real_ratings_seldom_differ_and_a_bad_one_does(shared):
    ratings = pd.read_csv(shared / "corpora/uss-sgd.csv.gz").groupby("call")["call_rating"].first().to_numpy(float)

    def verdicts(ratings, order):
        calls = pd.DataFrame({"call_rating": ratings, "p_dissatisfied": 0.5})
        contrasts = Contrasts(outcomes_of(calls, figures_of(calls))["survey"], figures_of(calls))
        return side_by_side(contrasts, dict(enumerate(np.split(order, 40))), None)["verdict"]

    orders = [np.random.default_rng(seed).permutation(len(ratings)) for seed in range(20)]
    assert sum((verdicts(ratings, order) != "no clear difference").any() for order in orders) <= 2
    lowered = ratings - np.isin(np.arange(len(ratings)), orders[0][:20])
    assert verdicts(lowered, orders[0]).tolist() == ["worse"] + ["no clear difference"] * 39
