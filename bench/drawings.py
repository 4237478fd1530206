"""DICOM outlines as masks, beside highdicom and rt-utils, which also write the files.

    python bench/drawings.py [SLICES]

Each tool reads a series of 512 x 512 slices and one of eight nested segments, and finds its volume.
Times are the least processor time of three runs. Foschia's include its start, and the peers' leave
out Python's. Needs highdicom and rt-utils.
"""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import highdicom
import numpy as np
import pydicom
from pydicom.sr.codedict import codes
from pydicom.uid import ExplicitVRLittleEndian, MRImageStorage, generate_uid
from rt_utils import RTStructBuilder

PROGRAM = Path(__file__).resolve().parent.parent / "build" / "foschia"
SIDE, SEGMENTS, STEP = 512, 8, 2


def write_series(folder, count):
    folder.mkdir()
    one = pydicom.Dataset()
    one.file_meta = pydicom.dataset.FileMetaDataset()
    one.file_meta.TransferSyntaxUID = ExplicitVRLittleEndian
    one.SOPClassUID, one.Modality = MRImageStorage, "MR"
    for name in ("StudyInstanceUID", "SeriesInstanceUID", "FrameOfReferenceUID"):
        setattr(one, name, generate_uid())
    one.PatientID = one.PatientName = one.PatientBirthDate = one.PatientSex = ""
    one.AccessionNumber = one.StudyID = ""
    one.StudyDate, one.StudyTime = "20000101", "120000"
    one.ImageOrientationPatient = [1, 0, 0, 0, 1, 0]
    one.PixelSpacing, one.SliceThickness = [1, 1], STEP
    pixels = np.random.default_rng(0).integers(0, 500, (SIDE, SIDE), "u2")
    one.set_pixel_data(pixels, "MONOCHROME2", 16)
    for z in range(count):
        one.ImagePositionPatient, one.SOPInstanceUID = [5, 5, STEP * z], generate_uid()
        one.save_as(folder / f"{z:04}.dcm", enforce_file_format=True)


def read_series(folder):
    return [pydicom.dcmread(path) for path in sorted(folder.iterdir())]


def write_drawings(folder, count):
    z, y, x = np.ogrid[:count, :SIDE, :SIDE]
    distance = np.sqrt((400 * (z / count - 0.5)) ** 2 + (y - 256) ** 2 + (x - 256) ** 2)
    structures = RTStructBuilder.create_new(str(folder / "series"))
    labels, descriptions = np.zeros(distance.shape, "u1"), []
    for number in range(1, SEGMENTS + 1):
        ball = distance < 213 - 23 * number
        labels[ball] = number
        structures.add_roi(ball.transpose(1, 2, 0), name=f"ball{number}")
        descriptions.append(
            highdicom.seg.SegmentDescription(
                number, f"ball{number}", codes.SCT.Tissue, codes.SCT.Tissue, "MANUAL"
            )
        )
    structures.ds.save_as(folder / "rtstruct.dcm")
    series = read_series(folder / "series")
    highdicom.seg.Segmentation(
        series, labels, "BINARY", descriptions, generate_uid(), 2, generate_uid(), 1, *"abcd"
    ).save_as(folder / "seg.dcm")


def timed(who, action):
    def used():
        usage = resource.getrusage(who)
        return usage.ru_utime + usage.ru_stime

    times = []
    for _ in range(3):
        start = used()
        volume = action()
        times.append(used() - start)
    return min(times), volume


def main(count="200"):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        series, chosen = folder / "series", f"ball{SEGMENTS}"
        write_series(series, int(count))
        write_drawings(folder, int(count))

        def by_foschia(path):
            options = [f"label={chosen}", "normalize=false", "features=shape_VoxelVolume"]
            command = [PROGRAM, "--no-cache", "extract", series, path, *options]
            return float(subprocess.run(command, capture_output=True, check=True).stdout.split()[1])

        def by_highdicom(path):
            np.stack([one.pixel_array for one in read_series(series)])
            volume = highdicom.seg.segread(path).get_volume(segment_numbers=[SEGMENTS])
            return STEP * np.count_nonzero(volume.array)

        def by_rt_utils(path):
            structures = RTStructBuilder.create_from(str(series), str(path))
            np.stack([one.pixel_array for one in structures.series_data])
            return STEP * np.count_nonzero(structures.get_roi_mask_by_name(chosen))

        for file, peer in (("seg.dcm", by_highdicom), ("rtstruct.dcm", by_rt_utils)):
            path = folder / file
            own, volume = timed(resource.RUSAGE_CHILDREN, lambda path=path: by_foschia(path))
            other, theirs = timed(resource.RUSAGE_SELF, lambda path=path, peer=peer: peer(path))
            print(
                f"{file}: {own:.3f} s against {other:.3f} s ({other / own:.1f} times); "
                f"{volume:.0f} against {theirs} mm3"
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
