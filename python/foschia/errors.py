"""The exceptions that Foschia raises. Each is also the built-in one that a caller would expect."""


class FoschiaError(Exception):
    """Any failure within Foschia."""


class ParameterError(FoschiaError, ValueError):
    """An option is unknown, out of range or without effect, or a recipe has a mistake."""


class DataError(FoschiaError, ValueError):
    """The data cannot be read, or would give a misleading result."""


class ModelError(FoschiaError, ValueError):
    """A saved model is damaged, or cannot do what was asked of it."""


class PluginError(FoschiaError, RuntimeError):
    """A plugin failed while it was fitting."""


class MissingFileError(DataError, FileNotFoundError):
    """A file or a folder is not there."""


class OutOfMemoryError(FoschiaError, MemoryError):
    """The work needs more memory than there is."""


class FoschiaWarning(UserWarning):
    """The work was done, but not quite as one might assume."""
