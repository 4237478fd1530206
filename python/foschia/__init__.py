"""Fuzzy rules that classify brain tumours in MRI. For research, not for diagnosis."""

import importlib
from typing import TYPE_CHECKING, Any

from . import _plugins
from ._bridge import version as __version__
from ._model import Model, Rules, load
from ._plugins import Spec, pipeline, tune
from ._plugins import help as help
from ._study import Explanations, Study
from ._verbs import (
    Map,
    audit,
    compare,
    evaluate,
    explain,
    export,
    extract,
    fit,
    maps,
    predict,
    run,
    segment,
)
from .errors import (
    DataError,
    FoschiaError,
    FoschiaWarning,
    MissingFileError,
    ModelError,
    OutOfMemoryError,
    ParameterError,
    PluginError,
)

if TYPE_CHECKING:
    from ._classifier import RuleClassifier
    from ._regressor import RuleRegressor

__all__ = [
    "DataError",
    "Explanations",
    "FoschiaError",
    "FoschiaWarning",
    "Map",
    "MissingFileError",
    "Model",
    "ModelError",
    "OutOfMemoryError",
    "ParameterError",
    "PluginError",
    "RuleClassifier",
    "RuleRegressor",
    "Rules",
    "Spec",
    "Study",
    "__version__",
    "audit",
    "compare",
    "evaluate",
    "explain",
    "export",
    "extract",
    "fit",
    "load",
    "maps",
    "pipeline",
    "predict",
    "run",
    "segment",
    "tune",
]


def __getattr__(name: str) -> Any:
    """The estimators, since scikit-learn is slow to import, and each kind's constructors."""
    if module := {"RuleClassifier": "._classifier", "RuleRegressor": "._regressor"}.get(name):
        return getattr(importlib.import_module(module, __name__), name)
    if name == "radiomics":
        return importlib.import_module(".radiomics", __name__)
    if not name.startswith("_") and name in _plugins.kinds():
        return _plugins.Kind(name)
    raise AttributeError(f"module 'foschia' has no attribute '{name}'")


def __dir__() -> list[str]:
    return sorted({*__all__, "help", "radiomics", *_plugins.kinds()})
