import numpy as np
import pytest
import sklearn
from sklearn.datasets import make_classification
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.utils.estimator_checks import check_estimator

import turnjudge
from tests.moods import moody_calls
from turnjudge.training.classifier import TurnClassifier

TABLE = moody_calls(150, 1, speakers=6).query("role == 'customer'").drop(columns=["call_rating", "start", "end"])
TABLE = TABLE.rename(columns={"x_up": "pitch_mean", "x_down": "intensity_mean"})
X, UNHAPPY = TABLE.loc[:, "pitch_mean":], TABLE["label"] == "dissatisfied"


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
def test_it_passes_scikit_learns_checks():
    checks = {check["check_name"]: check["status"] for check in check_estimator(TurnClassifier())}
    assert {*checks.values()} <= {"passed", "skipped"} and checks[
        "check_sample_weight_equivalence_on_dense_data"
    ] == "passed"


def test_it_is_the_model_that_train_fits():
    fitted = TurnClassifier().fit(X, UNHAPPY, groups=TABLE["speaker"])
    scored = turnjudge.score(TABLE, turnjudge.train(TABLE, jobs=1)).turns
    p = fitted.predict_proba(X)[:, 1]
    np.testing.assert_allclose(p, scored["p_dissatisfied"], atol=1e-4)
    assert ((p > fitted.threshold_) == (scored["judgment"] == "dissatisfied")).all()


def test_weights_decide_between_rows_that_disagree():
    x, y = make_classification(240, 6, class_sep=2, random_state=0)
    told = np.where(honest := np.arange(240) % 2 == 0, y, 1 - y)
    for weight, accuracy in ((np.where(honest, 1, 0.05), 1), (np.where(honest, 0.05, 1), 0)):
        assert TurnClassifier().fit(x, told, weight).score(x, y) == pytest.approx(accuracy, abs=0.1)


def test_groups_keep_it_from_trusting_what_only_tells_speakers_apart():
    rng, speaker = np.random.default_rng(0), np.arange(200) % 20
    x, y = rng.normal(size=(20, 8))[speaker] + rng.normal(0, 0.1, (200, 8)), speaker % 2
    sure, wary = (np.abs(TurnClassifier().fit(x, y, groups=own).decision_function(x)).mean() for own in (None, speaker))
    assert sure > 3 > wary


def test_groups_reach_it_in_cross_validation():
    with sklearn.config_context(enable_metadata_routing=True):
        classifier = TurnClassifier().set_fit_request(groups=True)
        scores = cross_val_score(classifier, X, TABLE["label"], cv=GroupKFold(3), params={"groups": TABLE["speaker"]})
    assert scores.mean() > 0.7
