"""Compare foschia.radiomics with PyRadiomics: the names, their order, the values and the maps.

    PYTHONPATH=build/site ~/peers/bin/python bench/standin_agreement.py IMAGE MASK [WORD ...]

bench/extraction.py says how to install PyRadiomics. The case is a volume with the label 1. With
words, only the trials whose names hold one of them are run. Each prints the entries that miss a
relative 1e-6, or 1e-5 in a map; the mesh's values are allowed 0.5%.
"""

import logging
import sys

import foschia.radiomics
import numpy as np
import radiomics.featureextractor
import SimpleITK

MESH = ("MeshVolume", "SurfaceArea", "SurfaceVolumeRatio", "Sphericity")
MR = {"normalize": True, "normalizeScale": 100, "binWidth": 5, "voxelArrayShift": 300}
FILTERS = {"Wavelet": {}, "Original": {"binWidth": 10}, "LoG": {"sigma": [3.0, 4]}, "Gradient": {}}
LOCAL = {"glszm": ["ZoneEntropy"], "glcm": ["Id"], "glrlm": ["RunEntropy"], "ngtdm": ["Contrast"]}


def trials(paths):
    """Each as (name, image and mask, parameters, arguments of execute)."""
    image, mask = map(SimpleITK.ReadImage, paths)
    z = int(SimpleITK.GetArrayViewFromImage(mask).sum(axis=(1, 2)).argmax())
    flat, thin = (image[:, :, z], mask[:, :, z]), (image[:, :, z : z + 1], mask[:, :, z : z + 1])
    real = SimpleITK.Cast(image, SimpleITK.sitkFloat32), mask
    layers = image, SimpleITK.Compose(mask * 0, mask * 3)
    coarse = {"resampledPixelSpacing": [2, 2, 2], "interpolator": "sitkBSpline"}
    kept = {"resegmentRange": [-1, 1], "resegmentMode": "sigma", "resegmentShape": True}
    yield "paths", paths, {}, {}
    yield "images", (image, mask), {"setting": MR, "imageType": FILTERS}, {}
    yield "resampled", real, {"setting": MR | coarse | kept}, {}
    yield "cropped", real, {"setting": kept | {"preCrop": True}}, {}
    yield "corrected", (image, mask[5:-9, 7:-2, :]), {"setting": {"correctMask": True}}, {}
    yield "layers", layers, {}, {"label": 3, "label_channel": 1}
    yield "thin", thin, {"setting": {"force2D": True}}, {}
    yield "flat", flat, {"setting": MR, "imageType": FILTERS}, {}
    for axis in (0, 1):
        within = {"force2D": True, "force2Ddimension": axis}
        yield f"flat-forced-{axis}", flat, {"setting": within, "imageType": FILTERS}, {}
        local = {"setting": within, "featureClass": LOCAL}
        yield f"maps-flat-{axis}", flat, local, {"voxelBased": True}
    window = {"featureClass": LOCAL, "voxelSetting": {"kernelRadius": 2, "initValue": -1}}
    yield "maps", paths, window, {"voxelBased": True}
    yield "maps-thin", thin, window, {"voxelBased": True}
    yield "maps-resampled", real, window | {"setting": coarse}, {"voxelBased": True}
    cropped = {"preCrop": True, "padDistance": 1}
    yield "maps-cropped", paths, window | {"setting": cropped}, {"voxelBased": True}


def agree(name, ours, theirs):
    if isinstance(theirs, SimpleITK.Image):
        values = [SimpleITK.GetArrayFromImage(each) for each in (ours, theirs)]
        places = [(*i.GetOrigin(), *i.GetSpacing(), *i.GetDirection()) for i in (ours, theirs)]
        return (
            values[0].shape == values[1].shape
            and np.allclose(*values, rtol=1e-5, equal_nan=True)
            and np.allclose(*places)
        )
    if isinstance(theirs, str | dict):
        return ours == theirs or "Versions" in name
    share = 5e-3 if name.endswith(MESH) else 1e-6
    return np.allclose(ours, theirs, rtol=share, atol=1e-9, equal_nan=True)


def main():
    logging.disable(logging.CRITICAL)
    words = sys.argv[3:]
    for name, case, parameters, arguments in trials(sys.argv[1:3]):
        if words and not any(word in name for word in words):
            continue
        ours, theirs = (
            package.featureextractor.RadiomicsFeatureExtractor(
                {"setting": {"label": 1}} | parameters
            ).execute(*case, **arguments)
            for package in (foschia.radiomics, radiomics)
        )
        order = "the same" if list(ours) == list(theirs) else "OTHER"
        print(f"{name}: {len(theirs)} entries, with {order} names", *(ours.keys() ^ theirs.keys()))
        for key in theirs:
            if key in ours and not agree(key, ours[key], theirs[key]):
                print(f"    {key}: {ours[key]!r:.200}, against {theirs[key]!r:.200}")


if __name__ == "__main__":
    main()
