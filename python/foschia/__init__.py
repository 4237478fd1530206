"""Fuzzy rules that classify brain tumours in MRI. For research, not for diagnosis."""

import importlib
from typing import TYPE_CHECKING, Any

from ._bridge import version as __version__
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
    from ._model import Model, Rules, load
    from ._plugins import Spec, pipeline, tune
    from ._plugins import help as help
    from ._regressor import RuleRegressor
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


# Each is imported at its first use, since scikit-learn alone takes a second.
_HOMES = {
    "._classifier": "RuleClassifier",
    "._model": "Model Rules load",
    "._plugins": "Spec help pipeline tune",
    "._regressor": "RuleRegressor",
    "._study": "Explanations Study",
    "._verbs": "Map audit compare evaluate explain export extract fit maps predict run segment",
}


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names.split():
            return globals().setdefault(
                name, getattr(importlib.import_module(home, __name__), name)
            )
    if name == "radiomics":
        return importlib.import_module(".radiomics", __name__)
    if not name.startswith("_"):
        from ._plugins import Kind, kinds

        if name in kinds():
            return Kind(name)
    raise AttributeError(f"module 'foschia' has no attribute '{name}'")


def __dir__() -> list[str]:
    from ._plugins import kinds

    return sorted({*__all__, "help", "radiomics", *kinds()})
