"""PyRadiomics' public sample cases, with which its examples start."""

import os
import tempfile
from pathlib import Path

from ._reporting import logger

RELEASE = "https://github.com/Radiomics/pyradiomics/releases/download/v1.0/"
testCases = (
    "brain1",
    "brain2",
    "breast1",
    "lung1",
    "lung2",
    "test_wavelet_64x64x64",
    "test_wavelet_37x37x37",
)


def _fetched(path: Path) -> str:
    if not path.exists():
        from urllib.request import urlopen  # slow to import

        logger.warning("Downloading %s%s", RELEASE, path.name)
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(f".{os.getpid()}.part")
        with urlopen(RELEASE + path.name, timeout=60) as response:
            draft.write_bytes(response.read())
        draft.replace(path)
    return str(path)


def getTestCase(
    testCase: str, dataDirectory: str | os.PathLike[str] | None = None
) -> tuple[str, str]:
    """Gives the paths of a sample's image and mask, and downloads them if the folder lacks them."""
    name = testCase.lower().removesuffix("_2d")
    if name not in testCases:
        raise ValueError(f"there is no test case {testCase!r}; choose among {', '.join(testCases)}")
    folder = Path(dataDirectory or Path(tempfile.gettempdir(), "pyradiomics", "data"))
    mask = "label" if name == testCase.lower() else "label_2D"
    return _fetched(folder / f"{name}_image.nrrd"), _fetched(folder / f"{name}_{mask}.nrrd")
