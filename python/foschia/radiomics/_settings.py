"""Carries settings to and from the extractor's Lua companion, which knows what they mean."""

import functools
import os
import pickle
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from .. import _lua
from ..errors import FoschiaError, ParameterError
from ._reporting import logger

LUA = "foschia.python.radiomics"
FAMILIES = ("firstorder", "glcm", "gldm", "glrlm", "glszm", "ngtdm", "shape", "shape2D")


def getImageTypes() -> list[str]:
    """Names the images that features can be measured on."""
    filters = "Exponential Gradient LBP2D LBP3D LoG Logarithm Original Square SquareRoot Wavelet"
    return filters.split()


def defaults() -> dict[str, Any]:
    """The settings that PyRadiomics shows on a new extractor."""
    return dict(
        minimumROIDimensions=2,
        minimumROISize=None,
        normalize=False,
        normalizeScale=1,
        removeOutliers=None,
        resampledPixelSpacing=None,
        interpolator="sitkBSpline",
        preCrop=False,
        padDistance=5,
        distances=[1],
        force2D=False,
        force2Ddimension=0,
        resegmentRange=None,
        label=1,
        additionalInfo=True,
    )


def _tree_of(value: Any) -> dict[str, Any]:
    """As the companion reads YAML, since a Lua table would not keep the order of the keys."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {"pairs": [{"key": str(key), "node": _tree_of(v)} for key, v in value.items()]}
    if isinstance(value, list | tuple | range):
        return {"items": [_tree_of(item) for item in value]}
    is_plain = isinstance(value, str | int | float | None) and value == value
    return {"value": value if is_plain else str(value)}


def _value_of(tree: dict[str, Any]) -> Any:
    if "pairs" in tree:
        return {pair["key"]: _value_of(pair["node"]) for pair in tree["pairs"]}
    return [_value_of(item) for item in tree["items"]] if "items" in tree else tree.get("value")


def _call(function: str, argument: Any) -> Any:
    try:
        return _lua.call(LUA, function, argument, brief=True)
    except MemoryError:
        raise
    except FoschiaError as error:
        raise ParameterError(str(error)) from None


def read(path: str | os.PathLike[str]) -> dict[str, Any]:
    """Reads and checks a parameter file, in YAML or JSON."""
    if not os.path.isfile(path):
        raise FileNotFoundError(f"there is no parameter file {os.fspath(path)}")
    sections: dict[str, Any] = _value_of(_call("read", os.fspath(path))) or {}
    return sections


class Plan(NamedTuple):
    """Extractors, as JSON: of the features, of the diagnostics, and of both."""

    diagnostics: str
    both: str
    margin: int  # around a map
    features: str | None = None


@functools.lru_cache(maxsize=64)
def _plan_of(pickled: bytes) -> Plan:
    translated = _call("translate", _tree_of(pickle.loads(pickled)))
    for note in translated.pop("notes"):
        logger.warning("%s", note)
    return Plan(**translated)


def plan(sections: Mapping[str, Any]) -> Plan:
    """Checks and translates the sections of a parameter file, once for the same content."""
    try:
        pickled = pickle.dumps(sections)
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        raise ParameterError(f"settings must be plain data: {error}") from None
    return _plan_of(pickled)
