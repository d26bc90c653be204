"""Compare two exports tool by tool."""

import enum
from collections.abc import Iterator
from typing import Any, NamedTuple

from schemagen._util.text import to_json
from schemagen.diff.constraints import Effect
from schemagen.diff.exports import Export, NotAnExportError
from schemagen.diff.schemas import Comparison
from schemagen.diff.wording import word_diff
from schemagen.json_schema.drafts import InvalidSchemaError
from schemagen.json_schema.foreign import SchemaTooLargeError, canonicalise
from schemagen.json_schema.walk import without
from schemagen.model import Schema
from schemagen.providers import WrittenTool
from schemagen.providers.mcp import HINT_DEFAULTS

_NO_PARAMETERS: Schema = {"type": "object", "properties": {}}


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
    comparison = Comparison(
        _canonical(old, old.schema or _NO_PARAMETERS), _canonical(new, new.schema or _NO_PARAMETERS)
    )
    for path, effect, message in comparison.differences():
        yield Change(old.name, path=path.removeprefix("."), kind=_kind_of(effect, comparison), message=message)
    yield from _output_changes(old, new)
    old_others, new_others = _other_keys(old), _other_keys(new)
    for key in old_others | new_others:
        if to_json(old_others.get(key)) != to_json(new_others.get(key)):
            yield _other_change(old, key, old=old_others.get(key), new=new_others.get(key))


def _canonical(tool: WrittenTool, schema: Any) -> Schema:
    try:
        return canonicalise(schema)
    except (InvalidSchemaError, SchemaTooLargeError) as error:
        raise NotAnExportError(f'the tool "{tool.name}" has an invalid schema: {error}') from None


def _kind_of(effect: Effect, comparison: Comparison) -> ChangeKind:
    if effect is Effect.REWORDED:
        return ChangeKind.WORDING
    if comparison.is_harmful(effect):
        return ChangeKind.BREAKING
    return ChangeKind.COMPATIBLE


def _output_changes(old: WrittenTool, new: WrittenTool) -> Iterator[Change]:
    before, after = old.output_schema, new.output_schema
    if before is not None and after is not None:
        comparison = Comparison(_canonical(old, before), _canonical(new, after), is_output=True)
        for path, effect, message in comparison.differences():
            yield Change(old.name, path=f"output{path}", kind=_kind_of(effect, comparison), message=message)
    elif before is not None:
        yield Change(old.name, path="output", kind=ChangeKind.BREAKING, message="the output schema was removed")
    elif after is not None:
        yield Change(old.name, path="output", kind=ChangeKind.COMPATIBLE, message="an output schema was added")


def _other_keys(tool: WrittenTool) -> dict[str, Any]:
    """What a definition has besides its name, description and schemas. Each of MCP's hints counts as a key."""
    others = without(tool.body, "name", "description", tool.schema_key, tool.output_key)
    if not isinstance(others.get("annotations"), dict):
        return others
    hints: dict[str, Any] = others.pop("annotations")
    return hints | others


def _other_change(tool: WrittenTool, key: str, *, old: Any, new: Any) -> Change:
    if key in ("title", tool.layout.examples):
        message = f"{key}: {word_diff(_as_json(old), _as_json(new))}"
        return Change(tool.name, path="", kind=ChangeKind.WORDING, message=message)
    message = f"{key} changed from {to_json(old)} to {to_json(new)}"
    if key not in HINT_DEFAULTS:
        message += "; cannot decide what that does, so it counts as breaking"
    elif _promises_safety(key, new) or not _promises_safety(key, old):
        return Change(tool.name, path="", kind=ChangeKind.COMPATIBLE, message=message)
    return Change(tool.name, path="", kind=ChangeKind.BREAKING, message=message)


def _promises_safety(hint: str, value: Any) -> bool:
    return value is not None and value != HINT_DEFAULTS[hint]


def _as_json(value: Any) -> str:
    if value is None:
        return ""
    return to_json(value)
