"""The ways in which a function comes to differ from what its `def` says.

The decorators of other packages are taken to keep it as it is.
"""

import ast
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from schemagen.source.effects.callees import Callee, Slot, callees_of, receivers, returned_values, slot_of
from schemagen.source.effects.references import ANY, NAMESPACE, Steps
from schemagen.source.installed import is_known_package
from schemagen.source.names.choosing import doubt_of
from schemagen.source.names.resolver import Resolver
from schemagen.source.scoping.scopes import Assignment, Class, Doubt, External, Function, Scope, Symbol
from schemagen.source.values.evaluation import shown
from schemagen.syntax import dotted_name, last_name, uncalled

DEFINING_ATTRIBUTES = (
    *("__doc__", "__name__", "__signature__", "__annotations__"),
    *("__defaults__", "__kwdefaults__", "__wrapped__", "__code__"),
)
_USE_WRAPS = "Put @functools.wraps(function) on the decorator's inner function, or the model is shown that one."
_DICT_ATTRIBUTES = ("__annotations__", "__kwdefaults__")
_BASES_WITHOUT_METHODS = ("abc.ABC", "builtins.object", "typing.Generic", "typing.Protocol")
_COPYING_FUNCTIONS = ("wraps", "update_wrapper")


class FunctionChange(NamedTuple):
    reason: str
    """A clause for a message, such as "the decorator timed sets its __doc__"."""
    attribute: str | None = None
    """The one of `DEFINING_ATTRIBUTES` that is set, if that is the change."""
    remedy: str = ""
    """What to do about it, where importing would not help."""
    is_rebinding: bool = False
    """Whether its name may stand for something else where it is used."""


def _attributes_set(writes: set[Steps]) -> list[str]:
    """The defining attributes among the writes into a function. A method's are set through its `__func__`."""
    written = set()
    for steps in writes:
        if steps[0] == "__func__" and len(steps) > 1:
            steps = steps[1:]
        if steps in ((ANY,), (NAMESPACE,)):
            return list(DEFINING_ATTRIBUTES)
        if len(steps) == 1 or steps[0] in _DICT_ATTRIBUTES:
            written.add(steps[0])
    return [attribute for attribute in DEFINING_ATTRIBUTES if attribute in written]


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
        changes.append(FunctionChange(f"{node.name} {function.doubt.value}", is_rebinding=True))
    for decorator in node.decorator_list if decorators is None else decorators:
        changes += changes_by_decorator(resolver, decorator, function.scope)
    explained = {change.attribute for change in changes}
    for attribute in _attributes_set(resolver.writes.into(function) | _writes_through_getattr(resolver, function)):
        if attribute not in explained:
            changes.append(FunctionChange(f"an assignment sets its {attribute}", attribute))
    return list(dict.fromkeys(changes))


def _writes_through_getattr(resolver: Resolver, function: Function) -> set[Steps]:
    """The writes into a method that is reached by a computed name, as in `getattr(Tools, name).__doc__ = text`."""
    body = function.scope
    if not isinstance(body.node, ast.ClassDef) or body.parent is None or "getattr(" not in body.module.text:
        return set()
    writes = resolver.writes.into(Class(body.node, body.parent))
    return {steps[1:] for steps in writes if steps[0] == ANY and steps[-1] in DEFINING_ATTRIBUTES}


def changes_by_decorator(resolver: Resolver, decorator: ast.expr, scope: Scope) -> list[FunctionChange]:
    """What one decorator, written in this scope, does to any function."""
    return list(_DecoratorReader(resolver, decorator, scope).changes())


def later_rebinding(resolver: Resolver, function: Function) -> FunctionChange | None:
    """Why a function's name may stand for something else once its module or class has run. None if it cannot."""
    name, scope = function.node.name, function.scope
    final = resolver.variables.chosen(name, scope.bindings[name], scope, use=None)
    if final == function and not doubt_of(final):
        return None
    return FunctionChange(f"{name} {Doubt.REBOUND.value}", is_rebinding=True)


def docstring_source(resolver: Resolver, method: Function) -> Symbol | None:
    """The method whose docstring an override inherits, or a base that cannot be read and so may have one."""
    body = method.scope
    if not isinstance(body.node, ast.ClassDef) or body.parent is None:
        return None
    name = method.node.name
    for base in resolver.lineage(Class(body.node, body.parent), into_installed=True)[1:]:
        if isinstance(base, External) and base.dotted.replace("typing_extensions", "typing") in _BASES_WITHOUT_METHODS:
            continue
        if not isinstance(base, Class) or base.doubt:
            return None if isinstance(base, External) and is_known_package(base.dotted) else base
        if name not in base.body.bindings:
            continue
        overridden = resolver.member(base, name)
        if not isinstance(overridden, Function) or function_changes(resolver, overridden):
            return base
        if ast.get_docstring(overridden.node) is not None:
            return overridden
    return None


class _DecoratorReader:
    """Follows what a decorator returns, through its variables and the helpers that it hands the function to."""

    def __init__(self, resolver: Resolver, decorator: ast.expr, scope: Scope) -> None:
        self._resolver = resolver
        self._decorator = decorator
        self._scope = scope
        self._seen: set[ast.AST] = set()

    def changes(self) -> Iterator[FunctionChange]:
        if isinstance(self._resolver.identify(self._decorator, self._scope), Class):
            yield self._change("puts an object in its place")
            return
        for callee in callees_of(self._resolver, self._decorator, self._scope):
            for receiver in receivers(callee, Slot(position=0)):
                yield from self._settings(_attributes_set(self._resolver.writes.into_parameter(callee, receiver)))
            yield from self._from_function(callee, Slot(position=0))

    def _change(self, deed: str, *, attribute: str | None = None, remedy: str = "") -> FunctionChange:
        return FunctionChange(f"the decorator {shown(uncalled(self._decorator))} {deed}", attribute, remedy)

    def _settings(self, attributes: list[str]) -> Iterator[FunctionChange]:
        for attribute in attributes:
            yield self._change(f"sets its {attribute}", attribute=attribute)

    def _from_function(self, callee: Callee, slot: Slot) -> Iterator[FunctionChange]:
        """What follows from all that a function returns, when it gets the decorated one in this slot."""
        given = {receiver.name for receiver in receivers(callee, slot)}
        for value in returned_values(callee):
            yield from self._from_value(value, callee.body, given)

    def _from_value(self, value: ast.expr, scope: Scope, given: set[str]) -> Iterator[FunctionChange]:
        """`given` are the parameters that hold the decorated function."""
        if value in self._seen:
            return
        self._seen.add(value)
        match value:
            case ast.Name(id=name):
                for binding in scope.bindings.get(name, ()):
                    if isinstance(binding.target, Assignment):
                        yield from self._from_value(binding.target.value, scope, given)
                    elif isinstance(binding.target, Function) and not _is_applied_to(binding.target, given):
                        yield from self._from_wrapper(binding.target, given)
            case ast.IfExp(body=body, orelse=orelse):
                yield from self._from_value(body, scope, given)
                yield from self._from_value(orelse, scope, given)
            case ast.Call():
                yield from self._from_call(value, scope, given)
            case ast.Lambda(body=body) if any(dotted_name(part) in given for part in ast.walk(body)):
                yield self._change("puts a lambda in its place")

    def _from_call(self, call: ast.Call, scope: Scope, given: set[str]) -> Iterator[FunctionChange]:
        function = self._resolver.identify(call.func, scope)
        passed = [argument for argument in call.args if dotted_name(argument) in given]
        is_partial = function == External("functools.partial") and call.args[:1] == passed[:1]
        if passed and (is_partial or isinstance(function, Class)):
            yield self._change("puts an object in its place")
            return
        for argument in passed:
            for callee in callees_of(self._resolver, call.func, scope):
                yield from self._from_function(callee, slot_of(argument, call))
        for argument in call.args:  # As in `cast(F, wrapper)`, a call may return what it is given.
            if not isinstance(argument, ast.Lambda) and function != External("functools.partial"):
                yield from self._from_value(argument, scope, given)

    def _from_wrapper(self, wrapper: Function, given: set[str]) -> Iterator[FunctionChange]:
        copying_call = _copying_call(wrapper)
        copied = _attributes_copied(wrapper, given)
        attributes = _attributes_set(self._resolver.writes.into(wrapper) - {(ANY,)})
        replacing = f"puts its function {wrapper.node.name} in its place"
        if copying_call is None and not copied:
            yield self._change(f"{replacing}, without functools.wraps", remedy=_USE_WRAPS)
            return
        yield from self._settings([attribute for attribute in attributes if attribute not in copied])
        if copying_call is None and {"__signature__", "__wrapped__"}.isdisjoint(attributes):
            yield self._change(f"{replacing}, without the signature", remedy=_USE_WRAPS)
        elif _copies_only_some(copying_call, attributes):
            yield self._change(f"{replacing}, and copies only some of its attributes")


def _copies_only_some(copying_call: ast.Call | None, set_by_hand: list[str]) -> bool:
    if copying_call is None:
        return not {"__doc__", "__name__"}.issubset(set_by_hand)
    return any(keyword.arg == "assigned" for keyword in copying_call.keywords)


def _is_applied_to(inner: Function, given: set[str]) -> bool:
    """Whether an inner function is itself a decorator, as in one that works with and without arguments."""
    for (node, above), _ in inner.scope.mentions(inner.node.name):
        if above is None or not isinstance(above.node, ast.Call) or above.node.func is not node:
            continue
        if any(dotted_name(argument) in given for argument in above.node.args):
            return True
    return False


def _copying_call(wrapper: Function) -> ast.Call | None:
    """The call of `functools.wraps` or `update_wrapper` that is applied to a function."""
    users: list[ast.AST] = list(wrapper.node.decorator_list)
    if len(wrapper.scope.bindings[wrapper.node.name]) == 1:  # Or a call that names it may mean its namesake.
        users += [above.node for (_, above), _ in wrapper.scope.mentions(wrapper.node.name) if above]
    for call in users:
        while isinstance(call, ast.Call):
            if last_name(call.func) in _COPYING_FUNCTIONS:
                return call
            call = call.func
    return None


def _attributes_copied(wrapper: Function, given: set[str]) -> set[str]:
    """The attributes that are set only as in `wrapper.__doc__ = function.__doc__`, which is `wraps` by hand."""
    is_copy: dict[str, bool] = {}
    for statement in wrapper.scope.statements:
        match statement:
            case (
                ast.Assign(targets=[ast.Attribute(value=owner, attr=name)], value=value)
                | ast.AugAssign(target=ast.Attribute(value=owner, attr=name) as value)
                | ast.Expr(ast.Call(ast.Name("setattr"), [owner, ast.Constant(str(name)), value]))
            ) if dotted_name(owner) == wrapper.node.name:
                is_copy[name] = is_copy.get(name, True) and _reads_attribute(value, name, given)
    return {name for name in is_copy if is_copy[name]}


def _reads_attribute(value: ast.expr, name: str, owners: set[str]) -> bool:
    match value:
        case ast.BoolOp(ast.Or(), [first, ast.Constant("" | None)]):
            return _reads_attribute(first, name, owners)
        case ast.Attribute(ast.Name(owner), read) | ast.Call(
            ast.Name("getattr"), [ast.Name(owner), ast.Constant(str(read)), *_]
        ):
            return read == name and owner in owners
    return False
