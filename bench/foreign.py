"""How often a saved model declines its own kind of slice, and gives a class to foreign ones.

Usage: foreign.py FOSCHIA DATA OUT [FOLD [SLICES [RECIPE ARGUMENT ...]]]

DATA holds cheng/ and lgg/. A model is fitted on all of Cheng's folds but FOLD (5 by default), or on
a random SLICES of them, by `foschia fit` or by RECIPE. It then predicts that fold's slices as they
are, the same slices spoilt in several ways, and FLAIR planes of gliomas. The tests for unfamiliar
cases were designed on folds 1 to 4 and on every second FLAIR patient, so those are shown apart.
Needs NumPy, SciPy and Pillow.
"""

import csv
import io
import random
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image
from scipy import ndimage

Pair = tuple[np.ndarray, np.ndarray]
RANDOM = np.random.default_rng(1)
COLUMNS = ["id", "image", "mask", "class", "patient"]


def head_and_brain(image: np.ndarray, mask: np.ndarray, peel: float = 0.055) -> Pair:
    """The latter is what lies deeper than `peel`, a share of the image's side."""
    head = ndimage.binary_fill_holes(ndimage.gaussian_filter(image, 3) > 0.1 * image.max())
    depth = ndimage.distance_transform_edt(head)
    return head, (depth > peel * len(image)) | (mask > 0)


def ct_like(image: np.ndarray, mask: np.ndarray) -> Pair:
    """Bright bone around a brain of little contrast."""
    head, brain = head_and_brain(image, mask)
    soft = 90 + 0.25 * (ndimage.gaussian_filter(image, 1.5) - np.median(image[brain]))
    return np.where(brain, soft + RANDOM.normal(0, 3, image.shape), 250 * head), mask


def cropped(image: np.ndarray, mask: np.ndarray) -> Pair:
    rows, columns = np.nonzero(mask)
    margin = len(image) // 16
    box = np.s_[
        max(rows.min() - margin, 0) : rows.max() + margin,
        max(columns.min() - margin, 0) : columns.max() + margin,
    ]
    return image[box], mask[box]


def inverted_head(image: np.ndarray, mask: np.ndarray) -> Pair:
    """The air stays black."""
    head = ndimage.binary_fill_holes(ndimage.binary_closing(image > 25, iterations=4))
    return (255 - image) * head, mask


def flair(image: np.ndarray, mask: np.ndarray) -> Pair:
    return image[..., 1], mask


def enlarged_flair(image: np.ndarray, mask: np.ndarray) -> Pair:
    """At the size of Cheng's slices, so that the size of its pixels does not give it away."""
    return ndimage.zoom(image[..., 1], 2), 255 * (ndimage.zoom(mask, 2, order=1) > 127)


SPOILT: dict[str, Callable[[np.ndarray, np.ndarray], Pair]] = {
    "unseen patients": lambda image, mask: (image, mask),
    "CT-like": ct_like,
    "stripped": lambda image, mask: (image * head_and_brain(image, mask, 0.09)[1], mask),
    "scalp removed": lambda image, mask: (image * head_and_brain(image, mask)[1], mask),
    "cropped": cropped,
    "inverted": lambda image, mask: (255 - image, mask),
    "inverted head": inverted_head,
    "noise": lambda image, mask: (RANDOM.uniform(0, 255, image.shape), mask),
}


def read_index(folder: Path, name: str = "index.csv") -> list[dict[str, str]]:
    with open(folder / name, newline="") as file:
        rows = list(csv.DictReader(file))
    return [row | {key: str(folder / row[key]) for key in ("image", "mask")} for row in rows]


def write_index(path: Path, rows: list[dict[str, str]]) -> Path:
    with open(path, "w", newline="") as file:
        writer = csv.DictWriter(file, COLUMNS, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)
    return path


def remade(
    folder: Path, rows: list[dict[str, str]], change: Callable[[np.ndarray, np.ndarray], Pair]
) -> Path:
    if (folder / "index.csv").exists():
        return folder / "index.csv"
    folder.mkdir(parents=True, exist_ok=True)
    made = []
    for number, row in enumerate(rows):
        image, mask = (np.asarray(Image.open(row[key]), float) for key in ("image", "mask"))
        if not mask.any():
            continue
        names = {"id": str(number), "image": f"{number}.png", "mask": f"{number}-mask.png"}
        for key, pixels in zip(("image", "mask"), change(image, 255.0 * (mask > 0)), strict=True):
            grey = Image.fromarray(pixels.clip(0, 255).astype(np.uint8))
            grey.save(folder / names[key], compress_level=1)
        made.append(row | names)
    return write_index(folder / "index.csv", made)


def show(foschia: str, model: Path, name: str, index: Path) -> None:
    with open(index, newline="") as file:
        truth = {row["id"]: row["class"] for row in csv.DictReader(file)}
    output = subprocess.check_output(
        [foschia, "predict", model, index], text=True, stderr=subprocess.DEVNULL
    )
    answers = {row["id"]: row["predicted"] for row in csv.DictReader(io.StringIO(output))}
    declined = np.mean([answer.startswith("(") for answer in answers.values()])
    right = np.mean([answer == truth[case] for case, answer in answers.items()])
    wrong = 1 - declined - right
    print(f"{name:16}{len(answers):6}{declined:11.1%}{abs(wrong):13.1%}")


def main() -> None:
    foschia, data, out = sys.argv[1], Path(sys.argv[2]).resolve(), Path(sys.argv[3])
    fold = sys.argv[4] if len(sys.argv) > 4 else "5"
    cheng = read_index(data / "cheng")
    tested = [row for row in cheng if row["fold"] == fold]
    indexes = {name: remade(out / fold / name, tested, change) for name, change in SPOILT.items()}
    gliomas = [row | {"class": "glioma"} for row in read_index(data / "lgg")]
    designed_on = sorted({row["patient"] for row in gliomas})[::2]
    others = [row for row in gliomas if row["patient"] not in designed_on]
    for name, rows, change in [
        ("FLAIR", others, flair),
        ("FLAIR, enlarged", others, enlarged_flair),
        ("FLAIR, in design", [row for row in gliomas if row not in others], flair),
    ]:
        indexes[name] = remade(out / name.replace(",", ""), rows, change)

    rest = [row for row in cheng if row["fold"] != fold]
    count = min(int(sys.argv[5]), len(rest)) if len(sys.argv) > 5 else len(rest)
    drawn = [rest[at] for at in sorted(random.Random(1).sample(range(len(rest)), count))]
    training = write_index(out / fold / "training.csv", drawn)
    model = out / fold / f"model-{count}"
    command = ["run", *sys.argv[6:], f"data={training}"] if sys.argv[6:] else ["fit", training]
    subprocess.run([foschia, *command, "--out", model], check=True, capture_output=True)
    print(f"{'':16}{'Cases':>6}{'No answer':>11}{'Wrong class':>13}")
    for name, index in indexes.items():
        show(foschia, model, name, index)


if __name__ == "__main__":
    main()
