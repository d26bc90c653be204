"""Find a project's tools and sets in its source, without running any of it."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from schemagen._util.text import shown_path
from schemagen.docstrings.vocabulary import normal_title
from schemagen.model import REQUIRABLE, ToolSpec, UsageError
from schemagen.project.cache import Cache, digest_of_inputs
from schemagen.project.config import Config, any_sends_outputs
from schemagen.project.definitions import specs_in_file, specs_of_server
from schemagen.project.inventory import Inventory, ProjectSet, ProjectTool
from schemagen.project.selection import Selection
from schemagen.project.sets import Membership, SetKey, SetPlanner, set_names
from schemagen.project.worker import Worker
from schemagen.readers.declaration import Policy
from schemagen.source.codebase import Codebase, SourceFile
from schemagen.source.files import UnreadableFileError
from schemagen.source.linking import LinkedTool, handovers_by_receiver, link, unfollowed_in, unread_tools_in
from schemagen.source.modules import ModuleIndex, ModuleStore
from schemagen.source.summary import Server, Site, Unfollowed, joined

_FILES_IN_A_RUN = 8


class PlacedTool(NamedTuple):
    """A tool, the sets that it is in, and the place that decides its turn in them."""

    tool: ProjectTool
    memberships: list[Membership]
    site: Site


class SourceLoader:
    """Loads the tools that a selection asks for, once."""

    def __init__(
        self,
        selection: Selection,
        config: Config,
        store: ModuleStore,
        cache_of: Callable[[str, Any], Cache],
        *,
        may_fork: bool,
        is_exact: bool,
    ) -> None:
        """Summarise the files. `cache_of` gives the cache of a name and a type, and `Project` describes the flags."""
        self.selection = selection
        self.config = config
        self._cache_of = cache_of
        self._is_exact = is_exact
        self.index = ModuleIndex(store, selection.packages)
        """Its dependencies are those of the whole load."""
        paths = [*selection.files, *selection.context]
        self.codebase = _codebase_of(selection, config, store, searched_files=paths if is_exact else None)
        self.worker = Worker(self.codebase, run_length=_FILES_IN_A_RUN, may_fork=may_fork)
        # Imports are also sought from the current folder.
        self._inputs = digest_of_inputs(
            Path.cwd(), config.decorators, config.base_classes, selection.packages, selection.variables
        )
        jobs = {path: path for path in paths}
        self._files: dict[Path, SourceFile] = self._through_cache(
            cache_of("summaries", SourceFile), Codebase.summarise, jobs, dict.fromkeys(paths, self._inputs)
        )
        self.inventory = self._empty_inventory()
        summary = joined(file.summary for file in self._files.values() if file.summary)
        self._linked = link(summary)
        self._handed_servers = handovers_by_receiver(summary)
        self._unfollowed = unfollowed_in(summary)
        self._unread_tools = unread_tools_in(summary)
        servers = {tool.registration.server for tool in self._linked if tool.registration.server}
        self.planner = SetPlanner(config, selection, summary.mounts, servers, self.index.kind)

    def load(self, *, with_neighbours: bool, focus: Collection[Path] | None = None) -> Inventory:
        """Read the tools, as `Project.load` describes."""
        wanted: list[LinkedTool] = []
        others: list[LinkedTool] = []
        for tool in self._linked:
            is_wanted = self._is_wanted(tool) and (focus is None or tool.file in focus)
            (wanted if is_wanted else others).append(tool)
        unfollowed = [item for item in self._unfollowed if self._is_asked_about(item)]
        placed = self.read_wanted(wanted, unfollowed)
        placed += self._read_json_files()
        placed += self._read_server()
        if with_neighbours:
            placed += self._neighbours(others, placed)

        unread = [item for item in (*self._unfollowed, *self._unread_tools) if not self._is_found_anyway(item)]
        # An editor names sets as a whole check does, so their names must differ from those of the sets left out.
        skipped = set() if focus is None else {key for tool in others for key, _ in self._memberships(tool)}
        incomplete = self._sets_of(unread) | self._sets_with_unknown_server()
        self.inventory.sets = _gather(placed, incomplete=incomplete, skipped=skipped)
        self.inventory.unfollowed = [item.cause for item in unfollowed if not self._is_found_anyway(item)]
        self.inventory.unread_tools = [item.cause for item in self._unread_tools if self._is_asked_about(item)]
        self.inventory.has_other_tools = bool(others)
        return self.inventory

    def read_wanted(self, wanted: list[LinkedTool], _unfollowed: list[Unfollowed]) -> list[PlacedTool]:
        """Read the tools that were asked for."""
        for file, names in self.selection.variables.items():
            for name in names:
                if self.inventory.is_whole and not any(self.is_held_by(tool, file, name) for tool in wanted):
                    remedy = "Check the name, or use --import."
                    raise UsageError(f'{shown_path(file)}: no tool was found in "{name}". {remedy}')
        return list(map(self.place, self._read_tools(wanted), wanted))

    def _is_found_anyway(self, item: Unfollowed) -> bool:
        """Whether importing shows a tool whose registration could not be followed in source."""
        return self.inventory.is_imported and item.is_found_by_import

    def place(self, tool: ProjectTool, linked: LinkedTool) -> PlacedTool:
        """Put a tool in its sets. One that was asked for by a toolset's name takes its turn in that toolset."""
        for name in chain.from_iterable(self.selection.variables.values()):
            if name in linked.sites_by_holder:
                return PlacedTool(tool, self._memberships(linked), linked.sites_by_holder[name])
        return PlacedTool(tool, self._memberships(linked), linked.registration.site)

    def is_held_by(self, tool: LinkedTool, file: Path, name: str) -> bool:
        """Whether the server, toolset, list or class that a file calls `name` holds this tool."""
        servers = [tool.registration.server, *(membership.key for membership in self._memberships(tool))]
        if any(isinstance(server, Server) and (server.file, server.name) == (file, name) for server in servers):
            return True
        is_inside = tool.file == file and tool.registration.enclosing_names[:1] == (name,)
        return is_inside or name in tool.sites_by_holder

    def _read_tools(self, linked: Sequence[LinkedTool]) -> list[ProjectTool]:
        by_file: dict[Path, list[LinkedTool]] = {}
        for tool in linked:
            by_file.setdefault(tool.file, []).append(tool)
        if self._is_exact:
            readings = {path: iter(self.codebase.readings(tools)[0]) for path, tools in by_file.items()}
            in_order = [next(readings[tool.file]) for tool in linked]
            return [ProjectTool(self.codebase.spec_of(reading), live=reading) for reading in in_order]
        config = self.config
        sections = config.sections.headings, sorted(config.sections.required_parts)
        settings = self._inputs, config.require, config.omit, config.injected_types, sections
        inputs = {path: digest_of_inputs(settings, self.codebase.with_outputs, by_file[path]) for path in by_file}
        found = self._through_cache(self._cache_of("specs", tuple[ToolSpec, ...]), Codebase.specs, by_file, inputs)
        specs = {path: iter(found[path]) for path in found}
        return [ProjectTool(next(specs[tool.file])) for tool in linked]

    def _through_cache(
        self, cache: Cache, work: Callable[..., Any], jobs: Mapping[Path, object], inputs: Mapping[Path, str]
    ) -> dict[Path, Any]:
        """The value of each file's job: the remembered one if it still holds, else the one that `work` gives."""
        known = {path: cache.get(str(path), inputs[path]) for path in jobs}
        new = self.worker.share(work, {path: jobs[path] for path in jobs if known[path] is None})
        values = {}
        for path in jobs:
            values[path], dependencies = known[path] or new[path]
            self.index.dependencies |= dependencies
            if path in new:
                cache.put(str(path), inputs[path], *new[path])
        return values

    def _empty_inventory(self) -> Inventory:
        inventory = Inventory(list(self.selection.files))
        for path in inventory.files:
            file = self._files[path]
            if file.comments:
                inventory.comments[str(path)] = file.comments
            if file.unreadable and (file.may_hold_tools or path in self.selection.named_files):
                inventory.unreadable.append(file.unreadable)
        return inventory

    def _read_json_files(self) -> list[PlacedTool]:
        placed = []
        for path in self.selection.json_files:
            self.inventory.files.append(path)
            try:
                specs = specs_in_file(path, self.codebase.policy, self.codebase.store.files.unsaved.get(str(path)))
            except UnreadableFileError as error:
                self.inventory.unreadable.append(error.file)
                continue
            placed += _placed_in_order(specs, self.planner.memberships_of_json(path), path)
        return placed

    def _read_server(self) -> list[PlacedTool]:
        if self.selection.server is None:
            return []
        label, specs = specs_of_server(self.selection.server, self.codebase.policy, self.config.server_timeout)
        self.inventory.files.append(Path(label))
        return _placed_in_order(specs, [Membership("server")], Path(label))

    def _is_asked_about(self, item: Unfollowed) -> bool:
        return Path(item.cause.file) in self.selection.whole_files

    def _is_wanted(self, tool: LinkedTool) -> bool:
        if not self.selection.whole_files.isdisjoint(tool.files):
            return True
        variables = self.selection.variables
        return any(self.is_held_by(tool, file, name) for file in variables for name in variables[file])

    def _memberships(self, tool: LinkedTool) -> list[Membership]:
        registration = tool.registration
        return self.planner.memberships(tool.files, registration.server, needs_server=registration.needs_server)

    def _neighbours(self, others: Sequence[LinkedTool], placed: Sequence[PlacedTool]) -> list[PlacedTool]:
        keys = {membership.key for item in placed for membership in item.memberships}
        neighbours = [tool for tool in others if any(found.key in keys for found in self._memberships(tool))]
        result = []
        for tool, linked in zip(self._read_tools(neighbours), neighbours, strict=True):
            shared = [membership for membership in self._memberships(linked) if membership.key in keys]
            result.append(PlacedTool(replace(tool, is_target=False), shared, linked.registration.site))
        return result

    def _sets_of(self, unread: Iterable[Unfollowed]) -> set[SetKey]:
        """The sets that these unread tools, or those of a file that could not be read, may belong to."""
        keys: set[SetKey] = set()
        for file in self._files.values():
            if file.unreadable and file.may_hold_tools:
                keys |= self.planner.possible_sets(file.unreadable.path, servers=[])
        for item in unread:
            servers = list(self._handed_servers.get(item.server_parameter) or filter(None, [item.server]))
            keys |= self.planner.possible_sets(Path(item.cause.file), servers)
        return keys

    def _sets_with_unknown_server(self) -> set[SetKey]:
        """The sets that are in doubt because a tool is on a server, and source does not tell on which."""
        unplaced = (tool for tool in self._linked if tool.registration.server is None)
        in_doubt = (tool for tool in unplaced if tool.registration.needs_server or tool.registration.is_presumed)
        return {key for tool in in_doubt for key in self.planner.sets_in_doubt(self._memberships(tool))}


def _codebase_of(
    selection: Selection, config: Config, store: ModuleStore, searched_files: Sequence[Path] | None
) -> Codebase:
    policy = Policy(
        frozenset(REQUIRABLE if config.require is None else config.require),
        omit=frozenset(map(normal_title, config.omit)),
        injected_types=frozenset(config.injected_types),
        sections=config.sections,
    )
    return Codebase(
        store,
        selection.packages,
        decorators=config.decorators,
        base_classes=config.base_classes,
        variables=selection.variables,
        policy=policy,
        overrides_set=config.require is not None,
        with_outputs=any_sends_outputs(config.providers),
        searched_files=searched_files,
    )


def _placed_in_order(specs: Sequence[ToolSpec], memberships: list[Membership], file: Path) -> list[PlacedTool]:
    return [
        PlacedTool(ProjectTool(spec), memberships, Site(file, line=0, number=turn)) for turn, spec in enumerate(specs)
    ]


def _gather(placed: Sequence[PlacedTool], *, incomplete: set[SetKey], skipped: set[SetKey]) -> list[ProjectSet]:
    """Put tools into their sets, whose names also tell them from the `skipped` ones."""
    members: dict[SetKey, list[ProjectTool]] = {}
    for item in sorted(placed, key=lambda item: item.site.order):
        for key, prefix in item.memberships:
            members.setdefault(key, []).append(replace(item.tool, prefix=prefix))
    names = set_names([*members, *skipped.difference(members)])
    return [
        ProjectSet(names[key], tuple(tools), is_declared=not isinstance(key, Path), is_complete=key not in incomplete)
        for key, tools in members.items()
    ]
