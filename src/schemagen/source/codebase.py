"""The two stages of reading source: summarise one file, and read the tools that the linked summaries describe."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from schemagen.lint.ignores import IgnoreComment, ignore_comments
from schemagen.model import ToolSpec
from schemagen.readers.declaration import Policy, Reading
from schemagen.source.discovery.hints import may_register
from schemagen.source.discovery.notes import Notes
from schemagen.source.discovery.search import discover
from schemagen.source.effects.project_text import ProjectText
from schemagen.source.effects.writes import WriteFinder
from schemagen.source.files import Dependencies, UnreadableFile, UnreadableFileError
from schemagen.source.linking import LinkedTool
from schemagen.source.modules import ModuleIndex, ModuleStore
from schemagen.source.names.environment import STATIC, Environment
from schemagen.source.names.resolver import Resolver
from schemagen.source.summary import FileSummary
from schemagen.source.tools.reader import SourceReader
from schemagen.source.tools.registrations import Registration, ScopedExpr


class SourceFile(NamedTuple):
    """A file's summary and ignore comments, or why it could not be read."""

    summary: FileSummary | None = None
    comments: tuple[IgnoreComment, ...] = ()
    unreadable: UnreadableFile | None = None
    may_hold_tools: bool = True


@dataclass
class Codebase:
    """A project's source, for one load.

    Each piece of work gets a resolver of its own, so that what it depends on is all in its own record, and none of it
    hidden by what earlier work remembered.
    """

    store: ModuleStore
    packages: Mapping[str, Path]
    """The project's top-level packages."""
    decorators: Collection[str]
    """The user's own decorators."""
    base_classes: Collection[str]
    """The methods of the user's own base classes that make each subclass a tool."""
    variables: Mapping[Path, Collection[str]]
    """The names that targets such as `file:name` give."""
    policy: Policy
    overrides_set: bool
    """Whether the user chose `policy.require`, so that a `Toolset`'s own gives way."""
    with_outputs: bool
    """Whether a provider is sent the schemas of results."""
    searched_files: Sequence[Path] | None
    """The files in which changes to any value are sought, which no record notes. None means the value's own."""
    _discoveries: dict[Path, tuple[Notes, Dependencies]] = field(default_factory=dict)

    def new_resolver(self, environment: Environment = STATIC) -> Resolver:
        return Resolver(ModuleIndex(self.store, self.packages), environment, self._project_writes)

    def summarise(self, path: Path) -> tuple[SourceFile, Dependencies]:
        """What a file says about tools. One that cannot be parsed is worth reporting if it may hold some."""
        index = ModuleIndex(self.store, self.packages)
        text = None
        try:
            text = index.open(path).text
            summary = self._discovery(path, index).summary
            file = SourceFile(summary if any(vars(summary).values()) else None, ignore_comments(text))
        except UnreadableFileError as error:
            may_hold_tools = text is None or may_register(text, self.decorators, self.base_classes)
            file = SourceFile(unreadable=error.file, may_hold_tools=may_hold_tools)
        return file, index.dependencies

    def registration_of(self, tool: LinkedTool, index: ModuleIndex) -> Registration:
        """A tool's registration, with the options of all the places that speak of it."""
        options: dict[str, ScopedExpr] = {}
        for site in tool.option_sites:
            options |= self._discovery(site.file, index).options[site]
        site = tool.registration.site
        registration = self._discovery(site.file, index).registrations[site]
        holders = frozenset(tool.sites_by_holder)
        return replace(registration, options=options, holders=holders, is_conditional=tool.registration.is_conditional)

    def readings(self, tools: Sequence[LinkedTool]) -> tuple[list[Reading], Dependencies]:
        """Read tools, with their Python types, without running anything."""
        resolver = self.new_resolver()
        registrations = [self.registration_of(tool, resolver.index) for tool in tools]
        readings = SourceReader(resolver).read(registrations, self.policy, overrides_set=self.overrides_set)
        return readings, resolver.index.dependencies

    def specs(self, tools: Sequence[LinkedTool]) -> tuple[tuple[ToolSpec, ...], Dependencies]:
        """As `readings`, as plain data."""
        readings, dependencies = self.readings(tools)
        return tuple(map(self.spec_of, readings)), dependencies

    def spec_of(self, reading: Reading) -> ToolSpec:
        """A tool's spec, with its output schema only if something will look at that. It takes long to make."""
        origin = reading.brief_spec.origin
        is_looked_at = self.with_outputs or origin.returned_kinds or origin.result_has_samples
        return reading.spec if is_looked_at else reading.brief_spec

    @cached_property
    def _project_writes(self) -> WriteFinder | None:
        if self.searched_files is None:
            return None
        names = Resolver(ModuleIndex(self.store, self.packages))
        return WriteFinder(names, ProjectText(names, names.index, self.searched_files))

    def _discovery(self, path: Path, index: ModuleIndex) -> Notes:
        """The search of a file for registrations. What it read is added to `index`."""
        if path not in self._discoveries:
            # Another file may add to a list of tools. Its other changes are sought later, for the tools that are read.
            own = Resolver(ModuleIndex(self.store, self.packages))
            own.writes.for_values = self._project_writes
            variables = self.variables.get(path, ())
            discovery = discover(own, own.index.open(path), self.decorators, variables, self.base_classes)
            self._discoveries[path] = discovery, own.index.dependencies
        discovery, dependencies = self._discoveries[path]
        index.dependencies |= dependencies
        return discovery
