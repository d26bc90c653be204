"""What changed between two exports, and whether it breaks calls that used to work."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from schemagen.diff.exports import Export, ExportedTool, NotAnExportError, read_export, require_schemas
from schemagen.diff.schemas import Comparison, Effect
from schemagen.diff.wording import word_diff
from schemagen.text import to_json

__all__ = ["Change", "Export", "NotAnExportError", "compare_exports", "read_export"]

Kind = Literal["breaking", "compatible", "wording"]
# What a client assumes of a tool that gives no hint, which is also the more dangerous reading.
_HINT_DEFAULTS = {"readOnlyHint": False, "destructiveHint": True, "idempotentHint": False, "openWorldHint": True}
_KINDS: dict[Effect, tuple[Kind, Kind]] = {  # For arguments, and for results.
    Effect.NARROWED: ("breaking", "compatible"),
    Effect.WIDENED: ("compatible", "breaking"),
    Effect.BROKEN: ("breaking", "breaking"),
    Effect.ADDED: ("compatible", "compatible"),
    Effect.REWORDED: ("wording", "wording"),
}


class Change(NamedTuple):
    tool: str
    path: str
    """The parameter, as in `filters.tags[]`; `output...` for the result; empty for the tool itself."""
    kind: Kind
    message: str


def compare_exports(old: Export, new: Export) -> list[Change]:
    """Raises `NotAnExportError` for two providers' files, or where a changed tool has no valid schema."""
    if old.format and new.format and old.format != new.format:
        raise NotAnExportError(f"the old file is for {old.format} and the new one for {new.format}")
    changes: list[Change] = []
    for name, tool in old.tools.items():
        if name not in new.tools:
            changes.append(Change(name, "", "breaking", "the tool was removed"))
        elif to_json(tool) != to_json(new.tools[name]):  # As text, since Python takes 1 for True.
            changes += (Change(name, *change) for change in _tool_changes(tool, new.tools[name]))
    return changes + [
        Change(name, "", "compatible", "the tool was added") for name in new.tools if name not in old.tools
    ]


def _tool_changes(old: ExportedTool, new: ExportedTool) -> Iterator[tuple[str, Kind, str]]:
    require_schemas(old)
    require_schemas(new)
    if old.description != new.description:
        yield "", "wording", f"description: {word_diff(old.description, new.description)}"
    for path, effect, message in Comparison(old.schema, new.schema).differences():
        yield path.removeprefix("."), _KINDS[effect][0], message
    if old.output is not None and new.output is not None:
        for path, effect, message in Comparison(old.output, new.output, is_output=True).differences():
            yield f"output{path}", _KINDS[effect][1], message
    elif old.output is not None:
        yield "output", "breaking", "the output schema was removed"
    elif new.output is not None:
        yield "output", "compatible", "an output schema was added"
    for key in dict.fromkeys([*old.others, *new.others]):
        if to_json(before := old.others.get(key)) != to_json(after := new.others.get(key)):
            yield "", *_other_change(key, before, after)


def _other_change(key: str, old: Any, new: Any) -> tuple[Kind, str]:
    if key in ("title", "input_examples"):
        return "wording", f"{key}: {word_diff(*('' if value is None else to_json(value) for value in (old, new)))}"
    message = f"{key} changed from {to_json(old)} to {to_json(new)}"
    if key not in _HINT_DEFAULTS:
        return "breaking", f"{message}; cannot decide what that does, so it counts as breaking"
    was_safe, is_safe = (value is not None and value != _HINT_DEFAULTS[key] for value in (old, new))
    return "breaking" if was_safe and not is_safe else "compatible", message
