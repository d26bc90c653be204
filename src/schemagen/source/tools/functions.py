"""What makes a function differ, by the time it is registered, from what its `def` says."""

import ast
from collections.abc import Sequence
from typing import NamedTuple

from schemagen.source.effects.references import ANY, Steps
from schemagen.source.names.choosing import doubt_of
from schemagen.source.names.resolver import Resolver
from schemagen.source.scoping.scopes import Class, Doubt, External, Function, Scope, Symbol
from schemagen.source.tools.alterations import DEFINING_ATTRIBUTES, Alteration, FunctionChange, attributes_set
from schemagen.source.tools.decorators import DecoratorReader

_BASES_WITHOUT_METHODS = ("abc.ABC", "builtins.object", "typing.Generic", "typing.Protocol")


class InheritedDocstring(NamedTuple):
    """With neither field, no base has a docstring for the method."""

    method: Function | None = None
    """The overridden method whose docstring is taken."""
    unread_base: Symbol | None = None
    """A base that comes first and whose source cannot be read, so that the docstring is unknown."""


def function_changes(
    resolver: Resolver, function: Function, decorators: Sequence[ast.expr] | None = None
) -> list[FunctionChange]:
    """Why a function may not be what its `def` says. Empty if it surely is.

    Pass the symbol as the resolver gave it, since its doubt tells whether the name was rebound there.
    `decorators` are those that run before the registration; by default, all.
    """
    node = function.node
    changes = []
    if function.doubt:
        changes.append(FunctionChange(Alteration.REBOUND, f"{node.name} {function.doubt.value}"))
    if decorators is None:
        decorators = node.decorator_list
    for decorator in decorators:
        changes += changes_by_decorator(resolver, decorator, function.scope)
    explained = {change.attribute for change in changes}
    for attribute in attributes_set(resolver.writes.into(function) | _writes_through_getattr(resolver, function)):
        if attribute not in explained:
            changes.append(FunctionChange(Alteration.ATTRIBUTE_SET, f"an assignment sets its {attribute}", attribute))
    return list(dict.fromkeys(changes))


def _writes_through_getattr(resolver: Resolver, function: Function) -> set[Steps]:
    """The writes into a method that is reached by a computed name, as in `getattr(Tools, name).__doc__ = text`."""
    body = function.scope
    if not isinstance(body.node, ast.ClassDef) or body.parent is None or not body.module.lines_with("getattr("):
        return set()
    writes = resolver.writes.into(Class(body.node, body.parent))
    return {steps[1:] for steps in writes if steps[0] == ANY and steps[-1] in DEFINING_ATTRIBUTES}


def changes_by_decorator(resolver: Resolver, decorator: ast.expr, scope: Scope) -> list[FunctionChange]:
    """What one decorator, written in this scope, does to any function."""
    return list(DecoratorReader(resolver, decorator, scope).changes())


def later_rebinding(resolver: Resolver, function: Function) -> FunctionChange | None:
    """Why a function's name may stand for something else once its module or class has run. None if it cannot."""
    name, scope = function.node.name, function.scope
    final = resolver.variables.chosen(name, scope.bindings[name], scope, use=None)
    if final == function and not doubt_of(final):
        return None
    return FunctionChange(Alteration.REBOUND, f"{name} {Doubt.REBOUND.value}")


def inherited_docstring(resolver: Resolver, method: Function) -> InheritedDocstring:
    """Where a method without a docstring gets one from, as `inspect.getdoc` finds it. Installed bases count."""
    body = method.scope
    if not isinstance(body.node, ast.ClassDef) or body.parent is None:
        return InheritedDocstring()
    name = method.node.name
    for base in resolver.lineage(Class(body.node, body.parent), into_installed=True)[1:]:
        if isinstance(base, External) and base.dotted.replace("typing_extensions", "typing") in _BASES_WITHOUT_METHODS:
            continue
        if not isinstance(base, Class) or base.doubt:
            return InheritedDocstring(unread_base=base)
        if name not in base.body.bindings:
            continue
        overridden = resolver.member(base, name)
        if not isinstance(overridden, Function) or _may_lose_docstring(resolver, overridden):
            return InheritedDocstring(unread_base=base)
        if ast.get_docstring(overridden.node) is not None:
            return InheritedDocstring(method=overridden)
    return InheritedDocstring()


def _may_lose_docstring(resolver: Resolver, method: Function) -> bool:
    return any(change.attribute in (None, "__doc__") for change in function_changes(resolver, method))
