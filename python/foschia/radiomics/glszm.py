from .base import RadiomicsFeaturesBase


class RadiomicsGLSZM(RadiomicsFeaturesBase, family="glszm"):
    """Features of the grey level size zone matrix."""
