"""The licences of what the portable wheel bundles, from its packages' own records."""

import json
import re
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

COMMON = Path("/usr/share/common-licenses")
NOTICE = """\
This wheel holds the libraries below, whose licences are in the folders beside this file. Their code
is unchanged. The files were stripped and renamed, and so were most of their symbols.

Those under the LGPL are linked dynamically and keep their symbols, so you may replace their files
in foschia/_prefix/lib with your own builds. Each line says where the source is.

"""


@dataclass(frozen=True)
class Package:
    name: str
    version: str
    licence: str
    source: str
    texts: tuple[Path, ...]

    @property
    def is_lesser(self) -> bool:
        return "LGPL" in self.licence

    @property
    def is_gpl(self) -> bool:
        """Whether each choice of licence has the GPL in it, without GCC's exception."""
        gpl = r"\bA?GPL\S*+(?! WITH GCC-exception)"
        return all(re.search(gpl, choice) for choice in re.split(" OR | or ", self.licence))


def conda_packages(prefix: Path) -> Iterator[tuple[Package, list[str]]]:
    for path in prefix.glob("conda-meta/*.json"):
        record = json.loads(path.read_text())
        name, version, licence = record["name"], record["version"], record["license"]
        info = Path(record["extracted_package_dir"]) / "info"
        texts = [text for text in info.glob("licenses/**/*") if text.is_file()]
        texts += [prefix / file for file in record["files"] if file.startswith("share/licenses/")]
        if texts and "GCC-exception" in licence:
            texts.append(COMMON / "GPL-3")
        about = json.loads((info / "about.json").read_text())
        source = f"{about.get('home')}; conda-forge's {name}={version}={record['build']}"
        yield Package(name, version, licence, source, tuple(texts)), record["files"]


def debian_packages(sources: Path) -> Iterator[tuple[Package, list[str]]]:
    for listing in sources.glob("*.files"):
        name = listing.stem
        (debian,) = sources.glob(f"{name}-*/debian")
        version = (debian / "changelog").read_text().split()[1].strip("()")
        record = (debian / "copyright").read_text()
        parts = [part for part in record.split("\n\n") if re.match("Files: (?!debian/)", part)]
        licence, *others = (re.findall("^License: (.*)", part, re.MULTILINE)[0] for part in parts)
        if "LGPL" in parts[0] and "LGPL" not in licence:
            licence += ", a form of the LGPL"
        # The other parts may not be in the library, but the GPL in any is reason to stop.
        licence = " AND ".join([licence, *(other for other in others if other.startswith("GPL"))])
        texts = [debian / "copyright"]
        texts += [COMMON / "Apache-2.0"] if "Apache-2.0" in others else []
        texts += [COMMON / "LGPL-2.1"] if "LGPL" in licence else []
        source = f"Debian's source package {name}={version}"
        yield Package(name, version, licence, source, tuple(texts)), listing.read_text().split()


def owners(prefix: Path, sources: Path) -> dict[Path, Package]:
    """The package of each file under the prefix."""
    packages = [*conda_packages(prefix), *debian_packages(sources)]
    return {prefix / file: package for package, files in packages for file in files}


def write(packages: set[Package], folder: Path) -> None:
    """Stops at a package that may not be bundled, or whose licence has no text."""
    lines = []
    for package in sorted(packages, key=lambda package: package.name):
        if package.is_gpl or not package.licence or not package.texts:
            problem = "is under the GPL" if package.is_gpl else "has no licence on record"
            sys.exit(f"{package.name} cannot be bundled: it {problem}.")
        (folder / package.name).mkdir(parents=True)
        for text in package.texts:
            shutil.copyfile(text, folder / package.name / text.name)
        lines.append(f"{package.name} {package.version} ({package.licence}): {package.source}\n")
    (folder / "NOTICE").write_text(NOTICE + "".join(lines))
