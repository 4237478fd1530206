"""What both estimators share. They fit what `foschia fit` does with folds=none."""

import logging
import numbers
import re
import warnings
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils import (
    check_array,
    check_consistent_length,
    check_random_state,
    estimator_html_repr,
)
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from . import _advice, _data, _lua, _model, _request, _verbs
from ._plugins import Spec, is_pipeline
from .errors import DataError, FoschiaWarning, ModelError, ParameterError

if TYPE_CHECKING:
    import pandas as pd

# Scoring fewer rows is over before anybody could interrupt it.
BRIEF_ROWS = 10_000
_OF_THE_MODEL = ("learner", "sets", "inference", "search", "rules", "conditions", "length")
_NOT_OPTIONS = {
    "seed": "random_state",
    "threads": "n_jobs",
    "patient": "groups",
    "class": "y",
    "class_": "y",
    "target": "y",
}


class _Listener(_lua.Listener):
    def __init__(self, estimator: "Estimator") -> None:
        super().__init__(level=logging.INFO)
        self._estimator = estimator

    def spell(self, name: str, value: str) -> str:
        if name == "ignore":
            return f"X.drop(columns={value})"
        if name == "target":
            return "RuleRegressor" if value else "y"
        if name in ("patient", "id"):
            return f"groups=X.pop({value})" if name == "patient" else f"X.set_index({value})"
        if name in self._estimator.get_params(deep=False) or not value:
            return _advice.keyword(name, value)
        return f'options={{"{name}": {value}}}'


class Estimator(BaseEstimator):  # type: ignore[misc]
    __metadata_request__fit: ClassVar[dict[str, bool]] = {"groups": True}
    _OUTCOME: ClassVar[str]

    learner: Any
    coverage: float | None
    categorical: Any
    keep_columns: Any
    options: dict[str, Any] | None
    n_jobs: int | None
    random_state: Any

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _fitted_model(self) -> _model.Model:
        if "model_" not in vars(self):
            check_is_fitted(self)
        return self.model_

    def _arguments(self) -> dict[str, Any]:
        """Those of the command that make the model."""
        options = {} if self.options is None else self.options
        if not isinstance(options, dict):
            raise ParameterError(f"options must be a dictionary, not {options!r}")
        for name, instead in _NOT_OPTIONS.items():
            if name in options:
                raise ParameterError(f"'{name}' is not among an estimator's options; use {instead}")
        return {name: getattr(self, name) for name in _OF_THE_MODEL} | options

    def _threads(self) -> int:
        from joblib import effective_n_jobs

        return int(effective_n_jobs(self.n_jobs))

    def _seed(self) -> int | None:
        if self.random_state is None or isinstance(self.random_state, numbers.Integral):
            return _request.seed_of(self.random_state)
        return int(check_random_state(self.random_state).randint(2**31 - 1))

    def _checked(self, X: Any, reset: bool) -> Any:
        """A data frame, or an array with two axes. Its columns are those of the fit."""
        if not _data.is_frame(X):
            if type(X) is not np.ndarray or X.dtype != np.float64 or X.ndim != 2 or not X.size:
                if isinstance(X, list | tuple) and np.asarray(X).dtype.kind == "U":
                    X = np.array(X, object)  # or its numbers would become texts too
                X = _data.unmasked(X) if np.ma.isMaskedArray(X) else X
                X = check_array(X, dtype=None, ensure_all_finite=False, estimator=self)
            if not reset and X.shape[1] == self.n_features_in_ and not self._has_names():
                return X
        elif not all(X.shape):
            raise DataError(f"X has the shape {X.shape}, and needs a row and a column at least")
        elif not reset and self._has_names():
            known = self.feature_names_in_.tolist()
            if self._is_loaded:  # the command's tables also hold the outcome, and more
                X = X[[name for name in X.columns if name in set(known)] or list(X.columns)]
            if list(X.columns) == known:
                return X
        validate_data(self, X, reset=reset, skip_check_array=True)
        return X

    def _has_names(self) -> bool:
        return "feature_names_in_" in vars(self)

    def _columns(self, X: Any, wanted: list[int] | None = None) -> list[_data.Column]:
        is_frame = _data.is_frame(X)
        if is_frame and len(X) < BRIEF_ROWS and _data.holds_only_floats(X):
            X, is_frame = X.to_numpy(), False  # far quicker than a series for each column
        has_floats = not is_frame and X.dtype.kind == "f"
        if has_floats:
            X = X if X.dtype.itemsize <= 8 else _data.floats_of(X)
            infinite = np.flatnonzero(np.isinf(X).any(axis=0)).tolist()
        else:
            infinite = _data.infinite_columns(X)
        if infinite:
            raise DataError(
                f"X contains infinity, in the column '{self._names[infinite[0]]}'. "
                "A missing value is NaN"
            )
        make = _data.numbers_column if has_floats else _data.column
        return [
            make(self._names[at], _data.series_of(X, at) if is_frame else X[:, at])
            for at in (range(X.shape[1]) if wanted is None else wanted)
        ]

    def _spare_name(self, given: Any, usual: str, role: str) -> str:
        """For the column of y, so that the command finds it in a file of the same table."""
        taken = {name.lower() for name in self._names}
        if isinstance(given, str) and given.lower() in taken:
            raise DataError(f"X has the column '{given}', which is also the {role}; drop it from X")
        is_free = isinstance(given, str) and given and given.lower() not in _data.ROLES
        name = str(given) if is_free else usual
        while name.lower() in taken:
            name += "_"
        return name

    def _read_outcome(self, y: NDArray[Any], name: Any) -> tuple[_data.Column, dict[str, Any]]:
        raise NotImplementedError

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Learns the rules. `groups` names each row's patient, whose rows then stay together."""
        try:
            self._fit(X, y, groups)
        except BaseException:
            for name in ("n_features_in_", "feature_names_in_", "classes_", "model_"):
                self.__dict__.pop(name, None)  # or it would pass for fitted
            raise
        return self

    def _fit(self, X: Any, y: Any, groups: Any) -> None:
        if y is None:
            raise DataError(
                f"{type(self).__name__} requires y to be passed, but the target y is None"
            )
        X = self._checked(X, reset=True)
        has_names = self._has_names()
        self._names = _data.names_of(X) if has_names else [f"x{at}" for at in range(X.shape[1])]
        self._is_loaded = False
        values = column_or_1d(_data.plain_array(y), warn=True)
        check_consistent_length(X, values, groups)
        if len(values) < 2:
            raise DataError("X has 1 sample, and rules need more to learn from")
        outcome, options = self._read_outcome(values, getattr(y, "name", None))
        columns = [*self._columns(X), outcome]
        if groups is not None:
            if "patient" in map(str.lower, self._names):
                raise DataError("X has the column 'patient', and there are groups too; drop it")
            columns.append(_data.column("patient", column_or_1d(_data.plain_array(groups))))
        typed = _data.categorical_positions(X) if _data.is_frame(X) else []
        options |= {"folds": "none", "coverage": self.coverage} | self._arguments()
        options["categorical"] = self._named(self.categorical) + self._named(typed) or None
        options["keep_columns"] = self._named(self.keep_columns) or None
        try:
            found = self._send(columns, options)
        except DataError as error:
            # Nobody can judge a column that has no name, and scikit-learn's tools make such arrays.
            if has_names or not re.search('keep_columns=|"gaps"', str(error)):
                raise
            warnings.warn(f"{error}. It was fitted as it is.", FoschiaWarning, stacklevel=4)
            found = self._send(columns, options | {"keep_columns": self._names, "gaps": "keep"})
        roles = [name for name in found["aside"] if name in self._names]
        notes = [
            f"The column '{name}' is no feature, as its name gives it a role. Rename it to use it."
            for name in roles
        ]
        for note in [*notes, *found["notes"]]:
            warnings.warn(
                _advice.respell(note, _Listener(self).spell), FoschiaWarning, stacklevel=3
            )
        self._front = found.get("front", [])
        self._adopt(_model.Model(found["model"]))

    def _named(self, columns: Any) -> list[str]:
        """From names, positions or a mask."""
        if columns is None or isinstance(columns, str):
            return [] if columns is None else [columns]
        listed: list[Any] = list(columns) if np.iterable(columns) else [columns]
        if listed and np.asarray(listed).dtype == bool:
            listed = np.flatnonzero(listed).tolist()
        try:
            return [one if isinstance(one, str) else self._names[one] for one in listed]
        except (IndexError, TypeError):
            raise ParameterError(f"{columns!r} are not the names or positions of columns") from None

    def _send(self, columns: list[_data.Column], options: dict[str, Any]) -> Any:
        options = dict(options)
        request = {
            "data": {"frame": columns},
            "model": options.pop("learner") if is_pipeline(self.learner) else None,
            "words": _request.words(options),
            "seed": self._seed(),
        }
        settings: dict[str, Any] = {"threads": self._threads(), "cache": False}
        return _lua.call(
            "foschia.python.fitting", "fit", request, "X", listener=_Listener(self), **settings
        )

    def _adopt(self, model: _model.Model) -> None:
        self.model_ = model
        inputs = model._about.get("plain_inputs")
        place = {name: at for at, name in enumerate(self._names)}
        self._wanted = None if inputs is None else [place[name] for name in inputs] or [0]

    @classmethod
    def load(cls, path: _model.Path) -> Self:
        """A fitted estimator, from a model.json or the folder of a fit."""
        model = _model.load(path)
        about = model._about
        if about["outcome"] != cls._OUTCOME or about["of_images"]:
            raise ModelError(
                f"{path} is no model for a {cls.__name__} on a table; use foschia.predict()"
            )
        self = cls(learner=Spec(about["learner"]), coverage=about.get("coverage"))
        self._names, self._is_loaded, self._front = model.features, True, []
        self.n_features_in_ = len(self._names)
        if self._names != [f"x{at}" for at in range(self.n_features_in_)]:
            self.feature_names_in_ = np.array(self._names, object)
        self._adopt(model)
        return self

    def save(self, path: _model.Path) -> None:
        """Writes a model.json that the command reads."""
        self._fitted_model().save(path)

    @property
    def rules_(self) -> _model.Rules:
        return self._fitted_model().rules

    @property
    def front_(self) -> "pd.DataFrame":
        """The models that the search weighed up, with their sizes and their training scores."""
        import pandas as pd

        self._fitted_model()
        rows = [
            {name: point["size"][name] for name in ("rules", "conditions", "features")}
            | {f"train_{point['metric']}": point["value"]}
            | {"chosen": point["is_chosen"], "text": point["words"]}
            for point in self._front
        ]
        return pd.DataFrame(rows)

    def _scores(self, X: Any) -> NDArray[np.float64]:
        model = self._fitted_model()
        X = self._checked(X, reset=False)
        inputs = model._about.get("plain_inputs")
        is_brief = inputs is not None and len(X) < BRIEF_ROWS
        columns = _lua.call(
            _model.LUA,
            "score",
            model._key,
            model._kept(with_record=False),
            {"frame": self._columns(X, self._wanted)},
            inputs,
            listener=_Listener(self),
            threads=1 if is_brief else self._threads(),
            cache=False,
            brief=is_brief,
        )
        return np.array(columns, np.float64).T

    def _ask(self, X: Any, **options: Any) -> _request.Request:
        model = self._fitted_model()
        request = _request.Request(options | {"cache": False, "threads": self._threads()})
        request.listener = _Listener(self)
        request.fields["data"] = {"frame": self._columns(self._checked(X, reset=False))}
        request.fields["model"] = model._kept(with_record=False)
        return request

    def answers(self, X: Any, **options: Any) -> "pd.DataFrame":
        """The table of `foschia.predict`: where the model gives no answer, `reason` says why."""
        return self._labelled(self._answers(X, **options))

    def _labelled(self, answers: "pd.DataFrame") -> "pd.DataFrame":
        return answers

    def _answers(self, X: Any, **options: Any) -> "pd.DataFrame":
        request = self._ask(X, **options)
        frame = _verbs.predictions(request).drop(columns="id")
        for warning in request.listener.warnings:
            if "coverage" in warning:
                warnings.warn(warning, FoschiaWarning, stacklevel=3)
        if _data.is_a(X, "pandas", "DataFrame"):
            frame.index = X.index
        return frame

    def declined(self, X: Any) -> NDArray[np.bool_]:
        """True for each row whose prediction is only a guess, since the model has no answer."""
        return np.asarray(self.answers(X)["reason"] != "")

    def explain(self, X: Any) -> list[str]:
        """For each row, the rules that decided it."""
        return [text.strip("\n") for text in self._ask(X).send("verbs", "explain")]

    def _calibrated(self, X: Any, coverage: float | None) -> "pd.DataFrame":
        coverage = self._fitted_model()._about.get("coverage") if coverage is None else coverage
        if coverage is None:
            raise ModelError(
                "this model is not calibrated, so it has no prediction sets or intervals. "
                f"Fit it again as {type(self).__name__}(coverage=0.9)"
            )
        return self._answers(X, coverage=coverage)

    def _repr_html_(self) -> str:
        rules = self.model_._repr_html_() if "model_" in vars(self) else ""
        return str(estimator_html_repr(self)) + rules

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        return {"text/plain": repr(self), "text/html": self._repr_html_()}
