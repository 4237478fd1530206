"""What the classes of features share. Each measures an image as it is given."""

import functools
from collections.abc import Callable
from typing import Any, ClassVar

from .. import _lua
from . import _settings
from ._images import Input
from .featureextractor import RadiomicsFeatureExtractor

# As in PyRadiomics, only the extractor takes these steps, though it shares its settings.
_PREPARATION = {
    "normalize": False,
    "resampledPixelSpacing": None,
    "resegmentRange": None,
    "preCrop": False,
    "additionalInfo": False,
    "minimumROIDimensions": 1,
}
_classes: dict[str, type["RadiomicsFeaturesBase"]] = {}


def getFeatureClasses() -> dict[str, type["RadiomicsFeaturesBase"]]:
    """Gives each class of features by its name, such as "glcm"."""
    return {name: _classes[name] for name in _settings.FAMILIES}


@functools.cache
def _features() -> dict[str, dict[str, Any]]:
    listed = _lua.call(_settings.LUA, "features")
    return {row["name"]: row for row in sorted(listed, key=lambda row: row["name"] + "F")}


class _WithGetters(type):
    """Makes `getMeanFeatureValue` and the like when asked, so that importing starts no Lua."""

    family: str

    def __getattr__(cls, method: str) -> Callable[[Any], Any]:
        name = method.removeprefix("get").removesuffix("FeatureValue")
        row = method == f"get{name}FeatureValue" and _features().get(f"{cls.family}_{name}")
        if not row:
            raise AttributeError(f"{cls.__name__} has no attribute {method!r}")

        def getter(self: "RadiomicsFeaturesBase") -> Any:
            return self._measure([name])[name]

        getter.__name__, getter.__doc__ = method, f"{name}: {row['label']}."
        return getter


class RadiomicsFeaturesBase(metaclass=_WithGetters):
    """One class of features, on an image and a mask. Keyword arguments are settings."""

    family: ClassVar[str] = ""

    def __init_subclass__(cls, family: str | None = None) -> None:
        if family:
            cls.family, _classes[family] = family, cls
        elif not cls.family:
            raise TypeError("write features of your own as a Lua extractor, or as a plugin")

    def __init__(self, inputImage: Input, inputMask: Input, **settings: Any) -> None:
        _settings.plan({"setting": settings})
        self.inputImage, self.inputMask, self.settings = inputImage, inputMask, settings
        self.featureNames = self.getFeatureNames()
        self.enabledFeatures: dict[str, bool] = {}
        self.featureValues: dict[str, Any] = {}

    def __getattr__(self, method: str) -> Any:
        return type(type(self)).__getattr__(type(self), method).__get__(self)

    @classmethod
    def getFeatureNames(cls) -> dict[str, bool]:
        """Gives each feature's name, and whether it is deprecated."""
        start = f"{cls.family}_"
        rows = [row for name, row in _features().items() if name.startswith(start)]
        return {row["name"].removeprefix(start): row["is_optional"] for row in rows}

    def enableFeatureByName(self, featureName: str, enable: bool = True) -> None:
        """Enables or disables one feature."""
        if featureName not in self.featureNames:
            raise LookupError(f"{self.family} has no feature {featureName!r}")
        self.enabledFeatures[featureName] = enable

    def enableAllFeatures(self) -> None:
        """Enables all but the deprecated features."""
        self.enabledFeatures |= {name: True for name, old in self.featureNames.items() if not old}

    def disableAllFeatures(self) -> None:
        """Forgets which features were enabled, and their values."""
        self.enabledFeatures, self.featureValues = {}, {}

    def execute(self) -> dict[str, Any]:
        """Gives the enabled features by name, or all if none was ever enabled."""
        if not self.enabledFeatures:
            self.enableAllFeatures()
        names = [name for name, is_enabled in self.enabledFeatures.items() if is_enabled]
        self.featureValues = self._measure(names) if names else {}
        return self.featureValues

    def _measure(self, names: list[str]) -> dict[str, Any]:
        sections = {"setting": self.settings | _PREPARATION, "featureClass": {self.family: names}}
        values = RadiomicsFeatureExtractor(sections).execute(self.inputImage, self.inputMask)
        return {column.rpartition("_")[2]: value for column, value in values.items()}
