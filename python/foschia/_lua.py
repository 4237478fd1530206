"""Calls into the Lua library, with plain data both ways."""

import _thread
import collections
import contextlib
import logging
import os
import queue
import threading
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _advice, _bridge
from ._progress import Bar
from .errors import ParameterError

logger = logging.getLogger("foschia")

# A wait ends this often, since a signal may have gone to another thread.
SECONDS_A_LOOK = 0.1
# Work that has not heeded an interrupt by then is left to end by itself.
SECONDS_TO_STOP = 1.0
MOST_THREADS = 1024

_said: collections.deque[str] = collections.deque(maxlen=64)


class Table(NamedTuple):
    """A table of features. A column with categories holds positions among them."""

    names: list[str]
    values: NDArray[np.float64]
    categories: list[list[str] | None]


def _make_table(
    names: list[str], rows: int, values: bytearray, categories: list[list[str] | None]
) -> Table:
    return Table(names, np.frombuffer(values).reshape(len(names), rows).T, categories)


def _to_plain(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray | range):
        return list(value) if isinstance(value, range) else value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"Foschia cannot take a {type(value).__name__} here")


class Listener:
    """Hears what a call says: its output, its messages and its progress."""

    def __init__(self, progress: bool = True, level: int = logging.WARNING) -> None:
        self.output = bytearray()
        self.warnings: list[str] = []
        self.bar = Bar() if progress else None
        self.unseen_folder = ""
        self._level = level

    def spell(self, name: str, value: str) -> str:
        """How the caller would give an argument that a message advises."""
        return _advice.keyword(name, value)

    def hear(self, message: tuple[str, bytes]) -> None:
        topic, content = message
        if topic == "output":
            self.output += content
            return
        text = content.decode(errors="replace")
        if topic == "warning":
            self.clear()
            text = _advice.respell(text, self.spell)
            self.warnings.append(text)
            is_routine = self._is_routine(text)
            logger.log(logging.INFO if is_routine else self._level, "%s", text)
        elif topic == "note":
            for line in text.splitlines():
                logger.info("%s", _advice.respell(line.strip(), self.spell))
        elif self.bar:
            done, total, label, note = text.split("\0")
            self.bar.draw(int(done), int(total), label, note)

    def _is_routine(self, text: str) -> bool:
        """A loop over cases would repeat it, or it names a folder that the user never sees."""
        is_repeat = text in _said.copy()  # which another thread may be changing
        if not is_repeat and self._level > logging.INFO:
            _said.append(text)
        return is_repeat or bool(self.unseen_folder and self.unseen_folder in text)

    def clear(self) -> None:
        if self.bar:
            self.bar.clear()


Hear = Callable[[tuple[str, bytes]], None]


def _run(state: object, arguments: tuple[Any, ...], hear: Hear) -> tuple[Any, ...]:
    return _bridge.call(state, arguments, _to_plain, _make_table, hear)


def _run_aside(state: object, arguments: tuple[Any, ...], hear: Hear) -> tuple[Any, ...]:
    """Python handles signals only on its main thread, between statements. So that one waits."""
    messages: queue.SimpleQueue[tuple[str, bytes] | None] = queue.SimpleQueue()
    outcome: list[Any] = []
    working = threading.Lock()

    def work() -> None:
        with working:
            try:
                outcome.append(_run(state, arguments, messages.put))
            except BaseException as error:
                outcome.append(error)
        messages.put(None)

    try:
        _thread.start_new_thread(work, ())
        while True:
            with contextlib.suppress(queue.Empty):
                if (message := messages.get(timeout=SECONDS_A_LOOK)) is None:
                    break
                hear(message)
    except BaseException:
        _bridge.interrupt(state)
        if working.acquire(timeout=SECONDS_TO_STOP):
            working.release()
        raise
    if isinstance(outcome[0], BaseException):
        raise outcome.pop()
    results: tuple[Any, ...] = outcome[0]
    return results


# A call takes a state for itself, so threads share none, and a fork inherits none that is in use.
_idle: list[object] = []


def _take_state() -> object:
    try:
        return _idle.pop()
    except IndexError:
        return _bridge.new_state(False)


def call(
    module: str,
    function: str,
    *arguments: Any,
    listener: Listener | None = None,
    threads: int | None = None,
    cache: bool = True,
    brief: bool = False,
    alone: bool = False,
) -> Any:
    """Calls `require(module)[function]`, and returns its first result.

    A memoryview is lent without a copy, until the call returns. A `brief` call cannot be
    interrupted, and saves a thread. One that is `alone` gets a Lua state that no other call sees.
    """
    if threads is not None and not (
        isinstance(threads, int | np.integer) and 1 <= threads <= MOST_THREADS
    ):
        raise ParameterError(f"threads must be from 1 to {MOST_THREADS}, not {threads!r}")
    is_main = threading.current_thread() is threading.main_thread()
    run = _run_aside if is_main and not brief else _run
    listener = listener or Listener()
    listener.bar = listener.bar if is_main else None
    state = _bridge.new_state(True) if alone else _take_state()
    try:
        is_done, *results = run(
            state, (module, function, threads, not cache, *arguments), listener.hear
        )
    finally:
        listener.clear()
    if not alone:
        _idle.append(state)
    if not is_done:
        raise _advice.error_of(results[0]["kind"], results[0]["message"], listener.spell)
    return results[0] if results else None
