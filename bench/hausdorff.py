"""The 95% Hausdorff distance against MedPy and surface-distance, on one thread.

    python bench/hausdorff.py [DATA]

The volumes are synthetic. With DATA, slices of cheng/index.csv are also measured against their
second outlines in cheng/second.csv. Times are the least processor time of a few runs. Foschia has
MedPy's definition, so those two must agree; surface-distance weighs by area, and is only timed.
Needs MedPy, surface-distance and Pillow.
"""

import csv
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import surface_distance
from medpy.metric.binary import hd95
from PIL import Image

PROGRAM = Path(__file__).resolve().parent.parent / "build" / "bench" / "hausdorff"
RUNS, SLICES = 2, 40


def ours(found, truth, spacing):
    size, steps = [*found.shape[::-1], 1][:3], [*spacing[::-1], 1][:3]
    command = [PROGRAM, *map(str, [*size, *steps, RUNS])]
    given = found.tobytes() + truth.tobytes()
    printed = subprocess.run(command, input=given, capture_output=True, check=True)
    return tuple(map(float, printed.stdout.split()))


def by_area(found, truth, spacing):
    distances = surface_distance.compute_surface_distances(truth, found, spacing)
    return surface_distance.compute_robust_hausdorff(distances, 95)


def timed(measure, *given):
    least = np.inf
    for _ in range(RUNS):
        began = time.process_time()
        distance = measure(*given)
        least = min(least, time.process_time() - began)
    return least, distance


def report(title, pairs, spacing):
    own = np.array([ours(*pair, spacing) for pair in pairs])
    medpy = np.array([timed(hd95, *pair, spacing) for pair in pairs])
    other = np.array([timed(by_area, *pair, spacing) for pair in pairs])
    times = [1e3 * found[:, 0].mean() for found in (own, medpy, other)]
    difference = np.abs(own[:, 1] - medpy[:, 1]).max()
    print(
        f"{title:26} {times[0]:7.2f} ms, MedPy {times[1]:7.1f}, surface-distance {times[2]:7.1f}: "
        f"{min(times[1:]) / times[0]:.1f} times as fast; differs from MedPy by {difference:.0e}"
    )
    return difference < 1e-9


def lesion(shape, spacing, centre, radius):
    """A ball with lobes, in millimetres."""
    axes = zip(shape, spacing, centre, strict=True)
    z, y, x = np.ix_(*[step * np.arange(side) - at for side, step, at in axes])
    lobes = 1 + 0.2 * np.sin(x / 5) * np.sin(y / 7) * np.sin(z / 6)
    return np.sqrt(x**2 + y**2 + z**2) < radius * lobes


def volumes():
    fine, thick = ((155, 240, 240), (1, 1, 1)), ((24, 256, 256), (6, 0.9, 0.9))
    for title, grid, far in [
        ("240x240x155", fine, False),
        ("256x256x24, thick", thick, False),
        ("the same, a false outline", thick, True),
    ]:
        found, truth = lesion(*grid, (72, 100, 93), 28), lesion(*grid, (70, 97, 90), 30)
        yield title, [(found | (far & lesion(*grid, (120, 190, 180), 12)), truth)], grid[1]
    noise = np.random.default_rng(0).random((2, 64, 64, 64)) < 0.5
    yield "64x64x64 of noise", [noise], (1, 1, 1)


def slices(folder):
    def masks_in(name):
        with (folder / name).open() as file:
            return {row["id"]: folder / row["mask"] for row in csv.DictReader(file)}

    first, second = masks_in("index.csv"), masks_in("second.csv")
    ids = list(second)[:: len(second) // SLICES][:SLICES]
    pairs = [[np.asarray(Image.open(m[i]).convert("L")) > 0 for m in (second, first)] for i in ids]
    return f"{SLICES} real slices", pairs, (0.49, 0.49)


def main():
    rows = [slices(Path(path) / "cheng") for path in sys.argv[1:2]] + list(volumes())
    agreements = [report(*row) for row in rows]
    if not all(agreements):
        raise SystemExit("Foschia and MedPy disagree")


if __name__ == "__main__":
    main()
