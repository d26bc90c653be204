"""How an expression passes on an object that one of its operands holds."""

from __future__ import annotations

import ast
from typing import NamedTuple

Steps = tuple[str, ...]
"""A way into an object: the names of attributes, `ITEM` and `ANY`. As a write, its last step is what is set."""

ITEM = "[]"
"""A step to an item of a container."""
ANY = "*"
"""An attribute or a key whose name is computed."""
CALL = "()"
"""The key under which a function holds what it returns."""
NAMESPACE = "__dict__"

MUTATING_METHODS = frozenset(
    "add append appendleft clear difference_update discard extend extendleft insert intersection_update move_to_end "
    "pop popitem popleft remove reverse rotate setdefault sort symmetric_difference_update update "
    "__delitem__ __iadd__ __imul__ __ior__ __setitem__".split()
)
ITEM_METHODS = frozenset({"get", "pop", "popleft", "setdefault", "__getitem__"})
_CHANGING_FUNCTIONS = MUTATING_METHODS | frozenset(
    "delitem exec heapify heappop heappush heappushpop heapreplace iadd insort insort_left insort_right ior setitem "
    "shuffle".split()
)


class Reference(NamedTuple):
    """What an expression holds of the object that is being followed."""

    path: Steps = ()
    """The way from that object to the part that is held."""
    holders: Steps = ()
    """The keys under which new containers hold the part, outermost first. Changing those containers harms nothing."""

    def attribute(self, name: str) -> Reference | None:
        """What an attribute of the expression holds. None if it is surely something else."""
        return self.item(name) if self.holders else Reference((*self.path, name))

    def item(self, key: str = ANY) -> Reference | None:
        """What an item of the expression holds. None if it is surely something else."""
        if self.holders:
            may_match = ANY in (self.holders[0], key) or self.holders[0] == key
            return Reference(self.path, self.holders[1:]) if may_match else None
        if self.path[-1:] == (NAMESPACE,):
            return Reference((*self.path[:-1], key))
        return Reference((*self.path, ITEM))

    def any_item(self) -> Reference:
        return self.item() or self

    def held(self, key: str = ANY) -> Reference:
        """What a new container holds, once the expression is put into it."""
        return Reference(self.path, (key, *self.holders))

    def copied(self) -> Reference:
        """What a shallow copy of the expression holds."""
        return self if self.holders and not self.holders[0].isdigit() else self.any_item().held()


def key_of(node: ast.expr | None) -> str:
    """The key or the attribute's name that an expression gives, if it is written out."""
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ANY


def passed_on(parent: ast.AST, operand: ast.AST, reference: Reference) -> Reference | None:
    """What a container or an operator holds, given one operand. None if its result shares nothing with that."""
    match parent:
        case ast.IfExp(test=test) if operand is test:
            return None
        case ast.BoolOp() | ast.Await() | ast.IfExp():
            return reference
        case ast.BinOp():
            return reference.copied()
        case ast.Starred():
            return reference.any_item()
        case ast.Lambda():
            return reference.held(CALL)
        case ast.Dict(keys=keys, values=values) if operand in values:
            key = next(key for key, value in zip(keys, values, strict=True) if value is operand)
            return reference.held(key_of(key)) if key else reference.copied()
        case ast.Tuple(elts=items) if not any(isinstance(item, ast.Starred) for item in items):
            return reference.held(str([item is operand for item in items].index(True)))
        case ast.List() | ast.Tuple() | ast.ListComp() | ast.DictComp() | ast.GeneratorExp():
            return reference.held()
    return None


def library_result(function: str, reference: Reference, key: str) -> Reference | None:
    """What a standard function or method returns of its argument or owner. `key` is the argument after that one."""
    match function:
        case "list" | "tuple" | "dict" | "sorted" | "reversed" | "iter" | "filter" | "chain" | "deque" | "OrderedDict":
            return reference.copied()
        case "copy" | "values" | "ChainMap" | "MappingProxyType":
            return reference.copied()
        case "items" | "enumerate" | "zip":
            return reference.any_item().held().held()
        case "getmembers":
            return (reference.attribute(ANY) or reference).held().held()
        case "getattr":
            return reference.attribute(key)
        case "vars":
            return reference.attribute(NAMESPACE)
        case "cast" | "unwrap":
            return reference
    return reference.item(key) if function in (*ITEM_METHODS, "next", "min", "max", "choice", "getitem") else None


def library_write(function: str, key: str) -> str | None:
    """What a standard function or method sets in its argument or owner. `key` is the argument after that one."""
    if function in ("setattr", "delattr", "__setattr__", "__delattr__"):
        return key
    if function in ("update_wrapper", "dataclass", "extend_enum"):
        return ANY
    return ITEM if (key if function == "getattr" else function) in _CHANGING_FUNCTIONS else None
