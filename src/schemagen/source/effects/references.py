"""How an expression passes on an object that one of its operands holds."""

from __future__ import annotations

import ast
from typing import NamedTuple

from schemagen.source.scoping.scopes import Assignment, Binding, Scope

Steps = tuple[str, ...]
"""A way into an object: the names of attributes, `ITEM` and `ANY`. As a write, its last step is what is set."""

ITEM = "[]"
"""A step to an item of a container."""
ANY = "*"
"""An attribute or a key whose name is computed."""
CALL = "()"
"""The key under which a function holds what it returns."""
NAMESPACE = "__dict__"
MAX_STEPS_INTO_OBJECT = 6
MAX_HOLDERS = 3

MUTATING_METHODS = frozenset(
    "add append appendleft clear difference_update discard extend extendleft insert intersection_update move_to_end "
    "pop popitem popleft remove reverse rotate setdefault sort symmetric_difference_update update "
    "__delitem__ __iadd__ __imul__ __ior__ __setitem__".split()
)
ITEM_METHODS = frozenset({"get", "pop", "popleft", "setdefault", "__getitem__"})
_COPYING_METHODS = frozenset({"copy", "keys", "union", "values"})
SHARING_METHODS = ITEM_METHODS | _COPYING_METHODS | {"items"}
"""The methods whose results share objects with their owner."""


class Reference(NamedTuple):
    """What an expression holds of the object that is being followed."""

    path: Steps = ()
    """The way from that object to the part that is held."""
    holders: Steps = ()
    """The keys under which new containers hold the part, outermost first. Changing those containers harms nothing."""

    def part(self, step: str, key: str = ANY) -> Reference | None:
        """What an attribute or an item of the expression holds. None if it is surely something else."""
        if self.holders:
            if self.holders[0] != key and ANY not in (self.holders[0], key):
                return None
            return Reference(self.path, self.holders[1:])
        if step == ITEM and self.path[-1:] == (NAMESPACE,):
            return Reference((*self.path[:-1], key))
        return Reference(shortened((*self.path, step)))

    def attribute(self, name: str) -> Reference | None:
        return self.part(name, key=name)

    def item(self) -> Reference:
        """What any one item of the expression holds."""
        return self.part(ITEM) or self

    def held(self, key: str = ANY) -> Reference:
        """What a new container holds, once the expression is put into it."""
        return Reference(self.path, (key, *self.holders)[:MAX_HOLDERS])

    def copied(self) -> Reference:
        """What a shallow copy of the expression holds."""
        if self.holders and not self.holders[0].isdigit():
            return self
        return self.item().held()

    def paired(self) -> Reference:
        """What `items()` or `enumerate()` holds: pairs, with an item in second place."""
        return self.item().held("1").held()

    def called(self) -> Reference | None:
        """What calling the expression gives."""
        if self.holders[:1] != (CALL,):
            return None
        return Reference(self.path, self.holders[1:])

    def after(self, steps: Steps) -> Reference | None:
        reference: Reference | None = self
        for step in steps:
            if reference is None:
                break
            reference = reference.item() if step == ITEM else reference.attribute(step)
        return reference


def shortened(steps: Steps) -> Steps:
    """Steps within the limit. The first say where a write lands and the last what it sets, so the middle goes."""
    if len(steps) <= MAX_STEPS_INTO_OBJECT:
        return steps
    return (*steps[: MAX_STEPS_INTO_OBJECT - 1], steps[-1])


def key_of(node: ast.expr | None) -> str:
    """The key or the attribute's name that an expression gives, if it is written out."""
    if isinstance(node, ast.Constant) and isinstance(node.value, str | int):
        return str(node.value)
    return ANY


def method_result(method: str, owner: Reference) -> Reference:
    """What one of the `SHARING_METHODS` returns."""
    if method in _COPYING_METHODS:
        return owner.copied()
    if method == "items":
        return owner.paired()
    return owner.item()


def passed_on(parent: ast.AST, operand: ast.AST, reference: Reference) -> Reference | None:
    """What a container or an operator holds, given one operand. None if its result shares nothing with that."""
    match parent:
        case ast.BoolOp() | ast.Await():
            return reference
        case ast.IfExp(test=test) if operand is not test:
            return reference
        case ast.BinOp():
            return reference.copied()
        case ast.Starred():
            return reference.item()
        case ast.Lambda():
            return reference.held(CALL)
        case ast.Tuple(elts=items) if not any(isinstance(item, ast.Starred) for item in items):
            return reference.held(str(items.index(operand)))  # type: ignore[arg-type]
        case ast.Dict():
            return _in_dict(parent, operand, reference)
        case (
            ast.List() | ast.Tuple() | ast.Set() | ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp()
        ):
            return reference.held()
    return None


def _in_dict(display: ast.Dict, operand: ast.AST, reference: Reference) -> Reference:
    for key, value in zip(display.keys, display.values, strict=True):
        if value is operand and key is None:
            return reference.copied()
        if value is operand:
            return reference.held(key_of(key))
    return reference.held()


def library_result(dotted: str, call: ast.Call, position: int, argument: Reference) -> Reference | None:
    """What a function of the standard library returns of a positional argument."""
    match dotted.removeprefix("builtins."), position:
        case "list" | "tuple" | "set" | "frozenset" | "dict" | "sorted" | "reversed" | "iter" | "filter", _:
            return argument.copied()
        case "copy.copy" | "itertools.chain" | "collections.OrderedDict" | "collections.deque", _:
            return argument.copied()
        case "enumerate", 0:
            return argument.paired()
        case "zip", _:
            return argument.item().held(str(position)).held()
        case "next" | "min" | "max" | "random.choice" | "operator.getitem", 0:
            return argument.item()
        case "getattr", 0 if len(call.args) > 1:
            return argument.attribute(key_of(call.args[1]))
        case "vars", 0:
            return argument.attribute(NAMESPACE)
        case ("getattr" | "next" | "typing.cast" | "typing_extensions.cast", 1 | 2) | ("inspect.unwrap", 0):
            return argument
        case "inspect.getmembers", 0:
            return (argument.attribute(ANY) or argument).held("1").held()
    return None


def library_write(dotted: str, call: ast.Call, position: int, scope: Scope) -> Steps | None:
    """What a function of the standard library sets in a positional argument."""
    module, _, function = dotted.removeprefix("builtins.").rpartition(".")
    if function in ("setattr", "delattr", "__setattr__") and position == 0 and len(call.args) > 1:
        return (key_of(_constant_behind(call.args[1], scope)),)
    if function == "getattr" and position == 0 and any(key_of(name) in MUTATING_METHODS for name in call.args[1:2]):
        return (ITEM,)
    if dotted == "builtins.exec" and position > 0:
        return (ITEM,)
    if position > 0:
        return None
    if dotted in ("functools.update_wrapper", "dataclasses.dataclass", "aenum.extend_enum"):
        return (ANY,)
    if module in ("list", "dict", "set") and function in MUTATING_METHODS:
        return (ITEM,)
    if module in ("heapq", "bisect") and function.startswith(("heap", "insort")):
        return (ITEM,)
    if dotted in ("random.shuffle", "operator.setitem", "operator.delitem", "operator.iadd", "operator.ior"):
        return (ITEM,)
    return None


def _constant_behind(node: ast.expr, scope: Scope) -> ast.expr:
    """The value of a variable that its file assigns once, such as a marker's name. Anything else stands for itself."""
    if not isinstance(node, ast.Name):
        return node
    owner = scope.owner_of(node.id)
    match owner.bindings.get(node.id):
        case [Binding(Assignment(value=value))] if node.id not in owner.names_rebound_inside:
            return value
    return node
