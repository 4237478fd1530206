"""What a verb found: its folder of results, read as it is asked for."""

import base64
import functools
import html
import os
import shutil
from pathlib import Path
from typing import TYPE_CHECKING

from . import _data, _model
from ._folder import Folder
from .errors import MissingFileError, ParameterError

if TYPE_CHECKING:
    import pandas as pd

MOST_CASES_SHOWN = 20
_PICTURES = {".svg": "image/svg+xml", ".png": "image/png"}


class Results:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder

    def save(self, path: str | os.PathLike[str]) -> None:
        """Copies the results to a new or empty folder."""
        if os.path.exists(path) and (not os.path.isdir(path) or os.listdir(path)):
            raise ParameterError(f"{path} is not empty, and results are never overwritten")
        shutil.copytree(self._folder.path, path, dirs_exist_ok=True)


class Study(Results):
    """Each CSV file of a run is an attribute with a data frame, as `results` and `predictions` are.

    Unless the verb was given `out`, its folder lasts only as long as this object.
    """

    def __init__(self, folder: Folder, output: str = "", within: str = ".") -> None:
        super().__init__(folder)
        self._within = within
        self.output = output

    @property
    def folder(self) -> Path:
        return self._folder.path / self._within

    @property
    def summary(self) -> str:
        file = self.folder / "summary.txt"
        return file.read_text("utf-8", "replace") if file.exists() else self.output

    @property
    def tables(self) -> list[str]:
        return sorted(file.stem for file in self.folder.glob("*.csv"))

    @property
    def parts(self) -> dict[str, "Study"]:
        """The studies within this one, such as "test" or a recipe's "study-2"."""
        names = sorted(file.parent.name for file in self.folder.glob("*/run.json"))
        return {name: Study(self._folder, within=f"{self._within}/{name}") for name in names}

    @functools.cached_property
    def model(self) -> _model.Model:
        if not (self.folder / _model.NAME).exists():
            raise MissingFileError("this study has no model of all rows; foschia.fit() makes one")
        return _model.load(self.folder)

    def __getattr__(self, name: str) -> "pd.DataFrame":
        if name.startswith("_"):
            raise AttributeError(name)
        if name not in self.tables:
            raise AttributeError(f"this study has no table '{name}'; it has {self.tables}")
        return _data.read_csv((self.folder / f"{name}.csv").read_bytes())

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.tables]

    def __repr__(self) -> str:
        return self.summary.rstrip("\n")

    def _repr_html_(self) -> str:
        report = self.folder / "report.html"
        if not report.exists():
            return _model.preformatted(self.summary)
        page = html.escape(report.read_text("utf-8", "replace"))
        return f'<iframe sandbox srcdoc="{page}" style="width:100%;height:80vh;border:0"></iframe>'


class Explanations(Results):
    """Why each case got its answer: a text for each, and a picture for each that has an image."""

    def __init__(self, folder: Folder, texts: list[str]) -> None:
        super().__init__(folder)
        self.texts = texts

    @property
    def pictures(self) -> list[Path]:
        return sorted(file for file in self._folder.path.iterdir() if file.suffix in _PICTURES)

    def __repr__(self) -> str:
        more = len(self.texts) - MOST_CASES_SHOWN
        rest = [f"The attribute texts has {more} more."] if more > 0 else []
        return "\n\n".join(self.texts[:MOST_CASES_SHOWN] + rest)

    def _repr_html_(self) -> str:
        pictures = (
            f'<img alt="{html.escape(file.stem)}" src="data:{_PICTURES[file.suffix]};base64,'
            f'{base64.b64encode(file.read_bytes()).decode()}">'
            for file in self.pictures[:MOST_CASES_SHOWN]
        )
        return _model.preformatted(repr(self)) + "".join(pictures)
