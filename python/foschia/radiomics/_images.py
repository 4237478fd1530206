"""Paths, SimpleITK images and NumPy arrays as Foschia's images, and maps as SimpleITK's."""

import contextlib
import math
import os
import sys
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import DataError, ParameterError

# A path, a SimpleITK image or a NumPy array.
Input = Any
Fields = dict[str, Any]

_NATIVE = {np.dtype(name): name for name in ("uint8", "uint16", "int16", "float32", "float64")}


def is_itk(given: Input) -> bool:
    itk = sys.modules.get("SimpleITK")
    return itk is not None and isinstance(given, itk.Image)


def _narrowed(array: NDArray[Any], role: str) -> NDArray[Any]:
    """The same values in a type that Foschia has, as its readers choose one."""
    kind, native = array.dtype.kind, array.dtype.newbyteorder("=")
    if kind == "b":
        return array.view(np.uint8)
    if kind not in "iuf":
        raise DataError(f"the {role} holds {array.dtype}, and must hold integers or real numbers")
    if native in _NATIVE:
        return array.astype(native)
    fits = kind != "f" and array.size and array.min() >= -(2**15) and array.max() < 2**15
    return array.astype(np.int16 if fits else np.float64)


def _of_array(array: NDArray[Any], role: str, channels: int = 1) -> Fields:
    shape = array.shape if channels == 1 else array.shape[:-1]
    if len(shape) not in (2, 3) or not array.size:
        raise DataError(f"the {role} has the shape {shape}, and must be (y, x) or (z, y, x)")
    pixels = np.ascontiguousarray(array if array.dtype in _NATIVE else _narrowed(array, role))
    return {
        "pixels": pixels.data,
        "type": _NATIVE[pixels.dtype],
        "size": shape[::-1],
        "channels": channels,
        "integers": array.dtype.kind != "f",
    }


def _lengths(spacing: Sequence[float], axes: int) -> list[float]:
    with contextlib.suppress(TypeError, ValueError):
        lengths = [float(length) for length in spacing]
        if len(lengths) == axes and all(0 < length < math.inf for length in lengths):
            return lengths
    raise ParameterError(f"spacing must list {axes} lengths above 0, with x first, not {spacing!r}")


def array_of(given: Input) -> NDArray[Any]:
    """The pixels of an image in memory, without a copy."""
    if not is_itk(given):
        return np.asarray(given)
    view = sys.modules["SimpleITK"].GetArrayViewFromImage(given)
    # A view need not keep its image alive, and interrupted work may outlast the caller's.
    return np.asarray(
        SimpleNamespace(__array_interface__=view.__array_interface__, of=(given, view))
    )


def described(given: Input, role: str, spacing: Sequence[float] | None) -> str | Fields:
    """What Lua opens. It borrows the pixels of `given`."""
    if isinstance(given, np.ndarray):
        if type(given) is not np.ndarray and np.ma.is_masked(given):
            raise DataError(f"the {role} is a masked array; say what it hides with its filled()")
        fields = _of_array(given, role)
        if spacing is not None:
            fields["spacing"] = _lengths(spacing, given.ndim)
        return fields
    if isinstance(given, str | os.PathLike):
        return os.fsdecode(given)
    if not is_itk(given):
        raise DataError(
            f"the {role} must be a path, a SimpleITK image or a NumPy array, "
            f"not {type(given).__name__}"
        )
    fields = _of_array(array_of(given), role, given.GetNumberOfComponentsPerPixel())
    origin, rows = given.GetOrigin(), given.GetDirection()
    if len(origin) == 2:
        origin, rows = (*origin, 0), (*rows[:2], 0, *rows[2:], 0, 0, 0, 1)
    direction = rows[0::3] + rows[1::3] + rows[2::3]
    return fields | {"spacing": given.GetSpacing(), "origin": origin, "direction": direction}


def pixels_of(fields: Fields) -> NDArray[Any]:
    """Those that Lua gave back."""
    shape = fields["size"][::-1]
    channels = fields.get("channels", 1)
    pixels = np.frombuffer(fields["pixels"], fields.get("type", "float32"))
    return pixels.reshape(shape if channels == 1 else [*shape, channels])


def require_itk() -> Any:
    try:
        import SimpleITK
    except ImportError:
        raise ImportError("maps are SimpleITK images; run: pip install SimpleITK") from None
    return SimpleITK


def map_image(fields: Fields, margins: list[tuple[int, int]], outside: float) -> Any:
    """A map with so many voxels before and after it along each of its axes, from x."""
    axes = len(margins)
    box = pixels_of(fields).reshape(fields["size"][axes - 1 :: -1])
    sides = list(zip(box.shape, margins[::-1], strict=True))
    whole = np.full([sum(margin, length) for length, margin in sides], outside, np.float64)
    whole[tuple(slice(before, before + length) for length, (before, _) in sides)] = box
    image = require_itk().GetImageFromArray(whole)
    image.SetSpacing(fields["spacing"][:axes])
    image.SetDirection([fields["direction"][3 * a + k] for k in range(axes) for a in range(axes)])
    image.SetOrigin(fields["origin"][:axes])
    first = [float(-before) for before, _ in margins]
    image.SetOrigin(image.TransformContinuousIndexToPhysicalPoint(first))
    return image
