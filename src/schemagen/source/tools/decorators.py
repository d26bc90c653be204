"""What one of the project's decorators does to a function. Those of other packages are taken to keep it as it is."""

import ast
from collections.abc import Iterator

from schemagen.source.effects.callees import Callee, Slot, callees_of, receivers, returned_values, slot_of
from schemagen.source.effects.references import ANY
from schemagen.source.names.resolver import Resolver
from schemagen.source.scoping.scopes import Assignment, Class, Definition, External, Function, Scope
from schemagen.source.tools.alterations import Alteration, FunctionChange, attributes_set
from schemagen.source.values.evaluation import shown
from schemagen.syntax import dotted_name, last_name, uncalled

_COPYING_FUNCTIONS = ("wraps", "update_wrapper")


class DecoratorReader:
    """Follows what a decorator returns, through its variables and the helpers that it hands the function to."""

    def __init__(self, resolver: Resolver, decorator: ast.expr, scope: Scope) -> None:
        self._resolver = resolver
        self._decorator = decorator
        self._scope = scope
        self._seen: set[ast.AST] = set()

    def changes(self) -> Iterator[FunctionChange]:
        if isinstance(self._resolver.identify(self._decorator, self._scope), Class):
            yield self._change(Alteration.REPLACED, "puts an object in its place")
            return
        for callee in callees_of(self._resolver, self._decorator, self._scope):
            for receiver in receivers(callee, Slot(position=0)):
                yield from self._settings(attributes_set(self._resolver.writes.into_parameter(callee, receiver)))
            yield from self._from_function(callee, Slot(position=0))

    def _change(self, kind: Alteration, deed: str) -> FunctionChange:
        return FunctionChange(kind, f"the decorator {shown(uncalled(self._decorator))} {deed}")

    def _settings(self, attributes: list[str]) -> Iterator[FunctionChange]:
        for attribute in attributes:
            yield self._change(Alteration.ATTRIBUTE_SET, f"sets its {attribute}")._replace(attribute=attribute)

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
                yield self._change(Alteration.REPLACED, "puts a lambda in its place")

    def _from_call(self, call: ast.Call, scope: Scope, given: set[str]) -> Iterator[FunctionChange]:
        function = self._resolver.identify(call.func, scope)
        passed = [argument for argument in call.args if dotted_name(argument) in given]
        is_partial = function == External("functools.partial") and call.args[:1] == passed[:1]
        if passed and (is_partial or isinstance(function, Class)):
            yield self._change(Alteration.REPLACED, "puts an object in its place")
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
        attributes = attributes_set(self._resolver.writes.into(wrapper) - {(ANY,)})
        replacing = f"puts its function {wrapper.node.name} in its place"
        if copying_call is None and not copied:
            yield self._change(Alteration.NOT_WRAPPED, f"{replacing}, without functools.wraps")
            return
        yield from self._settings([attribute for attribute in attributes if attribute not in copied])
        if copying_call is None and {"__signature__", "__wrapped__"}.isdisjoint(attributes):
            yield self._change(Alteration.NOT_WRAPPED, f"{replacing}, without the signature")
        elif not _copies_everything(copying_call, attributes):
            yield self._change(Alteration.REPLACED, f"{replacing}, and copies only some of its attributes")


def _copies_everything(copying_call: ast.Call | None, attributes_set_by_hand: list[str]) -> bool:
    if copying_call is None:
        return {"__doc__", "__name__"}.issubset(attributes_set_by_hand)
    return all(keyword.arg != "assigned" for keyword in copying_call.keywords)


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
    for (_, above), _ in wrapper.scope.mentions(wrapper.node.name):
        if above and isinstance(above.node, ast.Call) and _is_about(above.node, wrapper):
            users.append(above.node)
    for call in users:
        while isinstance(call, ast.Call):
            if last_name(call.func) in _COPYING_FUNCTIONS:
                return call
            call = call.func
    return None


def _is_about(call: ast.Call, wrapper: Function) -> bool:
    """Whether a call that names a function means this one, where branches each define one of that name."""
    definitions = [binding.target for binding in wrapper.scope.bindings[wrapper.node.name]]
    earlier = [item for item in definitions if isinstance(item, Definition) and item.node.lineno < call.lineno]
    if earlier[-1:] == [wrapper]:
        return True
    is_after_branches = all(item.node.col_offset > _indent_of(call, wrapper.scope) for item in earlier)
    return wrapper in earlier and is_after_branches


def _indent_of(node: ast.expr, scope: Scope) -> int:
    line = scope.module.lines[node.lineno - 1]
    return len(line) - len(line.lstrip())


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
