"""Gather the tools of a set, and refuse those that are not fit to send."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from contextvars import ContextVar
from dataclasses import replace

from schemagen.calls.settings import CallSettings
from schemagen.calls.tool import Tool
from schemagen.lint import RuleContext, blocking_rules, run_rules
from schemagen.lint.engine import Severities
from schemagen.model import DefinitionError, Finding, ToolSpec
from schemagen.readers.declaration import Policy
from schemagen.readers.live import read_callables

defer_errors = ContextVar("defer_errors", default=False)
"""Whether a `Toolset` raises only for what makes a tool unusable, and leaves other errors for a command to judge.

It is set while a command imports a module, and is the one way in which that differs from running it. An error would end
the import before the project's baseline, ignore comments and severities could apply.
"""

_NAME_RULES = frozenset({"duplicate-name", "invalid-name"})
_NEVER_DEFERRED = frozenset({"duplicate-name", "missing-annotation", "unsupported-type"})


def marked_in(holders: Iterable[object]) -> list[object]:
    """The marked functions and methods of modules and instances. One that two of them offer is taken once."""
    from schemagen.readers.collecting import marked_tools

    marked: list[object] = []
    by_name: defaultdict[str, list[object]] = defaultdict(list)  # A framework's wrapper may not be hashable.
    for holder in holders:
        found = marked_tools(holder)
        if not found:
            raise ValueError(f"{holder!r:.200} holds nothing marked with @tool; collect takes modules and instances")
        for item in found:
            namesakes = by_name[str(getattr(item, "__name__", None) or getattr(item, "name", ""))]
            if not any(item is earlier for earlier in namesakes):
                namesakes.append(item)
                marked.append(item)
    return marked


def tools_of(items: Sequence[object], policy: Policy, settings: CallSettings, severities: Severities) -> list[Tool]:
    """Read and judge the callables, and take each `Tool` once, as it is. Raises `DefinitionError`."""
    readings = iter(read_callables([item for item in items if not isinstance(item, Tool)], policy))
    given = [item if isinstance(item, Tool) else Tool(next(readings), item, policy, settings) for item in items]
    newly_read = {tool.name for tool, item in zip(given, items, strict=True) if tool is not item}
    merged = {tool: tool._settings.overridden_by(settings) for tool in given}
    tools = [tool if own == tool._settings else replace(tool, _settings=own) for tool, own in merged.items()]
    _require_no_errors(tools, newly_read, severities)
    return tools


def require_good_names(tools: Sequence[Tool]) -> None:
    """Raise `DefinitionError` if tools that were judged before cannot be one set under the names that they have now."""
    _require_no_errors(tools, newly_read=(), severities={})


def _require_no_errors(tools: Sequence[Tool], newly_read: Collection[str], severities: Severities) -> None:
    # Only a finding needs the exact places, so the whole specs are read only when there is one.
    if _errors([tool._reading.brief_spec for tool in tools], newly_read, severities):
        raise DefinitionError(_errors([tool._reading.spec for tool in tools], newly_read, severities))


def _errors(specs: Sequence[ToolSpec], newly_read: Collection[str], severities: Severities) -> list[Finding]:
    """What keeps these tools from being a set, whatever the provider."""
    rules = blocking_rules(severities)
    if defer_errors.get():
        rules = [rule for rule in rules if rule.name in _NEVER_DEFERRED]
    if not newly_read:
        rules = [rule for rule in rules if rule.name in _NAME_RULES]
    errors = [finding for finding in run_rules(rules, RuleContext(specs), severities) if finding.severity == "error"]
    return [error for error in errors if error.tool in newly_read or error.rule in _NAME_RULES]
