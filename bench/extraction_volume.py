"""Time a peer and Foschia on one 3D case in memory, each on one thread.

    export OPENBLAS_NUM_THREADS=1 NUMBA_NUM_THREADS=1
    python bench/extraction_volume.py PEER build/bench/extraction_volume IMAGE MASK

PEER is pyradiomics, installed as bench/extraction.py says, or pictologics, which needs Python 3.12
and `pip install pictologics`. Times are processor time, and the best of several rounds.

PyRadiomics computes the same 107 features under our defaults. Pictologics gets the region's box
alone and 32 grey levels, and computes the IBSI's features with 3D merged texture, less Moran's I,
Geary's C and the peaks. Foschia starts from the whole image both times: for its 107, and for those
families, with texture averaged as well as merged.
"""

import argparse
import json
import logging
import subprocess
import time

FAMILIES = ["stat", "ih", "ivh", "cm", "rlm", "szm", "dzm", "ngt", "ngl"]


def best_of(work, rounds=5):
    times = []
    for _ in range(rounds):
        start = time.process_time()
        work()
        times.append(1e3 * (time.process_time() - start))
    return min(times)


def time_pyradiomics(image, mask):
    import radiomics
    import SimpleITK
    from radiomics.featureextractor import RadiomicsFeatureExtractor

    SimpleITK.ProcessObject.SetGlobalDefaultNumberOfThreads(1)
    radiomics.logger.setLevel(logging.ERROR)
    extractor = RadiomicsFeatureExtractor(
        normalize=True, normalizeScale=100, binWidth=5, voxelArrayShift=300, additionalInfo=False
    )
    images = SimpleITK.ReadImage(image), SimpleITK.ReadImage(mask)
    return best_of(lambda: extractor.execute(*images), rounds=3)


def time_pictologics(image, mask):
    import numpy as np
    import pictologics

    whole = pictologics.load_image(image), pictologics.load_image(mask)
    marked = np.argwhere(whole[1].array)
    box = tuple(map(slice, marked.min(axis=0), marked.max(axis=0) + 1))
    families = ["intensity", "morphology", "texture", "histogram", "ivh"]
    pipeline = pictologics.RadiomicsPipeline(load_standard=False)
    steps = [
        {"step": "discretise", "params": {"method": "FBN", "n_bins": 32}},
        {"step": "extract_features", "params": {"families": families}},
    ]
    pipeline.add_config("ibsi", steps)

    def work():
        # New arrays each time, since it remembers results for the ones it has seen.
        parts = [pictologics.Image(i.array[box].copy(), i.spacing, i.origin) for i in whole]
        if pipeline.run(*parts, config_names=["ibsi"])["ibsi"].isna().all():
            raise SystemExit("Pictologics gave no values")

    return best_of(work, rounds=10)


def time_foschia(args, parameters):
    command = [args.program, args.image, args.mask, json.dumps(parameters)]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("peer", choices=["pyradiomics", "pictologics"])
    for name in ["program", "image", "mask"]:
        parser.add_argument(name)
    args = parser.parse_args()

    runs = {"defaults": {}}
    if args.peer == "pyradiomics":
        theirs = time_pyradiomics(args.image, args.mask)
    else:
        theirs = time_pictologics(args.image, args.mask)
        runs["ibsi"] = {
            "convention": "ibsi",
            "normalize": False,
            "bin_count": 32,
            "aggregations": ["3D"],
            "features": ["morph_vol_dens_conv_hull", *FAMILIES],  # one brings all of the mesh's
        }
    for name, parameters in runs.items():
        run = time_foschia(args, parameters)
        ours = run["in_memory"]
        print(
            f"{name:9} {run['voxels']} voxels {ours:8.2f} ms   "
            f"{args.peer} {theirs:8.2f} ms   {theirs / ours:6.1f}x"
        )


if __name__ == "__main__":
    main()
