"""What `check` runs in the bare system: the wheel reads files that other packages wrote, while
those packages' own copies of the same libraries are loaded, with their symbols made global.
"""

import csv
import io
import os
import subprocess
import sys
from pathlib import Path

import numpy as np

flags = sys.getdlopenflags()
sys.setdlopenflags(flags | os.RTLD_GLOBAL)
import h5py  # noqa: E402, F401
import lupa.lua51  # noqa: E402
import SimpleITK as sitk  # noqa: E402
from PIL import Image, _imaging  # noqa: E402, F401

sys.setdlopenflags(flags)
import foschia  # noqa: E402

MEAN = "original_firstorder_Mean"
pixels = np.random.default_rng(1).integers(0, 256, (32, 32), np.uint8)
region = np.zeros_like(pixels)
region[8:20, 10:24] = 1
for suffix in ["nii.gz", "dcm", "nrrd", "mha"]:
    sitk.WriteImage(sitk.GetImageFromArray(pixels[None]), f"image.{suffix}")
for suffix in ["png", "tif", "jpg"]:
    Image.fromarray(pixels).save(f"image.{suffix}")
Image.fromarray(region).save("mask.png")
Path("settings.yaml").write_text("featureClass:\n  firstorder: [Mean]\n")

for image in sorted(Path().glob("image.*")):
    stored = np.asarray(Image.open(image)) if image.suffix == ".jpg" else pixels
    command = ["foschia", "extract", str(image), "mask.png", "settings=settings.yaml"]
    (row,) = csv.DictReader(io.StringIO(subprocess.check_output(command, text=True)))
    in_process = foschia.extract(image, "mask.png", settings="settings.yaml")
    np.testing.assert_allclose([float(row[MEAN]), *in_process[MEAN]], stored[region == 1].mean())
    print("read", image)

assert lupa.lua51.LuaRuntime().eval("_VERSION") == "Lua 5.1"
