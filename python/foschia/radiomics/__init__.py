"""A stand-in for PyRadiomics: write `from foschia import radiomics` for `import radiomics`."""

from .. import __version__ as _version
from . import (
    featureextractor,
    firstorder,
    glcm,
    gldm,
    glrlm,
    glszm,
    imageoperations,
    ngtdm,
    shape,
    shape2D,
)
from ._reporting import getProgressReporter, handler, logger, setVerbosity
from ._settings import getImageTypes
from ._test_cases import getTestCase, testCases
from .base import getFeatureClasses

__version__ = f"v3.0.1+foschia.{_version}"

# A class such as tqdm.tqdm. It shows the progress of maps once the verbosity is INFO or lower.
progressReporter = None

__all__ = [
    "featureextractor",
    "firstorder",
    "getFeatureClasses",
    "getImageTypes",
    "getProgressReporter",
    "getTestCase",
    "glcm",
    "gldm",
    "glrlm",
    "glszm",
    "handler",
    "imageoperations",
    "logger",
    "ngtdm",
    "progressReporter",
    "setVerbosity",
    "shape",
    "shape2D",
    "testCases",
]
