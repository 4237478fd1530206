"""A verb's keyword arguments, as the name=value arguments of the command that it mirrors."""

import numbers
import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from . import _data, _lua
from ._folder import Folder
from ._model import Model
from ._plugins import Spec, with_class_names
from ._study import Study
from .errors import ParameterError

NO_DATA = object()
_CLINICAL = ("clinical", "test_clinical")
_ROLES = (*_data.ROLES, "target", "time", "event")


def _text_of(value: Any) -> str | None:
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    return str(value) if isinstance(value, str | numbers.Real) else None


def is_model(value: Any) -> bool:
    return isinstance(value, Model | Study) or hasattr(type(value), "_fitted_model")


def model_of(model: Any) -> str | dict[str, Any]:
    if isinstance(model, str | os.PathLike):
        return os.fsdecode(model)
    if not is_model(model):
        raise ParameterError(
            f"model must be a path, a Model, a Study or an estimator, not {type(model).__name__}"
        )
    if isinstance(model, Study):
        return str(model.folder)
    return (model if isinstance(model, Model) else model._fitted_model())._kept()


def word(name: str, value: Any) -> dict[str, Any]:
    """Its text goes into the run's record. A value that no text can spell goes beside that."""
    made: dict[str, Any] = {"name": name.removesuffix("_"), "text": _text_of(value)}
    if made["text"] is not None:
        return made
    if _data.is_frame(value) or (name in ("data", "test") and isinstance(value, Mapping)):
        plain = _data.source(value)
    elif is_model(value):
        plain = model_of(value)
    elif isinstance(value, Mapping):
        plain = with_class_names(name, value)
    elif hasattr(value, "__iter__") and not isinstance(value, bytes):
        items = sorted(value) if isinstance(value, set | frozenset) else list(value)
        texts = [_text_of(item) for item in items]
        if all(text is not None and "," not in text and text == text.strip() for text in texts):
            return made | {"text": ",".join(map(str, texts))}
        plain = [item if text is None else text for item, text in zip(items, texts, strict=True)]
    else:
        raise ParameterError(f"{name} cannot be a {type(value).__name__}")
    shown = value.get("plugin", "") if isinstance(value, Spec) else ""
    return made | {"text": shown or f"<{type(value).__name__}>", "value": plain}


def words(options: Mapping[str, Any]) -> list[dict[str, Any]]:
    return [word(name, value) for name, value in options.items() if value is not None]


def seed_of(seed: Any) -> int | None:
    if seed is not None and not (isinstance(seed, int | np.integer) and 0 <= seed < 2**63):
        raise ParameterError(f"the seed must be a whole number of at least 0, not {seed!r}")
    return None if seed is None else int(seed)


class Request:
    """One call of a verb. It takes the options that all verbs share out of `options`."""

    def __init__(self, options: Mapping[str, Any], data: Any = NO_DATA, mask: Any = None) -> None:
        self.options = dict(options)
        self.listener = _lua.Listener(self.options.pop("progress", True))
        self._threads = self.options.pop("threads", None)
        self._cache = self.options.pop("cache", True)
        self.fields: dict[str, Any] = {"seed": seed_of(self.options.pop("seed", None))}
        spacing = self.options.pop("spacing", None) if _has_images(data, mask) else None
        if _data.is_image(data) or _data.is_image(mask):
            data = {"image": [data]} | ({} if mask is None else {"mask": [mask]})
        elif mask is not None:
            self.fields["mask"] = _data.source(mask)
        if data is not NO_DATA:
            self.fields["data"] = _data.source(data, spacing)
        # The library joins a clinical table from a file.
        tables = [name for name in _CLINICAL if _data.is_frame(self.options.get(name))]
        if tables:
            self._scratch = Folder()
        for name in tables:
            path = self._scratch.path / f"{name}.csv"
            self.options[name] = _data.write_csv(self.options[name], path)

    def declare_categories(self, frame: Any) -> None:
        """For a fit. A model remembers which of its features are categories."""
        given = [self.options.get(name, self.options.get(f"{name}_")) for name in _ROLES]
        taken = {str(name).lower() for name in (*_data.ROLES, *given)}
        typed = _data.categorical_positions(frame) if _data.is_frame(frame) else []
        found = [str(frame.columns[at]) for at in typed]
        if found := [name for name in found if name.lower() not in taken]:
            own = self.options.get("categorical")
            own = [] if own is None else own.split(",") if isinstance(own, str) else list(own)
            self.options["categorical"] = [*own, *found]

    def take_folder(self) -> Folder:
        out = self.options.pop("out", None)
        if not (out is None or (isinstance(out, str | os.PathLike) and os.fspath(out))):
            raise ParameterError(f"out must name a folder, and not be {out!r}")
        folder = Folder(out)
        self.fields["out"] = os.fsdecode(folder.path if out is None else out)
        self.listener.unseen_folder = self.fields["out"] if out is None else ""
        return folder

    def send(self, module: str, function: str, *more: Any, alone: bool = False) -> Any:
        if self.options.get("out") is not None:
            raise ParameterError("out= has no effect, since this writes no files; remove it")
        return _lua.call(
            f"foschia.python.{module}",
            function,
            self.fields | {"words": [*words(self.options), *self.fields.get("words", [])]},
            *more,
            listener=self.listener,
            threads=self._threads,
            cache=self._cache,
            alone=alone,
        )

    def study(self, module: str, function: str, *more: Any) -> Study:
        folder = self.take_folder()
        self.send(module, function, *more, alone=True)
        return Study(folder, self.listener.output.decode(errors="replace"))


def _has_images(data: Any, mask: Any) -> bool:
    """Perhaps in memory, so that `spacing` is theirs and no extractor's."""
    in_memory = _data.is_frame(data) or (isinstance(data, Mapping) and not isinstance(data, Spec))
    return in_memory or _data.is_image(data) or _data.is_image(mask)
