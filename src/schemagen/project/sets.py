"""Group tools into the sets that reach a model together."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from schemagen.project.config import Config
from schemagen.project.selection import Selection
from schemagen.source.layout import KindOf, project_root
from schemagen.source.summary import Mount, Server


class DefinitionsFile(NamedTuple):
    """A JSON file, whose tools are a set."""

    path: Path


SetKey = str | Server | DefinitionsFile | Path
"""A set's own name, a server, a JSON file, or a project's folder."""
_MAX_MOUNTINGS = 100


class Membership(NamedTuple):
    """A set that a tool is in, and the prefix that it has there."""

    key: SetKey
    prefix: str = ""


class SetPlanner:
    """Says which sets a tool is in: a configured one, else its outermost server, else its project."""

    def __init__(
        self, config: Config, selection: Selection, mounts: Sequence[Mount], servers: Iterable[Server], kind_of: KindOf
    ) -> None:
        """`servers` are those that hold tools."""
        self._config = config
        self._set_files = selection.set_files
        self._mounts_of: dict[Server, list[Mount]] = {}
        for mount in mounts:
            self._mounts_of.setdefault(mount.child, []).append(mount)
        self._project_of = cache(lambda folder: project_root(folder, kind_of) or selection.root)
        self.memberships = cache(self._memberships)  # A file's tools nearly always go together.
        self._outermost: dict[Path, set[SetKey]] = {}
        for server in servers:
            keys = self._outermost.setdefault(self._project_of(server.file.parent), set())
            keys.update(membership.key for membership in self._mounted(server))

    def _memberships(self, files: tuple[Path, ...], server: Server | None, *, needs_server: bool) -> list[Membership]:
        """The sets of a tool that these files define or register.

        `needs_server` with no `server` means that the tool is registered on one that arrives as an argument.
        """
        mounted = self._mounted(server)
        if memberships := self._configured(files, mount_prefix=mounted[0].prefix if mounted else "") or mounted:
            return memberships
        project = self._project_of(min(files).parent)
        servers = self._outermost.get(project, set())
        return list(map(Membership, servers)) if needs_server and len(servers) == 1 else [Membership(project)]

    def memberships_of_json(self, file: Path) -> list[Membership]:
        """The sets of the tools in a JSON file: those that the config puts it in, else one of its own."""
        return self._configured((file,), mount_prefix="") or [Membership(DefinitionsFile(file))]

    def _configured(self, files: tuple[Path, ...], *, mount_prefix: str) -> list[Membership]:
        names = [name for name, members in self._set_files.items() if not members.isdisjoint(files)]
        return [Membership(name, self._config.sets[name].prefix or mount_prefix) for name in names]

    def possible_sets(self, file: Path, servers: Sequence[Server]) -> set[SetKey]:
        """The sets that an unread tool of this file may be in, given the servers that it is known to be on."""
        if servers:
            return {found.key for server in servers for found in self.memberships((file,), server, needs_server=True)}
        keys = {found.key for found in self.memberships((file,), None, needs_server=False)}
        project = self._project_of(file.parent)
        if project in keys:
            keys |= self._outermost.get(project, set())
        return keys

    def sets_in_doubt(self, memberships: Iterable[Membership]) -> set[SetKey]:
        """A project's own set and its servers, if a tool that is on one of these was put in the former."""
        projects = [key for key, _ in memberships if isinstance(key, Path) and key in self._outermost]
        return {key for project in projects for key in (project, *self._outermost[project])}

    def _mounted(self, server: Server | None) -> list[Membership]:
        """The outermost servers that serve this one's tools, and the prefix that each gives them."""
        if server is None:
            return []
        found = []
        pending = [(server, "", frozenset({server}))]
        for _ in range(_MAX_MOUNTINGS):
            if not pending:
                break
            current, prefix, seen = pending.pop()
            mounts = [mount for mount in self._mounts_of.get(current, ()) if mount.parent not in seen]
            if not mounts:
                found.append(Membership(current, prefix))
            pending += [(mount.parent, mount.prefix + prefix, seen | {mount.parent}) for mount in reversed(mounts)]
        return found or [Membership(server)]


def set_names(keys: Collection[SetKey]) -> dict[SetKey, str]:
    """The shortest names that tell the sets apart: `mcp`, else `server.mcp`, else `shop.server.mcp`."""
    choices = {key: _names_for(key) for key in keys}
    names = {key: next(options) for key, options in choices.items()}
    while clashing := {name for name, uses in Counter(names.values()).items() if uses > 1}:
        longer = {key: next(choices[key], None) for key, name in names.items() if name in clashing}
        if not any(longer.values()):
            numbered = {key: f"{name}-{index}" for index, (key, name) in enumerate(names.items()) if name in clashing}
            return names | numbered
        names |= {key: name for key, name in longer.items() if name}
    return names


def _names_for(key: SetKey) -> Iterator[str]:
    """Ever longer names for a set."""
    if isinstance(key, str):
        parts: tuple[str, ...] = (key,)
    elif isinstance(key, DefinitionsFile):
        parts = key.path.with_suffix("").parts[1:]
    elif isinstance(key, Path):
        parts = key.parts[1:] or ("project",)
    else:
        parts = (*key.file.with_suffix("").parts[1:], *key.within, key.name)
    return (".".join(parts[-length:]) for length in range(1, len(parts) + 1))
