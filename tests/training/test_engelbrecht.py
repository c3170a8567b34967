import numpy as np
import pytest
from sklearn.base import clone
from sklearn.datasets import make_classification
from sklearn.feature_selection import RFE
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import RobustScaler, StandardScaler
from sklearn.svm import LinearSVC
from sklearn.utils.estimator_checks import check_estimator

from turnjudge import EngelbrechtClassifier


@pytest.mark.filterwarnings("ignore")
def test_it_passes_scikit_learns_checks():
    assert {check["status"] for check in check_estimator(EngelbrechtClassifier(2))} <= {"passed", "skipped"}


def test_it_equals_the_recipe_in_plain_scikit_learn():
    x, y = make_classification(300, 40, n_informative=8, random_state=0)
    eliminate = RFE(LinearSVC(dual=False, tol=1e-3), n_features_to_select=25)
    plain, ours = make_pipeline(StandardScaler(), eliminate, LogisticRegression()).fit(x, y), EngelbrechtClassifier()
    np.testing.assert_allclose(ours.fit(x, y).predict_proba(x), plain.predict_proba(x), atol=1e-6)
    np.testing.assert_array_equal(ours.ranking_, eliminate.ranking_)


def test_it_finds_planted_features_among_hundreds_with_gaps():
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(600, 200)), rng.integers(2, size=600)
    x[:, [7, 150]] += 2 * y[:, None]
    x[rng.random(x.shape) < 0.05], x[:, 3] = np.nan, np.nan
    assert np.flatnonzero(EngelbrechtClassifier(2).fit(x, y).support_).tolist() == [7, 150]


def test_it_works_in_a_cloned_pipeline():
    x, y = make_classification(200, 10, class_sep=2, random_state=0)
    assert cross_val_score(clone(make_pipeline(RobustScaler(), EngelbrechtClassifier(4))), x, y, cv=3).mean() > 0.9
