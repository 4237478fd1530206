from collections.abc import Callable
from typing import Any

version: str

def new_state(is_for_one_call: bool, /) -> object: ...
def interrupt(state: object, /) -> None: ...
def call(
    state: object,
    arguments: tuple[Any, ...],
    to_plain: Callable[[Any], Any],
    make_table: Callable[..., Any],
    hear: Callable[[tuple[str, bytes]], None],
    /,
) -> tuple[Any, ...]: ...
