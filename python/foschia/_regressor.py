"""Rules for a number, as a scikit-learn estimator."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import RegressorMixin
from sklearn.utils import check_array

from . import _data
from ._estimator import Estimator
from ._plugins import Spec


class RuleRegressor(RegressorMixin, Estimator):  # type: ignore[misc]
    """A few fuzzy rules that predict a number.

    The parameters are those of `RuleClassifier`, but for `slopes` in place of `class_weights`: the
    most slopes in all the rules' conclusions, or 0 for constants. `coverage` calibrates
    `predict_interval`.
    """

    _OUTCOME = "number"

    def __init__(
        self,
        *,
        sets: str | Spec | None = None,
        rules: int | list[int] | None = None,
        conditions: int | list[int] | None = None,
        length: int | list[int] | None = None,
        slopes: int | list[int] | None = None,
        learner: str | Spec | None = None,
        inference: str | Spec | None = None,
        search: str | Spec | None = None,
        coverage: float | None = None,
        categorical: Any = None,
        keep_columns: Any = None,
        options: dict[str, Any] | None = None,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.sets = sets
        self.rules = rules
        self.conditions = conditions
        self.length = length
        self.slopes = slopes
        self.learner = learner
        self.inference = inference
        self.search = search
        self.coverage = coverage
        self.categorical = categorical
        self.keep_columns = keep_columns
        self.options = options
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _arguments(self) -> dict[str, Any]:
        return super()._arguments() | {"slopes": self.slopes}

    def _read_outcome(self, y: NDArray[Any], name: Any) -> tuple[_data.Column, dict[str, Any]]:
        y = check_array(y, ensure_2d=False, dtype=np.float64, input_name="y", estimator=self)
        name = self._spare_name(name, "target", "target")
        return _data.numbers_column(name, y), {"target": name}

    def predict(self, X: Any) -> NDArray[np.float64]:
        """A number for every row, even where `declined` says that it is only a guess."""
        return self._scores(X)[:, 0]

    def predict_interval(self, X: Any, coverage: float | None = None) -> NDArray[np.float64]:
        """The low and the high end for each row. They are infinite where the model declines."""
        return np.asarray(self._calibrated(X, coverage)[["low", "high"]], np.float64)
