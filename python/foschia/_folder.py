"""A folder of results, which is the user's, or else a private one that goes with its owner."""

import os
import shutil
import tempfile
import weakref
from pathlib import Path
from typing import Any


def _remove(path: Path, owner: int) -> None:
    if os.getpid() == owner:  # and not a fork of it
        shutil.rmtree(path, ignore_errors=True)


def _restored(contents: dict[str, bytes]) -> "Folder":
    folder = Folder()
    for name, content in contents.items():
        (folder.path / name).parent.mkdir(parents=True, exist_ok=True)
        (folder.path / name).write_bytes(content)
    return folder


class Folder:
    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        self.is_temporary = path is None
        self.path = Path(tempfile.mkdtemp(prefix="foschia.") if path is None else path).absolute()
        if self.is_temporary:
            weakref.finalize(self, _remove, self.path, os.getpid())

    def __reduce__(self) -> tuple[Any, ...]:
        """A temporary one may be gone by the time that another process looks for it."""
        if not self.is_temporary:
            return Folder, (self.path,)
        files = (file for file in self.path.rglob("*") if file.is_file())
        return _restored, ({str(file.relative_to(self.path)): file.read_bytes() for file in files},)
