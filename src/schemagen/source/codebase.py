"""The two stages of reading source: summarise one file, and read the tools that the linked summaries describe."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from schemagen.readers.declaration import Policy
from schemagen.readers.reading import Reading
from schemagen.readers.unreadable import UnreadableFileError
from schemagen.source.changes import changes_in
from schemagen.source.discovery import Discovery, may_register
from schemagen.source.files import ChangedNames, Dependencies
from schemagen.source.linking import LinkedTool
from schemagen.source.modules import ModuleIndex, ModuleStore
from schemagen.source.names.resolver import Resolver
from schemagen.source.summary import FileSummary
from schemagen.source.tools.reader import SourceReader
from schemagen.source.tools.registrations import Registration, ScopedExpr


class Codebase:
    """A project's source, for one run.

    Each piece of work gets an index and a resolver of its own, so that what it depends on is all in its own record,
    and none of it hidden by what earlier work remembered.
    """

    def __init__(
        self,
        store: ModuleStore,
        packages: Mapping[str, Path],
        *,
        decorators: Collection[str],
        variables: Mapping[Path, Collection[str]],
        policy: Policy,
        overrides_set: bool,
    ) -> None:
        """Nothing is read yet.

        Args:
            store: The project's files.
            packages: Its top-level packages.
            decorators: The user's own decorators.
            variables: The names that targets such as `file:name` give.
            policy: What the config asks of every tool.
            overrides_set: Whether the user chose `policy.require`, so that a `Toolset`'s own gives way.
        """
        self._store = store
        self._packages = packages
        self._decorators = decorators
        self._variables = variables
        self._policy = policy
        self._overrides_set = overrides_set
        self._discoveries: dict[Path, tuple[Discovery, Dependencies]] = {}

    def new_index(self, changed_names: ChangedNames | None = None) -> ModuleIndex:
        return ModuleIndex(self._store, self._packages, changed_names)

    def summarise(self, path: Path, index: ModuleIndex) -> FileSummary:
        """What a file says about tools. Raises `UnreadableFileError`."""
        module = index.open(path)
        return self._discovery(path, index).summary._replace(changes=changes_in(module, Resolver(index)))

    def may_hold_tools(self, path: Path) -> bool:
        """Whether a file that cannot be parsed is worth reporting. One that is not even text always is."""
        try:
            text = self._store.open(path).text
        except UnreadableFileError:
            return True
        return may_register(text, self._decorators)

    def registration_of(self, tool: LinkedTool, index: ModuleIndex) -> Registration:
        """A tool's registration, with the options of all the places that speak of it."""
        options: dict[str, ScopedExpr] = {}
        for site in tool.option_sites:
            options |= self._discovery(site.file, index).options[site]
        site = tool.registration.site
        registration = self._discovery(site.file, index).registrations[site]
        holders = frozenset(tool.sites_by_holder)
        return replace(registration, options=options, holders=holders, is_conditional=tool.registration.is_conditional)

    def read(self, tools: Sequence[LinkedTool], index: ModuleIndex) -> list[Reading]:
        """Read tools without running anything."""
        reader = SourceReader(Resolver(index))
        registrations = [self.registration_of(tool, index) for tool in tools]
        return [reader.read(each, self._policy, overrides_set=self._overrides_set) for each in registrations]

    def release(self) -> None:
        """Let go of the syntax trees that recent work has not needed."""
        self._discoveries.clear()
        self._store.release()

    def _discovery(self, path: Path, index: ModuleIndex) -> Discovery:
        """The search of a file for registrations. What it read is added to `index`."""
        if path not in self._discoveries:
            own = self.new_index()
            discovery = Discovery(Resolver(own), own.open(path), self._decorators, self._variables.get(path, ()))
            self._discoveries[path] = discovery, own.dependencies
        discovery, dependencies = self._discoveries[path]
        index.dependencies |= dependencies
        return discovery
