"""One image and its mask, and the calls that measure them."""

import contextlib
import functools
import operator
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _advice, _lua
from ..errors import DataError, FoschiaError, MissingFileError, ParameterError
from . import _images
from ._images import Fields, Input
from ._reporting import getProgressReporter, logger
from ._settings import LUA


class Measured(NamedTuple):
    """The extractor's columns, and the grids that it met."""

    names: list[str]
    values: NDArray[np.float64]
    image: Fields
    mask: Fields
    grids_differ: bool


def _whole(value: Any, name: str, least: int) -> int:
    with contextlib.suppress(TypeError):
        number = int(value) if isinstance(value, float) and value.is_integer() else value
        if operator.index(number) >= least:
            return int(number)
    raise ParameterError(f"{name} must be a whole number from {least} up, not {value!r}")


def _respelt(message: str) -> str:
    return _advice.without_lua(_lua.call(LUA, "respell", message, brief=True))


_split = functools.lru_cache(maxsize=8)(str.split)


class Case:
    """Holds the inputs, whose pixels Lua borrows."""

    def __init__(
        self,
        image: Input,
        mask: Input,
        settings: Mapping[str, Any],
        spacing: Sequence[float] | None = None,
        has_own_label: bool = True,
    ) -> None:
        if spacing is not None and not isinstance(image, np.ndarray):
            raise ParameterError("spacing is for a NumPy array, and this image has its own")
        self.inputs = {"image": image, "mask": mask}
        self.label = _whole(settings.get("label", 1), "label", 1)
        self.channel = _whole(settings.get("label_channel") or 0, "label_channel", 0)
        resamples = settings.get("resampledPixelSpacing") is not None and settings.get(
            "interpolator", True
        )
        self.request = {
            "image": _images.described(image, "image", spacing),
            "mask": _images.described(mask, "mask", spacing),
            "label": self.label,
            "is_presumed": self.label == 1 and not has_own_label,
            "layer": self.channel + 1,
            "tolerance": settings.get("geometryTolerance") or 0,
            "may_differ": bool(settings.get("correctMask") or resamples),
        }

    def _call(self, function: str, extractor: str, *more: Any) -> Any:
        try:
            # Only maps take long enough, and pause often enough, to be worth interrupting.
            return _lua.call(LUA, function, extractor, self.request, *more, brief=not more)
        except (MemoryError, MissingFileError):
            raise
        except FoschiaError as error:
            raise DataError(_respelt(str(error))) from None

    def measure(self, extractor: str, with_pixels: bool = False) -> Measured:
        self.request["with_pixels"] = with_pixels
        result = self._call("measure", extractor)
        for remark in result["remarks"].splitlines():
            logger.warning("%s", _respelt(remark))
        names, values = _split(result["names"]), np.frombuffer(result["values"])
        return Measured(names, values, result["image"], result["mask"], "differs" in result)

    def map(self, extractor: str) -> list[Fields]:
        self.request["with_pixels"] = False
        with contextlib.ExitStack() as stack:
            bar, shown = None, 0

            def advance(done: int, count: int) -> None:
                nonlocal bar, shown
                if bar is None:
                    bar = stack.enter_context(getProgressReporter(total=count, desc="maps"))
                bar.update(done - shown)
                shown = done

            maps: list[Fields] = self._call("map", extractor, advance)["maps"]
        return maps

    def pixels(self, role: str, measured: Measured) -> NDArray[Any]:
        """As they are stored, and of a mask only the chosen layer. Files need `with_pixels`."""
        fields = getattr(measured, role)
        if "pixels" in fields:
            return _images.pixels_of(fields)
        array = _images.array_of(self.inputs[role])
        return (
            array[..., self.channel]
            if role == "mask" and array.ndim > len(fields["size"])
            else array
        )
