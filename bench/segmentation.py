"""Scores `foschia segment` against true masks that it is never given.

    python bench/segmentation.py DATA [--half tuning|other] [--only WORD] [name=value ...]

DATA holds lgg/index.csv (FLAIR is channel 2) and cheng/index.csv (contrast T1). The segmenter's
constants were chosen on every second patient in sorted order, from the first: the tuning half.
Boxes are those of the true masks, and seeds are random points in their inner half. Needs NumPy,
SciPy and Pillow.
"""

import argparse
import csv
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image
from scipy import ndimage

FOSCHIA = Path(__file__).resolve().parent.parent / "build" / "foschia"


def read_mask(path):
    return np.asarray(Image.open(path).convert("L")) > 0


def patients_of(index, half):
    """Each patient's rows, with absolute paths."""
    patients = {}
    with index.open() as file:
        for row in csv.DictReader(file):
            row["image"], row["mask"] = index.parent / row["image"], index.parent / row["mask"]
            patients.setdefault(row["patient"], []).append(row)
    return [patients[name] for name in sorted(patients)[half == "other" :: 2]]


def with_truth(row):
    return row | {"truth": read_mask(row["mask"])}


def box_of(row, margin=0):
    y, x = np.nonzero(row["truth"])
    low, high = np.array([x.min(), y.min()]) - margin, np.array([x.max(), y.max()]) + margin
    return dict(zip(["x0", "y0", "x1", "y1"], [*low, *high], strict=True))


def seed_of(row):
    depth = ndimage.distance_transform_edt(row["truth"])
    y, x = np.random.default_rng(0).choice(np.argwhere(depth >= depth.max() / 2))
    return {"x": x, "y": y}


def series_of(row):
    return {"patient": row["patient"], "slice": row["slice"]}


def segment(rows, columns_of, arguments):
    """Returns the mask that was found for each row."""
    with tempfile.TemporaryDirectory() as scratch:
        lines = [{"image": row["image"]} | columns_of(row) for row in rows]
        with open(f"{scratch}/index.csv", "w", newline="") as file:
            writer = csv.DictWriter(file, list(lines[0]))
            writer.writeheader()
            writer.writerows(lines)
        command = [FOSCHIA, "segment", file.name, "--out", f"{scratch}/out", "--threads", "1"]
        done = subprocess.run(command + arguments, capture_output=True, text=True, check=False)
        if done.returncode:
            raise SystemExit(done.stderr)
        return [read_mask(f"{scratch}/out/masks/{n + 1}.png") for n in range(len(rows))]


def dice(found, row):
    return 2 * (found & row["truth"]).sum() / (found.sum() + row["truth"].sum())


def mean_of(scores):
    error = np.std(scores, ddof=1) / np.sqrt(len(scores))
    return f"{np.mean(scores):.3f} ± {error:.3f}"


def report_flair(title, rows, masks):
    """The means are over patients, and ± is their standard error."""
    patients, clear = {}, []
    for row, found in zip(rows, masks, strict=True):
        if row["truth"].any():
            patients.setdefault(row["patient"], []).append((row["truth"].sum(), dice(found, row)))
        else:
            clear.append(found.any())
    largest = [max(planes)[1] for planes in patients.values()]
    every = [np.mean([score for _, score in planes]) for planes in patients.values()]
    line = f"{title:26} largest {mean_of(largest)} (least {min(largest):.2f})  all {mean_of(every)}"
    print(line + (f"  tumour-free outlined {sum(clear)} of {len(clear)}" if clear else ""))


def report_t1(title, rows, masks):
    scores = np.array([dice(found, row) for row, found in zip(rows, masks, strict=True)])
    classes = np.array([row["class"] for row in rows])
    each = "  ".join(f"{name} {scores[classes == name].mean():.2f}" for name in np.unique(classes))
    print(f"{title:26} {mean_of(scores)} on {len(rows)} patients  {each}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--half", choices=["tuning", "other"], default="other")
    parser.add_argument("--only", default="", help="runs the rows whose title holds this")
    parser.add_argument("arguments", nargs="*", metavar="name=value")
    given = parser.parse_intermixed_args()

    data, random = given.data.resolve(), np.random.default_rng(0)
    flair = [with_truth(r) for own in patients_of(data / "lgg/index.csv", given.half) for r in own]
    marked = [row for row in flair if row["truth"].any()]
    cheng = patients_of(data / "cheng/index.csv", given.half)
    t1 = [with_truth(own[random.integers(len(own))]) for own in cheng]
    for title, rows, columns_of in [
        ("FLAIR automatic, series", flair, series_of),
        ("FLAIR automatic, alone", flair, lambda _: {}),
        ("FLAIR seed, alone", marked, seed_of),
        ("FLAIR box, series", marked, lambda row: series_of(row) | box_of(row)),
        ("FLAIR box, alone", marked, box_of),
        ("FLAIR box + 4 px, alone", marked, lambda row: box_of(row, 4)),
        ("T1 automatic", t1, lambda _: {}),
        ("T1 seed", t1, seed_of),
        ("T1 box", t1, box_of),
    ]:
        if given.only in title:
            report, channel = (report_t1, []) if rows is t1 else (report_flair, ["channel=2"])
            report(title, rows, segment(rows, columns_of, channel + given.arguments))


if __name__ == "__main__":
    main()
