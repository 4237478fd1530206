from .base import RadiomicsFeaturesBase


class RadiomicsFirstOrder(RadiomicsFeaturesBase, family="firstorder"):
    """First-order statistics of a region's intensities."""
