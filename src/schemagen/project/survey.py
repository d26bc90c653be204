"""Find and read the tools that a command was asked about."""

import ast
import contextlib
import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from types import ModuleType

from schemagen.docstrings.vocabulary import normal_title
from schemagen.frameworks import SCHEMAGEN
from schemagen.model import REQUIRABLE, DefinitionError, Finding, Span, Unresolved
from schemagen.paths import shown_path
from schemagen.project.config import Config
from schemagen.project.errors import UsageError
from schemagen.project.importing import import_file
from schemagen.project.live_tools import (
    LiveTool,
    Origin,
    is_never_defined,
    origin_in_source,
    read_imported,
    tools_in_modules,
    tools_in_value,
)
from schemagen.project.selection import Selection
from schemagen.project.sets import Membership, SetPlanner, set_names
from schemagen.project.tools import ProjectSet, ProjectTool, project_tool
from schemagen.readers.declaration import Policy
from schemagen.readers.source.discovery import Discovery
from schemagen.readers.source.modules import ModuleIndex, UnreadableFileError
from schemagen.readers.source.options import read_settings
from schemagen.readers.source.reader import SourceReader
from schemagen.readers.source.registrations import Rank, Registration, Unfollowed
from schemagen.readers.source.resolver import Resolver
from schemagen.readers.source.servers import Server
from schemagen.text import clip, did_you_mean

Placed = tuple[ProjectTool, list[Membership]]


@dataclass
class Survey:
    files: list[Path]
    imported: bool
    sets: list[ProjectSet] = field(default_factory=list)
    unfollowed: list[Unresolved] = field(default_factory=list)
    unreadable: list[UnreadableFileError] = field(default_factory=list)
    raised: list[Finding] = field(default_factory=list)
    """The findings of toolsets that refused to be built while their modules were imported."""
    texts: dict[Path, str] = field(default_factory=dict)
    """The files that may hold an ignore comment."""
    has_other_tools: bool = False
    """Whether the project has tools outside the files asked for."""
    is_narrowed: bool = False
    """Whether only some of those files' tools are asked for."""

    @property
    def tools(self) -> list[ProjectTool]:
        return [tool for group in self.sets for tool in group.targets]


def survey(targets: Sequence[str], config: Config, *, importing: bool, with_neighbours: bool = False) -> Survey:
    """`with_neighbours` also reads the other tools of each set, for the rules that compare tools."""
    return _Surveyor(Selection(targets, config), config, importing).run(with_neighbours)


class _Surveyor:
    def __init__(self, selection: Selection, config: Config, importing: bool) -> None:
        self._selection = selection
        self._config = config
        self._result = Survey(selection.files, importing)
        self._index = ModuleIndex([*selection.files, *selection.context])
        self._discovery = Discovery(resolver := Resolver(self._index), config.decorators)
        self._source_reader = SourceReader(resolver)
        self._live_resolver = Resolver(self._index)
        self._live_reader = SourceReader(self._live_resolver)
        self._modules: dict[Path, ModuleType] = {}
        require = frozenset(REQUIRABLE if config.require is None else config.require)
        self._policy = Policy(require, frozenset(map(normal_title, config.omit)), frozenset(config.injected_types))

    def run(self, with_neighbours: bool) -> Survey:
        self._search()
        registrations = self._discovery.registrations()
        servers = {item.server for item in registrations if item.server}
        selection = self._selection
        self._planner = SetPlanner(self._config, selection.set_files, self._discovery.mounts, servers, selection.root)
        wanted = sorted(filter(self._is_wanted, registrations), key=self._rank)
        unfollowed = [
            item for item in self._discovery.unfollowed if selection.takes_whole(item.written.scope.module.path)
        ]

        if self._result.imported:
            placed = list(self._read_imported(wanted, unfollowed))
            unfollowed = [item for item in unfollowed if item.framework is not SCHEMAGEN or item.written.scope.parent]
        else:
            placed = [(self._read(item), self._memberships(item)) for item in wanted]
            self._require_attributes(wanted)
        self._result.unfollowed = list(map(_as_gap, unfollowed))
        self._result.has_other_tools = len(registrations) > len(wanted)

        keys = {key for _, memberships in placed for key, _ in memberships}
        if with_neighbours and self._result.has_other_tools:
            others = (item for item in registrations if not self._is_wanted(item))
            neighbours = [(item, [one for one in self._memberships(item) if one.key in keys]) for item in others]
            placed += [(replace(self._read(item), is_target=False), shared) for item, shared in neighbours if shared]
            placed.sort(key=lambda pair: pair[0].registration.rank if pair[0].registration else (pair[0].file, 0, 0))
        self._result.sets = _gather(placed)
        return self._result

    def _search(self) -> None:
        for path in self._selection.files:
            try:
                module = self._index.parse(path)
            except UnreadableFileError as error:
                self._result.unreadable.append(error)
                continue
            self._discovery.search(module)
            for attribute in self._selection.attributes.get(path, ()):
                self._discovery.take_variable(module, attribute)
            if "schemagen:" in module.text.lower():
                self._result.texts[path] = module.text
        for path in self._selection.context:
            with contextlib.suppress(OSError, UnreadableFileError):  # Such a file was not asked about.
                if path.is_file() and self._discovery.may_register(path.read_text("utf-8", errors="replace")):
                    self._discovery.search(self._index.parse(path))

    def _memberships(self, item: Registration) -> list[Membership]:
        files = {item.scope.module.path, *item.sites}
        return self._planner.memberships(files, item.server, has_server=bool(item.framework.methods))

    def _rank(self, item: Registration) -> Rank:
        """A named toolset has an order of its own."""
        names = (name for names in self._selection.attributes.values() for name in names)
        return next((item.ranks_in_holders[name] for name in names if name in item.ranks_in_holders), item.rank)

    def _is_wanted(self, item: Registration) -> bool:
        files = (item.scope.module.path, *item.sites)
        if any(map(self._selection.takes_whole, files)):
            return True
        return any(
            self._is_held_by(item, file, name) for file, names in self._selection.attributes.items() for name in names
        )

    def _is_held_by(self, item: Registration, file: Path, name: str) -> bool:
        servers = (item.server, *(key for key, _ in self._memberships(item)))
        if any(isinstance(server, Server) and (server.file, server.name) == (file, name) for server in servers):
            return True
        return name in item.holders or (item.scope.module.path == file and item.scope.names[:1] == (name,))

    def _require_attributes(self, wanted: Sequence[Registration]) -> None:
        for file, names in self._selection.attributes.items():
            for name in names:
                if not self._result.unreadable and not any(self._is_held_by(item, file, name) for item in wanted):
                    how = "Check the name." if self._result.imported else "Check the name, or use --import."
                    raise UsageError(f'{shown_path(file)}: no tool was found in "{name}". {how}')

    def _read(self, item: Registration) -> ProjectTool:
        module = self._modules.get(item.scope.module.path)
        reader = self._live_reader if module else self._source_reader
        settings = read_settings(reader.evaluator, item, self._policy, overrides_set=self._config.require is not None)
        spec = (read_imported(item, settings, module) if module else None) or reader.read(item, settings)
        return project_tool(spec, item, settings.delivery)

    def _read_imported(self, wanted: list[Registration], unfollowed: list[Unfollowed]) -> Iterator[Placed]:
        files = [file for item in wanted for file in (*sorted(item.sites), item.scope.module.path)]
        self._import([*self._selection.named_files, *files, *(item.written.scope.module.path for item in unfollowed)])
        wanted = [
            item for item in wanted if all(file in self._modules for file in (item.scope.module.path, *item.sites))
        ]
        wanted = [item for item in wanted if not is_never_defined(item, self._modules[item.scope.module.path])]
        live = tools_in_modules(item for item in self._modules.items() if self._selection.takes_whole(item[0]))
        by_origin = {origin_in_source(item): item for item in wanted}
        for file, names in self._selection.attributes.items():
            for name in names if file in self._modules else ():
                if held := tools_in_value(_attribute_of(self._modules[file], name, file), file):
                    live += held
                    wanted = [item for item in wanted if not self._is_held_by(item, file, name)]
                elif not any(self._is_held_by(item, file, name) for item in wanted):
                    raise UsageError(
                        f'{shown_path(file)}: "{name}" holds no tool. Name a Toolset, a function or a server.'
                    )
        yield from self._merged(wanted, live, by_origin)

    def _merged(
        self, wanted: list[Registration], live: list[LiveTool], known: dict[Origin, Registration]
    ) -> list[Placed]:
        """A toolset's real members stand in for what source says of them, and keep the toolset's order."""
        foreign = {origin_in_source(item) for item in wanted if item.framework is not SCHEMAGEN}
        live = [tool for tool in live if tool.origin not in foreign]
        origins = {tool.origin for tool in live}
        ranked = [
            (item.rank, (self._read(item), self._memberships(item)))
            for item in wanted
            if origin_in_source(item) not in origins
        ]
        for turn, tool in enumerate(live):
            item = known.get(tool.origin)
            try:
                spec = tool.read(self._policy, overrides_set=self._config.require is not None)
            except (TypeError, ValueError) as error:
                raise UsageError(f"{shown_path(tool.found_in)}: {error}.") from None
            memberships = self._planner.memberships([tool.found_in], None, has_server=False)
            is_listed = tool.member or not self._selection.takes_whole(tool.found_in)
            rank = (
                (tool.found_in, 0, turn) if is_listed else item.rank if item else (tool.found_in, tool.origin[1], turn)
            )
            ranked.append((rank, (project_tool(spec, item), memberships)))
        return [placed for _, placed in sorted(ranked, key=lambda pair: pair[0])]

    def _import(self, files: list[Path]) -> None:
        broken = {error.path for error in self._result.unreadable}
        for path in (file for file in dict.fromkeys(files) if file not in broken):
            try:
                self._modules[path] = import_file(path)
                self._live_resolver.imported[path] = vars(self._modules[path])
            except UnreadableFileError as error:
                self._result.unreadable.append(error)
            except DefinitionError as error:
                self._result.raised += error.findings


def _attribute_of(module: ModuleType, name: str, file: Path) -> object:
    try:
        return functools.reduce(getattr, name.split("."), module)
    except AttributeError:
        raise UsageError(
            f'{shown_path(file)}: the module has no attribute "{name}".{did_you_mean(name, vars(module))}'
        ) from None


def _as_gap(item: Unfollowed) -> Unresolved:
    node, scope = item.written
    reason = f"cannot follow the registration of `{clip(ast.unparse(node), 60)}`: {item.reason}"
    return Unresolved(reason, str(scope.module.path), Span.at(node.lineno, node.col_offset + 1))


def _gather(placed: Sequence[Placed]) -> list[ProjectSet]:
    members: dict[str | Server | Path, list[ProjectTool]] = {}
    for tool, memberships in placed:
        for key, prefix in memberships:
            members.setdefault(key, []).append(tool.with_prefix(prefix))
    names = set_names(members)
    return [ProjectSet(names[key], tuple(tools), not isinstance(key, Path)) for key, tools in members.items()]
