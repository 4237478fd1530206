from .base import RadiomicsFeaturesBase


class RadiomicsGLRLM(RadiomicsFeaturesBase, family="glrlm"):
    """Features of the grey level run length matrix."""
