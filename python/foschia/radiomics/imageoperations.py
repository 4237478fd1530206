"""The steps that scripts take before they use a class of features.

Filtered images are never made whole, so ask the extractor for their features.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import ParameterError
from . import _diagnostics, _images, _settings
from ._case import Case

_OF_THE_GRID = ("resampledPixelSpacing", "interpolator", "padDistance")
_ANY_MASK = {"correctMask": True, "minimumROIDimensions": 1, "minimumROISize": None}


def checkMask(imageNode: Any, maskNode: Any, **settings: Any) -> tuple[NDArray[np.int64], Any]:
    """Checks a SimpleITK mask against its image, and raises ValueError if it cannot be measured.

    Gives the region's first and last index along x, y and z, and the mask on the image's grid if
    `correctMask` had to put it there, or else None.
    """
    measured = _diagnostics.survey(imageNode, maskNode, settings | {"resampledPixelSpacing": None})
    step = _diagnostics.Step(measured, "original")
    first = np.array(step.along("corner", int))
    box = np.column_stack([first, first + step.along("box", int) - 1]).ravel()
    if not measured.grids_differ:
        return box, None
    itk = _images.require_itk()
    return box, itk.Resample(maskNode, imageNode, itk.Transform(), itk.sitkNearestNeighbor)


def cropToTumorMask(
    imageNode: Any, maskNode: Any, boundingBox: Any, **settings: Any
) -> tuple[Any, Any]:
    """Crops two SimpleITK images to a box from `checkMask`, and `padDistance` voxels around it."""
    margin = settings.get("padDistance", 0)
    ends = np.reshape(boundingBox, (-1, 2)).tolist()
    window = tuple(slice(max(first - margin, 0), last + 1 + margin) for first, last in ends)
    return imageNode[window], maskNode[window]


def resampleImage(imageNode: Any, maskNode: Any, **settings: Any) -> tuple[Any, Any]:
    """Puts two SimpleITK images on the grid of `resampledPixelSpacing`, as the extractor would.

    They are cropped to the region, and `padDistance` new voxels around it. If the image has that
    spacing already, they are only cropped.
    """
    if settings.get("resampledPixelSpacing") is None:
        raise ParameterError("resampleImage needs resampledPixelSpacing, such as [2, 2, 2]")
    itk, interpolator = _images.require_itk(), settings.get("interpolator") or "sitkBSpline"
    chosen = {name: settings[name] for name in _OF_THE_GRID if name in settings}
    plan = _settings.plan({"setting": chosen | _ANY_MASK})
    step = _diagnostics.last_step(Case(imageNode, maskNode, settings).measure(plan.diagnostics))
    spacing, direction = step.along("spacing"), imageNode.GetDirection()
    if np.allclose(spacing, imageNode.GetSpacing()):
        box, corrected = checkMask(imageNode, maskNode, **settings | _ANY_MASK)
        mask = maskNode if corrected is None else corrected
        return cropToTumorMask(imageNode, mask, box, **settings)
    to_centre = np.reshape(direction, (len(spacing), -1)) @ np.multiply(
        step.along("centre"), spacing
    )
    grid = {
        "size": step.along("size", int),
        "outputOrigin": (step.along("place") - to_centre).tolist(),
        "outputSpacing": spacing,
        "outputDirection": direction,
    }
    interpolator = getattr(itk, interpolator) if isinstance(interpolator, str) else interpolator
    return (
        itk.Resample(imageNode, interpolator=interpolator, **grid),
        itk.Resample(maskNode, interpolator=itk.sitkNearestNeighbor, **grid),
    )
