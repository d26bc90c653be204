"""Read a filled worksheet. People and models edit it, so nothing in it is trusted."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from itertools import chain, groupby, pairwise, repeat
from pathlib import Path
from typing import Any, NamedTuple

from schemagen._util.limits import MAX_FILE_BYTES
from schemagen._util.text import did_you_mean, shown_path
from schemagen.docstrings import team_section_name
from schemagen.docstrings.lines import is_list_item
from schemagen.lint.additions import NewText
from schemagen.model import ARGS, DO_NOT_USE, REQUIRABLE, SUMMARY, USE_FOR, ToolKey, ToolSpec, UsageError
from schemagen.project.inventory import Inventory
from schemagen.project.storage import read_text

_FACTS = ("name", "file", "occurrence", "neighbours")
_HEADER = re.compile(r"""[ \t]*\[\[ *["']?tool["']? *\]\]""", re.IGNORECASE)
# Between double quotes, TOML makes a control character of each of these, as in "src\new".
_CONTROL_ESCAPE = re.compile(r"\\[efnrt]")


class ToolAddress(NamedTuple):
    """What tells a tool from all others, even after its lines have moved."""

    name: str
    file: str
    occurrence: int
    """Its number among the tools of this name in its file, from 1."""


class RefusalError(Exception):
    """Why a tool is left as it is. `key` is the worksheet's key that is at fault, if one is."""

    def __init__(self, reason: str, key: str = "name") -> None:
        super().__init__(reason)
        self.key = key


class Table(NamedTuple):
    """One `[[tool]]`, and the lines that it was read from."""

    values: dict[str, Any]
    first_line: int
    lines: Sequence[str]
    marked: dict[str, Any]
    """The same values, with a backspace wherever TOML made a control character of a backslash."""

    def get(self, key: str, default: object = "") -> Any:
        return next((value for written, value in self.values.items() if key_of(written) == key), default)

    def line_of(self, key: str) -> int:
        """tomllib keeps no places, so a key is looked for. A parameter's is given as "args.NAME"."""
        keys = [key_of(line.partition("=")[0].strip(" \t\"'[]").removeprefix("tool.")) for line in self.lines]
        index = 0
        for step in map(key_of, key.split(".", 1)):
            index = keys.index(step, index) if step in keys[index:] else index
        return self.first_line + index


def addresses_of(inventory: Inventory) -> dict[ToolKey, ToolAddress]:
    """A tool has one address, whatever prefixes its sets give it."""
    own_keys = {tool.key: tool.unprefixed.key for group in inventory.sets for tool in group.tools}
    addresses: dict[ToolKey, ToolAddress] = {}
    for (name, file), keys in groupby(sorted(set(own_keys.values())), key=lambda key: key[:2]):
        addresses |= {key: ToolAddress(name, file, number) for number, key in enumerate(keys, 1)}
    return {key: addresses[own] for key, own in own_keys.items()}


def key_of(part: str) -> str:
    """A part's key in a worksheet. Keys are the same in any letter case, and with `_` for `-`."""
    return (team_section_name(part) or part).lower().replace("_", "-")


def read_worksheet(path: Path) -> list[Table]:
    """Raises `UsageError` if the file as a whole is no worksheet."""
    text = read_text(path)
    if len(text) > MAX_FILE_BYTES:
        raise UsageError(f"{shown_path(path)}: it is larger than the limit of {MAX_FILE_BYTES:,} characters. Split it.")
    text = re.sub(r"\A(\s*)```\w*|```\s*\Z", r"\1", text)  # A model's answer often comes in a fence.
    lines = text.split("\n")
    try:
        document, marked = tomllib.loads(text), tomllib.loads(_CONTROL_ESCAPE.sub(r"\\b", text))
    except (ValueError, RecursionError) as error:
        line = place[1] if (place := re.search(r"at line (\d+)", str(error))) else len(lines)
        remedy = "Use plain quotes and spaces, and put text that has quotes or backslashes in '''triple quotes'''."
        raise UsageError(f"{shown_path(path)}:{line}: not TOML: {error}. {remedy}") from None
    for key, value in document.items():
        if key.lower() != "tool" or not isinstance(value, list) or not all(isinstance(each, dict) for each in value):
            where = f"{shown_path(path)}:{Table(document, 1, lines, marked).line_of(key)}"
            raise UsageError(f'{where}: "{key}" belongs to no tool. Begin each tool with [[tool]], as `draft` does.')
    tables = list(zip(chain(*document.values()), chain(*marked.values()), strict=True))
    starts = [index for index, line in enumerate(lines) if _HEADER.match(line)]
    spans = pairwise([*starts, len(lines)]) if len(starts) == len(tables) else repeat((0, len(lines)))
    return [
        Table(values, start + 1, lines[start:end], marks)
        for (values, marks), (start, end) in zip(tables, spans, strict=False)
    ]


def new_text_in(table: Table, tool: ToolSpec) -> NewText:
    """The parts of a table that are filled. Raises `RefusalError`."""
    for key in _marked_keys(table.marked):
        raise RefusalError("TOML took a backslash for an escape. Put this text in '''triple quotes'''.", key)
    known = {key_of(part): part for part in (*REQUIRABLE, *sorted(tool.require))}
    parts: dict[str, list[str]] = {}
    parameters = {}
    for key, value in table.values.items():
        part = known.get(key_of(key))
        if part == ARGS:
            parameters = _parameters_in(value, tool)
        elif part and (items := _items(value, key)):
            parts.setdefault(part, []).extend([" ".join(items)] if part == SUMMARY else items)
        elif part is None and key_of(key) not in _FACTS:
            raise RefusalError(f'"{key}" is no key of a tool.{did_you_mean(key, [*known, *_FACTS])}', key)
    for part in parts.keys() & {USE_FOR, DO_NOT_USE}:
        parts[part] = [item if is_list_item(item) else f"- {item}" for item in parts[part]]
    return NewText(tool, parts, parameters)


def _marked_keys(marked: dict[str, Any]) -> Iterator[str]:
    for key, value in marked.items():
        if isinstance(value, dict):
            yield from (f"{key}.{inner}" for inner in _marked_keys(value))
        elif any("\b" in str(item) for item in (value if isinstance(value, list) else [value])):
            yield key


def _parameters_in(value: object, tool: ToolSpec) -> dict[str, str]:
    if not isinstance(value, dict):
        raise RefusalError('"args" must be a table, with a key for each parameter.', ARGS)
    names = {key: parameter.name for parameter in tool.parameters for key in (*parameter.keys, parameter.name)}
    for key in value:
        if key not in names:
            advice = " Move it above [tool.args]." if key_of(key) in REQUIRABLE else did_you_mean(key, names)
            raise RefusalError(f'it has no parameter "{key}".{advice}', f"args.{key}")
    return {names[key]: " ".join(items) for key in value if (items := _items(value[key], f"args.{key}"))}


def _items(value: object, key: str) -> list[str]:
    """The texts of a key, each on one line. A line end in a worksheet only wraps a long text."""
    items: list[Any] = value if isinstance(value, list) else [value]
    if not all(isinstance(item, str) for item in items):
        raise RefusalError(f'"{key}" must be text in quotes, or a list of such texts.', key)
    return [" ".join(filter(None, map(str.strip, item.splitlines()))) for item in items if item.strip()]
