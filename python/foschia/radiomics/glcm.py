from .base import RadiomicsFeaturesBase


class RadiomicsGLCM(RadiomicsFeaturesBase, family="glcm"):
    """Features of the grey level co-occurrence matrix."""
