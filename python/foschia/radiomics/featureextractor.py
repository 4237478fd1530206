"""PyRadiomics' extractor, under its names."""

import copy
import json
import os
from collections import OrderedDict
from collections.abc import Mapping, Sequence
from typing import Any

from ..errors import ParameterError
from . import _diagnostics, _images, _settings
from ._case import Case, Measured
from ._images import Input
from ._reporting import logger


class RadiomicsFeatureExtractor:
    """Measures a region, with PyRadiomics' defaults, names and order.

    It starts from a parameter file, from a dictionary with that file's sections, or from neither.
    Keyword arguments are settings, and win over those. `settings`, `enabledImagetypes` and
    `enabledFeatures` may be changed between calls. Whatever cannot be honoured raises ValueError.
    """

    def __init__(
        self, params: str | os.PathLike[str] | Mapping[str, Any] | None = None, /, **settings: Any
    ) -> None:
        self.featureClassNames = list(_settings.FAMILIES)
        self.settings = _settings.defaults()
        self.enabledImagetypes: dict[str, Any] = {"Original": {}}
        self.enabledFeatures: dict[str, Any] = {}
        if isinstance(params, Mapping):
            self._adopt(params)
        elif isinstance(params, str | os.PathLike):
            self.loadParams(params)
        elif params is None:
            self.enableAllFeatures()
            del self.enabledFeatures["shape2D"]
        else:
            raise ParameterError(f"parameters are a path or a dict, not {type(params).__name__}")
        self.settings.update(settings)
        self._plan()

    def _adopt(self, sections: Mapping[str, Any]) -> None:
        _settings.plan(sections)
        own = {name: copy.deepcopy(section) for name, section in sections.items() if section}
        self.settings = _settings.defaults() | own.get("setting", {}) | own.get("voxelSetting", {})
        self.enabledImagetypes = own.get("imageType", {"Original": {}})
        self.enabledFeatures = own.get("featureClass", {})
        if not self.enabledFeatures:
            self.enableAllFeatures()

    def _plan(self) -> _settings.Plan:
        return _settings.plan(
            {
                "setting": self.settings,
                "imageType": self.enabledImagetypes,
                "featureClass": self.enabledFeatures,
            }
        )

    def loadParams(self, paramsFile: str | os.PathLike[str]) -> None:
        """Replaces the settings, image types and features with those of a YAML or JSON file."""
        self._adopt(_settings.read(paramsFile))

    def loadJSONParams(self, JSON_configuration: str) -> None:
        """Replaces them with those of a JSON text."""
        self._adopt(json.loads(JSON_configuration))

    def addProvenance(self, provenance_on: bool = True) -> None:
        """Says whether results start with the `diagnostics_` entries."""
        self.settings["additionalInfo"] = provenance_on

    def enableAllImageTypes(self) -> None:
        """Enables every image type, with no settings of its own."""
        self.enabledImagetypes.update({name: {} for name in _settings.getImageTypes()})

    def disableAllImageTypes(self) -> None:
        """Leaves only the shape to be measured."""
        self.enabledImagetypes = {}

    def enableImageTypeByName(
        self, imageType: str, enabled: bool = True, customArgs: dict[str, Any] | None = None
    ) -> None:
        """Enables or disables one image type, such as "Wavelet"."""
        known = _settings.getImageTypes()
        _switch(self.enabledImagetypes, imageType, known, enabled, customArgs or {})

    def enableImageTypes(self, **enabledImagetypes: dict[str, Any] | None) -> None:
        """Enables image types with their own settings, as in `LoG={"sigma": [1.0]}`."""
        self.enabledImagetypes.update(enabledImagetypes)

    def enableAllFeatures(self) -> None:
        """Enables every feature of every class, but for the deprecated ones."""
        self.enabledFeatures.update({name: [] for name in self.featureClassNames})

    def disableAllFeatures(self) -> None:
        """Disables every class."""
        self.enabledFeatures = {}

    def enableFeatureClassByName(self, featureClass: str, enabled: bool = True) -> None:
        """Enables or disables one class, such as "glcm"."""
        _switch(self.enabledFeatures, featureClass, self.featureClassNames, enabled, [])

    def enableFeaturesByName(self, **enabledFeatures: Sequence[str] | None) -> None:
        """Chooses features by class, as in `firstorder=["Mean"]`. An empty list means all."""
        self.enabledFeatures.update(enabledFeatures)

    def execute(
        self,
        imageFilepath: Input,
        maskFilepath: Input,
        label: int | None = None,
        label_channel: int | None = None,
        voxelBased: bool = False,
        *,
        spacing: Sequence[float] | None = None,
    ) -> "OrderedDict[str, Any]":
        """Gives each feature's value or, with `voxelBased`, its map as a SimpleITK image.

        The image and the mask are each a path, a SimpleITK image or a NumPy array. An array's axes
        are (z, y, x) and its `spacing` is (x, y, z), as in SimpleITK; without one it is 1 mm.
        """
        plan, settings = self._plan(), self.settings.copy()
        if label is not None:
            settings["label"] = label
        if label_channel is not None:
            settings["label_channel"] = label_channel
        case = Case(imageFilepath, maskFilepath, settings, spacing, label is not None)
        describes = bool(settings.get("additionalInfo"))
        maps = bool(voxelBased or settings.get("voxelBased"))
        if maps:
            _images.require_itk()
            settings["voxelBased"] = True
        wanted = plan.diagnostics if maps else plan.both if describes else plan.features
        measured = self._measure(case, wanted or plan.diagnostics, describes)

        result: OrderedDict[str, Any] = OrderedDict()
        if describes:
            own = {"Settings": settings, "EnabledImageTypes": copy.deepcopy(self.enabledImagetypes)}
            result.update(_diagnostics.entries(case, measured, own))
        if maps and plan.features:
            result.update(_maps(case, plan, measured, float(settings.get("initValue") or 0)))
        elif plan.features:
            pairs = zip(measured.names, measured.values, strict=True)
            if describes:
                result.update(pair for pair in pairs if not pair[0].startswith(_diagnostics.PREFIX))
            else:
                result.update(pairs)
        return result

    def _measure(self, case: Case, extractor: str, with_pixels: bool) -> Measured:
        measured = case.measure(extractor, with_pixels)
        is_flat = len(measured.image["size"]) == 2
        if is_flat and "shape" in self.enabledFeatures and "shape2D" not in self.enabledFeatures:
            logger.warning("A 2D image has no shape features; enable shape2D in their place")
        return measured


def _switch(chosen: dict[str, Any], name: str, known: list[str], enabled: bool, value: Any) -> None:
    if name not in known:
        raise ParameterError(f"there is no {name!r}; choose among {', '.join(known)}")
    if enabled:
        chosen[name] = value
    else:
        chosen.pop(name, None)


def _maps(case: Case, plan: _settings.Plan, measured: Measured, outside: float) -> dict[str, Any]:
    """PyRadiomics' maps reach past the region's box by the window's radius, where the grid does."""
    step = _diagnostics.last_step(measured)
    margins = [
        (min(plan.margin, corner), min(plan.margin, size - corner - box))
        for corner, box, size in zip(
            *(step.along(name, int) for name in ("corner", "box", "size")), strict=True
        )
    ]
    maps = case.map(str(plan.features))
    return {fields["name"]: _images.map_image(fields, margins, outside) for fields in maps}
