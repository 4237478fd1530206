"""Rules for classes, as a scikit-learn estimator."""

import re
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets

from . import _data, _model
from ._estimator import Estimator
from ._plugins import Spec, name_of
from .errors import DataError

if TYPE_CHECKING:
    import pandas as pd


class RuleClassifier(ClassifierMixin, Estimator):  # type: ignore[misc]
    """A few fuzzy rules that tell classes apart.

    Each parameter is the argument of `foschia fit` with that name, and None stands for its default.

    Parameters
    ----------
    sets : str or plugin
        The fuzzy sets. "interval" gives type-2 rules.
    rules, conditions, length : int or list of int
        The most rules, conditions in all, and conditions in a rule. A list is chosen among by
        cross-validation within the training rows.
    learner, inference, search : str or plugin
        Others than the usual ones. The learner may also be a whole `foschia.pipeline`.
    class_weights : "equal", "balanced" or dict
        By default the classes are balanced if one is rare.
    coverage : float
        Calibrates `predict_set`, which takes five more fits.
    categorical : list of names or positions
        Columns whose numbers are categories. Texts and categorical types need no mention.
    keep_columns : list of names or positions
        Features that would be refused, since they look like identifiers or copies of y.
    options : dict
        Any other arguments of the command.
    n_jobs : int
        Threads, for a learner that can use them.
    random_state : int or RandomState
        The seed. None is the command's default seed of 1, so a fit can always be repeated.

    Attributes
    ----------
    rules_, front_, model_, classes_, n_features_in_, feature_names_in_
    """

    _OUTCOME = "classes"

    def __init__(
        self,
        *,
        sets: str | Spec | None = None,
        rules: int | list[int] | None = None,
        conditions: int | list[int] | None = None,
        length: int | list[int] | None = None,
        learner: str | Spec | None = None,
        inference: str | Spec | None = None,
        search: str | Spec | None = None,
        class_weights: str | dict[Any, float] | None = None,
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
        self.learner = learner
        self.inference = inference
        self.search = search
        self.class_weights = class_weights
        self.coverage = coverage
        self.categorical = categorical
        self.keep_columns = keep_columns
        self.options = options
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _arguments(self) -> dict[str, Any]:
        return super()._arguments() | {"class_weights": self.class_weights}

    def _read_outcome(self, y: NDArray[Any], name: Any) -> tuple[_data.Column, dict[str, Any]]:
        if _data.has_gaps(y):
            raise DataError("y contains NaN, and every row needs a class; leave such rows out")
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        names = [name_of(label) for label in self.classes_]
        if len(names) < 2:
            raise DataError(f"y has only one class, '{names[0]}', and at least two are needed")
        if "" in names:
            raise DataError(
                "y has an empty label, and every row needs a class; leave such rows out"
            )
        name = self._spare_name(name, "class", "class")
        # Labels go by number, since a cell such as "NA" or "unknown" would be taken for a gap.
        options = {"class": None if name == "class" else name, "classes": dict(enumerate(names))}
        return _data.numbers_column(name, codes), options

    def _adopt(self, model: _model.Model) -> None:
        if self._is_loaded:
            labels = _labels_of(model.classes)
            self.classes_ = np.sort(labels)
            self._order = np.argsort(labels)
        else:
            place = {name: at for at, name in enumerate(model.classes)}
            if lost := [label for label in self.classes_ if name_of(label) not in place]:
                raise DataError(f"the class {lost[0]!r} is spelt as another is, or has no features")
            self._order = np.array([place[name_of(label)] for label in self.classes_])
        self._place = np.argsort(self._order)
        super()._adopt(model)

    def _probabilities(self, X: Any) -> NDArray[np.float64]:
        """In the model's own order of classes, which settles ties."""
        scores = self._scores(X)
        uncovered = ~scores.any(axis=1)
        if uncovered.any():
            scores[uncovered] = 1
            scores[uncovered, self.model_._about.get("fallback", 1) - 1] += 1e-9
            scores[uncovered] /= scores[uncovered].sum(axis=1, keepdims=True)
        return scores

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """A column for each of `classes_`. Where no rule fires, they are equal."""
        return self._probabilities(X)[:, self._order]

    def predict(self, X: Any) -> NDArray[Any]:
        """A class for every row, even where `declined` says that it is only a guess."""
        winners = self._probabilities(X).argmax(axis=1)
        return np.asarray(self.classes_[self._place[winners]])

    def predict_set(self, X: Any, coverage: float | None = None) -> list[list[Any]]:
        """For each row, the classes that cannot be ruled out."""
        return list(self._labelled(self._calibrated(X, coverage))["set"])

    def _labelled(self, answers: "pd.DataFrame") -> "pd.DataFrame":
        """With y's own labels in place of the model's texts, so that the two can be compared."""
        names = [self.model_.classes[at] for at in self._order]
        labels = dict(zip(names, self.classes_.tolist(), strict=True))
        answers["predicted"] = answers["predicted"].map(lambda name: labels.get(name, name))
        if "set" in answers:
            answers["set"] = [
                [label for name, label in labels.items() if name in own] for own in answers["set"]
            ]
        return answers


def _labels_of(names: list[str]) -> NDArray[Any]:
    """With the type that they would have in a table that pandas read."""
    if set(names) <= {"True", "False"}:
        return np.array([name == "True" for name in names])
    if all(re.fullmatch(r"0|-?[1-9]\d{0,17}", name) for name in names):
        return np.array([int(name) for name in names])
    return np.array(names, object)
