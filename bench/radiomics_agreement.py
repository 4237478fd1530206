"""Compare `foschia extract settings=FILE` with PyRadiomics, over many parameter files.

    ~/peers/bin/python bench/radiomics_agreement.py build/foschia IMAGE MASK [WORD ...]

bench/extraction.py says how to install PyRadiomics. With words, only the files whose names hold
one of them are tried. For each, this prints how many columns miss a relative 1e-6, and the worst.
The mesh's values are allowed 0.5%.
"""

import argparse
import csv
import json
import logging
import math
import subprocess
import tempfile
from pathlib import Path

import radiomics
import SimpleITK
from radiomics.featureextractor import RadiomicsFeatureExtractor

MESH = ("MeshVolume", "SurfaceArea", "SurfaceVolumeRatio", "Sphericity", "Compactness")
MR = {"normalize": True, "normalizeScale": 100, "binWidth": 5, "voxelArrayShift": 300}
FILTERED = {"Original": {}, "LoG": {"sigma": [2.0, 3, 4.5]}, "Wavelet": {}}
MAPPED = ["Square", "SquareRoot", "Logarithm", "Exponential", "Gradient"]
KERNELS = ["NearestNeighbor", "Linear", "BSpline", "Gaussian"] + [
    f"{window}WindowedSinc" for window in ["Hamming", "Cosine", "Welch", "Lanczos", "Blackman"]
]
PATTERNS = [("uniform", 8, 1), ("default", 9, 1.5), ("ror", 12, 2), ("var", 8, 1)]
TEXTURE = ["firstorder", "glcm", "gldm", "glrlm", "glszm", "ngtdm"]


def parameter_files(dimensions):
    """Each as (name, setting, imageType, featureClass)."""
    coarse = {"resampledPixelSpacing": [2, 2, 2][:dimensions]}
    yield "defaults", {}, None, None
    yield "mr-3mm", MR | coarse, FILTERED, None
    yield "mr-unresampled", MR, FILTERED, None
    yield "raw-filters", {}, FILTERED, None
    yield "raw-resampled-filters", coarse | {"padDistance": 10}, FILTERED, None
    yield "precrop", {"preCrop": True, "padDistance": 2}, FILTERED, None
    yield "mapped", MR | {"removeOutliers": 3}, {name: {} for name in MAPPED}, None
    yield "own-bins", MR, {"Original": {"binCount": 20}, "Wavelet": {"binWidth": 11}}, None
    yield "upsampled", MR | {"resampledPixelSpacing": [0.7, 0.6, 1.1][:dimensions]}, None, None
    for wavelet in ["haar", "db4", "sym5", "bior2.2", "rbio3.1"]:
        yield f"wavelet-{wavelet}", {}, {"Wavelet": {"wavelet": wavelet}}, {"firstorder": []}
    yield "wavelet-levels", MR, {"Wavelet": {"level": 2, "start_level": 1}}, {"firstorder": []}
    for kernel in KERNELS:
        yield f"interpolator-{kernel}", coarse | {"interpolator": f"sitk{kernel}"}, None, None
    for norm in ["no_weighting", "manhattan", "euclidean", "infinity"]:
        yield f"weighting-{norm}", {"weightingNorm": norm, "distances": [1, 2]}, None, None
    yield "distances", {"distances": [2, 3], "gldm_a": 2, "binCount": 24}, None, None
    for mode, ends in [("absolute", [-150, 250]), ("relative", [0.4]), ("sigma", [-2, 2])]:
        setting = {"resegmentMode": mode, "resegmentRange": ends, "resegmentShape": True}
        yield f"resegment-{mode}", MR | setting, None, None
    chosen = {"glcm": ["MCC", "Contrast"], "firstorder": ["StandardDeviation"], "ngtdm": None}
    yield "single-features", {}, None, {"shape": ["Compactness1", "Flatness"]} | chosen
    for method, samples, radius in PATTERNS:
        pattern = {"lbp2DMethod": method, "lbp2DSamples": samples, "lbp2DRadius": radius}
        yield f"lbp2D-{method}", {}, {"LBP2D": pattern | {"binCount": 16}}, None
        yield f"lbp2D-{method}-mr", MR | coarse, {"LBP2D": pattern | {"binCount": 16}}, None
    if dimensions == 3:
        sphere = {"lbp3DLevels": 4, "lbp3DIcosphereRadius": 1.5, "lbp3DIcosphereSubdivision": 2}
        yield "lbp3D", {"binWidth": 0.5}, {"LBP3D": {}}, None
        yield "lbp3D-mr", MR | coarse, {"LBP3D": {"binWidth": 0.5}}, None
        yield "lbp3D-unresampled", MR, {"LBP3D": {"binWidth": 0.5}}, None
        yield "lbp3D-finer", {"preCrop": True, "padDistance": 1}, {"LBP3D": sphere}, None
        yield "lbp3D-coarser", {}, {"LBP3D": {"lbp3DIcosphereSubdivision": 0}}, None
        classes = {name: [] for name in ["shape", *TEXTURE]}
        in_plane = {"force2D": True, "resampledPixelSpacing": [2, 2, 0]}
        yield "mr-5mm", MR | in_plane, FILTERED, classes
        for axis in [1, 2]:
            setting = {"force2D": True, "force2Ddimension": axis}
            yield f"force2D-{axis}", setting, {"Original": {}, "Wavelet": {}}, classes
            yield f"lbp2D-{axis}", setting, {"LBP2D": {"lbp2DMethod": "default"}}, classes


def miss(name, ours, theirs):
    """The error as a multiple of the tolerance."""
    if math.isnan(ours) or math.isnan(theirs):
        return 0 if math.isnan(ours) and math.isnan(theirs) else math.inf
    on_mesh = "_shape_" in name and any(word in name for word in MESH)
    return abs(ours - theirs) / ((5e-3 if on_mesh else 1e-6) * abs(theirs) + 1e-9)


def compare(args, path):
    result = RadiomicsFeatureExtractor(str(path)).execute(args.image, args.mask)
    theirs = {name: float(value) for name, value in result.items() if "diagnostics" not in name}
    command = [args.program, "extract", "--no-cache", args.image, args.mask, f"settings={path}"]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    names, cells = csv.reader(output.splitlines())
    ours = {name: float(cell or "nan") for name, cell in zip(names, cells, strict=True)}
    if list(ours) != list(theirs):
        return False, f"the columns differ: {sorted(set(ours) ^ set(theirs))[:4]}"
    misses = {name: miss(name, ours[name], theirs[name]) for name in ours}
    failed, worst = sum(value > 1 for value in misses.values()), max(misses, key=misses.get)
    detail = f"; {worst} is {ours[worst]:.9g}, not {theirs[worst]:.9g}" if failed else ""
    return not failed, f"{failed} of {len(ours)} miss{detail}"


def try_files(about, files, headings, compare):
    """`files` yields a name and then a section for each heading."""
    parser = argparse.ArgumentParser(description=about.splitlines()[0])
    for name in ["program", "image", "mask"]:
        parser.add_argument(name)
    parser.add_argument("words", nargs="*")
    args = parser.parse_args()
    radiomics.logger.setLevel(logging.ERROR)
    SimpleITK.ProcessObject.SetGlobalDefaultNumberOfThreads(1)

    agreed = True
    with tempfile.TemporaryDirectory() as folder:
        for name, *sections in files(SimpleITK.ReadImage(args.image).GetDimension()):
            if args.words and not any(word in name for word in args.words):
                continue
            keyed = zip(headings, sections, strict=True)
            path = Path(folder) / f"{name}.yaml"
            path.write_text(json.dumps({key: section for key, section in keyed if section}))
            agrees, summary = compare(args, path)
            agreed &= agrees
            print(f"{name:36} {summary}", flush=True)
    raise SystemExit(not agreed)


if __name__ == "__main__":
    try_files(__doc__, parameter_files, ["setting", "imageType", "featureClass"], compare)
