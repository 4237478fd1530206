"""The stand-in for PyRadiomics: its settings, its inputs and its results."""

import ast
import csv
import hashlib
import json
import logging
import multiprocessing
import os
import pickle
import subprocess
import tracemalloc
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from foschia import radiomics
from foschia.radiomics.featureextractor import RadiomicsFeatureExtractor as Extractor

SHAPE = (8, 20, 24)
SPACING = (0.5, 0.75, 2.0)


@pytest.fixture
def case():
    image = np.random.default_rng(1).integers(0, 400, SHAPE).astype(np.int16)
    mask = np.zeros(SHAPE, np.uint8)
    mask[2:6, 4:12, 5:15] = 1
    mask[1:4, 14:18, 16:21] = 2
    return image, mask


def save(path, array):
    """As NRRD, which needs no library."""
    steps = " ".join(f"({x},{y},{z})" for x, y, z in np.diag(SPACING))
    header = (
        f"NRRD0004\ntype: {array.dtype}\ndimension: 3\nspace: LPS\nendian: little\nencoding: raw\n"
        f"sizes: {' '.join(map(str, array.shape[::-1]))}\nspace directions: {steps}\n\n"
    )
    Path(path).write_bytes(header.encode() + array.tobytes())
    return Path(path)


def features(result):
    return {name: value for name, value in result.items() if not name.startswith("diagnostics_")}


def test_defaults_are_pyradiomics(case):
    image, mask = case
    result = Extractor().execute(image, mask, spacing=SPACING)
    inside = image[mask == 1].astype(float)
    shares = np.unique(inside // 25, return_counts=True)[1] / inside.size
    assert len(result) == 22 + 107
    assert list(result)[22] == "original_shape_Elongation"
    assert result["original_shape_VoxelVolume"] == pytest.approx(inside.size * 0.75)
    assert result["original_firstorder_Energy"] == pytest.approx(np.sum(inside**2))
    assert result["original_firstorder_Entropy"] == pytest.approx(-shares @ np.log2(shares))


def test_files_arrays_and_the_command_agree(case):
    Path("p.yaml").write_text(
        "imageType:\n  Wavelet:\n  LoG: {sigma: [1, 1.5]}\n"
        "featureClass:\n  ngtdm:\n  firstorder: [Mean]\n"
        "setting: {normalize: true, binCount: 8, label: 2, resampledPixelSpacing: [1, 1, 1]}\n"
    )
    paths = save("image.nrrd", case[0]), save("mask.nrrd", case[1])
    extractor = Extractor("p.yaml")
    from_files, from_arrays = extractor.execute(*paths), extractor.execute(*case, spacing=SPACING)
    command = [os.environ["FOSCHIA"], "extract", *paths, "settings=p.yaml"]
    names, values = csv.reader(subprocess.check_output(command, text=True).splitlines())
    assert from_files == from_arrays
    assert len(from_files) == 37 + len(names)
    assert list(features(from_files)) == names
    assert list(features(from_files).values()) == pytest.approx([float(v) for v in values])
    assert extractor.enabledImagetypes == {"Wavelet": None, "LoG": {"sigma": [1, 1.5]}}
    assert names[-1] == "log-sigma-1-5-mm-3D_firstorder_Mean"


def test_every_way_to_give_settings(case):
    sections = {"setting": {"binWidth": 7}, "featureClass": {"glcm": ["Id", "Contrast"]}}
    Path("p.json").write_text(json.dumps(sections))
    ways = [Extractor(sections), Extractor(Path("p.json")), Extractor(), Extractor()]
    ways[2].loadJSONParams(json.dumps(sections))
    assert ways[3].execute(*case)["original_glcm_Id"] != ways[0].execute(*case)["original_glcm_Id"]
    ways[3].settings["binWidth"] = np.float32(7)
    ways[3].disableAllFeatures()
    ways[3].enableFeaturesByName(glcm=("Id", "Contrast"))
    ways.append(Extractor({**sections, "setting": {"binWidth": 3}}, binWidth=7))
    ways.append(pickle.loads(pickle.dumps(ways[0])))
    first, *others = (list(features(way.execute(*case)).items()) for way in ways)
    assert [name for name, _ in first] == ["original_glcm_Id", "original_glcm_Contrast"]
    assert all(other == first for other in others)


def test_enabling_and_disabling(case, caplog):
    extractor = Extractor(additionalInfo=False)
    extractor.enableFeatureClassByName("glcm", False)
    assert len(extractor.execute(*case)) == 107 - 24
    extractor.enableImageTypeByName("Square", customArgs={"binWidth": 3})
    assert len(extractor.execute(*case)) == 14 + 2 * 69
    extractor.enableAllImageTypes()
    assert len(extractor.execute(*case)) == 14 + 18 * 69
    assert "LoG gives no image without a sigma" in caplog.text
    extractor.disableAllImageTypes()
    assert len(extractor.execute(*case)) == 14
    extractor.disableAllFeatures()
    assert extractor.execute(*case) == {}
    extractor.addProvenance()
    assert len(extractor.execute(*case)) == 22


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"setting": {"binwidth": 5}}, "binwidth is not supported.*binWidth"),
        ({"setting": {"binWidth": -1}}, "binWidth: -1 is not supported"),
        ({"setting": {"binCount": 10**6}}, "binCount"),
        ({"setting": {"symmetricalGLCM": False}}, "symmetricalGLCM"),
        ({"setting": {"interpolator": "sitkLabelGaussian"}}, "interpolator"),
        ({"setting": {"sigma": lambda: 1}}, "plain data"),
        ({"imageType": {"Wavelet": {"normalize": True}}}, "for one image type alone"),
        ({"featureClass": {"glcm": ["SumVariance"]}}, "SumVariance"),
        ({"settings": {}}, "settings is not supported"),
    ],
)
def test_a_setting_is_never_ignored(given, words):
    with pytest.raises(ValueError, match=words):
        Extractor(given)


def test_a_file_is_refused_at_its_line():
    Path("p.yaml").write_text("setting:\n  binWidth: 5\n  normalise: true\n")
    with pytest.raises(ValueError, match=r"p\.yaml:3: normalise"):
        Extractor("p.yaml")
    with pytest.raises(OSError, match="no parameter file"):
        Extractor("absent.yaml")


def test_bad_cases_raise_and_leave_it_working(case):
    image, mask = case
    extractor, dot, holed = Extractor(), np.zeros_like(mask), image.astype(float)
    dot[3, 3, 3], holed[3, 5, 6] = 1, np.inf
    good = extractor.execute(image, mask)
    for arguments, words in [
        ((image, mask, 3), "label 3; it has 1, 2"),
        ((image, mask, "1"), "label must be a whole number"),
        ((image, mask, 1, 1), "no layer 1"),
        ((image, mask * 0), "label 1"),
        ((image, dot), "single pixel"),
        ((image, mask[1:]), "geometry mismatch: the image's size"),
        ((holed, mask), "not a finite number"),
        ((image[0, 0], mask[0, 0]), "shape"),
        ((image[:0], mask[:0]), "shape"),
        ((image + 0j, mask), "complex"),
        ((image.tolist(), mask), "not list"),
        (("absent.nrrd", mask), "absent.nrrd"),
    ]:
        with pytest.raises(ValueError, match=words):
            extractor.execute(*arguments)
    for spacing in [(1, 1), (1, 1, 0), (1, 1, np.nan)]:
        with pytest.raises(ValueError, match="spacing"):
            extractor.execute(image, mask, spacing=spacing)
    with pytest.raises(ValueError, match="minimumROISize"):
        Extractor(minimumROISize=320).execute(image, mask)
    assert extractor.execute(image, mask) == good


def test_any_type_and_layout_gives_the_same(case):
    image, mask = case
    extractor = Extractor(additionalInfo=False)
    expected = extractor.execute(image, mask)
    unaligned = np.frombuffer(b"\0" + image.tobytes(), np.int16, offset=1).reshape(SHAPE)
    layouts = [np.asfortranarray(image), np.repeat(image, 2, axis=2)[..., ::2], unaligned]
    for other in [*layouts, *(image.astype(t) for t in (">i2", "u2", "i8", "f2", "f4", "f8"))]:
        assert extractor.execute(other, mask) == expected
    for other in [mask == 1, *(mask.astype(t) for t in ("i1", "u4", "f4"))]:
        assert extractor.execute(image, other) == expected
    assert extractor.execute(image, mask.astype(np.int64) * 70_000, 70_000) == expected


def test_arrays_are_not_copied():
    image, mask = np.zeros((64, 512, 512), np.float32), np.zeros((64, 512, 512), np.uint8)
    mask[2:6, 4:12, 5:15] = 1
    extractor = Extractor(additionalInfo=False)
    extractor.execute(image[:8], mask[:8])

    def peak():
        return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024

    Path("/proc/self/clear_refs").write_text("5")  # the peak starts again
    tracemalloc.start()
    before = peak()
    extractor.execute(image, mask)
    allocated = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert max(peak() - before, allocated) < mask.nbytes / 2


def count_pieces(mask):
    left, count = {tuple(at) for at in np.argwhere(mask)}, 0
    while left:
        count, front = count + 1, [left.pop()]
        for at in front:
            near = {tuple(np.add(at, step) - 1) for step in np.ndindex(3, 3, 3)} & left
            left -= near
            front += near
    return count


@pytest.mark.parametrize("seed", range(8))
def test_diagnostics_describe_the_case(case, seed):
    image = case[0]
    mask = np.random.default_rng(seed).random(SHAPE) < 0.02 * (seed + 1)
    result = Extractor(resegmentRange=[100, np.inf]).execute(image, mask, spacing=SPACING)
    assert result["diagnostics_Image-original_Hash"] == hashlib.sha1(image).hexdigest()
    assert result["diagnostics_Image-original_Mean"] == pytest.approx(image.mean())
    assert result["diagnostics_Image-original_Size"] == SHAPE[::-1]
    assert result["diagnostics_Mask-resegmented_Minimum"] == image[mask & (image >= 100)].min()
    for step, inside in [("original", mask), ("resegmented", mask & (image >= 100))]:
        at, name = np.argwhere(inside)[:, ::-1], f"diagnostics_Mask-{step}_"
        assert result[name + "BoundingBox"] == (*at.min(axis=0), *np.ptp(at, axis=0) + 1)
        assert result[name + "VoxelNum"] == len(at)
        assert result[name + "VolumeNum"] == count_pieces(inside)
        assert result[name + "CenterOfMass"] == pytest.approx(at.mean(axis=0) * SPACING)


@pytest.mark.parametrize("first", [9, 0, 4, 14])
def test_a_hash_covers_the_zeros_before_the_region(first):
    mask = np.zeros((16, 200, 200), np.uint8)
    mask[first : first + 2, 50:60, 50:60] = 1
    image = np.where(mask, 7, -0.0)
    extractor = Extractor()
    extractor.disableAllFeatures()
    result = extractor.execute(image, mask)
    assert result["diagnostics_Image-original_Hash"] == hashlib.sha1(image).hexdigest()
    assert result["diagnostics_Mask-original_Hash"] == hashlib.sha1(mask.astype("u4")).hexdigest()


@pytest.mark.parametrize(("dimension", "along"), [(0, 1), (1, 0)])
def test_force2d_leaves_a_2d_image_one_direction(case, dimension, along):
    image, mask = case[0][3], case[1][3]
    extractor = Extractor(force2D=True, force2Ddimension=dimension)
    extractor.enableImageTypes(Wavelet={})
    result = extractor.execute(image, mask)
    steps = np.diff(image[4:12, 5:15] // 25, axis=along)
    assert result["original_glcm_Contrast"] == pytest.approx(np.mean(steps**2))
    assert {name.split("_")[0] for name in features(result)} == {
        "original",
        "wavelet-H",
        "wavelet-L",
    }


def test_threads_and_processes(case):
    extractor, labels = Extractor(), [1, 2] * 4
    expected = [extractor.execute(*case, label) for label in labels]
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(lambda label: extractor.execute(*case, label), labels)) == expected
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.starmap(extractor.execute, [(*case, label) for label in labels]) == expected


def test_classes_of_features(case):
    whole = Extractor(binWidth=9).execute(*case)
    for family, kind in radiomics.getFeatureClasses().items():
        if family != "shape2D":
            own = kind(*case, binWidth=9, normalize=True).execute()
            named = [(f"original_{family}_{name}", value) for name, value in own.items()]
            assert named == [pair for pair in whole.items() if f"_{family}_" in pair[0]]
    first = radiomics.firstorder.RadiomicsFirstOrder(*case)
    assert first.getFeatureNames()["StandardDeviation"] is True
    assert first.getMeanFeatureValue() == whole["original_firstorder_Mean"]
    assert type(first).getMeanFeatureValue.__doc__.startswith("Mean: ")
    assert not hasattr(first, "getMeansFeatureValue")
    assert pickle.loads(pickle.dumps(first)).execute() == first.execute()
    with pytest.raises(LookupError):
        first.enableFeatureByName("Means")


def test_a_sample_is_fetched_once(tmp_path, monkeypatch):
    for name in ("image", "label_2D"):
        (tmp_path / f"lung1_{name}.nrrd").write_text(name)
    monkeypatch.setattr(radiomics._test_cases, "RELEASE", tmp_path.as_uri() + "/")
    paths = radiomics.getTestCase("Lung1_2D", "kept")
    (tmp_path / "lung1_image.nrrd").unlink()
    assert radiomics.getTestCase("lung1_2d", "kept") == paths
    assert [Path(path).read_text() for path in paths] == ["image", "label_2D"]


class TestSimpleITK:
    @pytest.fixture
    def itk(self):
        return pytest.importorskip("SimpleITK")

    @pytest.fixture
    def placed(self, itk, case):
        images = [itk.GetImageFromArray(array) for array in case]
        for image in images:
            image.SetSpacing(SPACING)
            image.SetOrigin((10, -20, 30))
            image.SetDirection((0, 0, 1, 1, 0, 0, 0, 1, 0))
        return images

    def test_images_are_their_files(self, itk, placed):
        for image, name in zip(placed, ("i.mha", "m.mha"), strict=True):
            itk.WriteImage(image, name)
        extractor = Extractor(interpolator=itk.sitkBSpline, resampledPixelSpacing=[1, 1, 1])
        result = extractor.execute(*placed)
        assert (
            result == extractor.execute("i.mha", "m.mha") == extractor.execute("i.mha", placed[1])
        )
        assert result["diagnostics_Mask-original_CenterOfMass"] == pytest.approx(
            placed[1].TransformContinuousIndexToPhysicalPoint((9.5, 7.5, 3.5))
        )
        layered = itk.Compose(placed[1] * 0, placed[1])
        assert features(extractor.execute(placed[0], layered, label_channel=1)) == features(result)

    def test_another_grid_needs_leave(self, placed):
        image, mask = placed
        expected = features(Extractor().execute(image, mask))
        with pytest.raises(ValueError, match="correctMask"):
            Extractor().execute(image, mask[2:, 3:, :])
        result = Extractor(correctMask=True).execute(image, mask[2:, 3:, :])
        assert features(result) == expected
        assert result["diagnostics_Mask-original_BoundingBox"] == (3, 1, 2, 10, 8, 4)
        assert result["diagnostics_Mask-corrected_BoundingBox"] == (5, 4, 2, 10, 8, 4)
        mask.SetOrigin((10.01, -20, 30))
        with pytest.raises(ValueError, match=r"origin.*geometryTolerance"):
            Extractor().execute(image, mask)
        assert features(Extractor(geometryTolerance=0.1).execute(image, mask)) == expected

    def test_resampling_gives_what_the_extractor_measures(self, itk, placed):
        image, mask = itk.Cast(placed[0], itk.sitkFloat64), placed[1]
        settings = {"resampledPixelSpacing": [1, 1.25, 0], "interpolator": "sitkLinear"}
        resampled = radiomics.imageoperations.resampleImage(image, mask, padDistance=1, **settings)
        assert resampled[0].GetSpacing() == (1, 1.25, 2)
        expected = features(Extractor(padDistance=1, **settings).execute(image, mask))
        assert features(Extractor().execute(*resampled)) == pytest.approx(expected)
        same = radiomics.imageoperations.resampleImage(*placed, resampledPixelSpacing=SPACING)
        assert itk.Hash(same[0]) == itk.Hash(placed[0][5:15, 4:12, 2:6])
        with pytest.raises(ValueError, match="resampledPixelSpacing"):
            radiomics.imageoperations.resampleImage(*placed)

    def test_borrowed_pixels_keep_their_image(self, itk, case):
        image = itk.GetImageFromArray(case[0])
        alive, pixels = weakref.ref(image), radiomics._images.described(image, "image", None)
        del image
        assert alive() is not None
        del pixels
        assert alive() is None

    def test_checking_and_cropping(self, placed):
        box, corrected = radiomics.imageoperations.checkMask(*placed, label=2)
        assert (box.tolist(), corrected) == ([16, 20, 14, 17, 1, 3], None)
        cropped = radiomics.imageoperations.cropToTumorMask(*placed, box, padDistance=2)
        assert [image.GetSize() for image in cropped] == [(9, 8, 6)] * 2

    def test_maps_lie_on_the_image(self, itk, case, placed, monkeypatch):
        updates = []

        class Bar(radiomics._reporting._Silence):
            update = updates.append

        monkeypatch.setattr(radiomics, "progressReporter", Bar)
        monkeypatch.setattr(radiomics.handler, "level", logging.INFO)
        extractor = Extractor(kernelRadius=2, initValue=float("nan"), label=2)
        result = features(extractor.execute(*placed, voxelBased=True))
        assert len(result) == sum(updates) == 93
        means = result["original_firstorder_Mean"]
        assert means.GetSize() == (9, 8, 6)
        assert means.GetOrigin() == placed[0].TransformIndexToPhysicalPoint((14, 12, 0))
        assert means.GetDirection() == placed[0].GetDirection()
        assert np.isnan(itk.GetArrayFromImage(means)).sum() == 9 * 8 * 6 - 60
        assert means[2, 2, 1] == pytest.approx(case[0][1:4, 14:17, 16:19].mean())


@pytest.mark.parametrize("family", ["firstorder", "glcm", "shape"])
def test_pyradiomics_own_baseline(family):
    folder = Path(os.environ.get("FOSCHIA_TEST_DATA", "absent"), "data", "pyradiomics")
    if not folder.is_dir():
        pytest.skip("FOSCHIA_TEST_DATA lacks data/pyradiomics")
    with open(folder / f"baseline_{family}.csv") as file:
        baseline = {row["featureName"]: row["brain1"] for row in csv.DictReader(file)}
    extractor = Extractor(**ast.literal_eval(baseline["diagnostics_Configuration_Settings"]))
    result = extractor.execute(folder / "brain1_image.nrrd", folder / "brain1_label.nrrd")
    shared = [name for name in result if "-original" in name or f"_{family}_" in name]
    shared = [name for name in shared if baseline.get(name)]
    assert len(shared) >= 6 + 14
    for name in shared:
        if name.endswith("Hash"):
            assert result[name] == baseline[name]
        else:
            assert result[name] == pytest.approx(ast.literal_eval(baseline[name]), rel=5e-3), name
