"""The recipe of Engelbrecht, Burkhardt and Möller, as a scikit-learn classifier."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from turnjudge.training.estimator import BinaryClassifier
from turnjudge.training.svm import eliminate

MOST_RANKING_TURNS = 5000  # the SVM sees a sample of larger tables


class EngelbrechtClassifier(BinaryClassifier):
    """Standardise, eliminate features recursively by squared linear-SVM weight, and fit a ridge logistic model.

    An empty (NaN) value counts as the feature's training mean.

    Parameters
    ----------
    n_features : how many features the logistic model gets.
    svm_c : the SVM's cost of an error.
    logistic_c : the inverse of the logistic model's ridge penalty.

    Attributes
    ----------
    svm_weights_ : the SVM's weights with all features present; positive speaks for `classes_[1]`.
    ranking_ : each feature's rank; the kept features have 1.
    support_ : a mask of the kept features.
    scaler_ : the fitted imputation and standardisation.
    logistic_ : the fitted logistic model of the kept features.
    """

    def __init__(self, n_features: int = 25, *, svm_c: float = 1.0, logistic_c: float = 1.0) -> None:
        self.n_features = n_features
        self.svm_c = svm_c
        self.logistic_c = logistic_c

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        values, labels = self._training_data(X, y)
        self.scaler_ = make_pipeline(SimpleImputer(keep_empty_features=True), StandardScaler()).fit(values)
        standard = self.scaler_.transform(values)
        self.ranking_ = self._rank(standard, labels)
        self.support_ = self.ranking_ == 1
        self.logistic_ = LogisticRegression(C=self.logistic_c, max_iter=1000).fit(standard[:, self.support_], labels)
        return self

    def _rank(self, standard: np.ndarray, labels: np.ndarray) -> np.ndarray:
        if len(labels) > MOST_RANKING_TURNS:  # evenly through the classes, so that a rare one stays
            sample = np.argsort(labels, kind="stable")[np.linspace(0, len(labels) - 1, MOST_RANKING_TURNS).astype(int)]
            standard, labels = standard[sample], labels[sample]
        ranking, self.svm_weights_ = eliminate(standard, labels == self.classes_[1], self.svm_c, self.n_features)
        return ranking

    def _log_odds(self, values: np.ndarray) -> np.ndarray:
        return self.logistic_.decision_function(self.scaler_.transform(values)[:, self.support_])
