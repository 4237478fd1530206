"""Fills a wheel from `make install`. Hatchling calls this, as pyproject.toml tells it to.

FOSCHIA_CONFIGURE may hold further options for configure.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.builders.sdist import SdistBuilder


def plain_temporary_folder() -> tempfile.TemporaryDirectory[str]:
    """Autotools cannot build in a path with spaces or the shell's punctuation."""
    is_plain = re.fullmatch(r"[\w/.+-]+", os.path.realpath(tempfile.gettempdir()))
    return tempfile.TemporaryDirectory(prefix="foschia-", dir=None if is_plain else "/tmp")


def copy_source(root: str, copy: Path) -> None:
    for file in SdistBuilder(root).recurse_included_files():
        target = copy / file.relative_path
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file.path, target)


def run(*command: str | Path) -> None:
    # Libtool takes half as long where this is dash.
    environment = {"CONFIG_SHELL": "/bin/sh", **os.environ}
    if subprocess.run(command, env=environment, check=False).returncode:
        sys.exit("Foschia could not be built, for the reason above.")


def install(source: Path, package: Path) -> None:
    # By a link, since configure cannot run a Python whose own path has spaces.
    python = source.with_name("python")
    python.symlink_to(getattr(sys, "_base_executable", sys.executable))
    run(
        "sh",
        source / "bootstrap",
        "--no-packages",
        "--with-python",
        f"--prefix={package}/_prefix",
        f"--libdir={package}/_prefix/lib",
        f"PYTHON={python}",
        f"am_cv_python_pyexecdir={package.parent}",
        *shlex.split(os.environ.get("FOSCHIA_CONFIGURE", "")),
    )
    run("make", "-s", "-C", source / "build", "install-strip")


def fit_for_wheel(package: Path) -> None:
    lib = package / "_prefix/lib"
    shutil.rmtree(lib / "lua")  # for a stock Lua, which would not look here
    for record in package.rglob("*.la"):
        record.unlink()
    # A wheel holds no links. The loader wants the library by its soname, and the linker takes a
    # script in the place of the other name.
    (loaded,) = lib.glob("libfoschia.so.?")
    loaded.resolve().replace(loaded)
    (lib / "libfoschia.so").unlink()
    (lib / "libfoschia.so").write_text(f"INPUT({loaded.name})\n")


class AutotoolsHook(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            sys.exit("To work on Foschia, run ./bootstrap and put build/site on PYTHONPATH.")
        self.work = plain_temporary_folder()
        work = Path(self.work.name).resolve()
        source, package = work / "source", work / "site/foschia"
        copy_source(self.root, source)
        install(source, package)
        fit_for_wheel(package)
        platform = re.sub(r"\W", "_", sysconfig.get_platform())
        build_data.update(pure_python=False, tag=f"cp311-abi3-{platform}")
        build_data["force_include"][str(package)] = "foschia"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.work.cleanup()
