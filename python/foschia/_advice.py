"""The library's messages, which give advice as the command would take it, in Python's spelling."""

import json
import re
import shlex
from collections.abc import Callable

from . import errors

_KINDS = {
    "parameter": errors.ParameterError,
    "data": errors.DataError,
    "model": errors.ModelError,
    "plugin": errors.PluginError,
}
_CAUSES = {
    r"no such file|there is no such (folder|file)": errors.MissingFileError,
    r"out of memory|not enough memory": errors.OutOfMemoryError,
}
_LISTS = {"categorical", "columns", "event_is", "ignore", "keep_columns", "missing", "sequences"}
_OWN_LINE = r"^[^\n:]*/(?:recipes/fit|foschia|(?:lua|5\.4)/foschia/\w+/\w+)\.lua:\d+: "
# name=value, with the value as a shell takes it. A stop at its end belongs to the sentence.
_PIECE = r"""(?:'[^'\n]*'|\\'|[^\s,.:;()"'`\\])"""
_ARGUMENT = rf'(?<![^\s(])(?:"([a-z_]+)=([^"\n]*)"|([a-z_]+)=((?:[,.:]*{_PIECE})*))'

Spelling = Callable[[str, str], str]


def keyword(name: str, value: str) -> str:
    return f"{'class_' if name == 'class' else name}={value}"


def _literal(name: str, text: str) -> str:
    if name == "classes" and ":" in text:
        return json.dumps(dict(pair.partition(":")[::2] for pair in text.split(",")))
    if name in _LISTS and text:
        return json.dumps(text.split(","), ensure_ascii=False)
    if text in ("true", "false"):
        return text.title()
    if re.fullmatch(r"-?[\d.,]*|[A-Z]{3,}", text):  # numbers, or what stands for any, as FILE does
        return f"[{text}]" if "," in text else text
    return json.dumps(text, ensure_ascii=False)


def _command(found: re.Match[str]) -> str:
    verb, rest = found.groups()
    if verb in ("fit", "predict", "evaluate", "extract", "segment", "audit", "explain", "maps"):
        return f"foschia.{verb}()"
    if verb == "help" and rest:
        return f'foschia.help("{rest.strip()}")'
    return "foschia.help()" if verb in ("plugins", "help") else f"`python -m foschia {verb}{rest}`"


def respell(message: str, spell: Spelling = keyword) -> str:
    def spelt(found: re.Match[str]) -> str:
        name, text = found.group(1, 2) if found[1] else (found[3], "".join(shlex.split(found[4])))
        return spell(name, _literal(name, text))

    message = re.sub(_ARGUMENT, spelt, re.sub(_OWN_LINE, "", message))
    message = re.sub(r"`foschia (\w+)([^`]*)`", _command, message)
    message = re.sub(r"(?<![\w-])--(out|threads|seed)\b", r"\1=", message)
    message = message.replace("--no-cache", "cache=False").replace("true or false", "True or False")
    return without_lua(message)


def without_lua(message: str) -> str:
    """For advice that is spelt as a recipe would take it."""
    message = re.sub(r"\{ (\w+) = (\w+) \}", r"\1=\2", message.removeprefix("fos.dataset: "))
    message = re.sub(r"(?<=\w) = (true|false)\b", lambda found: f"={found[1].title()}", message)
    return re.sub(r"(?<![\w./])fos\.(?=[a-z])", "foschia.", message)


def error_of(kind: str, message: str, spell: Spelling) -> errors.FoschiaError:
    causes = (error for words, error in _CAUSES.items() if re.search(words, message, re.IGNORECASE))
    return next(causes, _KINDS.get(kind, errors.FoschiaError))(respell(message, spell))
