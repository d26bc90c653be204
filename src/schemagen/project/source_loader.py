"""Find a project's tools and sets in its source, without running any of it."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import chain, groupby
from pathlib import Path
from typing import NamedTuple

from schemagen._util.paths import shown_path
from schemagen.model import ToolSpec
from schemagen.project.config import Config
from schemagen.project.errors import UsageError
from schemagen.project.inventory import Inventory, ProjectSet, ProjectTool
from schemagen.project.selection import Selection
from schemagen.project.sets import Membership, SetKey, SetPlanner, set_names
from schemagen.project.sources import Sources
from schemagen.readers.unreadable import UnreadableFileError
from schemagen.source.linking import LinkedTool, link, servers_by_receiver, unfollowed_in, unread_tools_in
from schemagen.source.summary import Server, Site, Unfollowed


class PlacedTool(NamedTuple):
    """A tool, the sets that it is in, and the place that decides its turn in them."""

    tool: ProjectTool
    memberships: list[Membership]
    site: Site


class SourceLoader:
    """Loads the tools that a selection asks for."""

    def __init__(self, selection: Selection, config: Config, sources: Sources) -> None:
        self.selection = selection
        self.config = config
        self.sources = sources
        self.inventory = self._empty_inventory()
        summaries = [file.summary for file in sources.files.values()]
        self._linked = link(summaries)
        self._handed_servers = servers_by_receiver(summaries)
        self._unfollowed = unfollowed_in(summaries)
        self._unread_tools = unread_tools_in(summaries)
        mounts = [mount for summary in summaries for mount in summary.mounts]
        servers = {tool.registration.server for tool in self._linked if tool.registration.server}
        self.planner = SetPlanner(config, selection, mounts, servers, sources.snapshot.kind)

    def load(self, *, with_neighbours: bool, focus: Collection[Path] | None = None) -> Inventory:
        """Read the tools, as `Project.load` describes."""
        wanted, others = [], []
        for tool in self._linked:
            if self._is_wanted(tool):
                wanted.append(tool)
            else:
                others.append(tool)
        unfollowed = [item for item in self._unfollowed if self._is_asked_about(item)]
        skipped_sets: set[SetKey] = set()
        if focus is not None:
            wanted, skipped_sets = self._in_sets_of(focus, wanted)
        placed = self.read_wanted(wanted, unfollowed)
        placed += self._read_json_files()
        placed += self._read_server()
        if with_neighbours:
            placed += self._neighbours(others, placed)

        unread = [item for item in (*self._unfollowed, *self._unread_tools) if not self.is_found_anyway(item)]
        incomplete = self._sets_of(unread) | self._sets_of_strays()
        self.inventory.sets = _gather(placed, incomplete=incomplete, skipped=skipped_sets)
        self.inventory.unfollowed = [item.cause for item in unfollowed if not self.is_found_anyway(item)]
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
        return list(map(self.place, self.sources.tools(wanted), wanted))

    def is_found_anyway(self, _item: Unfollowed) -> bool:
        """Whether this loader sees a tool whose registration could not be followed in source."""
        return False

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

    def _empty_inventory(self) -> Inventory:
        inventory = Inventory(list(self.selection.files))
        for path in inventory.files:
            file = self.sources.files[path]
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
                specs = self.sources.json_specs(path)
            except UnreadableFileError as error:
                self.inventory.unreadable.append(error.file)
                continue
            placed += _placed_in_order(specs, self.planner.memberships_of_json(path), path)
        return placed

    def _read_server(self) -> list[PlacedTool]:
        if self.selection.server is None:
            return []
        from schemagen.project.definitions import specs_of_server

        label, specs = specs_of_server(self.selection.server, self.sources.policy, self.config.server_timeout)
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

    def _in_sets_of(self, files: Collection[Path], tools: list[LinkedTool]) -> tuple[list[LinkedTool], set[SetKey]]:
        """The tools that share a set with one that these files define, and the sets that have no such tool."""
        # A file's tools nearly always go together, so each run of them is looked up once.
        runs = [list(run) for _, run in groupby(tools, key=_placement_of)]
        sets_of_runs = [{found.key for found in self._memberships(run[0])} for run in runs]
        keys = {found.key for file in files for found in self.planner.memberships_of_json(file)}
        for run, own in zip(runs, sets_of_runs, strict=True):
            if run[0].file in files:
                keys |= own
        near = []
        skipped: set[SetKey] = set()
        for run, own in zip(runs, sets_of_runs, strict=True):
            if own & keys:
                near += run
            else:
                skipped |= own
        return near, skipped

    def _neighbours(self, others: Sequence[LinkedTool], placed: Sequence[PlacedTool]) -> list[PlacedTool]:
        keys = {membership.key for item in placed for membership in item.memberships}
        neighbours = [tool for tool in others if any(found.key in keys for found in self._memberships(tool))]
        result = []
        for tool, linked in zip(self.sources.tools(neighbours), neighbours, strict=True):
            shared = [membership for membership in self._memberships(linked) if membership.key in keys]
            result.append(PlacedTool(replace(tool, is_target=False), shared, linked.registration.site))
        return result

    def _sets_of(self, unread: Iterable[Unfollowed]) -> set[SetKey]:
        """The sets that these unread tools, or those of a file that could not be read, may belong to."""
        keys: set[SetKey] = set()
        for file in self.sources.files.values():
            if file.unreadable and file.may_hold_tools:
                keys |= self.planner.possible_sets(file.unreadable.path, servers=[])
        for item in unread:
            servers = self._handed_servers.get(item.server_parameter) or list(filter(None, [item.server]))
            keys |= self.planner.possible_sets(Path(item.cause.file), servers)
        return keys

    def _sets_of_strays(self) -> set[SetKey]:
        """The sets that are in doubt because a tool is on a server, and source does not tell on which."""
        keys: set[SetKey] = set()
        for tool in self._linked:
            registration = tool.registration
            if registration.server is None and (registration.needs_server or registration.is_presumed):
                keys |= self.planner.sets_in_doubt(self._memberships(tool))
        return keys


def _placement_of(tool: LinkedTool) -> tuple[object, ...]:
    """All that a tool's sets depend on."""
    return tool.files, tool.registration.server, tool.registration.needs_server


def _placed_in_order(specs: Sequence[ToolSpec], memberships: list[Membership], file: Path) -> list[PlacedTool]:
    return [
        PlacedTool(ProjectTool.of(spec), memberships, Site(file, line=0, number=turn))
        for turn, spec in enumerate(specs)
    ]


def _gather(placed: Sequence[PlacedTool], *, incomplete: set[SetKey], skipped: set[SetKey]) -> list[ProjectSet]:
    """Put tools into their sets, whose names also tell them from the `skipped` ones."""
    members: dict[SetKey, list[ProjectTool]] = {}
    for item in sorted(placed, key=lambda item: item.site.order):
        for key, prefix in item.memberships:
            members.setdefault(key, []).append(item.tool.with_prefix(prefix))
    names = set_names([*members, *skipped.difference(members)])
    return [
        ProjectSet(names[key], tuple(tools), is_declared=not isinstance(key, Path), is_complete=key not in incomplete)
        for key, tools in members.items()
    ]
