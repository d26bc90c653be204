"""Read two exports of any provider, and compare them tool by tool."""

import enum
from collections.abc import Iterator
from typing import Any, NamedTuple

from schemagen._util.text import to_json
from schemagen.diff.constraints import Effect
from schemagen.diff.schemas import Comparison
from schemagen.diff.wording import word_diff
from schemagen.json_schema.drafts import InvalidSchemaError
from schemagen.json_schema.foreign import SchemaTooLargeError, canonicalise
from schemagen.json_schema.walk import without
from schemagen.model import Schema
from schemagen.providers import NotADefinitionError, WrittenTool, parse_definitions
from schemagen.providers.mcp import HINT_DEFAULTS

_NO_PARAMETERS: Schema = {"type": "object", "properties": {}}


class NotAnExportError(Exception):
    """Some data is no export, or cannot be compared with another. The message completes "cannot compare: ..."."""


class Export(NamedTuple):
    """The tools of one file, by name."""

    format: str | None
    """None for an export without tools, which could be any provider's."""
    tools: dict[str, WrittenTool]


def read_export(data: Any) -> Export:
    """Read a file's tools. Raises `NotAnExportError` unless they are for one provider and have distinct names."""
    try:
        written = parse_definitions(data)
    except NotADefinitionError as error:
        raise NotAnExportError(str(error)) from None
    tools: dict[str, WrittenTool] = {}
    for tool in written:
        if tool.name in tools:
            raise NotAnExportError(f'it has two tools named "{tool.name}"')
        tools[tool.name] = tool
    apis = sorted({tool.provider.api for tool in written})
    if len(apis) > 1:
        raise NotAnExportError(f"it mixes the formats {' and '.join(apis)}")
    strict_names = [tool.provider.name for tool in written if tool.provider.is_strict]  # It may have plain tools too.
    return Export(next(iter(strict_names or apis), None), tools)


class ChangeKind(enum.StrEnum):
    """What a change does to callers, from the most serious to the least."""

    BREAKING = "breaking"
    COMPATIBLE = "compatible"
    WORDING = "wording"


class Change(NamedTuple):
    """One difference between two exports."""

    tool: str
    path: str
    """The parameter, as in `filters.tags[]`; `output...` for the result; empty for the tool itself."""
    kind: ChangeKind
    message: str


def compare_exports(old: Export, new: Export) -> list[Change]:
    """Every change. Raises `NotAnExportError` for two providers' files, or for a changed tool's invalid schema."""
    if old.format and new.format and old.format != new.format:
        raise NotAnExportError(f"the old file is for {old.format} and the new one for {new.format}")
    changes = []
    for name, tool in old.tools.items():
        if name not in new.tools:
            changes.append(Change(name, path="", kind=ChangeKind.BREAKING, message="the tool was removed"))
        elif to_json(tool.body) != to_json(new.tools[name].body):  # As text, since Python takes 1 for True.
            changes += _tool_changes(tool, new.tools[name])
    for name in new.tools:
        if name not in old.tools:
            changes.append(Change(name, path="", kind=ChangeKind.COMPATIBLE, message="the tool was added"))
    return changes


def _tool_changes(old: WrittenTool, new: WrittenTool) -> Iterator[Change]:
    if old.description != new.description:
        message = f"description: {word_diff(old.description, new.description)}"
        yield Change(old.name, path="", kind=ChangeKind.WORDING, message=message)
    yield from _schema_changes(old.name, old.schema or _NO_PARAMETERS, new.schema or _NO_PARAMETERS, is_output=False)
    yield from _output_changes(old, new)
    old_others, new_others = _other_keys(old), _other_keys(new)
    for key in old_others | new_others:
        if to_json(old_others.get(key)) != to_json(new_others.get(key)):
            yield _other_change(old, key, old=old_others.get(key), new=new_others.get(key))


def _schema_changes(name: str, old: Any, new: Any, *, is_output: bool) -> Iterator[Change]:
    try:
        comparison = Comparison(canonicalise(old), canonicalise(new), is_output=is_output)
    except (InvalidSchemaError, SchemaTooLargeError) as error:
        raise NotAnExportError(f'the tool "{name}" has an invalid schema: {error}') from None
    for effect, message, path in comparison.differences():
        place = f"output{path}" if is_output else path.removeprefix(".")
        harmless = ChangeKind.WORDING if effect is Effect.REWORDED else ChangeKind.COMPATIBLE
        yield Change(name, place, ChangeKind.BREAKING if comparison.is_harmful(effect) else harmless, message)


def _output_changes(old: WrittenTool, new: WrittenTool) -> Iterator[Change]:
    before, after = old.output_schema, new.output_schema
    if before is not None and after is not None:
        yield from _schema_changes(old.name, before, after, is_output=True)
    elif before is not None:
        yield Change(old.name, path="output", kind=ChangeKind.BREAKING, message="the output schema was removed")
    elif after is not None:
        yield Change(old.name, path="output", kind=ChangeKind.COMPATIBLE, message="an output schema was added")


def _other_keys(tool: WrittenTool) -> dict[str, Any]:
    """What a definition has besides its name, description and schemas. Each of MCP's hints counts as a key."""
    others = without(tool.body, "name", "description", tool.schema_key, tool.output_key)
    hints: dict[str, Any] = others.pop("annotations") if isinstance(others.get("annotations"), dict) else {}
    return hints | others


def _other_change(tool: WrittenTool, key: str, *, old: Any, new: Any) -> Change:
    if key in ("title", tool.layout.examples):
        message = f"{key}: {word_diff(to_json(old) if old else '', to_json(new) if new else '')}"
        return Change(tool.name, path="", kind=ChangeKind.WORDING, message=message)
    message = f"{key} changed from {to_json(old)} to {to_json(new)}"
    if key not in HINT_DEFAULTS:
        message += "; cannot decide what that does, so it counts as breaking"
    elif new not in (None, HINT_DEFAULTS[key]) or old in (None, HINT_DEFAULTS[key]):  # No promise of safety is lost.
        return Change(tool.name, path="", kind=ChangeKind.COMPATIBLE, message=message)
    return Change(tool.name, path="", kind=ChangeKind.BREAKING, message=message)
