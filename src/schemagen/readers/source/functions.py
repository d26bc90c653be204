"""What makes a function differ, by the time it is registered, from what its `def` says."""

import ast
import enum
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from schemagen.readers.source.callees import Callee, Slot, callees_of, receivers, returned_values
from schemagen.readers.source.choosing import doubt_of
from schemagen.readers.source.evaluation import shown
from schemagen.readers.source.references import ANY, NAMESPACE, Steps
from schemagen.readers.source.resolver import Resolver
from schemagen.readers.source.scopes import Definition, Doubt, External, Scope, Symbol
from schemagen.syntax import FunctionNode, dotted_name

DEFINING_ATTRIBUTES = (
    *("__doc__", "__name__", "__signature__", "__annotations__"),
    *("__defaults__", "__kwdefaults__", "__wrapped__", "__code__"),
)
_COPYING_FUNCTIONS = ("wraps", "update_wrapper")
_BASES_WITHOUT_METHODS = ("abc.ABC", "builtins.object", "typing.Generic", "typing.Protocol")


class Alteration(enum.Enum):
    REBOUND = enum.auto()
    """Its name may stand for something else where it is used."""
    ATTRIBUTE_SET = enum.auto()
    """Something sets its docstring, name or signature."""
    NOT_WRAPPED = enum.auto()
    """A decorator of the project puts another function in its place, without `functools.wraps`."""
    REPLACED = enum.auto()
    """A decorator of the project returns something that source cannot tell."""


class FunctionChange(NamedTuple):
    kind: Alteration
    reason: str
    """A clause for a message, such as "the decorator timed sets its __doc__"."""
    attribute: str | None = None
    """For `ATTRIBUTE_SET`, one of `DEFINING_ATTRIBUTES`."""
    replacement: Definition | None = None
    """For `NOT_WRAPPED`, the function that a framework sees in its place."""


class InheritedDocstring(NamedTuple):
    """With neither field, no base has a docstring for the method."""

    method: Definition | None = None
    """The overridden method whose docstring is taken."""
    unread_base: Symbol | None = None
    """A base that comes first and whose source cannot be read, so that the docstring is unknown."""


def function_changes(
    resolver: Resolver, function: Definition, decorators: Sequence[ast.expr] | None = None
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
    for attribute in _attributes_set(resolver.writes.into(function)):
        if attribute not in explained:
            changes.append(FunctionChange(Alteration.ATTRIBUTE_SET, f"an assignment sets its {attribute}", attribute))
    return list(dict.fromkeys(changes))


def later_rebinding(resolver: Resolver, function: Definition) -> FunctionChange | None:
    """Why a function's name may stand for something else once its module or class has run. None if it cannot."""
    name, scope = function.node.name, function.scope
    final = resolver.variables.chosen(name, scope.bindings[name], scope, use=None)
    if final == function and not doubt_of(final):
        return None
    return FunctionChange(Alteration.REBOUND, f"{name} {Doubt.REBOUND.value}")


def inherited_docstring(resolver: Resolver, method: Definition) -> InheritedDocstring:
    """Where a method without a docstring gets one from, as `inspect.getdoc` finds it. Installed bases count."""
    body = method.scope
    if not isinstance(body.node, ast.ClassDef) or body.parent is None:
        return InheritedDocstring()
    name = method.node.name
    for base in resolver.lineage(Definition(body.node, body.parent), into_installed=True)[1:]:
        if isinstance(base, External) and base.dotted.replace("typing_extensions", "typing") in _BASES_WITHOUT_METHODS:
            continue
        if not isinstance(base, Definition) or base.doubt:
            return InheritedDocstring(unread_base=base)
        if name not in base.body.bindings:
            continue
        overridden = resolver.member(base, name)
        if not isinstance(overridden, Definition) or _may_lose_docstring(resolver, overridden):
            return InheritedDocstring(unread_base=base)
        if ast.get_docstring(overridden.node) is not None:
            return InheritedDocstring(method=overridden)
    return InheritedDocstring()


def _may_lose_docstring(resolver: Resolver, method: Definition) -> bool:
    return any(change.attribute in (None, "__doc__") for change in function_changes(resolver, method))


def _attributes_set(writes: set[Steps]) -> list[str]:
    """The defining attributes among some writes. A method's are set through its `__func__`."""
    written = set()
    for steps in writes:
        if steps[0] == "__func__":
            steps = steps[1:]
        if steps in ((ANY,), (NAMESPACE,)):
            return list(DEFINING_ATTRIBUTES)
        # Of these attributes only the dicts can be changed in place.
        if len(steps) == 1 or steps[:1] in (("__annotations__",), ("__kwdefaults__",)):
            written.add(steps[0])
    return [attribute for attribute in DEFINING_ATTRIBUTES if attribute in written]


def changes_by_decorator(resolver: Resolver, decorator: ast.expr, scope: Scope) -> Iterator[FunctionChange]:
    written = decorator
    if isinstance(decorator, ast.Call):
        written = decorator.func
    subject = f"the decorator {shown(written)}"
    symbol = resolver.follow(decorator, scope)
    if isinstance(symbol, Definition) and isinstance(symbol.node, ast.ClassDef):
        yield FunctionChange(Alteration.REPLACED, f"{subject} puts an object in its place")
        return
    for callee in callees_of(resolver, decorator, scope):
        for receiver in receivers(callee, Slot(position=0)):
            for attribute in _attributes_set(resolver.writes.into_parameter(callee, receiver)):
                yield FunctionChange(Alteration.ATTRIBUTE_SET, f"{subject} sets its {attribute}", attribute)
        for value in returned_values(callee):
            yield from _changes_by_result(resolver, value, callee, subject)


def _changes_by_result(resolver: Resolver, value: ast.expr, callee: Callee, subject: str) -> Iterator[FunctionChange]:
    """What follows from one thing that a decorator returns."""
    result = resolver.follow(value, callee.body)
    if isinstance(value, ast.Lambda):
        yield FunctionChange(Alteration.REPLACED, f"{subject} puts a lambda in its place")
    if not isinstance(result, Definition) or not isinstance(result.node, FunctionNode):
        return
    if _takes_function_itself(resolver, result, callee):
        return
    copied = _attributes_copied(result)
    if not _is_wrapped(result) and not copied:
        reason = f"{subject} puts its function {result.node.name} in its place, without functools.wraps"
        yield FunctionChange(Alteration.NOT_WRAPPED, reason, replacement=result)
        return
    attributes = _attributes_set({steps for steps in resolver.writes.into(result) if steps != (ANY,)})
    for attribute in attributes:
        if attribute not in copied:
            yield FunctionChange(Alteration.ATTRIBUTE_SET, f"{subject} sets its {attribute}", attribute)
    if not _is_wrapped(result) and not {"__signature__", "__wrapped__"} & set(attributes):
        reason = f"{subject} puts its function {result.node.name} in its place, without the signature"
        yield FunctionChange(Alteration.NOT_WRAPPED, reason, replacement=result)


def _takes_function_itself(resolver: Resolver, result: Definition, callee: Callee) -> bool:
    """Whether a returned function is itself a decorator, as from one that works with and without arguments."""
    assert isinstance(result.node, FunctionNode)
    name = result.node.name
    decorated = {receiver.name for receiver in receivers(callee, Slot(position=0))}
    for (node, above), _ in callee.body.mentions(name):
        call = above and above.node
        if isinstance(call, ast.Call) and call.func is node and decorated & set(map(dotted_name, call.args)):
            return True
    return False


def _is_wrapped(wrapper: Definition) -> bool:
    """Whether `functools.wraps` or `update_wrapper` is applied to a function."""
    calls: list[ast.AST] = list(wrapper.node.decorator_list)
    calls += [above.node for (_, above), _ in wrapper.scope.mentions(wrapper.node.name) if above]
    for call in calls:
        while isinstance(call, ast.Call):
            call = call.func
            if dotted_name(call).rpartition(".")[2] in _COPYING_FUNCTIONS:
                return True
    return False


def _attributes_copied(wrapper: Definition) -> set[str]:
    """The attributes that are set as in `wrapper.__doc__ = function.__doc__`, which is `functools.wraps` by hand."""
    copied = set()
    for statement in wrapper.scope.statements:
        match statement:
            case ast.Assign(
                targets=[ast.Attribute(value=ast.Name(id=name), attr=target)], value=ast.Attribute(attr=source)
            ):
                if name == wrapper.node.name and target == source:
                    copied.add(target)
    return copied
