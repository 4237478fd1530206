"""One progress bar, for a notebook or a terminal. Short work shows none, and none stays."""

import html
import shutil
import sys
import time
from typing import Any

PATIENCE = 0.5  # seconds
WIDTH = 20


def _notebook() -> Any:
    """IPython's display module, if a kernel runs this code."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return sys.modules.get("IPython.display") if hasattr(shell, "kernel") else None


class Bar:
    def __init__(self) -> None:
        self._started = time.monotonic()
        self._display: Any = None
        self._is_on_terminal = False

    def draw(self, done: int, total: int, label: str, note: str) -> None:
        if time.monotonic() - self._started < PATIENCE:
            return
        words = f"{label}: {done} of {total}{'; ' if note else ''}{note}"
        if notebook := _notebook():
            bar = f'<progress value="{done}" max="{total}"></progress> {html.escape(words)}'
            if self._display:
                self._display.update({"text/html": bar}, raw=True)
            else:
                self._display = notebook.display({"text/html": bar}, raw=True, display_id=True)
        elif sys.stderr and sys.stderr.isatty():
            line = f"[{'#' * (WIDTH * done // max(total, 1)):{WIDTH}}] {words}"
            self._write(line[: shutil.get_terminal_size().columns - 1])

    def clear(self) -> None:
        if self._display:
            self._display.update({"text/html": ""}, raw=True)
        if self._is_on_terminal:
            self._write("")

    def _write(self, line: str) -> None:
        self._is_on_terminal = bool(line)
        print(f"\r\x1b[K{line}", end="", file=sys.stderr, flush=True)
