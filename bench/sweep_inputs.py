"""Seeded inputs for sweep.py. Each is written into the working folder when it is first named."""

import csv
from functools import cache
from pathlib import Path

import numpy as np
import scipy.io
import scipy.ndimage
import SimpleITK

CLASSES = ("II", "III", "IV")


def write_rows(path, header, rows, preamble=""):
    with open(path, "w", newline="") as file:
        file.write(preamble)
        csv.writer(file, lineterminator="\n").writerows([header, *rows] if header else rows)
    return path


def table(rows, features=30, cohort=0, form="csv", outcome="classes"):
    """Three overlapping classes that differ in a third of the features; some are skewed.

    A patient has three rows, at one of four sites. Values have the 17 digits that `extract` writes,
    or in the form "short" three decimals. Cohorts differ in their patients alone. The outcome may
    instead be a "number" or "survival", which rise and fall with the class.
    """
    path = f"table-{rows}-{features}-{cohort}-{outcome}.{form}"
    if Path(path).exists():
        return path
    shifts = np.random.default_rng(1).normal(size=(len(CLASSES), features))
    shifts *= 0.8 * (np.arange(features) % 3 == 0) * min(1, (30 / features) ** 0.5)
    patient = np.arange(rows) // 3
    label, site = patient % len(CLASSES), patient % 4
    values = np.random.default_rng([2, cohort]).normal(size=(rows, features))
    values += shifts[label] + 0.1 * site[:, None]
    values[:, 1::2] = np.exp(values[:, 1::2])
    cells = (values if form == "csv" else (10 * values).round(3)).tolist()
    names = [f"x{column + 1}" for column in range(features)]
    if form == "keel":
        preamble = "@relation sweep\n" + "".join(f"@attribute {name} real\n" for name in names)
        preamble += "@attribute class {" + ", ".join(CLASSES) + "}\n@data\n"
        lines = ([*own, CLASSES[label[row]]] for row, own in enumerate(cells))
        return write_rows(path, None, lines, preamble)
    noise = np.random.default_rng([6, cohort]).exponential(size=patient[-1] + 1)[patient]
    outcomes = {
        "classes": {"class": np.take(CLASSES, label)},
        "number": {"target": (label + noise).round(4)},
        "survival": {"time": (0.01 + noise / (1 + label)).round(4), "event": 1 * (patient % 5 > 0)},
    }[outcome]
    lines = (
        [
            f"P{cohort}-{patient[row]}",
            "ABCD"[site[row]],
            *(of[row] for of in outcomes.values()),
            *own,
        ]
        for row, own in enumerate(cells)
    )
    return write_rows(path, ["patient", "site", *outcomes, *names], lines)


def head(patient, plane=0, side=256):
    """A scalp, a skull and a textured brain with a bright lesion; and the lesion's mask."""
    draw = np.random.default_rng([3, patient])
    y, x = np.ogrid[-1 : 1 : side * 1j, -1 : 1 : side * 1j]
    radius = np.hypot(x / draw.uniform(0.6, 0.75), y / draw.uniform(0.78, 0.9))
    across, down = draw.uniform(0.15, 0.3) * draw.choice([-1, 1]), draw.uniform(-0.35, 0.35)
    size = draw.uniform(0.08, 0.16) + 0.02 * (patient % len(CLASSES)) - 0.01 * plane
    lesion = np.hypot(x - across, (y - down) * draw.uniform(0.8, 1.2)) < size
    texture = scipy.ndimage.zoom(draw.normal(size=(16, 16)), side / 16, order=1)
    tissue = np.select([radius > 1, radius > 0.94, radius > 0.88], [4, 150, 20], 90 + 8 * texture)
    noise = np.random.default_rng([4, patient, plane]).standard_normal((side, side), np.float32)
    pixels = tissue + 70 * lesion + (4 + lesion * 2 * (patient % len(CLASSES))) * noise
    return np.abs(pixels).clip(0, 255).astype(np.uint8), lesion.astype(np.uint8)


def write_image(pixels, path):
    SimpleITK.WriteImage(SimpleITK.GetImageFromArray(pixels), path, useCompression=True)
    return path


def case(number):
    Path("cases").mkdir(exist_ok=True)
    patient, plane = divmod(number, 2)
    paths = f"cases/{number}.png", f"cases/{number}-mask.png"
    if not Path(paths[1]).exists():
        for pixels, path in zip(head(patient, plane), paths, strict=True):
            write_image(pixels, path)
    return *paths, f"P{patient}", plane, 20 + patient * 7 % 60, CLASSES[patient % len(CLASSES)]


@cache
def images(count):
    """An index of slices of 256 x 256 pixels, two for each patient."""
    header = ["image", "mask", "patient", "slice", "age", "class"]
    return write_rows(f"images-{count}.csv", header, map(case, range(count)))


@cache
def folder(count):
    """The same slices and masks, in a folder for each class."""
    top = Path(f"folder-{count}")
    for *paths, _, _, _, name in map(case, range(0 if top.exists() else count)):
        (top / name).mkdir(parents=True, exist_ok=True)
        for path in map(Path, paths):
            (top / name / path.name).hardlink_to(path)
    return top


@cache
def planes(count, ending):
    """One file with the pixels of so many slices: a volume if the format has those."""
    pixels = np.stack([head(0, plane % 8)[0] for plane in range(8)])[np.arange(count) % 8]
    path = f"planes-{count}{ending}"
    if ending in (".png", ".jpg"):
        return write_image(pixels.reshape(-1, 1024), path)
    pixels = pixels.astype(np.uint16)
    if ending != ".mat":
        return write_image(pixels, path)
    pixels = pixels.reshape(-1, 1024).astype(np.int16)
    fields = {"image": pixels, "tumorMask": pixels > 150, "label": 1.0, "PID": "1"}
    scipy.io.savemat(path, {"cjdata": fields}, do_compression=True)
    return path


@cache
def points(count):
    """Doubles of one feature, no two equal, in three clusters."""
    path = f"points-{count}"
    (np.random.default_rng(5).normal(size=count) + 4 * (np.arange(count) % 3)).tofile(path)
    return path
