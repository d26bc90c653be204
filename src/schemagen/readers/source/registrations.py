"""One place in source where a function becomes a tool, and how several such places combine."""

import ast
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from schemagen.frameworks import SCHEMAGEN, Framework
from schemagen.readers.source.scopes import Scope
from schemagen.readers.source.servers import Server
from schemagen.syntax import FunctionNode

Rank = tuple[Path, int, int]


class ScopedExpr(NamedTuple):
    """An expression and the scope that its names belong to."""

    node: ast.expr
    scope: Scope


@dataclass(frozen=True)
class Registration:
    node: FunctionNode
    scope: Scope
    """The scope that the function is defined in."""
    framework: Framework
    server: Server | None = None
    server_parameter: ast.arg | None = None
    """Set in place of `server` until the calls that pass one are known."""
    options: Mapping[str, ScopedExpr] = field(default_factory=dict)
    """By our own names for them. `**` holds keywords that are spread from a mapping."""
    bound_count: int = 0
    bound_names: frozenset[str] = frozenset()
    holders: frozenset[str] = frozenset()
    """The variables, such as a `Toolset`'s, that hold the tool."""
    sites: frozenset[Path] = frozenset()
    """The files that register it."""
    rank: Rank = (Path(), 0, 0)
    """The file, line and turn of its registration, which give tools their order."""
    ranks_in_holders: Mapping[str, Rank] = field(default_factory=dict)
    is_wrapped: bool = False
    """Whether what is registered is another function that takes this one's definition."""
    is_listing: bool = False
    """Whether the function was only named in a list of tools."""

    @property
    def is_conditional(self) -> bool:
        """Whether it is defined under a module's `if` or `try`, and so perhaps not at all."""
        return self.scope.parent is None and self.node.col_offset > 0


class Unfollowed(NamedTuple):
    """A registration whose function could not be found."""

    written: ScopedExpr
    reason: str
    framework: Framework


def combine(registrations: Iterable[Registration]) -> list[Registration]:
    """One registration a tool. A function marked by us and registered with a framework is one tool, not two."""
    by_function: dict[FunctionNode, list[Registration]] = {}
    for registration in registrations:
        by_function.setdefault(registration.node, []).append(registration)
    tools = (tool for group in by_function.values() for tool in _combine_for_one_function(group))
    return sorted(tools, key=lambda tool: tool.rank)


def _combine_for_one_function(group: list[Registration]) -> Iterator[Registration]:
    served = {item.framework for item in group if item.server and not item.is_listing}
    own = [item for item in group if item.framework is not SCHEMAGEN and not item.is_listing]
    own = [item for item in own if item.server or item.framework not in served]
    shared = [item for item in group if not any(item is other for other in own)]
    if not own:
        own = [next((item for item in shared if item.is_listing), shared[0])]
    options = {name: written for item in shared for name, written in item.options.items()}
    ranks = {holder: item.rank for item in group for holder in item.holders}
    sites = frozenset(item.rank[0] for item in group)
    seen = set()
    for item in own:
        name = item.options.get("name")
        if (key := (item.server, name and ast.dump(name.node))) not in seen:  # Both arms of an `if` may register it.
            seen.add(key)
            yield replace(
                item, options={**options, **item.options}, holders=frozenset(ranks), ranks_in_holders=ranks, sites=sites
            )
