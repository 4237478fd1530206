from .base import RadiomicsFeaturesBase


class RadiomicsNGTDM(RadiomicsFeaturesBase, family="ngtdm"):
    """Features of the neighbouring grey tone difference matrix."""
