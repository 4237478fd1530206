"""How often a saved model is right on unseen patients whose files another program has altered.

Usage: robustness.py FOSCHIA DATA OUT [SEEDS [ARGUMENT ...]]

DATA holds cheng/. Folds 4 and 5, on which nothing was designed, are each held out in turn, and
`foschia fit` learns from the other four with each seed (3 by default) and any arguments, such as
copies=0. A case that the model declines counts as wrong. Needs NumPy, SciPy and Pillow.
"""

import csv
import io
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
from foreign import RANDOM, SPOILT, Pair, read_index, remade, write_index
from PIL import Image
from scipy import ndimage


def noisy(image: np.ndarray, mask: np.ndarray) -> Pair:
    real, imaginary = RANDOM.normal(0, 8, (2, *image.shape))
    return np.rint(np.hypot(image + real, imaginary)), mask


def halved(image: np.ndarray, mask: np.ndarray) -> Pair:
    def resized(pixels: np.ndarray, way: Image.Resampling) -> np.ndarray:
        whole = Image.fromarray(pixels.astype(np.uint8))
        return np.asarray(whole.resize((whole.width // 2, whole.height // 2), way))

    return resized(image, Image.Resampling.BILINEAR), resized(mask, Image.Resampling.NEAREST)


def widened(image: np.ndarray, mask: np.ndarray) -> Pair:
    return image, 255 * (ndimage.distance_transform_edt(mask == 0) <= 4)


CHANGES = {
    "noise of 8": noisy,
    "half size": halved,
    "masks 4 wider": widened,
    "scalp removed": SPOILT["scalp removed"],
}


def tally(foschia: str, model: Path, index: Path) -> Counter[str]:
    with open(index, newline="") as file:
        truth = {row["id"]: row["class"] for row in csv.DictReader(file)}
    command = [foschia, "predict", str(model), str(index), "answer=always"]
    output = subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL)
    counts: Counter[str] = Counter()
    for row in csv.DictReader(io.StringIO(output)):
        is_right, is_declined = row["predicted"] == truth[row["id"]], row["reason"] != ""
        counts.update(
            cases=1, right=is_right and not is_declined, declined=is_declined, always=is_right
        )
    return counts


def main() -> None:
    foschia, cheng, out = sys.argv[1], Path(sys.argv[2]).resolve() / "cheng", Path(sys.argv[3])
    seeds, arguments = int(sys.argv[4]) if sys.argv[4:] else 3, sys.argv[5:]
    rows, second = read_index(cheng), read_index(cheng, "second.csv")
    totals: dict[str, Counter[str]] = {}
    for fold in "45":
        folder, tested = out / fold, [row for row in rows if row["fold"] == fold]
        indexes = {name: remade(folder / name, tested, change) for name, change in CHANGES.items()}
        redrawn = [row for row in second if row["fold"] == fold]
        indexes["second reader"] = write_index(folder / "second.csv", redrawn)
        indexes = {"as they are": write_index(folder / "tested.csv", tested)} | indexes
        training = write_index(folder / "training.csv", [row for row in rows if row not in tested])
        for seed in range(1, seeds + 1):
            model = folder / "-".join(["model", str(seed), *arguments])
            command = [foschia, "fit", str(training), "folds=none", *arguments, f"--seed={seed}"]
            subprocess.run([*command, f"--out={model}"], check=True, capture_output=True)
            for name, index in indexes.items():
                totals.setdefault(name, Counter()).update(tally(foschia, model, index))
    print(f"{'':16}{'Cases':>6}{'Right':>8}{'No answer':>11}{'Right with answer=always':>26}")
    for name, counts in totals.items():
        right, declined, always = (
            counts[key] / counts["cases"] for key in ("right", "declined", "always")
        )
        print(f"{name:16}{counts['cases'] // seeds:6}{right:8.1%}{declined:11.1%}{always:26.1%}")


if __name__ == "__main__":
    main()
