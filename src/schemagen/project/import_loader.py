"""Find a project's tools by importing the modules that its source says hold some, and read their real functions."""

import ast
import functools
import inspect
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from schemagen._util.text import did_you_mean, shown_path
from schemagen.calls.tool import Tool
from schemagen.frameworks import Option
from schemagen.frameworks._startup import runs_on_import
from schemagen.model import DefinitionError, Options, UsageError
from schemagen.project.importing import Importer
from schemagen.project.inventory import ProjectTool
from schemagen.project.source_loader import PlacedTool, SourceLoader
from schemagen.readers.collecting import marked_tools
from schemagen.readers.declaration import DeclaredParameter, Policy, Reading
from schemagen.readers.guards import tools_within
from schemagen.readers.live import declare_callable
from schemagen.readers.live_source import origin_of
from schemagen.readers.spec import read_declaration
from schemagen.readers.wrappers import framework_of_class, unwrap
from schemagen.source.files import UnreadableFileError
from schemagen.source.linking import LinkedTool
from schemagen.source.names.environment import ImportedEnvironment
from schemagen.source.names.resolver import Resolver
from schemagen.source.summary import Location, Removal, Site, Unfollowed
from schemagen.source.tools.options import Settings
from schemagen.source.tools.origins import origin_with_body
from schemagen.source.tools.reader import SourceReader
from schemagen.source.tools.registrations import Registration
from schemagen.syntax import FunctionNode, first_line, parsed_file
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
            reading = read_declaration(declare_callable(self.function, policy), policy)
        else:
            own = self.member._policy
            if not overrides_set:
                policy = policy._replace(require=own.require)
            policy = policy._replace(omit=policy.omit | own.omit, sections=own.sections.merged_with(policy.sections))
            reading = self.member._read_again(policy)._reading
        spec = reading.brief_spec
        return reading.changed(origin=spec.origin._replace(groups=frozenset({spec.places.file})))


def tools_in_modules(modules: Mapping[Path, ModuleType]) -> list[LiveTool]:
    """The members of module-level toolsets, and the marked functions that are in none."""
    members: list[LiveTool] = []
    marked: list[LiveTool] = []
    for path, module in modules.items():
        # By type, since asking a lazy proxy for its class could make it connect to something.
        toolsets = [value for value in list(vars(module).values()) if issubclass(type(value), Toolset)]
        members += [LiveTool(tool._declared, path, tool) for toolset in toolsets for tool in toolset]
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
    if isinstance(value, Tool):
        return [LiveTool(value._declared, path, value)]
    if isinstance(value, Toolset | list | tuple):
        return [tool for item in value for tool in tools_in_value(item, path) or [LiveTool(item, path)]]
    if isinstance(value, type):
        return []
    if methods := marked_tools(value):
        return [LiveTool(method, path) for method in methods]
    return [LiveTool(value, path)] if inspect.isfunction(unwrap(value).function) else []


class ImportLoader(SourceLoader):
    """Runs the user's modules. Source still says which modules those are, and what frameworks register in them."""

    def read_wanted(self, wanted: list[LinkedTool], unfollowed: list[Unfollowed]) -> list[PlacedTool]:
        self.inventory.is_imported = True
        holding = [file for tool in wanted for file in tool.files]
        doubtful = [Path(item.cause.file) for item in unfollowed]
        removing = [each.place.file for each in self._removals if each.place.file in self.selection.whole_files]
        modules = self._import([*self.selection.named_files, *holding, *doubtful, *removing])
        wanted = [tool for tool in wanted if all(file in modules for file in tool.files)]
        twins = {_defined_at(tool): tool for tool in wanted}

        live = tools_in_modules({path: modules[path] for path in modules if path in self.selection.whole_files})
        for file, names in self.selection.variables.items():
            for name in names:
                if file in modules and (held := self._held_in(modules[file], file, name, wanted)):
                    live += held
                    wanted = [tool for tool in wanted if not self.is_held_by(tool, file, name)]
        registered, live = _without_doubles(wanted, live)
        placed = self._read_registered(registered, modules)
        resolver = Resolver(self.index)
        for turn, each in enumerate(live):
            placed.append(self._read_live(each, turn, twins.get(each.defined_at), resolver))
        return placed

    def _import(self, files: Iterable[Path]) -> dict[Path, ModuleType]:
        modules = {}
        importer = Importer()
        broken = {file.path for file in self.inventory.unreadable}
        for path in dict.fromkeys(files):
            if path in broken:
                continue
            try:
                modules[path] = importer.import_file(path)
            except UnreadableFileError as error:
                self.inventory.unreadable.append(error.file)
            except DefinitionError as error:
                self.inventory.raised += error.findings
        return modules

    def _held_in(self, module: ModuleType, file: Path, name: str, wanted: Sequence[LinkedTool]) -> list[LiveTool]:
        """The tools in a module's variable. Those of a server are known from source alone."""
        try:
            value = functools.reduce(getattr, name.split("."), module)
        except AttributeError:
            suggestion = did_you_mean(name, vars(module))
            raise UsageError(f'{shown_path(file)}: the module has no attribute "{name}".{suggestion}') from None
        held = tools_in_value(value, file)
        if not held and not any(self.is_held_by(tool, file, name) for tool in wanted):
            raise UsageError(f'{shown_path(file)}: "{name}" holds no tool. Name a Toolset, a function or a server.')
        return held

    def _read_registered(self, tools: Sequence[LinkedTool], modules: Mapping[Path, ModuleType]) -> list[PlacedTool]:
        resolver = self.codebase.new_resolver(ImportedEnvironment({path: vars(modules[path]) for path in modules}))
        reader = _ImportedReader(resolver, modules)
        may_remove = any(b".remove_tool" in path.read_bytes() for path in modules)  # Its argument may be computed.
        placed = []
        for tool in tools:
            registration = self.codebase.registration_of(tool, resolver.index)
            if not reader.is_never_defined(registration):
                [reading] = reader.read([registration], self.codebase.policy, overrides_set=self.codebase.overrides_set)
                if not (may_remove and self._is_removed(tool, reading.spec.name, modules)):
                    placed.append(self.place(ProjectTool(reading.spec, live=reading), tool))
        return placed

    @functools.cached_property
    def _removals(self) -> list[Removal]:
        """The calls of `remove_tool` that an import may reach, and whose effect source cannot tell."""
        removals = [removal for file in self._files.values() if file.summary for removal in file.summary.removals]
        return [removal for removal in removals if not removal.is_sure and _runs_on_import(removal.place)]

    def _is_removed(self, tool: LinkedTool, name: str, modules: Mapping[Path, ModuleType]) -> bool:
        """Whether its server lacks it, and not because only a function such as `main` would register it."""
        server = tool.registration.server
        if server is None or server.within or server.file not in modules:
            return False
        live = vars(modules[server.file]).get(server.name)
        held = [found.tool_object.name for found in tools_within(live) if found.tool_object]
        if name in held or not framework_of_class(type(live)):
            return False
        return _runs_on_import(tool.registration.site) or any(removal.name == name for removal in self._removals)

    def _read_live(self, tool: LiveTool, turn: int, twin: LinkedTool | None, resolver: Resolver) -> PlacedTool:
        """Read a tool live. Its `twin`, as source has it, gives its place and what its body does."""
        try:
            reading = tool.read(self.codebase.policy, overrides_set=self.codebase.overrides_set)
        except (TypeError, ValueError) as error:
            raise UsageError(f"{shown_path(tool.found_in)}: {error}.") from None
        spec = reading.spec
        if twin:
            registration = self.codebase.registration_of(twin, resolver.index)
            spec = replace(spec, origin=origin_with_body(spec, registration, resolver))
        if tool.member or tool.found_in not in self.selection.whole_files:
            site = Site(tool.found_in, line=0, number=turn)  # A toolset or a list has an order of its own.
        else:
            site = twin.registration.site if twin else Site(tool.found_in, line=tool.defined_at[1], number=turn)
        memberships = self.planner.memberships((tool.found_in,), None, needs_server=False)
        return PlacedTool(ProjectTool(spec, live=reading, member=tool.member), memberships, site)


def _runs_on_import(place: Site | Location) -> bool:
    return runs_on_import(parsed_file(str(place.file)).tree, place.line)


def _defined_at(tool: LinkedTool) -> tuple[Path, int]:
    return tool.file, tool.registration.definition.line


def _without_doubles(registered: list[LinkedTool], live: list[LiveTool]) -> tuple[list[LinkedTool], list[LiveTool]]:
    """Keep each tool once. The live one stands, unless another framework registers it with options of its own."""
    foreign = {_defined_at(tool) for tool in registered if not tool.registration.is_ours}
    live = [tool for tool in live if tool.defined_at not in foreign]
    found_live = {tool.defined_at for tool in live}
    return [tool for tool in registered if _defined_at(tool) not in found_live], live


class _ImportedReader(SourceReader):
    """Takes names from imported modules, and reads source only for what those do not hold, as a nested function."""

    def __init__(self, resolver: Resolver, modules: Mapping[Path, ModuleType]) -> None:
        super().__init__(resolver)
        self._modules = modules

    def is_never_defined(self, registration: Registration) -> bool:
        """Whether the module took another branch, in which the tool's name went to another or to none."""
        node, path = registration.node, registration.scope.module.path
        if not registration.is_in_branch or not isinstance(node, FunctionNode | ast.ClassDef):
            return False
        value = vars(self._modules[path]).get(node.name)
        if value is None:
            return True
        file, line = defined_at(value)
        return file == path and line != first_line(node) and getattr(value, "__name__", node.name) == node.name

    def _read(self, registration: Registration, settings: Settings, parameters: list[DeclaredParameter]) -> Reading:
        function = self._function_of(registration)
        is_altered = registration.bound_count or registration.bound_names or registration.applied
        if function is None or is_altered or settings.schema:
            return super()._read(registration, settings, parameters)
        given = {name: value for name, value in settings.options._asdict().items() if value is not None}
        options = Options(**unwrap(function).marker_options | given)
        declared = declare_callable(function, settings.policy, options, settings.hidden, unbound=registration.is_method)
        reading = read_declaration(declared, settings.policy)
        if registration.is_method or registration.is_wrapped:
            reading = replace(reading, invocation=None)
        return reading.changed(unresolved=settings.unresolved, text_unread=Option.DESCRIPTION in settings.unread)

    def _function_of(self, registration: Registration) -> Any:
        """The function that a registration names, or None if its module does not hold it."""
        node, scope = registration.node, registration.scope
        if not isinstance(node, FunctionNode) or scope.module.path not in self._modules:
            return None
        holder: Any = self._modules[scope.module.path]
        for name in (*scope.names, node.name):
            holder = getattr(holder, "__dict__", {}).get(name)
        if isinstance(holder, staticmethod | classmethod):
            holder = holder.__func__
        return holder if holder is not None and defined_at(holder) == (scope.module.path, first_line(node)) else None


def defined_at(tool: Any) -> tuple[Path, int]:
    """The file and first line of the function under whatever wraps it, or of a tool's class."""
    file, line = origin_of(unwrap(tool))
    return _real_path(file), line


@lru_cache(maxsize=1024)
def _real_path(file: str) -> Path:
    return Path(os.path.realpath(file))
