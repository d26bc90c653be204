"""Check the value of one config key. Each parser raises `ValueError` with what it expected."""

import os
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, NamedTuple

from schemagen._util.text import did_you_mean
from schemagen.lint import all_rules, parse_severities
from schemagen.model import REQUIRABLE, Severity

OUTPUT_FORMATS = ("text", "json", "github", "sarif")
Parser = Callable[[Any], Any]


class SetConfig(NamedTuple):
    """One table under `[tool.schemagen.sets]`."""

    paths: tuple[str, ...]
    exclude: tuple[str, ...] = ()
    prefix: str = ""


def _expecting(what: str, allows: Callable[[Any], bool]) -> Parser:
    def parse(value: Any) -> Any:
        if not allows(value):
            raise ValueError(f"expected {what}, got {value!r:.60}")
        return value

    return parse


flag = _expecting("true or false", lambda value: type(value) is bool)
text = _expecting("text in quotes", lambda value: isinstance(value, str) and "\0" not in value)
table = _expecting("a table", lambda value: isinstance(value, Mapping))
count = _expecting("a whole number above 0", lambda value: type(value) is int and value > 0)
share = _expecting("a number from 0 to 1", lambda value: type(value) in (int, float) and 0 <= value <= 1)
seconds = _expecting("a number of seconds above 0", lambda value: type(value) in (int, float) and value > 0)
output_format = _expecting(f"one of {', '.join(OUTPUT_FORMATS)}", lambda value: value in OUTPUT_FORMATS)


def path(value: Any) -> str:
    return str(text(os.fspath(value) if isinstance(value, os.PathLike) else value))


def texts(value: Any) -> tuple[str, ...]:
    """A list of texts, or one alone."""
    return tuple(map(path, value)) if isinstance(value, list | tuple | set | frozenset) else (path(value),)


def methods(value: Any) -> tuple[str, ...]:
    """Dotted names that each end in a class and one of its methods."""
    for name in texts(value):
        if not re.fullmatch(r"\w+(?:\.\w+)+", name):
            raise ValueError(f'expected a class and the method that runs a tool, as in "app.Tool.apply", got "{name}"')
    return texts(value)


def rules(value: Any) -> tuple[str, ...]:
    return _names(value, "rule", all_rules(), {"all": all_rules()}, remedy="Run `schemagen rule` for the list")


def parts(value: Any) -> tuple[str, ...]:
    return _names(value, "part", REQUIRABLE, {"none": (), "all": REQUIRABLE})


def providers(value: Any) -> tuple[str, ...]:
    from schemagen.providers import NAMES_IN_ALL, provider_names

    return _names(value, "provider", provider_names(), {"all": NAMES_IN_ALL})


def rules_by_pattern(value: Any) -> dict[str, tuple[str, ...]]:
    return {pattern: rules(names) for pattern, names in table(value).items()}


def severities(value: Any) -> dict[str, Severity]:
    return parse_severities(table(value))


def sets(value: Any) -> dict[str, SetConfig]:
    return {name: _set(name, table(keys)) for name, keys in table(value).items()}


def _set(name: str, keys: Mapping[str, Any]) -> SetConfig:
    if not re.fullmatch(r"\w[\w.-]*", name):
        raise ValueError(f'the set name "{name}" is also a folder\'s, so use letters, digits, "_", "-" and "."')
    for key in keys:
        if key not in SetConfig._fields:
            raise ValueError(f'unknown key "{key}" in the set "{name}". Choose from: paths, exclude, prefix')
    if "paths" not in keys:
        raise ValueError(f'the set "{name}" needs paths')
    return SetConfig(texts(keys["paths"]), exclude=texts(keys.get("exclude", [])), prefix=text(keys.get("prefix", "")))


def _names(
    value: Any, what: str, known: Collection[str], groups: Mapping[str, Iterable[str]], *, remedy: str = ""
) -> tuple[str, ...]:
    """Names from a closed set, in any letter case, as a list or with commas between them."""
    names: list[str] = []
    for written in filter(None, map(str.strip, ",".join(texts(value)).split(","))):
        name = written.lower().replace("_", "-")
        if name not in known and name not in groups:
            remedy = remedy or f"Choose from: {', '.join([*known, *groups])}"
            raise ValueError(f'unknown {what} "{written}".{did_you_mean(name, known)} {remedy}')
        names += groups.get(name, [name])
    return tuple(dict.fromkeys(names))
