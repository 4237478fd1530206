"""Calls into the Lua library, with plain data both ways."""

import os
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _bridge
from .errors import FoschiaError


class Table(NamedTuple):
    """A table of features. A column with categories holds positions among them."""

    names: list[str]
    values: NDArray[np.float64]
    categories: list[list[str] | None]


def _make_table(
    names: list[str], rows: int, values: bytearray, categories: list[list[str] | None]
) -> Table:
    return Table(names, np.frombuffer(values).reshape(len(names), rows).T, categories)


def _to_plain(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray | range):
        return list(value) if isinstance(value, range) else value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"Foschia cannot take a {type(value).__name__} here")


# A call takes a state for itself, so threads share none, and a fork inherits none that is in use.
_idle: list[object] = []


def call(module: str, function: str, *arguments: Any) -> Any:
    """Calls `require(module)[function]`, and returns its first result.

    A memoryview is lent without a copy, until the call returns.
    """
    try:
        state = _idle.pop()
    except IndexError:
        state = _bridge.new_state()
    is_done, *results = _bridge.call(state, (module, function, *arguments), _to_plain, _make_table)
    _idle.append(state)
    if not is_done:
        raise FoschiaError(*results)
    return results[0] if results else None
