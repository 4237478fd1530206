"""Time the 93 maps of one region by PyRadiomics, flash-radiomics and Foschia, each on one thread.

    ~/peers/bin/pip install flash-radiomics h5py pandas scikit-learn
    export OPENBLAS_NUM_THREADS=1
    ~/peers/bin/python bench/maps.py build/foschia IMAGE MASK

bench/extraction.py says how to install PyRadiomics. Times are processor time. PyRadiomics keeps its
maps in memory, and flash-radiomics also writes them to one HDF5 file. Foschia's time is that of the
whole command, which starts up, writes the maps and draws them; it is the median of nine runs.
"""

import argparse
import logging
import resource
import statistics
import subprocess
import tempfile
import time

import flash_radiomics
import radiomics.featureextractor


def timed(call):
    start = time.process_time()
    call()
    return time.process_time() - start


def time_pyradiomics(args, settings):
    extractor = radiomics.featureextractor.RadiomicsFeatureExtractor(**settings)
    return timed(lambda: extractor.execute(args.image, args.mask, voxelBased=True))


def time_flash(args, settings):
    extractor = flash_radiomics.RadiomicsFeatureExtractor(backend="cpu", num_threads=1, **settings)
    extractor.enableAllSpatialFeatures()
    with tempfile.TemporaryDirectory() as folder:
        options = {"spatialMode": True, "output_hdf5_path": f"{folder}/maps.h5"}
        return timed(lambda: extractor.execute(args.image, args.mask, **options))


def children_time():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def time_foschia(args):
    words = [f"radius={args.radius}", "normalize=false", f"bin_width={args.bin_width}"]
    with tempfile.TemporaryDirectory() as folder:
        command = [args.program, "maps", args.image, args.mask, *words, "--threads", "1"]
        start = children_time()
        subprocess.run([*command, "--out", folder], check=True, stderr=subprocess.DEVNULL)
        return children_time() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for name in ["program", "image", "mask"]:
        parser.add_argument(name)
    parser.add_argument("--radius", type=int, default=2)
    parser.add_argument("--bin-width", type=float, default=25)
    args = parser.parse_args()
    logging.disable(logging.CRITICAL)
    settings = {"kernelRadius": args.radius, "binWidth": args.bin_width, "additionalInfo": False}
    ours = statistics.median(time_foschia(args) for _ in range(9))
    print(f"{'Foschia':<16} {ours:7.3f} s")
    for name, measure in [("flash-radiomics", time_flash), ("PyRadiomics", time_pyradiomics)]:
        seconds = measure(args, settings)
        print(f"{name:<16} {seconds:7.3f} s, {seconds / ours:.0f} times as long", flush=True)


if __name__ == "__main__":
    main()
