"""Data frames, arrays and images as the columns that Lua takes, and its tables as data frames."""

import datetime
import enum
import io
import math
import numbers
import os
import re
import sys
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ._plugins import Spec
from .errors import DataError

if TYPE_CHECKING:
    import pandas as pd

Column = dict[str, Any]

ROLES = ("class", "id", "patient", "fold", "site", "image", "mask", "slice", "fold_group")
_EXACT = 2**53  # larger whole numbers are identifiers, which a float would merge
_TEXT_COLUMNS = ("id", "patient", "model", "dataset", "reason", "set")
_GUARDED = re.compile(r"^'(?='*[=+\-@\t\r].)", re.DOTALL)


def is_a(value: Any, package: str, kind: str) -> bool:
    """Without importing the package, since a user who has such a value has done so."""
    return isinstance(value, getattr(sys.modules.get(package), kind, ()))


def is_frame(value: Any) -> bool:
    return is_a(value, "pandas", "DataFrame") or is_a(value, "polars", "DataFrame")


def is_image(value: Any) -> bool:
    return (isinstance(value, np.ndarray) and value.ndim > 1) or is_a(value, "SimpleITK", "Image")


def _cell(value: Any, name: str, spacing: Sequence[float] | None) -> Any:
    if isinstance(value, str):
        return value
    if isinstance(value, bool | np.bool_):
        return str(value)
    if is_image(value):
        from .radiomics._images import described

        return described(value, name, spacing)
    if _is_missing(value):
        return ""
    if isinstance(value, numbers.Integral):
        return int(value) if abs(int(value)) < _EXACT else str(value)
    if isinstance(value, numbers.Number) and not isinstance(value, complex | np.complexfloating):
        return float(value)  # type: ignore[arg-type]
    if isinstance(value, bytes | os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, datetime.timedelta):
        return value / datetime.timedelta(days=1)
    if hasattr(value, "isoformat"):
        return value.isoformat()
    if isinstance(value, enum.Enum):
        return value.name
    if is_a(value, "pandas", "Interval") or is_a(value, "pandas", "Period"):  # as pd.cut gives
        return str(value)
    raise TypeError(
        f"the column '{name}' holds a {type(value).__name__}; "
        "each argument must be a string or a real number"
    )


def _is_missing(value: Any) -> bool:
    pandas = sys.modules.get("pandas")
    return value is None or (pandas is not None and (value is pandas.NA or value is pandas.NaT))


def _array_of(values: Any) -> NDArray[Any]:
    """Numbers with NaN for gaps, or else objects."""
    if is_a(values, "pandas", "Series") or is_a(values, "pandas", "Index"):
        kind = values.dtype.kind
        if kind in "iuf" and values.hasnans:
            return np.asarray(values.to_numpy(np.float64, na_value=np.nan))
        return np.asarray(values if kind in "iuf" else values.astype(object))
    if is_a(values, "polars", "Series") and values.dtype.is_numeric():
        return np.asarray(values.to_numpy())
    if isinstance(values, np.ndarray):
        return unmasked(values)
    return np.fromiter(values, object)


def unmasked(array: NDArray[Any]) -> NDArray[Any]:
    """With NaN for what a masked array hides."""
    if not np.ma.is_masked(array):
        return np.ma.getdata(array, subok=False) if np.ma.isMaskedArray(array) else array
    return np.ma.filled(array if array.dtype.kind == "f" else array.astype(object), np.nan)


def floats_of(array: NDArray[Any]) -> NDArray[np.float64]:
    """A long double that does not fit becomes infinite."""
    with np.errstate(over="ignore"):
        return array.astype(np.float64, copy=False)


def numbers_column(name: str, values: NDArray[Any]) -> Column:
    """Of finite numbers and NaN, which Lua reads in place if they are float64."""
    return {"name": name, "values": values.astype(np.float64, copy=False).data}


def column(name: str, values: Any, spacing: Sequence[float] | None = None) -> Column:
    if isinstance(values, str | bytes | Mapping) or not hasattr(values, "__len__"):
        raise DataError(f"the column '{name}' must list a value for each row")
    array = _array_of(values)
    if array.dtype.kind == "m":
        array = array / np.timedelta64(1, "D")
    kind = array.dtype.kind
    if array.ndim == 1 and kind in "iuf":
        if kind == "f" and np.isinf(floats_of(array)).any():
            raise DataError(f"the column '{name}' contains infinity. A missing value is NaN")
        if kind == "f" or not (np.abs(array) >= _EXACT).any():
            return numbers_column(name, array)
    elif kind == "M":
        array = np.where(np.isnat(array), "", array.astype(str))
    cells = [
        cell if type(cell) is str else _cell(cell, name, spacing)
        for cell in (array.tolist() if array.ndim == 1 else array)
    ]
    return {"name": name, "values": cells, "has_images": dict in set(map(type, cells))}


def names_of(frame: Any) -> list[str]:
    names = [str(name) for name in frame.columns]
    if "" in names:
        raise DataError(f"column {names.index('') + 1} has no name; give it one, or drop it")
    return names


def series_of(frame: Any, position: int) -> Any:
    return frame.iloc[:, position] if hasattr(frame, "iloc") else frame.to_series(position)


def categorical_positions(frame: Any) -> list[int]:
    """The columns whose type says that they hold categories, even if those are numbers."""
    kinds = ("CategoricalDtype", "Categorical", "Enum")
    return [at for at, dtype in enumerate(frame.dtypes) if type(dtype).__name__ in kinds]


def holds_only_floats(frame: Any) -> bool:
    return all(dtype == np.float64 for dtype in set(frame.dtypes))


def infinite_columns(table: Any) -> list[int]:
    """Of a data frame or an array."""
    arrays = (
        _array_of(series_of(table, at) if is_frame(table) else table[:, at])
        for at in range(table.shape[1])
    )
    return [
        at
        for at, array in enumerate(arrays)
        if (array.dtype.kind == "f" and np.isinf(array).any())
        or (array.dtype == object and any(_is_infinite(cell) for cell in array))
    ]


def _is_infinite(cell: Any) -> bool:
    return isinstance(cell, float) and math.isinf(cell)


def plain_array(values: Any) -> NDArray[Any]:
    """Labels, in NumPy's own type for them if they came in one of pandas'."""
    array = unmasked(values) if np.ma.isMaskedArray(values) else np.asarray(values)
    if array.dtype == object and array.ndim == 1 and not has_gaps(array):
        kinds = set(map(type, array))
        if all(issubclass(kind, numbers.Real | np.bool_) for kind in kinds) and is_a(
            values, "pandas", "Series"
        ):
            return np.array(array.tolist())
    return array


def has_gaps(array: NDArray[Any]) -> bool:
    if array.dtype == object:
        return any(_is_missing(cell) or cell != cell for cell in array)
    return array.dtype.kind == "f" and bool(np.isnan(array).any())


def source(data: Any, spacing: Sequence[float] | None = None) -> Any:
    """What Lua takes for the data of a verb."""
    if is_frame(data):
        if is_a(data, "pandas", "DataFrame"):  # a named index may be the patients
            levels = [name for name in data.index.names if name and name not in data.columns]
            data = data.reset_index(levels) if levels else data
        listed = [(name, series_of(data, at)) for at, name in enumerate(names_of(data))]
    elif isinstance(data, Spec):
        return data
    elif isinstance(data, Mapping):
        listed = [(str(name), values) for name, values in data.items()]
    elif isinstance(data, str | os.PathLike):
        return os.fsdecode(data)
    elif isinstance(data, list | tuple) and all(isinstance(x, str | os.PathLike) for x in data):
        return [os.fsdecode(path) for path in data]
    else:
        raise DataError(
            "data must be a path, a list of paths, a data frame, a dictionary of columns or a "
            f"cohort, not {type(data).__name__}. RuleClassifier and RuleRegressor take arrays"
        )
    columns = [column(name, values, spacing) for name, values in listed]
    if len(lengths := {len(one["values"]) for one in columns}) > 1:
        raise DataError(
            f"the columns have from {min(lengths)} to {max(lengths)} rows, and must agree"
        )
    return {"frame": columns}


def read_csv(content: bytes, texts: Sequence[str] = ()) -> "pd.DataFrame":
    """One of Foschia's own tables. Only an empty cell is missing, since "NA" may be a class."""
    import pandas as pd

    frame = pd.read_csv(
        io.BytesIO(content),
        dtype=dict.fromkeys((*_TEXT_COLUMNS, *texts), object),
        keep_default_na=False,
        na_values=[""],
        float_precision="round_trip",
        encoding_errors="surrogateescape",
        low_memory=False,
    )
    if b"'" in content:  # text that a spreadsheet would have run as a formula
        frame = frame.replace(_GUARDED, "", regex=True).rename(
            columns=lambda x: _GUARDED.sub("", x)
        )
    return frame


def members(cell: str) -> list[str]:
    """The classes of a prediction set."""
    return [re.sub(r"\\(.)", r"\1", name) for name in re.findall(r"(?:\\.|[^|\\])+", cell)]


def write_csv(frame: Any, path: os.PathLike[str]) -> str:
    if is_a(frame, "pandas", "DataFrame"):
        frame.to_csv(path, index=any(frame.index.names))
    else:
        frame.write_csv(path)
    return os.fsdecode(path)
