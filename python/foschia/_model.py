"""A fitted model, which is what the command keeps as model.json."""

import hashlib
import html
import os
import re
from typing import Any, Self

from . import _lua
from ._folder import Folder
from .errors import ModelError

LUA = "foschia.python.models"
PICKLE_VERSION = 1
NAME = "model.json"

Path = str | os.PathLike[str]


def preformatted(text: str) -> str:
    marked = re.sub(r"\b(IF|AND|THEN|OTHERWISE|ALWAYS)\b", r"<b>\1</b>", html.escape(text))
    # The classes keep Jupyter from taking a name with dollar signs for mathematics.
    return f'<pre class="tex2jax_ignore mathjax_ignore" style="white-space:pre-wrap">{marked}</pre>'


class Rules(list[str]):
    """A model's rules in words, one to an item. It prints with the terms that they use."""

    def __init__(self, words: str) -> None:
        found = re.findall(r"^R\d+ +(.*(?:\n +.*)*)", words, re.MULTILINE)
        super().__init__(re.sub(r"\s*\n\s*| {2,}", " ", rule) for rule in found)
        self._words = words.rstrip("\n")

    def __repr__(self) -> str:
        return self._words

    def _repr_html_(self) -> str:
        return preformatted(self._words)


class Model:
    """A whole fitted pipeline. `foschia.load` reads one, and a study of `foschia.fit` has one."""

    def __init__(self, packed: dict[str, Any]) -> None:
        self._text = bytes(packed["text"])
        self._key = hashlib.blake2b(self._text, digest_size=16).hexdigest()
        self._about: dict[str, Any] = packed["about"]
        self._seen = packed.get("seen")
        self._beside = [bytes(content) if content else False for content in packed["beside"]]
        self._path = packed.get("path", NAME)
        self._folder: Folder | None = None
        if not self._path.endswith(".json"):  # another tool's file, which is converted by now
            self._path = os.path.join(os.path.dirname(self._path), NAME)

    @property
    def rules(self) -> Rules:
        return Rules(self._about["words"])

    @property
    def features(self) -> list[str]:
        return list(self._about["inputs"])

    @property
    def classes(self) -> list[str]:
        return list(self._about.get("classes", []))

    def save(self, path: Path) -> None:
        """Writes a file that the command reads, and beside it the record of the training cases."""
        _lua.call(LUA, "save", {"model": self._kept(), "path": os.fsdecode(path)})

    def _kept(self, with_record: bool = True) -> dict[str, Any]:
        """As the verbs take it."""
        kept = {"kind": "model", "text": self._text, "path": self._path}
        if any(self._beside):
            folder = self._folder or Folder()
            kept.update(path=str(folder.path / NAME), holder=True)
            if not self._folder:
                _lua.call(LUA, "unpack", self._beside, kept["path"])
                self._folder = folder
        return kept | {"seen": self._seen} if with_record else kept

    def __reduce__(self) -> tuple[Any, ...]:
        """People share pickles, so one holds no record of the training cases, and no path."""
        beside = [False if _is_record(content) else content for content in self._beside]
        return _unpickled, (PICKLE_VERSION, self._text, beside)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self  # it never changes

    def __repr__(self) -> str:
        return repr(self.rules) or "<foschia.Model that outlines lesions>"

    def _repr_html_(self) -> str:
        return preformatted(repr(self))


def _is_record(content: bytes | bool) -> bool:
    return isinstance(content, bytes) and b'"foschia-seen"' in content.partition(b"\n")[0]


def _unpickled(version: int, text: bytes, beside: list[bytes | bool]) -> Model:
    """It is read as a file is, so a later release opens it too."""
    if version > PICKLE_VERSION:
        raise ModelError("this model was pickled by a later release; upgrade Foschia")
    model = Model({"text": text, "beside": beside, "about": {}})
    model._about = _lua.call(LUA, "about", model._kept(), brief=True)
    return model


def load(path: Path) -> Model:
    """Reads a model.json, the one in a fit's folder, or another tool's fuzzy system."""
    return Model(_lua.call(LUA, "pack", os.fsdecode(path)))
