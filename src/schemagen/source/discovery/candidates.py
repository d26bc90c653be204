"""An expression on the way from a registration to its tool, and the scopes of a loop's turns."""

import ast
import copy
from collections.abc import Mapping
from typing import NamedTuple

from schemagen.source.scoping.scopes import Assignment, Opaque, Scope
from schemagen.source.tools.registrations import ScopedExpr


class Candidate(NamedTuple):
    """An expression that something may stand for, and what was passed on the way to it."""

    node: ast.expr
    scope: Scope
    is_conditional: bool = False
    variables: tuple[ScopedExpr, ...] = ()
    blamed: ScopedExpr | None = None
    """The expression to name if this leads to no tool, where that is not `node` itself."""
    is_unopened: bool = False
    """Whether it is not an item, but a collection whose items are not known."""
    depth: int = 0

    @property
    def written(self) -> ScopedExpr:
        return ScopedExpr(self.node, self.scope)

    def at(self, node: ast.expr, scope: Scope | None = None) -> "Candidate":
        """One step on, to an expression that is as good to name in a message."""
        return self._replace(node=node, scope=scope or self.scope, is_unopened=False, depth=self.depth + 1)

    def inside(self, node: ast.expr, scope: Scope | None = None) -> "Candidate":
        """One step on, to a part of what a message should name."""
        return self.at(node, scope)._replace(blamed=self.blamed or self.written)

    def as_conditional(self) -> "Candidate":
        return self._replace(is_conditional=True)


def scope_with(values: Mapping[str, ScopedExpr], outer: Scope) -> Scope:
    """A scope in which these names stand for these expressions."""
    # The evaluator remembers a variable's value by its node, and one node may be bound in several ways.
    return outer.with_names({name: Assignment(name, copy.copy(node), scope) for name, (node, scope) in values.items()})


def scope_with_unknown(target: ast.expr, outer: Scope) -> Scope:
    """A scope in which the variables of a loop are known to be unknown."""
    names = [node.id for node in ast.walk(target) if isinstance(node, ast.Name)]
    return outer.with_names({name: Opaque(f"{name} is computed") for name in names})
