"""One place in source where a function becomes a tool, with the syntax that reading it needs."""

import ast
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from schemagen.frameworks import Framework
from schemagen.frameworks.own import FRAMEWORK as SCHEMAGEN
from schemagen.readers.source.scopes import Scope
from schemagen.readers.source.summary import Location, RegistrationSummary, Server, Site
from schemagen.syntax import FunctionNode, first_line


class ScopedExpr(NamedTuple):
    """An expression and the scope that its names belong to."""

    node: ast.expr
    scope: Scope


@dataclass(frozen=True)
class Registration:
    """A function, and what one decorator, call or list says of it."""

    node: FunctionNode
    scope: Scope
    """The scope that the function is defined in."""
    framework: Framework
    server: Server | None = None
    server_parameter: Location | None = None
    """The parameter through which its server arrives, if it does."""
    options: Mapping[str, ScopedExpr] = field(default_factory=dict)
    """By our own names for them. `**` holds keywords that are spread from a mapping."""
    bound_count: int = 0
    bound_names: frozenset[str] = frozenset()
    holders: frozenset[str] = frozenset()
    """The variables, such as a `Toolset`'s, that hold the tool."""
    is_wrapped: bool = False
    """Whether what is registered is another function that takes this one's definition."""
    is_listing: bool = False
    """Whether the function was only named in a list of tools."""

    @property
    def is_conditional(self) -> bool:
        """Whether it is defined under a module's `if` or `try`, and so perhaps not at all."""
        return self.scope.parent is None and self.node.col_offset > 0

    def summary(self, site: Site, expression: Location) -> RegistrationSummary:
        """The part of it that is plain data."""
        enclosing_class = written_name = None
        if isinstance(self.scope.node, ast.ClassDef):
            enclosing_class = location_of(self.scope.node, self.scope)
        if "name" in self.options:
            written_name = ast.dump(self.options["name"].node)
        return RegistrationSummary(
            site=site,
            expression=expression,
            definition=location_of(self.node, self.scope),
            framework=self.framework.name,
            is_ours=self.framework is SCHEMAGEN,
            needs_server=bool(self.framework.methods),
            enclosing_names=self.scope.names,
            enclosing_class=enclosing_class,
            written_name=written_name,
            server=self.server,
            server_parameter=self.server_parameter,
            holders=tuple(sorted(self.holders)),
            is_listing=self.is_listing,
        )


def location_of(node: ast.stmt | ast.expr | ast.arg, scope: Scope) -> Location:
    """Where a node of this scope's file begins."""
    if isinstance(node, FunctionNode | ast.ClassDef):
        return Location(scope.module.path, first_line(node), node.col_offset)
    return Location(scope.module.path, node.lineno, node.col_offset)
