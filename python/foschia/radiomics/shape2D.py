from .base import RadiomicsFeaturesBase


class RadiomicsShape2D(RadiomicsFeaturesBase, family="shape2D"):
    """The shape of a region in one slice."""
