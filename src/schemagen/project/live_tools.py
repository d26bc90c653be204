"""The tools that imported modules hold."""

import inspect
from collections.abc import Mapping
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from schemagen.calls.tool import Tool
from schemagen.readers.collecting import marked_tools
from schemagen.readers.declaration import Policy
from schemagen.readers.live import read_callable
from schemagen.readers.reading import Reading
from schemagen.readers.wrappers import unwrap
from schemagen.source.tools.imported import defined_at
from schemagen.toolset import Toolset


class LiveTool(NamedTuple):
    """A function that a module offers as a tool."""

    function: Any
    found_in: Path
    member: Tool | None = None
    """The tool that a `Toolset` made of it."""

    @property
    def defined_at(self) -> tuple[Path, int]:
        return defined_at(self.function)

    def read(self, policy: Policy, *, overrides_set: bool) -> Reading:
        """Read it. `overrides_set` says that the user chose `policy.require`, so its set's own gives way."""
        if self.member is None:
            reading = read_callable(self.function, policy)
        else:
            own = self.member.policy
            if not overrides_set:
                policy = policy._replace(require=own.require)
            policy = policy._replace(omit=policy.omit | own.omit, sections=own.sections.merged_with(policy.sections))
            reading = self.member.read_again(policy).reading
        spec = reading.brief_spec
        return reading.changed(origin=spec.origin._replace(groups=frozenset({spec.places.file})))


def tools_in_modules(modules: Mapping[Path, ModuleType]) -> list[LiveTool]:
    """The members of module-level toolsets, and the marked functions that are in none."""
    members: list[LiveTool] = []
    marked: list[LiveTool] = []
    for path, module in modules.items():
        # By type, since asking a lazy proxy for its class could make it connect to something.
        toolsets = [value for value in list(vars(module).values()) if issubclass(type(value), Toolset)]
        members += [LiveTool(tool.declared, path, tool) for toolset in toolsets for tool in toolset]
        marked += [LiveTool(function, path) for function in marked_tools(module)]
    listed = {tool.defined_at for tool in members}
    return _distinct([*members, *(tool for tool in marked if tool.defined_at not in listed)])


def _distinct(tools: list[LiveTool]) -> list[LiveTool]:
    """Each tool once, however many toolsets or modules hold it. A callable object may not be hashable."""
    distinct = []
    seen: dict[object, list[Any]] = {}
    for tool in tools:
        functions = seen.setdefault((tool.defined_at, tool.member and tool.member.name), [])
        if tool.function not in functions:
            functions.append(tool.function)
            distinct.append(tool)
    return distinct


def tools_in_value(value: Any, path: Path) -> list[LiveTool]:
    """What `module:attribute` names: a toolset, functions, or an object with marked methods."""
    if isinstance(value, Toolset):
        return [LiveTool(tool.declared, path, tool) for tool in value]
    if isinstance(value, Tool):
        return [LiveTool(value.declared, path, value)]
    if isinstance(value, list | tuple):
        return [tool for item in value for tool in tools_in_value(item, path) or [LiveTool(item, path)]]
    if isinstance(value, type):
        return []
    if methods := marked_tools(value):
        return [LiveTool(method, path) for method in methods]
    if inspect.isfunction(unwrap(value).function):
        return [LiveTool(value, path)]
    return []
