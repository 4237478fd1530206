"""PyRadiomics' `diagnostics_` entries, in its order, since scripts also skip them by position."""

import hashlib
import platform
import sys
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _settings
from ._case import Case, Measured

Entries = Iterator[tuple[str, Any]]
PREFIX = "diagnostics_"


class Step:
    """The extractor's own diagnostics after one step."""

    def __init__(self, measured: Measured, name: str) -> None:
        start = f"{PREFIX}{name}_"
        self.axes = "xyz"[: len(measured.image["size"])]
        self.values = {
            column[len(start) :]: value
            for column, value in zip(measured.names, measured.values.tolist(), strict=True)
            if column.startswith(start)
        }

    def along(self, name: str, kind: type = float) -> tuple[Any, ...]:
        return tuple(kind(self.values[f"{name}_{axis}"]) for axis in self.axes)

    def grid(self) -> Entries:
        yield "Spacing", self.along("spacing")
        yield "Size", self.along("size", int)

    def intensities(self, of: str) -> Entries:
        for name in ("Mean", "Minimum", "Maximum"):
            yield name, np.float64(self.values[f"{of}_{name.lower()}"])

    def region(self) -> Entries:
        yield from self.grid()
        yield "BoundingBox", self.along("corner", int) + self.along("box", int)
        yield "VoxelNum", int(self.values["voxels"])
        yield "VolumeNum", int(self.values["pieces"])
        yield "CenterOfMassIndex", self.along("centre")
        yield "CenterOfMass", self.along("place")


def last_step(measured: Measured) -> Step:
    steps = (Step(measured, name) for name in ("resegmented", "resampled", "original"))
    return next(step for step in steps if step.values)


def survey(image: Any, mask: Any, settings: Mapping[str, Any]) -> Measured:
    """The diagnostics of a region as it is given."""
    limits = {key: settings.get(key) for key in ("minimumROIDimensions", "minimumROISize")}
    return Case(image, mask, settings).measure(_settings.plan({"setting": limits}).diagnostics)


_BLOCK = 1 << 18
# By the number of blocks of zeros that they have taken. Threads can only add the same ones.
_blank_digests = {0: hashlib.sha1(usedforsecurity=False)}


def _hash(pixels: NDArray[Any], dtype: DTypeLike) -> str:
    """As SimpleITK's. A block at a time, so that a wider type takes no memory.

    About half of a mask is the zeros before its region, which are hashed once for all cases.
    """
    values, size = pixels.reshape(-1), np.dtype(dtype).itemsize
    step, blank = _BLOCK // size, 0
    while (blank + 1) * step <= values.size and values.dtype.kind != "f":  # -0.0 has a bit
        if values[blank * step : (blank + 1) * step].any():
            break
        blank += 1
        if blank not in _blank_digests:
            longer = _blank_digests[blank - 1].copy()
            longer.update(bytes(_BLOCK))
            _blank_digests[blank] = longer
    digest = _blank_digests[blank].copy()
    for first in range(blank * step, values.size, step):
        digest.update(np.ascontiguousarray(values[first : first + step], dtype).data)
    return digest.hexdigest()


def _on_own_grid(case: Case, measured: Measured) -> Entries:
    """Of a mask whose grid is not the image's."""
    pixels, fields = case.pixels("mask", measured), measured.mask
    step = Step(
        survey(pixels, pixels, {"label": case.label, "minimumROIDimensions": 1}), "original"
    )
    axes = len(step.axes)
    lengths = np.multiply(step.along("centre"), fields["spacing"])
    place = fields["origin"] + lengths @ np.reshape(fields["direction"], (3, 3))[:axes]
    own = {"Spacing": tuple(fields["spacing"]), "CenterOfMass": tuple(place[:axes].tolist())}
    yield from (dict(step.region()) | own).items()


def _groups(case: Case, measured: Measured) -> Iterator[tuple[str, Any]]:
    given, resampled = Step(measured, "original"), Step(measured, "resampled")
    image, resegmented = case.pixels("image", measured), Step(measured, "resegmented")
    identity = {"Hash": _hash(image, image.dtype), "Dimensionality": f"{len(given.axes)}D"}
    yield "Image-original", [*identity.items(), *given.grid(), *given.intensities("image")]
    region = _on_own_grid(case, measured) if measured.grids_differ else given.region()
    yield "Mask-original", [("Hash", _hash(case.pixels("mask", measured), np.uint32)), *region]
    if resampled.values:
        yield "Image-interpolated", [*resampled.grid(), *resampled.intensities("image")]
        yield "Mask-interpolated", [*resampled.region(), *resampled.intensities("region")]
    elif measured.grids_differ:
        yield "Mask-corrected", [*given.region(), *given.intensities("region")]
    if resegmented.values:
        yield "Mask-resegmented", [*resegmented.region(), *resegmented.intensities("region")]


def entries(case: Case, measured: Measured, configuration: Mapping[str, Any]) -> Entries:
    itk = sys.modules.get("SimpleITK")
    versions = {
        "PyRadiomics": sys.modules[str(__package__)].__version__,
        "Numpy": np.__version__,
        "SimpleITK": itk.__version__ if itk else "not used",
        "PyWavelet": "not used",
        "Python": platform.python_version(),
    }
    fixed = [("Versions", versions.items()), ("Configuration", configuration.items())]
    for group, pairs in [*fixed, *_groups(case, measured)]:
        for name, value in pairs:
            yield f"{PREFIX}{group}_{name}", value
