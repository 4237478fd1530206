"""Time the steps that prepare an image, beside the same operation elsewhere, each on one thread.

    ~/peers/bin/pip install SimpleITK opencv-python-headless scikit-image PyWavelets ImageHash
    ~/peers/bin/python bench/steps.py build FOLDER [WORD ...]

A synthetic slice and a volume are written into FOLDER. With words, only the steps whose names hold
one of them are timed. Times are processor time in milliseconds, from pixels in memory. The
extractor's steps are given a region whose box is the whole image, and also measure its mean.
Resampling is of an image and its mask.

No peer does the steps of the `head` and `enhance` filters, so they are not timed. `audit` is the
whole command, against the perceptual hashes alone.
"""

import argparse
import json
import resource
import subprocess
import tempfile
import time
from pathlib import Path

import cv2
import imagehash
import numpy as np
import PIL.Image
import pywt
import scipy.ndimage
import SimpleITK
import skimage.exposure

SHAPES = {"slice": (512, 512), "volume": (80, 160, 160)}
RANDOM = np.random.default_rng(1)


def distances(shape):
    return np.sqrt(sum(x**2 for x in np.ogrid[tuple(slice(-1, 1, n * 1j) for n in shape)]))


def scan(shape):
    """A scalp, a dark skull and a brain."""
    tissue = np.array([600, 60, 900, 0])[np.digitize(distances(shape), [0.68, 0.74, 0.8])]
    return np.abs(tissue + 30 * RANDOM.standard_normal(shape)).astype(np.float32)


def ball(dimensions, radius):
    return (distances(dimensions * [2 * radius + 1]) <= 1).astype(np.uint8)


def rician(pixels, normal):
    real, imaginary = (30 * normal() for _ in range(2))
    return np.sqrt((pixels + real) ** 2 + imaginary**2)


def steps_of(pixels, region):
    """Each step's kind, plugin and parameters, and its peers. OpenCV's are for slices alone."""
    itk, image, mask = SimpleITK, *map(SimpleITK.GetImageFromArray, (pixels, region))
    axes, near, top = pixels.ndim, ball(pixels.ndim, 2), pixels.max()

    def shrink():
        return cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)

    def resample(name, how):
        size, same = [round(side / 1.5) for side in image.GetSize()], itk.TranslationTransform(axes)
        whole = image > 600

        def both():
            itk.Resample(image, size, same, how, axes * [0], axes * [1.5])
            itk.Resample(whole, size, same, itk.sitkNearestNeighbor, axes * [0], axes * [1.5])

        params = {"resample": [1.5], "interpolator": name}
        return "extractor", "radiomics", params, {"SimpleITK": both}

    def derived(name, peers, **more):
        return "extractor", "radiomics", {"images": [name], **more}, peers

    perturbations = {
        "rician": {
            "NumPy": lambda: rician(pixels, lambda: RANDOM.standard_normal(pixels.shape, "f4")),
            "OpenCV": lambda: rician(pixels, lambda: cv2.randn(np.empty_like(pixels), 0, 1)),
        },
        "contrast": {
            "scikit-image": lambda: skimage.exposure.adjust_gamma(pixels, 1.3),
            "NumPy": lambda: top * (pixels / pixels.max()) ** np.float32(1.3),
        },
        "downsample": {
            "SimpleITK": lambda: itk.BinShrink(image, axes * [2]),
            "OpenCV": shrink,
        },
        "resolution": {
            "SimpleITK": lambda: itk.Expand(itk.BinShrink(image, axes * [2]), axes * [2]),
            "OpenCV": lambda: cv2.resize(shrink(), pixels.shape),
        },
        "grow": {
            "SimpleITK": lambda: itk.BinaryDilate(mask, axes * [2]),
            "SciPy": lambda: scipy.ndimage.binary_dilation(region, near),
            "OpenCV": lambda: cv2.dilate(region, near),
        },
        "shrink": {
            "SimpleITK": lambda: itk.BinaryErode(mask, axes * [2]),
            "SciPy": lambda: scipy.ndimage.binary_erosion(region, near),
            "OpenCV": lambda: cv2.erode(region, near),
        },
        "shift": {"NumPy": lambda: np.roll(region, 2, tuple(range(axes)))},
    }
    return {
        **{name: ("perturbation", name, {}, peers) for name, peers in perturbations.items()},
        "linear": resample("linear", itk.sitkLinear),
        "bspline": resample("bspline", itk.sitkBSpline),
        "wavelet": derived("wavelet", {"PyWavelets": lambda: pywt.swtn(pixels, "coif1", 1)}),
        "log": derived(
            "log", {"SimpleITK": lambda: itk.LaplacianRecursiveGaussian(image, 2)}, sigma=[2]
        ),
    }


def seconds_used():
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def mean_of(action):
    """As steps.c does."""
    action()
    rounds, start = 0, seconds_used()
    while not rounds or seconds_used() - start < 0.1:
        action()
        rounds += 1
    return (seconds_used() - start) / rounds


def time_ours(build, paths, kind, plugin, params):
    if kind != "extractor":
        spec = json.dumps({"plugin": plugin, "params": params})
        return float(subprocess.check_output([build / "bench/steps", *paths[:2], spec]))
    params = json.dumps(params | {"features": ["firstorder_Mean"], "normalize": False})
    command = [build / "bench/extraction_volume", paths[0], paths[2], params]
    return 1e-3 * json.loads(subprocess.check_output(command))["in_memory"]


def report(name, own, peers):
    ratios = "  ".join(f"{peer} {peers[peer] / own:.1f}x" for peer in sorted(peers, key=peers.get))
    print(f"{name:20} {1e3 * own:8.3f}  {ratios}", flush=True)


def time_audit(build, folder):
    paths = [folder / "ab"[number % 2] / f"{number}.jpg" for number in range(400)]
    for path in paths:
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            shading = cv2.resize(RANDOM.uniform(0.1, 0.25, (8, 8)), SHAPES["slice"])
            cv2.imwrite(str(path), (shading * scan(SHAPES["slice"])).astype(np.uint8))

    def audit():
        with tempfile.TemporaryDirectory() as out:
            words = ["audit", folder, "--threads", "1", "--no-cache", "--out", out]
            subprocess.run([build / "foschia", *words], check=True, capture_output=True)

    own = mean_of(audit)
    hashing = mean_of(lambda: [imagehash.phash(PIL.Image.open(path)) for path in paths])
    report("audit of 400 slices", own, {"ImageHash": hashing})


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("build", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("words", nargs="*", default=[""])
    given = parser.parse_args()
    given.folder.mkdir(parents=True, exist_ok=True)
    SimpleITK.ProcessObject.SetGlobalDefaultNumberOfThreads(1)
    cv2.setNumThreads(1)
    for case, shape in SHAPES.items():
        pixels, region = scan(shape), np.pad(ball(len(shape), shape[-1] // 7), 4)
        corners = np.zeros(shape, np.uint8)
        corners[len(shape) * (slice(3),)] = corners[len(shape) * (slice(-3, None),)] = 1
        paths = [given.folder / f"{case}-{role}.nii" for role in ("image", "region", "corners")]
        for array, path in zip((pixels, region, corners), paths, strict=True):
            SimpleITK.WriteImage(SimpleITK.GetImageFromArray(array), path)
        for name, (*step, peers) in steps_of(pixels, region).items():
            if any(word in f"{name} {case}" for word in given.words):
                usable = [peer for peer in peers if case == "slice" or peer != "OpenCV"]
                times = {peer: min(mean_of(peers[peer]) for _ in range(2)) for peer in usable}
                own = min(time_ours(given.build, paths, *step) for _ in range(2))
                report(f"{name} {case}", own, times)
    if any(word in "audit" for word in given.words):
        time_audit(given.build, given.folder / "slices")


if __name__ == "__main__":
    main()
