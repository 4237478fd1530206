"""The two steps that scripts take before they use a class of features.

Resampled and filtered images are never made whole, so ask the extractor for their features.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _diagnostics, _images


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
