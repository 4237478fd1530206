from .base import RadiomicsFeaturesBase


class RadiomicsShape(RadiomicsFeaturesBase, family="shape"):
    """The shape of a region in a volume."""
