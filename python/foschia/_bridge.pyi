from collections.abc import Callable
from typing import Any

version: str

def new_state() -> object: ...
def call(
    state: object,
    arguments: tuple[Any, ...],
    to_plain: Callable[[Any], Any],
    make_table: Callable[..., Any],
    /,
) -> tuple[Any, ...]: ...
