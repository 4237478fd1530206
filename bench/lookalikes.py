"""Measures how much a split leaks: the accuracy of the nearest thumbnail in another fold.

Usage: lookalikes.py FOSCHIA INDEX    (pip install numpy pandas pillow)
The index needs the columns id, image, class and patient. Foschia splits it without the patients;
a split by patient is the floor, and a random one the ceiling.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

RECIPE = """
local fos = require "foschia"
local args = fos.args { data = "" }
fos.compare {
  data = fos.dataset(args.data),
  split = fos.split.by_patient { repeats = 10 },
  models = { m = fos.pipeline { fos.extractor.outline(), fos.learner.majority() } },
}
"""


def thumbnail(path):
    pixels = np.asarray(Image.open(path).convert("F").resize((64, 64), Image.BOX)).ravel()
    return (pixels - pixels.mean()) / np.linalg.norm(pixels - pixels.mean())


def draws(program, index, ids, *arguments):
    """Each case's fold, for each of the ten draws."""
    with tempfile.TemporaryDirectory() as folder:
        recipe, out = Path(folder, "recipe.lua"), Path(folder, "out")
        recipe.write_text(RECIPE)
        command = [program, "run", recipe, f"data={index}", *arguments, "--out", out]
        subprocess.run(command, check=True, capture_output=True)
        rows = pd.read_csv(out / "predictions.csv")
    by_draw = rows.groupby((rows.fold - 1) // 5)
    return [draw.set_index("id").fold[ids].to_numpy() for _, draw in by_draw]


def main():
    program, index = sys.argv[1], Path(sys.argv[2])
    cases = pd.read_csv(index)
    thumbnails = np.array([thumbnail(index.parent / path) for path in cases.image])
    correlations, classes = thumbnails @ thumbnails.T, cases["class"].to_numpy()
    splits = {
        "by patient": draws(program, index, cases.id),
        "patients unknown": draws(program, index, cases.id, "ignore=patient"),
        "random": np.random.default_rng(1).integers(5, size=(10, len(cases))),
    }
    for name, folds_of_draws in splits.items():
        scores = [
            np.mean(
                classes[np.where(folds[:, None] == folds, -2, correlations).argmax(1)] == classes
            )
            for folds in folds_of_draws
        ]
        print(f"{name}: mean {np.mean(scores):.3f}, at most {max(scores):.3f}")


if __name__ == "__main__":
    main()
