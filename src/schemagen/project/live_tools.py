"""The tools of imported modules, matched with those found in source."""

import ast
import functools
import inspect
import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from schemagen.calls.tool import Tool
from schemagen.model import Options
from schemagen.readers.declaration import Policy
from schemagen.readers.live import marked_tools, origin_of, read_callable
from schemagen.readers.reading import Reading
from schemagen.readers.source.options import Settings
from schemagen.readers.source.reader import is_method
from schemagen.readers.source.registrations import Registration
from schemagen.readers.wrappers import unwrap
from schemagen.syntax import first_line
from schemagen.toolset import Toolset

Origin = tuple[Path, int]


class LiveTool(NamedTuple):
    function: Any
    found_in: Path
    member: Tool | None = None

    @property
    def origin(self) -> Origin:
        return _real_origin(self.function)

    def read(self, policy: Policy, *, overrides_set: bool) -> Reading:
        if self.member:
            require = policy.require if overrides_set else self.member.policy.require
            policy = replace(policy, require=require, omit=policy.omit | self.member.policy.omit)
            return self.member.read_again(policy).reading
        return read_callable(self.function, policy)


_real_path = functools.lru_cache(maxsize=1024)(lambda file: Path(os.path.realpath(file)))


def _real_origin(function: Any) -> Origin:
    file, line = origin_of(unwrap(function))
    return _real_path(file), line


def origin_in_source(registration: Registration) -> Origin:
    return registration.scope.module.path, first_line(registration.node)


def is_never_defined(registration: Registration, module: ModuleType) -> bool:
    """Whether the module took another branch, in which the function's name went to another or to none."""
    if not registration.is_conditional:
        return False
    function = vars(module).get(registration.node.name)
    if function is None:
        return True
    file, line = _real_origin(function)
    return file == registration.scope.module.path and line != first_line(registration.node)


def tools_in_modules(modules: Iterable[tuple[Path, ModuleType]]) -> list[LiveTool]:
    """The members of module-level toolsets, and the marked functions that are in none."""
    members: dict[Any, LiveTool] = {}
    marked: list[LiveTool] = []
    for path, module in modules:
        for toolset in (value for value in list(vars(module).values()) if issubclass(type(value), Toolset)):
            for tool in _members(toolset, path):
                members.setdefault(tool.function if inspect.ismethod(tool.function) else id(tool.function), tool)
        marked += [LiveTool(function, path) for function in marked_tools(module)]
    listed = {tool.origin for tool in members.values()}
    return [*members.values(), *{id(tool.function): tool for tool in marked if tool.origin not in listed}.values()]


def _members(toolset: Toolset, path: Path) -> Iterator[LiveTool]:
    return (LiveTool(tool.declared, path, tool) for tool in toolset)


def tools_in_value(value: Any, path: Path) -> list[LiveTool]:
    """What `module:attribute` names: a toolset, functions, or an object with marked methods."""
    if isinstance(value, Toolset):
        return list(_members(value, path))
    if isinstance(value, list | tuple):
        return [LiveTool(item, path) for item in value]
    if isinstance(value, type):
        return []
    is_function = inspect.isfunction(unwrap(value).function) and not marked_tools(value)
    return [LiveTool(item, path) for item in ([value] if is_function else marked_tools(value))]


def read_imported(registration: Registration, settings: Settings, module: ModuleType) -> Reading | None:
    """The tool through its real function; None if the module does not hold that, as with a nested function."""
    holder: Any = module
    scopes = []
    scope = registration.scope
    while scope.parent:
        scopes.append(scope.node)
        scope = scope.parent
    if registration.bound_count or registration.bound_names or settings.arguments_model:
        return None
    for node in (*reversed(scopes), registration.node):
        if node is not registration.node and not isinstance(node, ast.ClassDef):
            return None
        holder = getattr(holder, "__dict__", {}).get(getattr(node, "name", ""))
    function = holder.__func__ if isinstance(holder, staticmethod | classmethod) else holder
    if function is None or _real_origin(function) != origin_in_source(registration):
        return None
    given = {name: value for name, value in settings.options._asdict().items() if value is not None}
    options = Options(**unwrap(function).marker_options | given)
    spec = read_callable(
        function, settings.policy, options=options, hidden=settings.hidden, unbound=is_method(registration)
    )
    invocation = None if is_method(registration) or registration.is_wrapped else spec.invocation
    return replace(spec, invocation=invocation).changed(
        unresolved=settings.unresolved, text_unread="description" in settings.unread
    )
