"""Find a project's tools by importing the modules that its source says hold some."""

import functools
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from types import ModuleType

from schemagen._util.paths import shown_path
from schemagen._util.text import did_you_mean
from schemagen.model import DefinitionError
from schemagen.project.errors import UsageError
from schemagen.project.importing import Importer
from schemagen.project.inventory import ProjectTool
from schemagen.project.live_tools import LiveTool, tools_in_modules, tools_in_value
from schemagen.project.source_loader import PlacedTool, SourceLoader
from schemagen.readers.unreadable import UnreadableFileError
from schemagen.source.linking import LinkedTool
from schemagen.source.names.environment import ImportedEnvironment
from schemagen.source.summary import Site, Unfollowed
from schemagen.source.tools.imported import ImportedReader


class ImportLoader(SourceLoader):
    """Runs the user's modules. Source still says which modules those are, and what frameworks register in them."""

    def read_wanted(self, wanted: list[LinkedTool], unfollowed: list[Unfollowed]) -> list[PlacedTool]:
        self.inventory.is_imported = True
        holding = [file for tool in wanted for file in tool.files]
        doubtful = [Path(item.cause.file) for item in unfollowed]
        modules = self._import([*self.selection.named_files, *holding, *doubtful])
        wanted = [tool for tool in wanted if all(file in modules for file in tool.files)]
        sites = {_defined_at(tool): tool.registration.site for tool in wanted}

        live = tools_in_modules({path: modules[path] for path in modules if path in self.selection.whole_files})
        for file, names in self.selection.variables.items():
            if file not in modules:
                continue
            for name in names:
                held = self._held_in(modules[file], file, name, wanted)
                if held:
                    live += held
                    wanted = [tool for tool in wanted if not self.is_held_by(tool, file, name)]
        registered, live = _without_doubles(wanted, live)
        placed = self._read_registered(registered, modules)
        return placed + [self._read_live(tool, turn, sites) for turn, tool in enumerate(live)]

    def is_found_anyway(self, item: Unfollowed) -> bool:
        return item.is_found_by_import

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
        reader = ImportedReader(resolver, modules)
        placed = []
        for tool in tools:
            registration = self.codebase.registration_of(tool, resolver.index)
            if not reader.is_never_defined(registration):
                reading = reader.read(registration, self.codebase.policy, overrides_set=self.codebase.overrides_set)
                placed.append(self.place(ProjectTool(reading.spec, live=reading), tool))
        return placed

    def _read_live(self, tool: LiveTool, turn: int, sites: Mapping[tuple[Path, int], Site]) -> PlacedTool:
        try:
            reading = tool.read(self.codebase.policy, overrides_set=self.codebase.overrides_set)
        except (TypeError, ValueError) as error:
            raise UsageError(f"{shown_path(tool.found_in)}: {error}.") from None
        if tool.member or tool.found_in not in self.selection.whole_files:
            site = Site(tool.found_in, line=0, number=turn)  # A toolset or a list has an order of its own.
        else:
            site = sites.get(tool.defined_at) or Site(tool.found_in, line=tool.defined_at[1], number=turn)
        memberships = self.planner.memberships([tool.found_in], None, needs_server=False)
        return PlacedTool(ProjectTool(reading.spec, live=reading, member=tool.member), memberships, site)


def _defined_at(tool: LinkedTool) -> tuple[Path, int]:
    return tool.file, tool.registration.definition.line


def _without_doubles(registered: list[LinkedTool], live: list[LiveTool]) -> tuple[list[LinkedTool], list[LiveTool]]:
    """Keep each tool once. The live one stands, unless another framework registers it with options of its own."""
    foreign = {_defined_at(tool) for tool in registered if not tool.registration.is_ours}
    live = [tool for tool in live if tool.defined_at not in foreign]
    found_live = {tool.defined_at for tool in live}
    return [tool for tool in registered if _defined_at(tool) not in found_live], live
