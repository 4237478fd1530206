"""Puts the libraries that a wheel needs into it. `portable` runs this.

Usage: bundle.py WORK_FOLDER PLATFORM_TAG

`auditwheel repair` would leave out the C++ runtime, which GDCM needs newer than old systems have.
It also keeps symbols' names, so that another copy of a library in the process, such as Python's own
Expat or another package's Lua, could stand in for some of a bundled one's functions.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import licences
from elftools.elf.elffile import ELFFile

# Every system has these: the C library's parts, and the unwinder, of which a process needs one.
SYSTEM = re.compile(r"(lib(c|m|dl|rt|pthread|resolv|util|gcc_s)|ld-linux-[\w-]+)\.so\.\d")
# Whose code is in Foschia's own files.
COMPILED_IN = ["include/fast_float/fast_float.h", "include/xxhash.h"]
# Where each lies in the build's prefix, and its folder in the wheel's.
EXTRAS = {
    "share/lua/5.4/argparse.lua": "share/lua/5.4",
    "lib/lua/5.4/lfs.so": "lib/foschia/lua",
    "lib/lua/5.4/lxp.so": "lib/foschia/lua",
    "lib/lua/5.4/yaml.so": "lib/foschia/lua",
    "include/jansson.h": "include",
    "include/jansson_config.h": "include",
}
JANSSON_PC = """\
Name: Jansson
Description: The copy that Foschia loads, with which a plugin's values must be made
Version: {version}
Libs: -L${{pcfiledir}}/.. -l:{file}
Cflags: -I${{pcfiledir}}/../../include
"""
LINKER_MARKS = {"_init", "_fini", "_end", "_edata", "__bss_start"}


@dataclass(frozen=True)
class Binary:
    needed: list[str]
    defined: set[str]
    undefined: set[str]


@cache
def read(path: Path) -> Binary:
    with path.open("rb") as stream:
        elf = ELFFile(stream)
        tags = elf.get_section_by_name(".dynamic").iter_tags("DT_NEEDED")
        binary = Binary([tag.needed for tag in tags if not SYSTEM.match(tag.needed)], set(), set())
        for symbol in elf.get_section_by_name(".dynsym").iter_symbols():
            if symbol.name and symbol.name not in LINKER_MARKS and symbol["st_shndx"] != "SHN_ABS":
                is_defined = symbol["st_shndx"] != "SHN_UNDEF"
                (binary.defined if is_defined else binary.undefined).add(symbol.name)
    return binary


def is_binary(path: Path) -> bool:
    return path.is_file() and path.read_bytes().startswith(b"\x7fELF")


def own_name(soname: str) -> str:
    """The loader shares a library among all who ask for its name."""
    return soname if soname.startswith("libfoschia") else soname.replace(".so", "-foschia.so", 1)


def run(*command: str | Path) -> None:
    subprocess.run(command, check=True)


class Bundle:
    def __init__(self, work: Path, package: Path) -> None:
        self.work, self.package = work, package
        self.outside, self.inside = work / "libraries", package / "_prefix"
        self.owners = licences.owners(self.outside, work / "sources")
        self.packages = {self.owners[self.outside / file] for file in COMPILED_IN}
        self.libraries = {path.name: path for path in self.inside.glob("lib/libfoschia.so.*")}
        self.private: set[Path] = set()  # the libraries whose symbols are renamed

    def take(self, file: str, target: Path) -> licences.Package:
        source = (self.outside / file).resolve()
        if source not in self.owners:
            sys.exit(f"{file} cannot be bundled: no package owns it, so its licence is unknown.")
        shutil.copyfile(source, target)
        self.packages.add(self.owners[source])
        return self.owners[source]

    def library(self, soname: str) -> Path:
        if soname not in self.libraries:
            path = self.libraries[soname] = self.inside / "lib" / own_name(soname)
            owner = self.take(f"lib/{soname}", path)
            if owner.name == "jansson":  # users' plugins link it
                text = JANSSON_PC.format(version=owner.version, file=path.name)
                (self.inside / "lib/pkgconfig/jansson.pc").write_text(text)
            elif not owner.is_lesser:  # users may replace those
                self.private.add(path)
        return self.libraries[soname]

    def scope(self, path: Path) -> list[Path]:
        """The files in which the loader looks for a file's symbols, in its order."""
        found = [path]
        for each in found:
            found += [lib for lib in map(self.library, read(each).needed) if lib not in found]
        return found

    def private_symbols(self, path: Path) -> set[str]:
        wanted, private = read(path).defined | read(path).undefined, set()
        for provider in self.scope(path):
            if provider in self.private:
                private |= wanted & read(provider).defined
            wanted -= read(provider).defined
        return private

    def patch(self, path: Path, symbols: set[str]) -> None:
        run("strip", "--strip-unneeded", path)
        options = ["--set-rpath", f"$ORIGIN/{os.path.relpath(self.inside / 'lib', path.parent)}"]
        options += ["--set-soname", path.name] if path in self.libraries.values() else []
        for soname in read(path).needed:
            options += ["--replace-needed", soname, own_name(soname)]
        if symbols:
            renaming = self.work / "renaming"
            renaming.write_text("".join(f"{name} foschia_{name}\n" for name in sorted(symbols)))
            run("patchelf", "--rename-dynamic-symbols", renaming, path)
        run("patchelf", *options, path)
        # OpenSSL and others read settings and load modules from their prefix, which on a user's
        # machine anybody might create.
        built = os.fsencode(self.work)
        path.write_bytes(path.read_bytes().replace(built, b"/dev/null".ljust(len(built), b"/")))

    def fill(self) -> None:
        for file, folder in EXTRAS.items():
            self.take(file, self.inside / folder / Path(file).name)
        own = [path for path in self.package.rglob("*") if is_binary(path)]
        binaries = {each for path in own for each in self.scope(path)}
        renamed = {path: self.private_symbols(path) for path in binaries}
        for path in binaries:
            self.patch(path, renamed[path])


def main(work: Path, platform: str) -> None:
    (plain,) = work.glob("plain/*.whl")
    (work / "dist").mkdir()
    with tempfile.TemporaryDirectory() as folder:
        run("wheel", "unpack", "--dest", folder, plain)
        (tree,) = Path(folder).iterdir()
        (info,) = tree.glob("*.dist-info")
        bundle = Bundle(work, tree / "foschia")
        bundle.fill()
        licences.write(bundle.packages, info / "licenses/bundled")
        tags = info / "WHEEL"
        tags.write_text(re.sub(r"-linux_\w+", f"-{platform}", tags.read_text()))
        run("wheel", "pack", "--dest-dir", work / "dist", tree)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
