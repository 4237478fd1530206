"""Time extraction through C, Python, Lua and the command, and by flash-radiomics and pyradix.

    ~/peers/bin/pip install SimpleITK flash-radiomics pyradix-radiomics h5py pandas scikit-learn
    export PYTHONPATH=build/site OPENBLAS_NUM_THREADS=1 RAYON_NUM_THREADS=1
    ~/peers/bin/python bench/extraction_ways.py build FOLDER [WORD ...]

Synthetic slices and volumes of three sizes are written into FOLDER. Each is measured under
PyRadiomics' defaults, and again with a wavelet's bands and two Laplacians. With words, only the
rows whose names hold all of them are timed. Times are processor time in milliseconds on one
thread, and the best of several rounds. The command's include its start, so it is set beside a
whole Python process that imports a peer and measures the same files.
"""

import argparse
import json
import logging
import resource
import subprocess
import sys
import time
from pathlib import Path

import flash_radiomics
import numpy as np
import pyradix
import SimpleITK
from foschia.radiomics.featureextractor import RadiomicsFeatureExtractor
from pyradix.volume import load_volume

# The image's shape and the lesion's radius. pyradix takes a slice only as a volume of one.
CASES = {
    "slice-small": ((1, 128, 128), 10),
    "slice-usual": ((1, 512, 512), 40),
    "slice-large": ((1, 1024, 1024), 130),
    "volume-small": ((32, 128, 128), 10),
    "volume-usual": ((155, 240, 240), 22),
    "volume-large": ((155, 240, 240), 48),
}
WAYS = {"in memory": "Python", "from files": "Python", "processes": "command"}
FILTERS = {"plain": {}, "filtered": {"LoG": {"sigma": [1.0, 3.0]}, "Wavelet": {}}}
RECIPE = """
local fos = require "foschia"
local best, extractor = math.huge, fos.extractor.radiomics { settings = %s }
for _ = 1, 5 do
  local start = os.clock()
  fos.extract { data = fos.dataset { image = { %s }, mask = { %s } }, extractor = extractor }
  best = math.min(best, os.clock() - start)
end
print(1e3 * best)
"""
# Each is given the parameters, the image and the mask.
PROCESSES = {
    "flash": "import sys, flash_radiomics; flash_radiomics.RadiomicsFeatureExtractor(sys.argv[1], "
    "backend='cpu', num_threads=1, additionalInfo=False).execute(*sys.argv[2:])",
    "pyradix": "import sys, pyradix; "
    "pyradix.RadixExtractor.from_pyradiomics_yaml(sys.argv[1]).extract(*sys.argv[2:])",
}


def write_case(folder, name):
    shape, radius = CASES[name]
    paths = [str(folder / f"{name}-{role}.nii.gz") for role in ("image", "mask")]
    if not Path(paths[1]).exists():
        places = np.ogrid[tuple(slice(-(side // 2), side - side // 2) for side in shape)]
        distance = np.sqrt(sum(place**2 for place in places))
        noise = np.random.default_rng(1).standard_normal(shape)
        image = np.where(distance < shape[2] * 0.4, 600 + 120 * noise, 0).astype(np.int16)
        for array, path in zip([image, (distance < radius).astype(np.uint8)], paths, strict=True):
            SimpleITK.WriteImage(SimpleITK.GetImageFromArray(array), path)
    return paths


def seconds_used():
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def best_of(work):
    """The first round may include a warming up."""
    times = []
    while sum(times) < 0.3 or len(times) < (5 if sum(times) < 1 else 2):
        start = seconds_used()
        work()
        times.append(seconds_used() - start)
    return 1e3 * min(times)


def run(*words):
    return subprocess.run(words, check=True, capture_output=True).stdout


def time_ours(build, paths, file):
    images = [SimpleITK.ReadImage(path) for path in paths]
    arrays = [SimpleITK.GetArrayFromImage(image) for image in images]
    plain, described = (RadiomicsFeatureExtractor(file, additionalInfo=on) for on in (False, True))
    parameters = json.dumps(json.loads(plain._plan().features)["params"])
    in_c = json.loads(run(build / "bench/extraction_volume", *paths, parameters))
    recipe, options = file.with_suffix(".lua"), ["--threads", "1", "--no-cache"]
    recipe.write_text(RECIPE % tuple(json.dumps(str(path)) for path in [file, *paths]))
    command = [build / "foschia", "extract", *paths, f"settings={file}", *options]
    memory = {"C": in_c["in_memory"], "Python": best_of(lambda: plain.execute(*arrays))}
    files = {
        "C": in_c["from_files"],
        "Python": best_of(lambda: plain.execute(*paths)),
        "with diagnostics": best_of(lambda: described.execute(*paths)),
        "Lua": float(run(build / "foschia", "run", recipe, *options)),
    }
    return in_c["voxels"], memory, files, {"command": best_of(lambda: run(*command))}


def time_peers(paths, file):
    def flash(*case):  # a new one each time, since it remembers the cases that it has seen
        flash_radiomics.RadiomicsFeatureExtractor(
            str(file), backend="cpu", num_threads=1, additionalInfo=False
        ).execute(*case)

    radix = pyradix.RadixExtractor.from_pyradiomics_yaml(file)
    images, volumes = list(map(SimpleITK.ReadImage, paths)), list(map(load_volume, paths))
    calls = [
        {"flash": best_of(lambda: flash(*a)), "pyradix": best_of(lambda: radix.extract(*b))}  # noqa: B023
        for a, b in [(images, volumes), (paths, paths)]
    ]
    processes = {
        name: best_of(lambda code=code: run(sys.executable, "-c", code, file, *paths))
        for name, code in PROCESSES.items()
    }
    return [*calls, processes]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("build", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--no-peers", action="store_true")
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    logging.disable(logging.CRITICAL)
    SimpleITK.ProcessObject.SetGlobalDefaultNumberOfThreads(1)
    for case in CASES:
        for kind, filters in FILTERS.items():
            if not all(word in f"{case} {kind}" for word in args.words):
                continue
            paths, file = write_case(args.folder, case), args.folder.resolve() / f"{kind}.yaml"
            classes = ["shape", "firstorder", "glcm", "gldm", "glrlm", "glszm", "ngtdm"]
            sections = {"imageType": {"Original": {}} | filters}
            file.write_text(json.dumps(sections | {"featureClass": {name: [] for name in classes}}))
            voxels, *ours = time_ours(args.build, paths, file)
            theirs = [{}, {}, {}] if args.no_peers else time_peers(paths, file)
            print(f"{case} {kind}, {voxels} voxels")
            for where, own, peers in zip(WAYS, ours, theirs, strict=True):
                times = "  ".join(f"{way} {ms:.4g}" for way, ms in (own | peers).items())
                way = WAYS[where]
                ratio = f"  {min(peers.values()) / own[way]:.1f}x {way}'s" if peers else ""
                print(f"    {where:10}  {times}{ratio}", flush=True)


if __name__ == "__main__":
    main()
