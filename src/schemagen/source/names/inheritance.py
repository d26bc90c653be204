"""The order in which a class's bases are searched, and what its methods assign."""

import ast
import re

from schemagen.source.modules import SourceModule
from schemagen.source.scoping.scopes import Assignment, Doubt, Scope, Symbol
from schemagen.syntax import FunctionNode, dotted_name

_SET_ON_SELF = re.compile(r"self\.(\w+)\s*(?:=(?!=)|:.*[=\[(])")


def merged_bases(lineages: list[list[Symbol]]) -> list[Symbol]:
    """Python's method resolution order, from that of each base. Bases that Python would refuse keep their order."""
    if len(lineages) == 1:
        return lineages[0]
    remaining = [list(lineage) for lineage in lineages]
    merged = []
    while remaining:
        heads = [lineage[0] for lineage in remaining]
        free = [head for head in heads if not any(head in lineage[1:] for lineage in remaining)]
        chosen = (free or heads)[0]
        merged.append(chosen)
        remaining = [[base for base in lineage if base != chosen] for lineage in remaining]
        remaining = [lineage for lineage in remaining if lineage]
    return merged


def assigned_on_self(body: Scope, name: str) -> Assignment | None:
    """The first `self.name = value` in a class's methods."""
    if name not in body.module.derived(_names_set_on_self):
        return None
    for method in body.statements:
        if not isinstance(method, FunctionNode):
            continue
        for statement in body.child(method).statements:
            match statement:
                case (
                    ast.Assign(targets=[target], value=value) | ast.AnnAssign(target=target, value=ast.expr() as value)
                ) if dotted_name(target) == f"self.{name}":
                    return Assignment(name, value, body.child(method), doubt=Doubt.PER_INSTANCE)
    return None


def _names_set_on_self(source: SourceModule) -> frozenset[str]:
    return frozenset(_SET_ON_SELF.findall(source.text))


def is_set_on_a_class(name: str, module: Scope) -> bool:
    """Whether a file sets an attribute of that name through `cls`, `type(self)` or `self.__class__`."""
    for (node, _), _ in module.mentions(name):
        if isinstance(node, ast.Attribute) and not isinstance(node.ctx, ast.Load):
            owner = ast.unparse(node.value)
            if owner == "cls" or owner.startswith("type(") or owner.endswith(".__class__"):
                return True
    return False
