"""The commands as functions. A keyword argument is the command's name=value argument.

`class_` stands for `class`. Every verb also takes `threads`, `cache=False` and `progress=False`,
and those that write files take `out` and `seed`.
"""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _data, _lua, _plugins, _request
from ._plugins import Spec, is_pipeline
from ._request import Request
from ._study import Explanations, Study
from .errors import ParameterError

if TYPE_CHECKING:
    import pandas as pd

_OF_A_COMPARISON = ("trials", "planned", "note", "noise", "split", "reference_conditions")


def _as_argument(request: Request) -> None:
    """A recipe takes its data as the argument `data`."""
    data = request.fields.pop("data")
    text = ",".join(data) if isinstance(data, list) else data
    shown = text if isinstance(text, str) else data.get("plugin", "<table>")
    request.fields["words"] = [{"name": "data", "text": shown, "value": data}]


def _is_estimator(model: Any) -> bool:
    return hasattr(type(model), "_arguments")


def _of_the_study(model: Any) -> dict[str, Any]:
    """An estimator's parameters that concern the data or the study, and not its learner."""
    names = ("coverage", "categorical", "keep_columns") if _is_estimator(model) else ()
    return {name: value for name in names if (value := getattr(model, name)) is not None}


def _arguments_of(model: Any) -> dict[str, Any]:
    """Those with which `fit` would make this model. A whole pipeline stays a `Spec`."""
    if _is_estimator(model):
        own = {name: value for name, value in model._arguments().items() if value is not None}
        if not is_pipeline(model.learner):
            return own
        if others := sorted(own.keys() - {"learner"}):
            raise ParameterError(f"{others[0]}= has no effect beside a whole pipeline; remove it")
        model = model.learner
    if isinstance(model, str | Spec) and not is_pipeline(model):
        return {"learner": model}
    if not isinstance(model, dict):
        raise ParameterError(
            "a model is a pipeline, a learner or its name, one of Foschia's estimators, or a "
            f"dictionary of arguments for foschia.fit(), and not {type(model).__name__}"
        )
    return model


def fit(data: Any, model: Any = None, **options: Any) -> Study:
    """Cross-validates a model by patient, then fits it on all rows.

    `data` is a path, a data frame or a dictionary of columns. By default the model is the one that
    the command would choose, which options such as `sets="interval"` change.
    """
    if hasattr(model, "dtype"):
        raise ParameterError(
            "foschia.fit() takes one table, in which the outcome is a column. "
            "RuleClassifier and RuleRegressor take X and y"
        )
    own = {} if model is None else _arguments_of(model)
    if _is_estimator(model):
        options = {"seed": model._seed()} | _of_the_study(model) | options
    request = Request(options if is_pipeline(own) else own | options, data)
    request.declare_categories(data)
    if is_pipeline(own):
        request.fields["model"] = own
        return request.study("fitting", "study", request.options.pop("trials", None))
    _as_argument(request)
    return request.study("verbs", "fit")


def compare(data: Any, models: Mapping[str, Any], **options: Any) -> Study:
    """Cross-validates several models on the same folds, and tests their differences.

    Each is a pipeline, a learner or its name, an estimator, or a dictionary of `fit`'s options.
    All of them share one `seed`, in place of an estimator's `random_state`.
    """
    if not isinstance(models, Mapping) or isinstance(models, Spec):
        raise ParameterError(
            'models must have names, as in {"rules": "compact", "trees": "forest"}'
        )
    named = {}
    for name, model in models.items():
        own = _arguments_of(model)
        if shared := next(iter(_of_the_study(model)), None):
            raise ParameterError(f"the model '{name}': give {shared}= to foschia.compare() itself")
        named[str(name)] = {"model": own} if is_pipeline(own) else {"words": _request.words(own)}
    request = Request(options, data)
    request.declare_categories(data)
    others = {name: request.options.pop(name, None) for name in _OF_A_COMPARISON}
    return request.study("fitting", "compare", named, others)


def run(recipe: str | os.PathLike[str], **arguments: Any) -> Study:
    """Runs a Lua recipe, or a bundled one by its name. What it prints is the study's `output`."""
    data = arguments.pop("data", _request.NO_DATA)
    request = Request(arguments, data)
    if data is not _request.NO_DATA:
        request.declare_categories(data)
        _as_argument(request)
    return request.study("verbs", "command", "run", os.fsdecode(recipe))


def _with_model(model: Any, data: Any, mask: Any, options: Mapping[str, Any]) -> Request:
    request = Request(options, data, mask)
    request.fields["model"] = _request.model_of(model)
    return request


def evaluate(model: Any, data: Any, **options: Any) -> Study:
    """Scores a fitted model on patients that it has not seen, with intervals."""
    return _with_model(model, data, None, options).study("verbs", "command", "evaluate")


def audit(data: Any, **options: Any) -> Study:
    """Finds duplicates, leaks and shortcuts in a set of images."""
    return Request(options, data).study("verbs", "command", "audit")


def segment(data: Any, mask: Any = None, **options: Any) -> Study:
    """Outlines lesions. The masks are in the folder of the study that it returns."""
    return Request(options, data, mask).study("verbs", "command", "segment")


def predictions(request: Request) -> "pd.DataFrame":
    request.send("verbs", "command", "predict")
    content = bytes(request.listener.output)
    is_number = content.startswith(b"id,predicted,left,")
    frame = _data.read_csv(content, () if is_number else ("predicted",))
    frame["reason"] = frame["reason"].fillna("")
    if "set" in frame:
        frame["set"] = frame["set"].fillna("").map(_data.members)
    if is_number and frame["predicted"].dtype.kind not in "iuf":  # markers among the numbers
        cells = frame["predicted"].astype(object)
        frame["predicted"] = [cell if cell.startswith("(") else float(cell) for cell in cells]
    return frame


def predict(model: Any, data: Any, mask: Any = None, **options: Any) -> "pd.DataFrame":
    """A row for each case, with its answer, its scores, and the reason if it gets no answer."""
    frame = predictions(_with_model(model, data, mask, options))
    if _data.is_a(data, "pandas", "DataFrame") and options.get("per") != "patient":
        frame.index = data.index
    return frame


def explain(model: Any, data: Any, mask: Any = None, **options: Any) -> Explanations:
    """Says why each case got its answer: the deciding rules, or where a network looked."""
    request = _with_model(model, data, mask, options)
    folder = request.take_folder()
    texts = request.send("verbs", "explain", alone=True)
    return Explanations(folder, [text.strip("\n") for text in texts])


def export(model: Any, format: str = "c", name: str | None = None) -> str:
    """A rule base as one C file, or in the format "fis", "fll", "fcl" or "fml"."""
    options = {"model": _request.model_of(model), "format": format, "name": name}
    return str(_lua.call(_plugins.LUA, "export", options))


def extract(data: Any, mask: Any = None, **options: Any) -> "pd.DataFrame":
    """A row of features for each case, after its id, patient and class, so that `fit` takes it.

    One image and its mask may be paths, SimpleITK images or arrays, which take `spacing`.
    """
    import pandas as pd

    found = Request(options, data, mask).send("verbs", "extract")
    table, carried = found["features"], [*found["before"], *found["after"]]
    frame = pd.DataFrame(table.values, columns=table.names, copy=False)
    frame = frame.drop(columns=[column["name"] for column in found["after"]], errors="ignore")
    if _data.is_image(data) or _data.is_image(mask) or not carried:
        return frame
    before, after = (
        pd.DataFrame({column["name"]: column["cells"] for column in found[side]})
        for side in ("before", "after")
    )
    return pd.concat([before, frame, after], axis="columns")


class Map(NamedTuple):
    """One feature on the region's box. The values' axes are (z, y, x), and the lists start at x."""

    values: NDArray[np.float32] | None
    path: Path | None  # in place of the values, if there is a folder
    corner: list[float]  # where the box starts among the image's pixels
    spacing: list[float]
    origin: list[float]
    direction: list[float]


def _map_of(fields: dict[str, Any]) -> Map:
    from .radiomics._images import pixels_of

    path = Path(fields["path"]) if "path" in fields else None
    place = (fields[name] for name in Map._fields[2:])
    return Map(None if path else pixels_of(fields), path, *place)


def maps(data: Any, mask: Any = None, **options: Any) -> dict[str, Any]:
    """Each feature's `Map` by its name, for an image and its mask; for data, those by case."""
    request = Request(options, data, mask)
    if request.options.get("out") is not None:
        request.take_folder()
    cases = {
        case["id"]: {name: _map_of(case["maps"][name]) for name in case["names"]}
        for case in request.send("verbs", "maps")
    }
    return cases if mask is None else cases.popitem()[1]
