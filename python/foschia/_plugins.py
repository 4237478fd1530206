"""A constructor for each plugin in the registry, such as `foschia.set.interval`."""

import functools
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from . import _advice, _lua

LUA = "foschia.python.verbs"


class Spec(dict[Any, Any]):
    """A plugin with its parameters, or a pipeline of those. It is checked, plain data."""

    def __repr__(self) -> str:
        return _spelt(self) if "plugin" in self or "stages" in self else dict.__repr__(self)


def is_pipeline(value: Any) -> bool:
    return isinstance(value, Spec) and value.get("kind") in ("pipeline", "tune")


def _spelt(value: Any) -> str:
    if isinstance(value, dict) and "stages" in value:
        return f"foschia.pipeline({', '.join(map(_spelt, value['stages']))})"
    if isinstance(value, dict) and "plugin" in value:
        params = sorted(dict(value.get("params", {})).items())
        listed = ", ".join(f"{name}={_spelt(own)}" for name, own in params)
        return f"foschia.{value.get('kind')}.{value['plugin']}({listed})"
    return repr(value)


def name_of(label: Any) -> str:
    """A class as the library spells it."""
    is_whole = isinstance(label, float | np.floating) and float(label).is_integer()
    return str(int(label) if is_whole else label)


def with_class_names(name: str, value: Any) -> Any:
    """Lua would take weights whose keys are numbers for a list."""
    is_by_class = name == "class_weights" and isinstance(value, Mapping)
    return {name_of(label): weight for label, weight in value.items()} if is_by_class else value


def construct(path: tuple[str, ...], /, *items: Any, **params: Any) -> Spec:
    """Calls a recipe's constructor, whose table has the items and then the named parameters."""
    table = {
        name.removesuffix("_"): with_class_names(name, value) for name, value in params.items()
    }
    return Spec(_lua.call(LUA, "construct", path, {**dict(enumerate(items, 1)), **table}))


@functools.cache
def kinds() -> dict[str, list[str]]:
    return dict(_lua.call(LUA, "constructors", brief=True))


class Kind:
    """The constructors of one kind of plugin."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __dir__(self) -> list[str]:
        return kinds()[self._name]

    def __repr__(self) -> str:
        return f"<foschia.{self._name}: {', '.join(dir(self))}>"

    def __getattr__(self, name: str) -> Callable[..., Spec]:
        if name.startswith("_") or name not in dir(self):
            known = "" if name.startswith("_") else f"; it has {', '.join(dir(self))}"
            raise AttributeError(f"this kind of plugin has no '{name}'{known}")
        constructor = functools.partial(construct, (self._name, name))
        if self._name not in ("network", "split"):
            constructor.__doc__ = described(f"{self._name}.{name}")
        return constructor


def described(name: str) -> str:
    return _advice.respell(_lua.call(LUA, "help", name, brief=True))


def help(name: str | None = None) -> None:
    """Explains a plugin, a kind of plugin, a recipe, an option or a feature; else lists plugins."""
    listing = (f"{kind}: {', '.join(names)}" for kind, names in sorted(kinds().items()) if names)
    print(described(name) if name else "\n".join(listing))


def pipeline(*stages: Spec, **options: Any) -> Spec:
    """Stages that end in a learner, with the options that `fos.pipeline` has in a recipe."""
    return construct(("pipeline",), *stages, **options)


def tune(models: dict[str, Spec], **options: Any) -> Spec:
    """A model that chooses among named pipelines, by cross-validation within its training rows."""
    return construct(("tune",), models=models, **options)
