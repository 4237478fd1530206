"""Time SimpleITK, nibabel and Foschia as they read the same volumes, each on one thread.

    ~/peers/bin/pip install SimpleITK nibabel
    ~/peers/bin/python bench/reading.py build/bench/reading FOLDER

The volumes are synthetic heads with noise, written into FOLDER once. Times are processor time in
milliseconds. The tools take turns, and each keeps its best round.
"""

import argparse
import subprocess
import time
from pathlib import Path

import nibabel
import numpy as np
import SimpleITK

ROUNDS = 3


def ball(shape, radius, shift=0.0):
    z, y, x = np.ogrid[tuple(slice(-1, 1, length * 1j) for length in shape)]
    return (x - shift) ** 2 + y**2 < radius**2 - z**2


def head(shape, air):
    noise = np.random.default_rng(1).standard_normal(shape, dtype=np.float32)
    tissue = np.where(ball(shape, 0.7), 600 + 40 * noise, air * np.abs(noise))
    return (tissue + 400 * ball(shape, 0.15, 0.3)).astype(np.int16)


def volumes():
    brats, large = (155, 240, 240), (300, 512, 512)
    return {
        "stripped.nii.gz": lambda: head(brats, 0),
        "float.nii.gz": lambda: head(brats, 0).astype(np.float32),
        "mask.nii.gz": lambda: ball(brats, 0.15, 0.3).astype(np.uint8),
        "large.nii.gz": lambda: head(large, 8),
        "large-mask.nii.gz": lambda: ball(large, 0.15, 0.3).astype(np.uint8),
        "large-float-mask.nii.gz": lambda: ball(large, 0.15, 0.3).astype(np.float32),
        "stripped.nrrd": lambda: head(brats, 0),
    }


def timed(action):
    start = time.process_time()
    action()
    return time.process_time() - start


def time_each(program, path):
    role = "mask" if "mask" in path.name else "image"
    times = {
        "foschia": float(subprocess.check_output([program, role, path])),
        "SimpleITK": timed(lambda: SimpleITK.ReadImage(path)),
    }
    if ".nii" in path.name:
        times["nibabel"] = timed(lambda: np.asanyarray(nibabel.load(path).dataobj))
    return times


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("program")
    parser.add_argument("folder", type=Path)
    given = parser.parse_args()
    given.folder.mkdir(parents=True, exist_ok=True)
    SimpleITK.ProcessObject.SetGlobalDefaultNumberOfThreads(1)
    for name, draw in volumes().items():
        path = given.folder / name
        if not path.exists():
            image = SimpleITK.GetImageFromArray(draw())
            image.SetSpacing([240 / side for side in image.GetSize()])
            SimpleITK.WriteImage(image, path, useCompression=True)
        rounds = [time_each(given.program, path) for _ in range(ROUNDS)]
        best = {tool: min(times[tool] for times in rounds) for tool in rounds[0]}
        own = best.pop("foschia")
        peers = "  ".join(f"{tool} {1e3 * t:.0f} ({t / own:.1f}x)" for tool, t in best.items())
        print(f"{name:24} foschia {1e3 * own:.0f}  {peers}")


if __name__ == "__main__":
    main()
