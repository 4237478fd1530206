"""The log, and the progress of maps."""

import logging
import sys
from typing import Any

# Scripts ask for the logger by PyRadiomics' name, and take its first handler for the terminal's.
logger = logging.getLogger("radiomics")
logger.setLevel(logging.INFO)
handler = logging.StreamHandler()
handler.setLevel(logging.WARNING)
logger.addHandler(handler)


def setVerbosity(level: int) -> None:
    """Prints the messages of this level and above, from 10 for all to 60 for none."""
    handler.setLevel(min(max(level, logging.DEBUG), 60))
    logger.setLevel(min(logger.level, handler.level))


class _Silence:
    def __init__(self, iterable: Any = (), desc: str = "", total: int | None = None) -> None:
        self.iterable = iterable

    def __iter__(self) -> Any:
        return iter(self.iterable)

    def __enter__(self) -> "_Silence":
        return self

    def __exit__(self, *exception: object) -> None:
        pass

    def update(self, n: int = 1) -> None:
        pass


def getProgressReporter(*args: Any, **kwargs: Any) -> Any:
    """Makes a `progressReporter` if one is set and the verbosity shows INFO, or a silent one."""
    reporter = sys.modules[str(__package__)].progressReporter
    is_shown = reporter is not None and logging.NOTSET < handler.level <= logging.INFO
    return (reporter if is_shown else _Silence)(*args, **kwargs)
