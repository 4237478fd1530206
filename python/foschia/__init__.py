"""Fuzzy rules that classify brain tumours in MRI. For research, not for diagnosis."""

from ._bridge import version as __version__
from .errors import FoschiaError

__all__ = ["FoschiaError", "__version__"]
