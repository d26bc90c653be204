"""Group tools into the sets that reach a model together."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from schemagen.project.config import Config
from schemagen.readers.source.modules import project_root
from schemagen.readers.source.servers import Mount, Server

_MAX_MOUNTINGS = 100


class Membership(NamedTuple):
    key: str | Server | Path
    """A configured set's name, a server, or a project's folder."""
    prefix: str


class SetPlanner:
    def __init__(
        self,
        config: Config,
        set_files: Mapping[str, Collection[Path]],
        mounts: Sequence[Mount],
        servers: Collection[Server],
        fallback_root: Path,
    ) -> None:
        """`servers` are those that hold tools. `fallback_root` is the project of files that have none."""
        self._config = config
        self._set_files = set_files
        self._parents: dict[Server, list[Mount]] = {}
        for mount in dict.fromkeys(mounts):
            self._parents.setdefault(mount.child, []).append(mount)
        self._project_of = cache(lambda folder: project_root(folder / "_") or fallback_root)
        self._roots: dict[Path, set[str | Server | Path]] = {}
        for server in servers:
            self._roots.setdefault(self._project_of(server.file.parent), set()).update(
                key for key, _ in self._mounted(server)
            )

    def memberships(self, files: Collection[Path], server: Server | None, *, has_server: bool) -> list[Membership]:
        """`has_server` with no `server` means that the tool is registered on one that arrives as an argument."""
        mounted = self._mounted(server) if server else []
        named = [name for name, members in self._set_files.items() if any(file in members for file in files)]
        if named:
            inner = mounted[0].prefix if mounted else ""
            return [Membership(name, self._config.sets[name].prefix or inner) for name in named]
        if mounted:
            return mounted
        project = self._project_of(min(files).parent)
        roots = self._roots.get(project, set())
        return [Membership(next(iter(roots)) if has_server and len(roots) == 1 else project, "")]

    def _mounted(self, server: Server) -> list[Membership]:
        """The outermost servers that serve this one's tools, and the prefix that each gives them."""
        found = []
        pending: list[tuple[Server, str, frozenset[Server]]] = [(server, "", frozenset({server}))]
        for _ in range(_MAX_MOUNTINGS):
            if not pending:
                break
            current, prefix, seen = pending.pop()
            mounts = [mount for mount in self._parents.get(current, ()) if mount.parent not in seen]
            found += [] if mounts else [Membership(current, prefix)]
            pending += [(mount.parent, mount.prefix + prefix, seen | {mount.parent}) for mount in reversed(mounts)]
        return found or [Membership(server, "")]


def set_names(keys: Collection[str | Server | Path]) -> dict[str | Server | Path, str]:
    """The shortest names that tell the sets apart: `mcp`, else `server.mcp`, else `shop.server.mcp`."""
    choices = {key: _names_for(key) for key in keys}
    names = {key: next(options) for key, options in choices.items()}
    while clashing := [name for name, uses in Counter(names.values()).items() if uses > 1]:
        longer = {key: next(choices[key], None) for key, name in names.items() if name in clashing}
        if not any(longer.values()):
            return {
                key: f"{name}-{index}" if name in clashing else name for index, (key, name) in enumerate(names.items())
            }
        names |= {key: name for key, name in longer.items() if name}
    return names


def _names_for(key: str | Server | Path) -> Iterator[str]:
    if isinstance(key, str):
        parts: tuple[str, ...] = (key,)
    elif isinstance(key, Path):
        parts = key.parts[1:] or ("project",)
    else:
        parts = (*key.file.with_suffix("").parts[1:], *key.within, key.name)
    return (".".join(parts[-length:]) for length in range(1, len(parts) + 1))
