"""The voice model of `combined`, as a scikit-learn classifier. `fit_model` does the work, as it does for `train`."""

from dataclasses import asdict, dataclass, fields, replace
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.special import logit
from sklearn.utils.validation import check_array, check_consistent_length

from turnjudge.evidence.learning import Equations
from turnjudge.model.fusion import Link
from turnjudge.schema.columns import is_feature
from turnjudge.training.calibration import fit_link
from turnjudge.training.dataset import Recipe, dataset_of
from turnjudge.training.estimator import BinaryClassifier
from turnjudge.training.fit import fit_model
from turnjudge.training.supervision import Supervision

_NEAR_ZERO = 1e-15


class TurnClassifier(BinaryClassifier):
    """Kernel ridge regression on weighted features, with its settings and calibration chosen on inner folds.

    Each row is an utterance on its own. An empty (NaN) value counts as the feature's training mean. The columns of a
    DataFrame that are named as `extract` names them are treated as `train` treats them. It learns from what it is
    given alone, whereas `train` begins from the starter's voice where it has the extended features.

    Attributes
    ----------
    model_ : the fitted `Model`, for which `classes_[1]` is dissatisfied.
    threshold_ : the probability above which that model flags a turn, for the best UAF. `predict` takes 0.5.
    """

    def fit(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> Self:
        """A weight of 2 is the row given twice. `groups`, such as speakers, are kept whole in the inner folds."""
        values, labels = self._training_data(X, y)
        weight = check_array(np.ones(len(labels)) if sample_weight is None else sample_weight, ensure_2d=False)
        check_consistent_length(labels, weight, groups)
        if weight.ndim != 1 or weight.min() < 0 or not weight.any():
            raise ValueError("sample_weight must be one number for each row, none negative and not all zero.")
        rows = self._table(values).assign(label=np.where(labels == self.classes_[1], "dissatisfied", "satisfied"))
        if groups is not None and (speakers := pd.Series(np.asarray(groups), dtype="str")).nunique() > 1:
            rows["speaker"] = speakers
        # Equal rows become one, or they would be tested against each other. Without speakers the folds go by the rows'
        # order, so that is made one which does not depend on the order given.
        weighted = pd.Series(weight, dtype=float)[weight > 0]
        twins = rows[weight > 0].groupby(list(rows), sort="speaker" not in rows, dropna=False).ngroup()
        rows = rows.loc[twins.drop_duplicates().sort_values().index].reset_index(drop=True)
        if rows["label"].nunique() < 2:
            raise ValueError("The rows with weight are of one class, and both classes are needed.")
        dataset = dataset_of(_as_calls(rows), Recipe(), "X")
        supervision = _Weighted(**asdict(dataset.supervision), weight=weighted.groupby(twins).sum().to_numpy())
        self.model_, _ = fit_model(replace(dataset, supervision=supervision, starts={}), np.arange(len(rows)))
        self.threshold_ = self.model_.threshold
        return self

    def _table(self, values: np.ndarray) -> pd.DataFrame:
        names = getattr(self, "feature_names_in_", [""] * values.shape[1])
        columns = [name if is_feature(name) else f"x_{name}:{at}" for at, name in enumerate(names)]
        return pd.DataFrame(values, columns=columns)

    def _log_odds(self, values: np.ndarray) -> np.ndarray:
        judged = self.model_.judge(self.model_.observe(_as_calls(self._table(values))))
        return logit(judged.p.clip(_NEAR_ZERO, 1 - _NEAR_ZERO))


def _as_calls(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(call=rows.index.astype("str"), role="customer")


@dataclass(frozen=True)
class _Weighted(Supervision):
    """A label for every turn, and how many turns each counts for."""

    weight: np.ndarray

    def take(self, turns: np.ndarray) -> "_Weighted":
        return _Weighted(*(getattr(self, own.name)[turns] for own in fields(self)))

    def problems(self) -> list[list[Equations]]:
        root, ((labels,),) = np.sqrt(self.weight), super().problems()
        return [[replace(labels, rows=sparse.diags_array(root) @ labels.rows, target=root * labels.target)]]

    def log_likelihood(self, scores: np.ndarray) -> float:
        logits = self.link(scores).logits(scores)
        return float(-self.weight @ np.logaddexp(0, np.where(self.label > 0, -logits, logits)))

    def link(self, scores: np.ndarray, share: float = 0.0, expected: float = 0.0) -> Link:
        return fit_link(scores, self.label, self.weight)
