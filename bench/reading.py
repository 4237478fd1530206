"""Time Foschia and its peers as they read the same files, each on one thread.

    ~/peers/bin/pip install SimpleITK nibabel pydicom pillow opencv-python-headless tifffile
    ~/peers/bin/python bench/reading.py build/bench/reading FOLDER [WORD ...]

The files are synthetic heads with noise, written into FOLDER once. With words, only those whose
names hold one of them are timed. Times are processor time in milliseconds. The tools take turns,
and each keeps its best round.

A file's limit is the time that libdeflate takes to inflate its pixels from memory, or else that
the system takes to read its bytes. Either writes to memory that is already in use, and the readers
must find their own. A JPEG has no such limit, since all decode it with libjpeg-turbo.
"""

import argparse
import ctypes.util
import re
import subprocess
import time
from pathlib import Path

import cv2
import nibabel
import numpy as np
import PIL.Image
import pydicom
import SimpleITK
import tifffile

ROUNDS = 3
BRATS, LARGE, SERIES, SLICE = (155, 240, 240), (300, 512, 512), (100, 512, 512), (3, 512, 512)


def ball(shape, radius, shift=0.0):
    z, y, x = np.ogrid[tuple(slice(-1, 1, length * 1j) for length in shape)]
    return (x - shift) ** 2 + y**2 < radius**2 - z**2


def head(shape, air):
    noise = np.random.default_rng(1).standard_normal(shape, dtype=np.float32)
    tissue = np.where(ball(shape, 0.7), 600 + 40 * noise, air * np.abs(noise))
    return (tissue + 400 * ball(shape, 0.15, 0.3)).astype(np.int16)


def lesion(shape):
    return ball(shape, 0.15, 0.3).astype(np.uint8)


def grey():
    return (head(SLICE, 8)[1] // 5).astype(np.uint8)


FILES = {
    "stripped.nii.gz": lambda: head(BRATS, 0),
    "float.nii.gz": lambda: head(BRATS, 0).astype(np.float32),
    "mask.nii.gz": lambda: lesion(BRATS),
    "large.nii.gz": lambda: head(LARGE, 8),
    "large-mask.nii.gz": lambda: lesion(LARGE),
    "large-float-mask.nii.gz": lambda: lesion(LARGE).astype(np.float32),
    "stripped.nrrd": lambda: head(BRATS, 0),
    "stripped.mha": lambda: head(BRATS, 0),
    "raw.nii": lambda: head(BRATS, 0),
    "raw.mha": lambda: head(BRATS, 0),
    "series": lambda: head(SERIES, 8),
    "slice.dcm": lambda: head(SLICE, 8)[1],
    "grey.png": grey,
    "deep.png": lambda: head(SLICE, 8)[1].astype(np.uint16),
    "mask.png": lambda: 255 * lesion(SLICE)[1],
    "grey.jpg": grey,
    "colour.jpg": lambda: np.dstack(3 * [grey()]),
    "raw.tif": lambda: head(SLICE, 8)[1].astype(np.uint16),
    "colour-lzw.tif": lambda: np.dstack(3 * [grey()]),
    "deflated.tif": lambda: head(SLICE, 8)[1].astype(np.uint16),
}


def write_series(pixels, folder):
    folder.mkdir()
    writer = SimpleITK.ImageFileWriter()
    writer.KeepOriginalImageUIDOn()
    for z, plane in enumerate(pixels):
        image = SimpleITK.GetImageFromArray(plane)
        tags = {"0008|0060": "MR", "0020|000e": "1.2.3", "0020|0032": f"0\\0\\{z}"}
        for tag, value in tags.items():
            image.SetMetaData(tag, value)
        writer.SetFileName(folder / f"{z:03}.dcm")
        writer.Execute(image)


def write(pixels, path):
    if not path.suffix:
        write_series(pixels, path)
    elif path.suffix in (".png", ".jpg", ".tif"):
        packing = {"colour-lzw.tif": "tiff_lzw", "deflated.tif": "tiff_adobe_deflate"}
        PIL.Image.fromarray(pixels).save(path, compression=packing.get(path.name))
    else:
        image = SimpleITK.GetImageFromArray(pixels)
        image.SetSpacing([240 / side for side in image.GetSize()])
        SimpleITK.WriteImage(image, path, useCompression=not path.name.startswith(("raw", "slice")))


def peers_of(path):
    if path.is_dir():
        names = sorted(map(str, path.iterdir()))  # the peers need not find the slices' order
        return {
            "SimpleITK": lambda: SimpleITK.ReadImage(names),
            "pydicom": lambda: np.stack([pydicom.pixels.pixel_array(name) for name in names]),
        }
    peers = {"SimpleITK": lambda: SimpleITK.ReadImage(path)}
    if ".nii" in path.name:  # a mapped file would not be read yet
        peers["nibabel"] = lambda: np.asanyarray(nibabel.load(path, mmap=False).dataobj)
    if path.suffix == ".dcm":
        peers["pydicom"] = lambda: pydicom.pixels.pixel_array(path)
    if path.suffix in (".png", ".jpg", ".tif"):
        peers["Pillow"] = lambda: PIL.Image.open(path).load()
        peers["OpenCV"] = lambda: cv2.imread(str(path), cv2.IMREAD_UNCHANGED)
    if path.suffix == ".tif" and "lzw" not in path.name:
        peers["tifffile"] = lambda: tifffile.imread(path, maxworkers=1)
    return peers


def streams_in(path):
    """Its pixels, in the wrapper of gzip or of zlib."""
    content = path.read_bytes()
    if path.suffix == ".png":
        starts = [found.end() for found in re.finditer(b"IDAT", content)]
        return [b"".join(content[s : s + int.from_bytes(content[s - 8 : s - 4])] for s in starts)]
    if path.suffix == ".tif":
        with tifffile.TiffFile(path) as file:
            places = zip(file.pages[0].dataoffsets, file.pages[0].databytecounts, strict=True)
            return [content[start : start + size] for start, size in places]
    return [content.partition({".nrrd": b"\n\n", ".mha": b"LOCAL\n"}[path.suffix])[2]]


def limit_of(path, memory):
    if path.suffix == ".jpg" or "lzw" in path.name:
        return None
    if path.name.startswith(("raw", "series", "slice")):
        names = sorted(path.iterdir()) if path.is_dir() else [path]

        def read():
            done = 0
            for name in names:
                with open(name, "rb", buffering=0) as file:
                    done += file.readinto(memory[done:])

        return read
    library = ctypes.CDLL(ctypes.util.find_library("deflate"))
    library.libdeflate_alloc_decompressor.restype = ctypes.c_void_p
    inflater = ctypes.c_void_p(library.libdeflate_alloc_decompressor())
    streams = [path.read_bytes()] if path.suffix == ".gz" else streams_in(path)
    call = library[f"libdeflate_{'gzip' if streams[0][0] == 0x1F else 'zlib'}_decompress"]
    size, made = ctypes.c_size_t, ctypes.byref(ctypes.c_size_t())
    room = ctypes.c_void_p(memory.ctypes.data), size(memory.size)

    def inflate():
        if any(call(inflater, stream, size(len(stream)), *room, made) for stream in streams):
            raise SystemExit(f"libdeflate cannot inflate {path}")

    return inflate


def mean_of(action):
    """As reading.c does."""
    action()
    rounds, start, end = 0, time.process_time(), time.monotonic() + 0.1
    while not rounds or time.monotonic() < end:
        action()
        rounds += 1
    return (time.process_time() - start) / rounds


def time_each(program, path, actions):
    role = "mask" if "mask" in path.name else "image"
    own = float(subprocess.check_output([program, role, path]))
    return {"foschia": own} | {name: mean_of(act) for name, act in actions.items() if act}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("program")
    parser.add_argument("folder", type=Path)
    parser.add_argument("words", nargs="*", default=[""])
    given = parser.parse_args()
    given.folder.mkdir(parents=True, exist_ok=True)
    SimpleITK.ProcessObject.SetGlobalDefaultNumberOfThreads(1)
    cv2.setNumThreads(1)
    memory = np.ones(4 * np.prod(LARGE) + 1024, np.uint8)
    for name, draw in FILES.items():
        path = given.folder / name
        if not any(word in name for word in given.words):
            continue
        if not path.exists():
            write(draw(), path)
        actions = peers_of(path) | {"limit": limit_of(path, memory)}
        rounds = [time_each(given.program, path, actions) for _ in range(ROUNDS)]
        best = {tool: min(times[tool] for times in rounds) for tool in rounds[0]}
        own, limit = best.pop("foschia"), best.pop("limit", None)
        share = f"{limit / own:4.0%} of the limit" if limit else ""
        peers = [f"{tool} {best[tool] / own:.1f}x" for tool in sorted(best, key=best.get)]
        print(f"{name:24} {1e3 * own:7.2f}  {share:17}  {'  '.join(peers)}", flush=True)


if __name__ == "__main__":
    main()
