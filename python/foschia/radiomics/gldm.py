from .base import RadiomicsFeaturesBase


class RadiomicsGLDM(RadiomicsFeaturesBase, family="gldm"):
    """Features of the grey level dependence matrix."""
