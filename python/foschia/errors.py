"""The exceptions that Foschia raises."""


class FoschiaError(Exception):
    """Any failure within Foschia."""
