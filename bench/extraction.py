"""Time PyRadiomics, Nyxus and Foschia on the same slices, each on one thread.

    python3 -m venv ~/peers
    ~/peers/bin/pip install numpy setuptools wheel
    ~/peers/bin/pip install pyradiomics nyxus
    export OPENBLAS_NUM_THREADS=1
    ~/peers/bin/python bench/extraction.py build/bench/extraction DATA/index.csv

Times are processor time for a slice. The tools take turns, and each keeps its best round.

PyRadiomics reads the files and computes the same 102 features, without its diagnostics. Nyxus
starts from arrays and computes its nearest equivalents. It cannot bin by width, so it gets its
default of 64 levels, about the mean under our defaults. It is spared the normalisation. The 16-bit
and float rows compare Foschia on converted copies with Nyxus on the images as stored.
"""

import argparse
import csv
import json
import logging
import os
import subprocess
import time
from pathlib import Path

import numpy as np
import nyxus
import radiomics
import SimpleITK
from radiomics.featureextractor import RadiomicsFeatureExtractor

PYRADIOMICS_FAMILIES = ["shape2D", "firstorder", "glcm", "gldm", "glrlm", "glszm", "ngtdm"]
NYXUS_FEATURES = [
    *["*ALL_GLCM*", "*ALL_GLDM*", "*ALL_GLRLM*", "*ALL_GLSZM*", "*ALL_NGTDM*"],
    *["AREA_PIXELS_COUNT", "PERIMETER", "MAJOR_AXIS_LENGTH", "MINOR_AXIS_LENGTH", "ELONGATION"],
    *["P10", "P90", "MEDIAN", "INTERQUARTILE_RANGE", "MIN", "MAX", "RANGE", "MEAN", "VARIANCE"],
    *["SKEWNESS", "KURTOSIS", "ENERGY", "ROOT_MEAN_SQUARED", "ENTROPY", "UNIFORMITY"],
    *["MEAN_ABSOLUTE_DEVIATION", "ROBUST_MEAN_ABSOLUTE_DEVIATION"],
]


def read_index(index, every):
    with index.open(newline="") as file:
        rows = list(csv.DictReader(file))[::every]
    return [(str(index.parent / row["image"]), str(index.parent / row["mask"])) for row in rows]


def time_pyradiomics(cases):
    extractor = RadiomicsFeatureExtractor(
        normalize=True, normalizeScale=100, binWidth=5, voxelArrayShift=300, additionalInfo=False
    )
    extractor.disableAllFeatures()
    for family in PYRADIOMICS_FAMILIES:
        extractor.enableFeatureClassByName(family)
    start = time.process_time()
    for image, mask in cases:
        values = extractor.execute(SimpleITK.ReadImage(image), SimpleITK.ReadImage(mask) != 0)
        if len(values) != 102:
            raise SystemExit(f"PyRadiomics gave {len(values)} features, not 102")
    return 1e3 * (time.process_time() - start) / len(cases)


def as_uint32(image):
    """Nyxus would convert to this type anyway."""
    return SimpleITK.GetArrayFromImage(image).astype(np.uint32)


def time_nyxus(cases):
    extractor = nyxus.Nyxus(NYXUS_FEATURES, n_feature_calc_threads=1, coarse_gray_depth=64)
    seconds = 0
    for image, mask in cases:
        arrays = as_uint32(SimpleITK.ReadImage(image)), as_uint32(SimpleITK.ReadImage(mask) != 0)
        start = time.process_time()
        table = extractor.featurize(*arrays)
        seconds += time.process_time() - start
        if len(table) != 1:
            raise SystemExit(f"Nyxus gave {len(table)} rows for {image}")
    return 1e3 * seconds / len(cases)


def time_foschia(program, index, every):
    command = [program.resolve(), index, str(every)]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("program", type=Path, help="the built bench/extraction")
    parser.add_argument("index", type=Path, help="a CSV file with image and mask columns")
    parser.add_argument("--every", type=int, default=5, help="use every Nth slice (default 5)")
    parser.add_argument("--rounds", type=int, default=3, help="default 3")
    args = parser.parse_args()

    if os.environ.get("OPENBLAS_NUM_THREADS") != "1":
        raise SystemExit("set OPENBLAS_NUM_THREADS=1, or NumPy's idle threads count as work")
    SimpleITK.ProcessObject.SetGlobalDefaultNumberOfThreads(1)
    radiomics.logger.setLevel(logging.ERROR)

    cases = read_index(args.index, args.every)
    rounds = [
        time_foschia(args.program, args.index, args.every)
        | {"PyRadiomics": time_pyradiomics(cases), "Nyxus": time_nyxus(cases)}
        for _ in range(args.rounds)
    ]
    best = {name: min(times[name] for times in rounds) for name in rounds[0]}

    print(f"{len(cases)} slices; PyRadiomics {radiomics.__version__}, Nyxus {nyxus.__version__}")
    for name, peer in [
        ("from_files", "PyRadiomics"),
        ("in_memory", "Nyxus"),
        ("in_memory_uint16", "Nyxus"),
        ("in_memory_float32", "Nyxus"),
    ]:
        ours, theirs = best[name], best[peer]
        print(f"{name:18} {ours:7.3f} ms   {peer:11} {theirs:6.2f} ms   {theirs / ours:5.1f}x")


if __name__ == "__main__":
    main()
