"""One place in source where something becomes a tool, with the syntax that reading it needs."""

import ast
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from schemagen.frameworks import Framework
from schemagen.frameworks.own import FRAMEWORK as SCHEMAGEN
from schemagen.model import Unresolved
from schemagen.source.scoping.scopes import Doubt, Function, Scope, is_static
from schemagen.source.summary import Location, RegistrationSummary, Server, Site
from schemagen.syntax import FunctionNode, first_line, span_of

SPREAD = "**"
"""The option that holds keywords which are spread from a mapping."""
ADAPTED = "<adapted>"
"""The option that says that a tool is handed to its framework through `adapt`."""


class ScopedExpr(NamedTuple):
    """An expression and the scope that its names belong to."""

    node: ast.expr
    scope: Scope

    def unresolved(self, reason: str) -> Unresolved:
        """A report that something about this expression cannot be read."""
        module = self.scope.module
        return Unresolved(reason, str(module.path), span_of(self.node, module.lines))


@dataclass(frozen=True)
class Registration:
    """A function, a class or a literal, and what one decorator, call or list says of it."""

    node: FunctionNode | ast.ClassDef | ast.expr
    scope: Scope
    """The scope that `node` stands in."""
    framework: Framework = SCHEMAGEN
    options: Mapping[str, ScopedExpr] = field(default_factory=dict)
    """By our own names for them."""
    server: Server | None = None
    server_parameter: Location | None = None
    """The parameter through which its server arrives, if it does."""
    holders: frozenset[str] = frozenset()
    """The variables, such as a `Toolset`'s, that hold the tool."""
    is_listing: bool = False
    """Whether it was only named in a list of tools."""
    is_conditional: bool = False
    is_presumed: bool = False
    """Whether only its decorator's name says that it is a tool."""
    variables: tuple[ScopedExpr, ...] = ()
    """The variables that lead to it. Another file may rebind or change them."""

    doubt: Doubt | None = None
    """Why a function's name may stand for something else where it is registered."""
    decorators: tuple[ast.expr, ...] | None = None
    """Those of a function's decorators that run before it is registered. None for all."""
    applied: tuple[ScopedExpr, ...] = ()
    """The decorators that are called on it in an expression, as in `register(timed(function))`."""
    takes_context: bool = False
    """Whether its first parameter gets the framework's context."""
    bound_count: int = 0
    bound_names: frozenset[str] = frozenset()
    is_wrapped: bool = False
    """Whether what is registered is another function that takes this one's definition."""

    run_method: Function | None = None
    """For a class, the method that runs the tool."""
    may_be_base: bool = False
    """Whether it is an unfinished class, which is no tool if another class derives from it."""
    statement_line: int = 0
    """For a literal, the line of its statement. The literals of one statement are sent together."""

    @property
    def function(self) -> Function | None:
        """The function that runs the tool, if it is known."""
        return Function(self.node, self.scope, self.doubt) if isinstance(self.node, FunctionNode) else self.run_method

    @property
    def is_method(self) -> bool:
        """Whether Python supplies the first argument of its function."""
        function = self.function
        return function is not None and function.scope.is_class and not is_static(function.node)

    @property
    def is_in_branch(self) -> bool:
        """Whether it is defined under a module's `if` or `try`, and so perhaps not at all."""
        return isinstance(self.node, ast.stmt) and self.scope.parent is None and self.node.col_offset > 0

    def summary(self, site: Site, expression: Location, written_name: str | None) -> RegistrationSummary:
        """The part of it that is plain data."""
        enclosing = self.scope.node
        return RegistrationSummary(
            site=site,
            expression=expression,
            definition=location_of(self.node, self.scope),
            framework=self.framework.name,
            is_ours=self.framework is SCHEMAGEN,
            needs_server=bool(self.framework.methods),
            function_name=getattr(self.node, "name", ""),
            enclosing_names=self.scope.names,
            enclosing_class=location_of(enclosing, self.scope) if isinstance(enclosing, ast.ClassDef) else None,
            written_name=written_name,
            server=self.server,
            server_parameter=self.server_parameter,
            holders=tuple(sorted(self.holders)),
            is_listing=self.is_listing,
            is_conditional=self.is_conditional,
            may_be_base=self.may_be_base,
            is_presumed=self.is_presumed,
        )


def location_of(node: ast.stmt | ast.expr | ast.arg, scope: Scope) -> Location:
    """Where a node of this scope's file begins."""
    line = first_line(node) if isinstance(node, FunctionNode | ast.ClassDef) else node.lineno
    return Location(scope.module.path, line, node.col_offset)


def written_entries(written: ScopedExpr) -> dict[str, ScopedExpr]:
    """The entries of a dict display that have a text as their key, or the keywords of a call."""
    node, scope = written
    entries = {}
    if isinstance(node, ast.Call):
        entries = {keyword.arg: keyword.value for keyword in node.keywords if keyword.arg}
    elif isinstance(node, ast.Dict):
        for key, value in zip(node.keys, node.values, strict=True):
            if isinstance(key, ast.Constant) and isinstance(key.value, str):
                entries[key.value] = value
    return {key: ScopedExpr(value, scope) for key, value in entries.items()}


def written_properties(schema: ScopedExpr) -> dict[str, ScopedExpr]:
    """The properties of a schema that is written out, also in Bedrock's format."""
    entries = written_entries(written_entries(schema).get("json", schema))
    return written_entries(entries["properties"]) if "properties" in entries else entries


def constant_at(value: object, place: ScopedExpr) -> ScopedExpr:
    """An expression that has a value which is at hand, and the place of another. Its `kind` tells it from a literal."""
    constant = ast.Constant(value, kind="computed")  # type: ignore[arg-type]
    return ScopedExpr(ast.copy_location(constant, place.node), place.scope)
