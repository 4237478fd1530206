"""Compare `foschia maps settings=FILE` with PyRadiomics' voxel-based maps, over many files.

    ~/peers/bin/python bench/maps_agreement.py build/foschia IMAGE MASK [WORD ...]

bench/extraction.py says how to install PyRadiomics. It takes up to half a minute for each file on a
region of 4,000 voxels, so choose a small one. With words, only the files whose names hold one of
them are tried. For each, this prints the maps in which some voxel misses a relative 1e-5.

PyRadiomics is mended in two places where a window lacks some direction. It would give NaN for
JointAverage in that window, and fail on MCC and leave the whole map at its initial value.
"""

import subprocess
import warnings

import numpy
import SimpleITK
from radiomics.featureextractor import RadiomicsFeatureExtractor
from radiomics.glcm import RadiomicsGLCM
from radiomics_agreement import try_files

MR = {"normalize": True, "normalizeScale": 100, "binWidth": 10, "voxelArrayShift": 300}
TEXTURE = ["glcm", "gldm", "glrlm", "glszm", "ngtdm"]


def parameter_files(dimensions):
    """Each as (name, setting, voxelSetting, imageType)."""
    yield "radius-2", {}, {"kernelRadius": 2}, None
    yield "radius-1", {}, {"initValue": "nan"}, None
    yield "radius-3", {"binCount": 12}, {"kernelRadius": 3, "initValue": -1.5}, None
    yield "unmasked", MR, {"kernelRadius": 2, "maskedKernel": False}, None
    yield "distances", {"distances": [1, 3], "gldm_a": 2}, {"kernelRadius": 2}, None
    yield "weighted", {"weightingNorm": "euclidean"}, {"kernelRadius": 2}, None
    yield "resampled", MR | {"resampledPixelSpacing": [2, 2, 2][:dimensions]}, {}, None
    yield "resegmented", {"resegmentMode": "sigma", "resegmentRange": [-1, 1]}, {}, None
    yield "filtered", MR, {}, {"LoG": {"sigma": [2.0]}, "Gradient": {}, "LBP2D": {"binWidth": 1}}
    for axis in range(3) if dimensions == 3 else []:
        setting = {"force2D": True, "force2Ddimension": axis}
        yield f"force2D-{axis}", setting, {"kernelRadius": 2}, None


def joint_average(self):
    return numpy.nanmean(self.coefficients["ux"], (1, 2, 3))


def mended_mcc(original):
    def mcc(self):
        """PyRadiomics' own formula, one direction at a time, on the windows that have it."""
        whole, px, py = self.P_glcm, self.coefficients["px"], self.coefficients["py"]
        values = numpy.full((whole.shape[0], whole.shape[3]), numpy.nan)
        for direction in range(whole.shape[3]):
            has = ~numpy.isnan(whole[:, 0, 0, direction])
            self.P_glcm, self.coefficients["px"], self.coefficients["py"] = (
                array[has][..., [direction]] for array in (whole, px, py)
            )
            values[has, direction] = numpy.nan_to_num(original(self))
        self.P_glcm, self.coefficients["px"], self.coefficients["py"] = whole, px, py
        return numpy.nanmean(values, 1)

    return mcc


def on_our_box(theirs, ours):
    """PyRadiomics' maps have a border as wide as the radius."""
    dimensions = theirs.GetDimension()
    corner = theirs.TransformPhysicalPointToContinuousIndex(ours.GetOrigin()[:dimensions])
    assert numpy.allclose(corner, numpy.round(corner), atol=1e-3), "the grids differ"
    assert numpy.allclose(theirs.GetSpacing(), ours.GetSpacing()[:dimensions]), "spacings differ"
    size = ours.GetSize()[:dimensions]
    return SimpleITK.RegionOfInterest(theirs, size, [round(at) for at in corner])


def compare(args, path):
    result = RadiomicsFeatureExtractor(str(path)).execute(args.image, args.mask, voxelBased=True)
    maps = {name: image for name, image in result.items() if "diagnostics" not in name}
    folder = path.with_suffix("")
    command = [args.program, "maps", args.image, args.mask, f"settings={path}", "--out", folder]
    subprocess.run(command, check=True, stderr=subprocess.DEVNULL)
    written = {file.name.removesuffix(".nii.gz") for file in folder.glob("*.nii.gz")}
    assert written >= set(maps), f"these are missing: {sorted(set(maps) - written)[:4]}"
    misses = []
    for name, image in maps.items():
        found = SimpleITK.ReadImage(str(folder / f"{name}.nii.gz"))
        theirs = SimpleITK.GetArrayFromImage(on_our_box(image, found))
        ours = SimpleITK.GetArrayFromImage(found).reshape(theirs.shape)
        # ITK reads a NIfTI file's NaN as 0.
        wrong = ~numpy.isclose(numpy.nan_to_num(ours), numpy.nan_to_num(theirs), 1e-5, 1e-7)
        if wrong.any():
            first = f"{ours[wrong][0]:.7g}, not {theirs[wrong][0]:.7g}"
            misses.append(f"\n    {name} in {wrong.sum()} voxels, such as {first}")
    return not misses, f"{len(misses)} of {len(maps)} miss{''.join(misses)}"


def with_classes(dimensions):
    """PyRadiomics cannot map the first order of a 2D image."""
    classes = {name: [] for name in ["firstorder"] * (dimensions == 3) + TEXTURE}
    return [(*sections, classes) for sections in parameter_files(dimensions)]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    RadiomicsGLCM.getJointAverageFeatureValue = joint_average
    RadiomicsGLCM.getMCCFeatureValue = mended_mcc(RadiomicsGLCM.getMCCFeatureValue)
    headings = ["setting", "voxelSetting", "imageType", "featureClass"]
    try_files(__doc__, with_classes, headings, compare)
