"""The two stages of reading source: summarise one file, and read the tools that the linked summaries describe."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from schemagen.readers.declaration import Policy
from schemagen.readers.reading import Reading
from schemagen.readers.source.changes import changes_in
from schemagen.readers.source.discovery import Discovery, may_register
from schemagen.readers.source.files import ChangedNames, Dependencies
from schemagen.readers.source.linking import LinkedTool
from schemagen.readers.source.modules import ModuleIndex, ModuleStore
from schemagen.readers.source.names.resolver import Resolver
from schemagen.readers.source.summary import FileSummary
from schemagen.readers.source.tools.reader import SourceReader
from schemagen.readers.source.tools.registrations import Registration, ScopedExpr
from schemagen.readers.unreadable import UnreadableFileError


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
    ) -> None:
        """`decorators` are the user's own, and `variables` the names that targets such as `file:name` give."""
        self._store = store
        self._packages = packages
        self._decorators = decorators
        self._variables = variables
        self._discoveries: dict[Path, tuple[Discovery, Dependencies]] = {}
        self._repeated: dict[Path, tuple[Discovery, Dependencies]] = {}

    def new_index(self, changed_names: ChangedNames | None = None) -> ModuleIndex:
        return ModuleIndex(self._store, self._packages, changed_names)

    def summarise(self, path: Path, index: ModuleIndex) -> FileSummary:
        """What a file says about tools. Raises `UnreadableFileError`."""
        module = index.open(path)
        resolver = Resolver(index)
        discovery = Discovery(resolver, module, self._decorators, self._variables.get(path, ()))
        if discovery.options and self._store.has_room:
            self._store.keep(module)
            self._discoveries[path] = discovery, index.dependencies
        return discovery.summary._replace(changes=changes_in(module, resolver))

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

    def read(
        self, tools: Sequence[LinkedTool], index: ModuleIndex, policy: Policy, *, overrides_set: bool
    ) -> list[Reading]:
        """Read tools without running anything."""
        self._repeated.clear()
        reader = SourceReader(Resolver(index))
        return [reader.read(self.registration_of(tool, index), policy, overrides_set=overrides_set) for tool in tools]

    def _discovery(self, path: Path, index: ModuleIndex) -> Discovery:
        """The discovery behind a summary. It is made again if the summary was cached, or there was no room for it."""
        if path not in self._discoveries and path not in self._repeated:
            own_index = self.new_index()
            variables = self._variables.get(path, ())
            module = index.open(path)
            own_index.adopt(module)
            repeated = Discovery(Resolver(own_index), module, self._decorators, variables)
            self._repeated[path] = repeated, own_index.dependencies
        discovery, dependencies = self._discoveries.get(path) or self._repeated[path]
        index.dependencies |= dependencies
        return discovery
