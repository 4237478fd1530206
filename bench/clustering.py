"""Fuzzy c-means against scikit-fuzzy: four clusters of one image, on one thread.

    OPENBLAS_NUM_THREADS=1 python bench/clustering.py IMAGE

Both start from evenly spaced centres and run until these have settled. The second row adds a
little noise, so that no two pixels are equal and none can be counted together. Times are processor
times. Needs scikit-fuzzy and Pillow.
"""

import json
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import skfuzzy
from PIL import Image

PROGRAM = Path(__file__).resolve().parent.parent / "build" / "bench" / "clustering"
CLUSTERS = 4


def ours(values):
    spec = json.dumps({"plugin": "cmeans", "params": {"tolerance": 1e-7, "sweeps": 1000}})
    command = [PROGRAM, spec, str(CLUSTERS)]
    printed = subprocess.run(command, input=values.tobytes(), capture_output=True, check=True)
    seconds, sweeps, *centres = map(float, printed.stdout.split())
    return seconds, int(sweeps), np.array(centres)


def theirs(values, sweeps):
    centres = np.linspace(*np.percentile(values, [0.5, 99.5]), CLUSTERS)
    start = 1 / ((values - centres[:, None]) ** 2 + 1e-100)
    start /= start.sum(axis=0)
    began = time.process_time()
    centres = skfuzzy.cmeans(values[None], CLUSTERS, 2, error=0, maxiter=sweeps, init=start)[0]
    return time.process_time() - began, np.sort(centres.ravel())


def main():
    pixels = np.asarray(Image.open(sys.argv[1]).convert("L"), dtype=float).ravel()
    jitter = np.random.default_rng(0).uniform(-0.5, 0.5, pixels.size)
    for title, values in [("grey levels", pixels), ("all distinct", pixels + jitter)]:
        seconds, sweeps, centres = ours(values)
        peer_seconds, peer_centres = theirs(values, sweeps)
        print(
            f"{title:12} {sweeps} sweeps: {1e3 * seconds / sweeps:.3f} ms each against "
            f"{1e3 * peer_seconds / sweeps:.1f} ms, {peer_seconds / seconds:.0f} times as fast; "
            f"centres differ by {np.abs(centres - peer_centres).max():.1e}"
        )


if __name__ == "__main__":
    main()
